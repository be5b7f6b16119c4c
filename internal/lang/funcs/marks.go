package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Mark is a cty mark that follows a value through expressions.
type Mark string

// The marks that Terraform's language knows.
const (
	Sensitive Mark = "sensitive"
	Ephemeral Mark = "ephemeral"
)

func holdsSecret(v cty.Value) bool { return v.HasMarkDeep(Sensitive) || v.HasMarkDeep(Ephemeral) }

// foreignMarks collects the marks that are not Terraform's. Some of cty's
// functions lose marks when they give up on an unknown argument.
func foreignMarks(args []cty.Value) cty.ValueMarks {
	_, marks := cty.TupleVal(args).UnmarkDeep()
	delete(marks, Sensitive)
	delete(marks, Ephemeral)
	return marks
}

// markFunc builds a function that takes any one value, with its marks.
func markFunc(impl func(cty.Value) cty.Value) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{nullable(raw("value", cty.DynamicPseudoType))},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args[0]), nil },
	})
}

func without(mark Mark, v cty.Value) cty.Value {
	bare, marks := v.Unmark()
	delete(marks, mark)
	return bare.WithMarks(marks)
}

func nonSensitive(v cty.Value) cty.Value { return without(Sensitive, v) }

func isSensitive(v cty.Value) cty.Value {
	if !v.IsKnown() && !v.HasMark(Sensitive) {
		// It may yet turn out to be sensitive.
		return cty.UnknownVal(cty.Bool)
	}
	return cty.BoolVal(v.HasMark(Sensitive))
}

func ephemeralAsNull(v cty.Value) cty.Value {
	// The callback never fails.
	out, _ := cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		switch {
		case !part.HasMark(Ephemeral):
			return part, nil
		case !part.IsKnown():
			return without(Ephemeral, cty.UnknownVal(part.Type()).WithSameMarks(part)), nil
		}
		return without(Ephemeral, cty.NullVal(part.Type()).WithSameMarks(part)), nil
	})
	return out
}
