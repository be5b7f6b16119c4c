package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

func notNull(b *cty.RefinementBuilder) *cty.RefinementBuilder { return b.NotNull() }

// typed builds a function whose result has one type and is never null.
func typed(result cty.Type, params []function.Parameter, impl func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params:       params,
		Type:         function.StaticReturnType(result),
		RefineResult: notNull,
		Impl:         func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

// stringFunc builds a function from strings to a string.
func stringFunc(impl func(...string) (string, error), names ...string) function.Function {
	return typed(cty.String, stringParams(names...), func(args []cty.Value) (cty.Value, error) {
		texts := make([]string, len(args))
		for i, arg := range args {
			texts[i] = arg.AsString()
		}
		out, err := impl(texts...)
		return cty.StringVal(out), err
	})
}

func stringParams(names ...string) []function.Parameter {
	params := make([]function.Parameter, len(names))
	for i, name := range names {
		params[i] = function.Parameter{Name: name, Type: cty.String}
	}
	return params
}

// raw makes a parameter take unknown and marked values, which cty would
// otherwise deal with before the function runs.
func raw(name string, ty cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: ty, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true}
}

func nullable(p function.Parameter) function.Parameter {
	p.AllowNull = true
	return p
}

// neverNull lets "f(unknown) != null" be known, as it is in Terraform.
func neverNull(f function.Function) function.Function {
	return function.New(&function.Spec{
		Params:       f.Params(),
		VarParam:     f.VarParam(),
		Type:         f.ReturnTypeForValues,
		RefineResult: notNull,
		Impl:         func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f.Call(args) },
	})
}

var unknownString = cty.UnknownVal(cty.String).RefineNotNull()

// unknownStringFunc stands for a function that only has a value during apply.
var unknownStringFunc = typed(cty.String, nil, func([]cty.Value) (cty.Value, error) { return unknownString, nil })

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsSetType() || ty.IsTupleType() }

func isMapping(ty cty.Type) bool { return ty.IsMapType() || ty.IsObjectType() }
