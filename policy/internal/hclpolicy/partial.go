package hclpolicy

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// lacking names an extra attribute of an object, some of whose unknown attributes may not be there.
// A mark would not do, since the attributes that are there would inherit it.
const lacking = "\x00"

// mayLack reports such an object, also one that has been converted to a map.
func mayLack(v cty.Value) bool {
	if v, _ = v.Unmark(); v.Type().IsMapType() && isPlain(v) {
		return v.HasIndex(cty.StringVal(lacking)).True()
	}
	return v.Type().IsObjectType() && v.Type().HasAttribute(lacking)
}

// within reports whether a value, or any part of it, passes the test.
func within(v cty.Value, test func(cty.Value) bool) bool {
	bare, _ := v.Unmark()
	return test(v) || isPlain(bare) && bare.CanIterateElements() && slices.ContainsFunc(bare.AsValueSlice(), func(part cty.Value) bool { return within(part, test) })
}

// shapesMayDiffer reports two collections that cty cannot compare, since it trusts their attributes and their order.
func shapesMayDiffer(a, b cty.Value) bool {
	filled := func(v cty.Value) bool {
		v, _ = v.Unmark()
		return isPlain(v) && v.CanIterateElements() && (v.LengthInt() > 0 || isMapping(v))
	}
	open := func(v cty.Value) bool { return mayLack(v) || hasNoOrder(v) }
	return filled(a) && filled(b) && (within(a, open) || within(b, open))
}

// textList is a list of texts as the code gives it, where the plan has it as unknown, or as a set
// with unknown members. It does not do for blocks, whose known parts leave out the nulls that attrs has.
func (o *object) textList(at part) (cty.Value, bool) {
	if len(at.path) == 0 || !at.at(at.unknown) && !at.at(at.mayShrink) || len(at.sensitive) > 0 || o.owner.tracer == nil {
		return cty.NilVal, false
	}
	other := func(m result.Member) bool {
		return m.Repeats || m.Value.Kind != result.Text && (m.Value.Kind != result.Primitive || !rawjson.IsString(m.Value.Value))
	}
	p := o.owner.tracer.Known(at.path)
	if p == nil || p.Kind != result.List || slices.ContainsFunc(p.Members, other) {
		return cty.NilVal, false
	}
	return (&hole{owner: o.owner, path: at.path}).fromPartial(p), true
}

// mayRepeat reports whether two of the members may turn out equal. Too many to compare may.
func mayRepeat(members []cty.Value) bool {
	const most = 32
	for i, a := range members {
		if len(members) > most || containsElement(members[:i], a) != cty.False {
			return true
		}
	}
	return false
}

func (h *hole) fromPartial(p *result.Partial) cty.Value {
	uncertain := func(m result.Member) bool {
		return m.Key == nil && m.Repeats || m.Key != nil && m.Key.Kind != result.Primitive
	}
	switch {
	case p == nil || slices.ContainsFunc(p.Members, uncertain):
	case p.Kind == result.Primitive:
		return fromJSON(p.Value)
	case p.Kind == result.Text:
		part := *h
		part.partial, part.identity = p, h.identityOf(p.Pieces)
		part.text = cty.UnknownVal(cty.String).Refine().NotNull().StringPrefix(p.Pieces[0].Text).NewValue()
		return part.text.Mark(&part)
	case p.Kind == result.List:
		elements := make([]cty.Value, len(p.Members))
		for i, m := range p.Members {
			elements[i] = h.fromPartial(m.Value)
		}
		list := cty.TupleVal(elements)
		if !p.Unordered || len(elements) < 2 {
			return list
		} else if mayRepeat(elements) {
			list = list.Mark(mayShrink{h})
		}
		return list.Mark(unordered{h})
	case p.Kind == result.Map:
		return h.fromMembers(p.Members)
	}
	return cty.DynamicVal.Mark(h)
}

func (h *hole) fromMembers(members []result.Member) cty.Value {
	attributes, unknown := map[string]cty.Value{}, cty.DynamicVal.Mark(h)
	for _, m := range members {
		name := string(rawjson.Text(m.Key.Value))
		switch _, repeated := attributes[name]; {
		case m.Repeats || repeated:
			attributes[name], attributes[lacking] = unknown, unknown
		default:
			attributes[name] = h.fromPartial(m.Value)
		}
	}
	return cty.ObjectVal(attributes)
}

var searches = map[string]func(text, part []result.Piece) (has, known bool){
	"core::startswith": pieces.HasPrefix, "core::endswith": pieces.HasSuffix, "core::contains_substring": pieces.Contains,
}

// search answers a call that looks for something in a text with holes, if its known parts settle that.
func search(name string, text, part cty.Value) (cty.Value, bool) {
	if name == "core::regexall" {
		text, part = part, text
	}
	h := exactly(text)
	if h == nil || !isText(part) {
		return cty.NilVal, false
	}
	var found, known bool
	if has := searches[name]; has != nil {
		found, known = has(h.partial.Pieces, pieces.Known(part.AsString()))
	} else if name == "core::regexall" || name == "core::regex_match" {
		if pattern, err := pieces.Compile(part.AsString()); err == nil {
			found, known = pattern.Match(h.partial.Pieces)
		}
	}
	switch {
	case name != "core::regexall":
		return cty.BoolVal(found).WithSameMarks(sensitivity(text)), known
	case !known:
		return cty.NilVal, false
	}
	// The pattern alone gives the type of the matches.
	matches, err := stdlib.RegexAll(part, cty.UnknownVal(cty.String))
	if err != nil || !matches.Type().IsListType() {
		return cty.NilVal, false
	} else if !found {
		return cty.ListValEmpty(matches.Type().ElementType()).WithSameMarks(sensitivity(text)), true
	}
	return matches.Refine().NotNull().CollectionLengthLowerBound(1).NewValue().WithSameMarks(text), true
}
