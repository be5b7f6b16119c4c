package known

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
)

// Blank makes unknown whatever has a marker or a box in it, so that cty can be trusted with the value.
func Blank(v cty.Value) cty.Value {
	switch {
	case !Inexact(v):
		return v
	case v.Type() == cty.String:
		return cty.UnknownVal(cty.String).RefineNotNull().WithSameMarks(v)
	case hidesOrder(v):
		return cty.DynamicVal.WithSameMarks(v)
	default:
		return mapElements(v, func(_, element cty.Value) cty.Value { return Blank(element) })
	}
}

// Exact reports whether all of the values are known, through and through.
func Exact(all ...cty.Value) bool { return cty.TupleVal(all).IsWhollyKnown() && !Inexact(all...) }

// Collection is the inverse of Items. In a map, the last of two items with one key counts.
func (h *Holes) Collection(items []Item, shape result.Partial) cty.Value {
	isMap := shape.Kind == result.Map
	list, object := make([]cty.Value, 0, len(items)), map[string]cty.Value{}
	for _, item := range items {
		if isMap && !item.Repeats {
			if key, known := stringOf(asKey(h.Partial(item.Key))); known {
				object[key], list = item.Value, append(list, item.Value)
			}
		} else if !item.Repeats {
			list = append(list, item.Value)
		}
	}
	switch certain := len(list) == len(items); {
	case certain && isMap:
		return cty.ObjectVal(object)
	case certain && (!shape.Unordered || len(list) < 2):
		return cty.TupleVal(list)
	}
	for _, item := range items {
		m := result.Member{Value: h.Partial(item.Value), Repeats: item.Repeats}
		if isMap {
			m.Key = asKey(h.Partial(item.Key))
		}
		shape.Members = append(shape.Members, m)
	}
	shape.Unordered = shape.Unordered && !isMap
	return h.Value(&shape)
}

// Index is an element of a value that is no choice. It is certain unless the element may be missing.
func (h *Holes) Index(collection, key cty.Value) (v cty.Value, certain bool) {
	if collection.IsKnown() && !Boxed(collection) && Exact(key) {
		if v, diags := hcl.Index(collection, key, nil); !diags.HasErrors() {
			return v, true
		}
		return cty.DynamicVal, false
	}
	items, _ := h.Items(collection)
	sought := h.Partial(key)
	var options []*result.Partial
	for _, item := range items {
		name := h.Partial(item.Key)
		if sought.Kind == result.Choice && !differ(asString(sought), asString(name)) || sought.Kind != result.Choice && !differ(asKey(sought), asKey(name)) {
			options, certain = append(options, h.Partial(item.Value)), certain || !item.Repeats && same(sought, name)
		}
		if len(options) > maxCompared {
			return h.Unknown(collection, key), false
		}
	}
	return h.Value(OneOf(Anything(sought, chooser(h.Partial(unboxedShape(collection)))), options...)), certain
}

// unboxedShape drops the elements of a plain collection, whose keys rest on nothing.
func unboxedShape(v cty.Value) cty.Value {
	if v.IsKnown() && !Boxed(v) {
		return cty.EmptyTupleVal
	}
	return v
}

// Either is one of the values, as the chooser has it.
func (h *Holes) Either(chooser cty.Value, options ...cty.Value) cty.Value {
	return h.Value(OneOf(Anything(h.Partial(chooser)), valuesOf(h.Partial(cty.TupleVal(options)).Members)...))
}

// Branch converts one result of a conditional to the type that it has in common with the other.
func (h *Holes) Branch(v, other cty.Value, unify func(v, other cty.Value) (cty.Value, bool)) cty.Value {
	if slices.ContainsFunc([]cty.Value{v, other}, func(v cty.Value) bool { return hasBox(v) || v.IsNull() }) {
		return v
	}
	if unified, ok := unify(v, other); ok && unified.IsKnown() {
		return unified
	}
	return v
}
