package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/engine/result"
)

func (k *Knowledge) call(f *Frame, call *hclsyntax.FunctionCallExpr) cty.Value {
	name := functionName(call)
	switch {
	case call.ExpandFinal:
	case name == "try":
		return k.try(f, call.Args)
	case name == "can":
		return k.can(f, call.Args[0])
	case name == "templatefile" || name == "templatestring":
		return k.render(f, call)
	}
	args := k.values(f, call.Args...)
	if last := len(args) - 1; call.ExpandFinal {
		items, shape := k.Items(args[last])
		if shape.Unordered || slices.ContainsFunc(items, func(item known.Item) bool { return item.Repeats }) {
			return k.doubt(args...)
		}
		args = args[:last]
		for _, item := range items {
			args = append(args, item.Value)
		}
	}
	v, ok := k.Each(args, func(args []cty.Value) (cty.Value, bool) { return k.apply(f, name, args) })
	if !ok {
		return k.doubt(args...)
	}
	return v
}

// apply calls a function with arguments of which none is a choice. It is not ok if a null makes it fail.
func (k *Knowledge) apply(f *Frame, name string, args []cty.Value) (v cty.Value, ok bool) {
	if name == "element" && len(args) == 2 {
		args = narrowed(args[0], args[1])
	}
	invoke := func(args []cty.Value) (cty.Value, error) {
		v, diags := f.Evaluate(&hclsyntax.FunctionCallExpr{Name: name, Args: literals(args...)})
		if diags.HasErrors() {
			return v, diags
		}
		return v, nil
	}
	if known.Exact(args...) {
		v, err := invoke(args)
		if err == nil && v.IsWhollyKnown() {
			return v, true
		}
		return k.doubt(), err == nil || !slices.ContainsFunc(args, cty.Value.IsNull)
	}
	if name == "lookup" && len(args) > 1 {
		return k.lookup(args[0], args[1], args[2:]), true
	}
	v = k.Call(name, args, invoke)
	if !v.IsKnown() && name != "length" {
		blank := make([]cty.Value, len(args))
		for i, arg := range args {
			blank[i] = known.Blank(arg)
		}
		if more, err := invoke(blank); err == nil && more.IsKnown() {
			v = more.WithSameMarks(v)
		}
	}
	if !v.IsKnown() || mayFail(name, args) {
		k.doubts++
	}
	return v, true
}

// mayFail reports whether a call that gives something may yet fail.
func mayFail(name string, args []cty.Value) bool {
	all := func(is func(cty.Value) bool) bool {
		return !slices.ContainsFunc(args, func(arg cty.Value) bool { return !arg.IsKnown() || arg.IsNull() || !is(arg) })
	}
	isString := func(v cty.Value) bool { return v.Type() == cty.String }
	switch name {
	case "coalesce", "jsonencode", "sensitive":
		return false
	case "coalescelist", "element", "one": // these also fail on a list of the wrong length
		return !all(func(v cty.Value) bool { return !isString(v) && !known.Boxed(v) }) || name != "coalescelist" && !known.Exact(args[1:]...)
	case "compact", "concat", "distinct", "flatten", "keys", "length", "merge", "values":
		return !all(func(v cty.Value) bool { return !isString(v) })
	case "chomp", "endswith", "lower", "split", "startswith", "strcontains", "tostring", "trim", "trimprefix", "trimspace", "trimsuffix", "upper":
		return !all(isString)
	case "replace": // a pattern may be invalid
		old, isKnown := Text(known.Blank(args[min(1, len(args)-1)]))
		return !all(isString) || !isKnown || strings.HasPrefix(old, "/")
	default:
		return true
	}
}

// narrowed gives element a list of only the member that it wants, as a function looks through all of its arguments.
func narrowed(list, position cty.Value) []cty.Value {
	index, isIndex := operand{value: position}.integer()
	if ty := list.Type(); !ty.IsTupleType() && !ty.IsListType() || list.IsMarked() || !Iterable(list) || list.LengthInt() < 2 ||
		position.IsMarked() || !isIndex || index < 0 || !known.Exact(position) {
		return []cty.Value{list, position}
	}
	return []cty.Value{cty.TupleVal([]cty.Value{list.Index(cty.NumberIntVal(int64(index % list.LengthInt())))}), cty.Zero}
}

func (k *Knowledge) lookup(collection, key cty.Value, otherwise []cty.Value) cty.Value {
	v, certain := k.Index(collection, key)
	switch {
	case certain:
		return v
	case len(otherwise) == 0 || !collection.IsKnown() || collection.IsNull():
		return k.doubt(collection, key)
	}
	fallback := otherwise[0]
	if ty := collection.Type(); ty.IsMapType() {
		fallback = k.Convert(fallback, func(v cty.Value) (cty.Value, error) { return convert.Convert(v, ty.ElementType()) })
	}
	if !known.Boxed(collection) && known.Exact(key) {
		return fallback
	}
	return k.Either(key, v, fallback)
}

// attempt evaluates an argument of try or can. It is sure unless the argument may yet fail.
func (k *Knowledge) attempt(f *Frame, expr hclsyntax.Expression) (v cty.Value, fails, sure bool) {
	before := k.doubts
	v, fails = k.evaluate(f, expr)
	sure, k.doubts = k.doubts == before, before
	return v, fails, sure
}

func (k *Knowledge) try(f *Frame, args []hclsyntax.Expression) cty.Value {
	var options []cty.Value
	for _, arg := range args {
		v, fails, sure := k.attempt(f, arg)
		switch {
		case sure && len(options) == 0:
			return v
		case sure:
			return k.Either(cty.TupleVal(options), append(options, v)...)
		case !fails:
			options = append(options, v)
		}
	}
	k.doubts++
	return k.Either(cty.TupleVal(options), options...)
}

func (k *Knowledge) can(f *Frame, expr hclsyntax.Expression) cty.Value {
	v, fails, sure := k.attempt(f, expr)
	if fails || sure {
		return cty.BoolVal(sure)
	}
	return cty.UnknownVal(cty.Bool).RefineNotNull().WithSameMarks(k.Unknown(v))
}

// render is templatefile or templatestring.
func (k *Knowledge) render(f *Frame, call *hclsyntax.FunctionCallExpr) cty.Value {
	args, template := k.values(f, call.Args...), f.templateOf(call)
	if template == nil {
		return k.doubt(args...)
	}
	v, _ := k.Each(args[1:], func(variables []cty.Value) (cty.Value, bool) {
		inner := NewFrame(f.resolver)
		items, _ := k.Items(variables[0])
		for _, item := range items {
			name, isText := Text(known.Blank(item.Key))
			if inner = inner.with(name, partly(item.Value)); !isText || item.Repeats {
				return k.doubt(args...), true
			}
		}
		v := k.value(inner, template)
		if kind := k.Partial(v).Kind; kind == result.List || kind == result.Map {
			return k.doubt(v), true // Terraform's versions differ on a template that gives no string
		}
		return v, true
	})
	return v
}
