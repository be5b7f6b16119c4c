package funcs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// guard wraps f with what all functions share: the size limit, errors that
// are safe to print, and callers' own marks on unknown results. size may be nil.
func guard(f function.Function, size estimate) function.Function {
	spec := &function.Spec{Type: function.StaticReturnType(cty.DynamicPseudoType)}
	for _, p := range f.Params() {
		spec.Params = append(spec.Params, nullable(raw(p.Name, p.Type)))
	}
	if p := f.VarParam(); p != nil {
		spec.VarParam = new(nullable(raw(p.Name, p.Type)))
	}
	spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if size != nil && size(args) > maxResultBytes {
			return cty.NilVal, errTooLarge
		}
		out, err := f.Call(args)
		switch {
		case err != nil:
			return cty.NilVal, printable(err, args)
		case len(knownString(out)) > maxResultBytes:
			return cty.NilVal, errTooLarge
		case !out.IsKnown():
			return out.WithMarks(foreignMarks(args)), nil
		}
		return out, nil
	}
	return function.New(spec)
}

var errHidden = errors.New("the reason is hidden, because it could show a sensitive or ephemeral argument")

// printable drops the stack trace of a panic, and the whole message when it
// could quote a secret. Libraries quote their input in too many forms to edit it out.
func printable(err error, args []cty.Value) error {
	if errors.As(err, new(limitError)) {
		return err
	}
	if slices.ContainsFunc(args, holdsSecret) {
		if arg, ok := errors.AsType[function.ArgError](err); ok {
			return function.NewArgError(arg.Index, errHidden)
		}
		return errHidden
	}
	if panicked, ok := errors.AsType[function.PanicError](err); ok {
		return fmt.Errorf("it has no result for these arguments: %v", panicked.Value)
	}
	return err
}
