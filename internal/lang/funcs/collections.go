package funcs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// quantifier builds anytrue, which one true element decides, or alltrue, which
// one false element decides. Null counts as false.
func quantifier(decisive bool) function.Function {
	params := []function.Parameter{{Name: "list", Type: cty.List(cty.Bool)}}
	return typed(cty.Bool, params, func(args []cty.Value) (cty.Value, error) {
		answer := cty.BoolVal(!decisive)
		for _, element := range args[0].Elements() {
			switch {
			case !element.IsKnown() && !decisive:
				// Terraform's alltrue gives up at the first unknown; its anytrue reads on.
				return cty.UnknownVal(cty.Bool), nil
			case !element.IsKnown():
				answer = cty.UnknownVal(cty.Bool)
			case element.RawEquals(cty.True) == decisive:
				return cty.BoolVal(decisive), nil
			}
		}
		return answer, nil
	})
}

var lengthFunc = typed(cty.Number, []function.Parameter{raw("value", cty.DynamicPseudoType)},
	func(args []cty.Value) (cty.Value, error) {
		switch v, ty := args[0], args[0].Type(); {
		case ty == cty.DynamicPseudoType:
			return cty.UnknownVal(cty.Number).WithSameMarks(v), nil
		case ty == cty.String:
			return stdlib.Strlen(v)
		case ty.IsObjectType():
			return cty.NumberIntVal(int64(len(ty.AttributeTypes()))).WithSameMarks(v), nil
		case ty.IsCollectionType() || ty.IsTupleType():
			return v.Length(), nil
		}
		return cty.NilVal, function.NewArgErrorf(0, "a string, list, set or map is required")
	})

var indexFunc = typed(cty.Number,
	[]function.Parameter{{Name: "list", Type: cty.DynamicPseudoType}, {Name: "value", Type: cty.DynamicPseudoType}},
	func(args []cty.Value) (cty.Value, error) {
		if ty := args[0].Type(); !ty.IsListType() && !ty.IsTupleType() {
			return cty.NilVal, function.NewArgErrorf(0, "a list or tuple is required")
		}
		for position, element := range args[0].Elements() {
			switch same := element.Equals(args[1]); {
			case !same.IsKnown():
				return cty.UnknownVal(cty.Number), nil
			case same.True():
				return position, nil
			}
		}
		return cty.NilVal, errors.New("the list does not hold that value")
	})

var lookupFunc = function.New(&function.Spec{
	Params:   []function.Parameter{raw("inputMap", cty.DynamicPseudoType), raw("key", cty.String)},
	VarParam: new(nullable(raw("default", cty.DynamicPseudoType))),
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if len(args) > 3 {
			return cty.NilVal, function.NewArgErrorf(3, "there can be only one default")
		}
		from, fromMarks := args[0].Unmark()
		key, keyMarks := args[1].Unmark()
		found, err := lookup(from, key, args[2:])
		if err != nil {
			return cty.NilVal, err
		}
		return found.WithMarks(fromMarks, keyMarks), nil
	},
})

// lookup reads key in from. fallback has at most one element.
func lookup(from, key cty.Value, fallback []cty.Value) (cty.Value, error) {
	ty, elementType := from.Type(), cty.DynamicPseudoType
	if ty.IsMapType() {
		elementType = ty.ElementType()
	} else if !ty.IsObjectType() && ty != cty.DynamicPseudoType {
		return cty.NilVal, function.NewArgErrorf(0, "a map or object is required")
	}
	otherwise := cty.NilVal
	if len(fallback) > 0 {
		var err error
		if otherwise, err = convert.Convert(fallback[0], elementType); err != nil {
			return cty.NilVal, function.NewArgErrorf(2, "the default must have the type of the map's elements")
		}
	}
	switch {
	case key.IsKnown() && ty.IsObjectType() && ty.HasAttribute(key.AsString()):
		return from.GetAttr(key.AsString()), nil
	case !key.IsKnown() || !from.IsKnown():
		return cty.UnknownVal(elementType), nil
	case ty.IsMapType() && from.HasIndex(key).True():
		return from.Index(key), nil
	case len(fallback) > 0:
		return otherwise, nil
	}
	return cty.NilVal, fmt.Errorf("there is no key %q, and no default was given", key.AsString())
}

var anyList = cty.List(cty.DynamicPseudoType)

var matchKeysFunc = function.New(&function.Spec{
	Params:       []function.Parameter{{Name: "values", Type: anyList}, {Name: "keys", Type: anyList}, {Name: "searchset", Type: anyList}},
	Type:         func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
	RefineResult: notNull,
	Impl: func(args []cty.Value, ty cty.Type) (cty.Value, error) {
		if args[0].LengthInt() != args[1].LengthInt() {
			return cty.NilVal, errors.New("values and keys must have the same length")
		}
		both, err := convert.Convert(cty.TupleVal(args[1:]), anyList)
		if err != nil {
			return cty.NilVal, errors.New("keys and searchset must have the same type")
		}
		if args[0].LengthInt() > 0 && !cty.TupleVal(args).IsWhollyKnown() {
			return cty.UnknownVal(ty), nil
		}
		keys, wanted := both.AsValueSlice()[0], both.AsValueSlice()[1].AsValueSlice()
		var matches []cty.Value
		for position, key := range keys.Elements() {
			if slices.ContainsFunc(wanted, key.RawEquals) {
				matches = append(matches, args[0].Index(position))
			}
		}
		if len(matches) == 0 {
			return cty.ListValEmpty(ty.ElementType()), nil
		}
		return cty.ListVal(matches), nil
	},
})

var errNotOne = function.NewArgErrorf(0, "a list, set or tuple with at most one element is required")

var oneFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "list", Type: cty.DynamicPseudoType}},
	Type: func(args []cty.Value) (cty.Type, error) {
		switch ty := args[0].Type(); {
		case ty.IsListType() || ty.IsSetType():
			return ty.ElementType(), nil
		case ty.IsTupleType() && ty.Length() == 0:
			return cty.DynamicPseudoType, nil
		case ty.IsTupleType() && ty.Length() == 1:
			return ty.TupleElementType(0), nil
		}
		return cty.NilType, errNotOne
	},
	Impl: func(args []cty.Value, ty cty.Type) (cty.Value, error) {
		switch elements := args[0].AsValueSlice(); {
		case !args[0].Length().IsKnown():
			// Unknown members of a set may turn out to be equal.
			return cty.UnknownVal(ty), nil
		case len(elements) == 0:
			return cty.NullVal(ty), nil
		case len(elements) == 1:
			return elements[0], nil
		}
		return cty.NilVal, errNotOne
	},
})

var sumFunc = typed(cty.Number, []function.Parameter{{Name: "list", Type: cty.DynamicPseudoType}},
	func(args []cty.Value) (cty.Value, error) {
		if !isSequence(args[0].Type()) || args[0].LengthInt() == 0 {
			return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple with at least one number is required")
		}
		if !args[0].IsWhollyKnown() {
			return cty.UnknownVal(cty.Number), nil
		}
		total := cty.Zero
		for _, element := range args[0].Elements() {
			number, err := convert.Convert(element, cty.Number)
			if err != nil || number.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "every element must be a number")
			}
			total = total.Add(number)
		}
		return total, nil
	})

var mapOfLists = cty.Map(cty.List(cty.String))

var transposeFunc = typed(mapOfLists, []function.Parameter{{Name: "values", Type: mapOfLists}},
	func(args []cty.Value) (cty.Value, error) {
		if !args[0].IsWhollyKnown() {
			return cty.UnknownVal(mapOfLists), nil
		}
		keysOf := map[string][]cty.Value{}
		for key, list := range args[0].Elements() {
			if list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
				return cty.NilVal, function.NewArgErrorf(0, "no list, and no element of one, may be null")
			}
			for _, element := range list.Elements() {
				keysOf[element.AsString()] = append(keysOf[element.AsString()], key)
			}
		}
		if len(keysOf) == 0 {
			return cty.MapValEmpty(mapOfLists.ElementType()), nil
		}
		lists := make(map[string]cty.Value, len(keysOf))
		for element, keys := range keysOf {
			lists[element] = cty.ListVal(keys)
		}
		return cty.MapVal(lists), nil
	})
