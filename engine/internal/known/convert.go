package known

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/result"
)

// Each applies an operation, to each of the values that an operand may be if that is a choice.
// Those for which it is not ok are left out, since they would fail the apply.
func (h *Holes) Each(operands []cty.Value, operate func([]cty.Value) (v cty.Value, ok bool)) (cty.Value, bool) {
	tried := 1
	var each func(operands []cty.Value) (cty.Value, bool)
	each = func(operands []cty.Value) (cty.Value, bool) {
		i := slices.IndexFunc(operands, func(v cty.Value) bool { return Boxed(v) && h.Partial(v).Kind == result.Choice })
		if i < 0 {
			return operate(operands)
		}
		choice := h.Partial(operands[i])
		var options []*result.Partial
		for _, option := range choice.Options {
			if tried++; tried > 4*maxOptions {
				options = append(options, Anything(option))
			} else if v, ok := each(slices.Replace(slices.Clone(operands), i, i+1, h.Value(option))); ok {
				options = append(options, h.Partial(v))
			}
		}
		return h.Value(OneOf(chooser(choice), options...)), len(options) > 0
	}
	return each(operands)
}

// conversion gives a value a type, and its optional attributes their defaults. It knows nothing of boxes.
type conversion = func(cty.Value) (cty.Value, error)

// Convert applies a conversion. What is in a box is converted in the place of that.
func (h *Holes) Convert(v cty.Value, to conversion) cty.Value {
	converted, _ := h.Each([]cty.Value{v}, func(operands []cty.Value) (cty.Value, bool) {
		original := operands[0]
		converted, err := to(unboxed(original))
		if err != nil {
			return h.Unknown(original), true
		}
		switch ty := converted.Type(); {
		case !hasBox(original):
			return converted, true
		case ty.IsSetType() || Boxed(original) && ty.IsCollectionType():
			return h.convertMembers(h.Partial(original), ty, to), true
		case !converted.IsKnown() || converted.IsNull():
			return h.Value(conform(h.Partial(original), ty)), true
		}
		return mapElements(converted, func(key, element cty.Value) cty.Value {
			if was, diags := hcl.Index(original, key, nil); !diags.HasErrors() && hasBox(was) {
				return h.Convert(was, atKey(unboxed(original), key, to))
			}
			return element
		}), true
	})
	return converted
}

// atKey is what the conversion of a collection does to one element.
func atKey(collection, key cty.Value, to conversion) conversion {
	return func(v cty.Value) (cty.Value, error) {
		whole, err := to(mapElements(collection, func(at, element cty.Value) cty.Value {
			if at.RawEquals(key) {
				return v
			}
			return element
		}))
		if err != nil {
			return cty.DynamicVal, err
		}
		if element, diags := hcl.Index(whole, key, nil); !diags.HasErrors() {
			return element, nil
		}
		return cty.DynamicVal, nil
	}
}

// convertMembers converts each member as the only one of its collection.
func (h *Holes) convertMembers(p *result.Partial, ty cty.Type, to conversion) cty.Value {
	if p.Kind != result.List && p.Kind != result.Map || len(p.Members) > maxCompared {
		return h.Value(conform(p, ty))
	}
	alone := func(v cty.Value) (cty.Value, error) {
		collection := cty.TupleVal([]cty.Value{v})
		if p.Kind == result.Map {
			collection = cty.ObjectVal(map[string]cty.Value{"only": v})
		}
		whole, err := to(collection)
		if whole, marks := whole.Unmark(); err == nil && whole.IsKnown() {
			return whole.AsValueSlice()[0].WithMarks(marks), nil
		}
		return cty.DynamicVal, err
	}
	converted := withValues(p, func(m result.Member) *result.Partial { return h.Partial(h.Convert(h.Value(m.Value), alone)) })
	if ty.IsSetType() {
		converted = asSet(h, []*result.Partial{converted})
	}
	return h.Value(converted)
}

func hasBox(v cty.Value) bool {
	v, _ = v.Unmark()
	return Boxed(v) || v.IsKnown() && !v.IsNull() && v.CanIterateElements() && slices.ContainsFunc(v.AsValueSlice(), hasBox)
}

// unboxed makes each box unknown.
func unboxed(v cty.Value) cty.Value {
	switch {
	case Boxed(v):
		return cty.DynamicVal
	case !hasBox(v):
		return v
	default:
		return mapElements(v, func(_, element cty.Value) cty.Value { return unboxed(element) })
	}
}

// mapElements changes the elements of a known collection, which becomes a tuple or an object.
func mapElements(v cty.Value, change func(key, element cty.Value) cty.Value) cty.Value {
	v, marks := v.Unmark()
	list, object := []cty.Value{}, map[string]cty.Value{}
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	for key, element := range v.Elements() {
		if keyed {
			object[key.AsString()] = change(key, element)
		} else {
			list = append(list, change(key, element))
		}
	}
	if keyed {
		return cty.ObjectVal(object).WithMarks(marks)
	}
	return cty.TupleVal(list).WithMarks(marks)
}

// conform converts a value to a type, where whatever fills in an object's
// missing attributes is not known. cty.NilType is a type that is not known either.
func conform(p *result.Partial, ty cty.Type) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		switch {
		case ty == cty.NilType:
			return conformToAny(p)
		case ty == cty.DynamicPseudoType || p.Kind == result.Anything || isNull(p):
			return p
		case ty == cty.String && p.Kind == result.Text:
			return p
		case ty.IsPrimitiveType() && p.Kind == result.Primitive:
			var h Holes
			if v, err := convert.Convert(h.Value(p), ty); err == nil {
				return h.Partial(v)
			}
		case ty.IsMapType() && p.Kind == result.Map, (ty.IsListType() || ty.IsSetType()) && p.Kind == result.List:
			conformed := withValues(p, func(m result.Member) *result.Partial { return conform(m.Value, ty.ElementType()) })
			if ty.IsSetType() {
				conformed = distinct(conformed)
				conformed.Unordered, conformed.WaitsFor = true, waitsOf(conformed)
			}
			return conformed
		case ty.IsObjectType() && p.Kind == result.Map:
			object := &result.Partial{Kind: result.Map}
			for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
				value := orFilledIn(conform(field(p, name), ty.AttributeType(name)))
				put(object, name, value, false)
			}
			return object
		}
		return Anything(p)
	})
}

// orFilledIn is unknown where a value may be left out, and so get a default.
func orFilledIn(p *result.Partial) *result.Partial {
	if isBlank(p) || slices.ContainsFunc(p.Options, isBlank) {
		return Anything(p)
	}
	return p
}

// conformToAny keeps what no conversion can change.
func conformToAny(p *result.Partial) *result.Partial {
	switch p.Kind {
	case result.Primitive, result.Text:
		if mayConvert(p) {
			return Anything(p)
		}
	case result.List:
		p = withValues(p, func(m result.Member) *result.Partial { return conform(m.Value, cty.NilType) })
		p.Unordered = true
	case result.Map:
		p = withValues(p, func(m result.Member) *result.Partial { return orFilledIn(conform(m.Value, cty.NilType)) })
		p.Members = append(p.Members, result.Member{Key: asKey(Anything()), Value: Anything(), Repeats: true})
	default:
	}
	return p
}

// mayConvert reports whether a primitive could be a number or a bool, or the text of one.
func mayConvert(p *result.Partial) bool {
	if s, isString := stringOf(p); isString {
		_, err := strconv.ParseFloat(s, 64)
		return err == nil || s == "true" || s == "false"
	}
	if p.Kind == result.Primitive || p.Document != nil && (p.Document.Kind == result.Map || p.Document.Kind == result.List) {
		return p.Kind == result.Primitive
	}
	return !slices.ContainsFunc(p.Pieces, func(piece result.Piece) bool { return strings.Trim(piece.Text, "0123456789+-.Etruefals") != "" })
}
