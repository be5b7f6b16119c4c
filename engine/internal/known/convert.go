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

// Convert applies a conversion that knows nothing of boxes.
func (h *Holes) Convert(v cty.Value, conversion func(cty.Value) (cty.Value, error)) cty.Value {
	converted, _ := h.Each([]cty.Value{v}, func(operands []cty.Value) (cty.Value, bool) {
		converted, err := conversion(unboxed(operands[0]))
		if err != nil {
			return h.Unknown(operands...), true
		}
		return h.rebox(converted, operands[0]), true
	})
	return converted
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

// rebox puts the boxes of a value back into its conversion.
func (h *Holes) rebox(converted, original cty.Value) cty.Value {
	switch {
	case !hasBox(original):
		return converted
	case Boxed(original) || converted.Type().IsSetType() || !converted.IsKnown() || converted.IsNull():
		return h.Value(conform(h.Partial(original), converted.Type()))
	}
	return mapElements(converted, func(key, element cty.Value) cty.Value {
		if was, diags := hcl.Index(original, key, nil); !diags.HasErrors() {
			if Boxed(was) && converted.Type().IsObjectType() && slices.ContainsFunc(h.Partial(was).Options, isNull) {
				return h.Unknown(was) // an optional attribute's default takes the place of a null
			}
			return h.rebox(element, was)
		}
		return element
	})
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
				conformed.Unordered = true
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
