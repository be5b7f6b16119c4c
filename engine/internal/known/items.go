package known

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
)

// Item is an element of a collection, as a loop sees it.
type Item struct {
	Key, Value cty.Value
	// Repeats is as in result.Member.
	Repeats bool
}

// Items lists the elements of any value that is not certainly a primitive. The
// list or map that comes with them has no members, and says whether their order is known.
func (h *Holes) Items(v cty.Value) (items []Item, shape result.Partial) {
	shape.Kind = result.List
	if bare, marks := v.Unmark(); bare.IsKnown() && bare.CanIterateElements() && (!bare.Type().IsSetType() || bare.IsWhollyKnown() && !Inexact(bare)) {
		for key, element := range bare.Elements() {
			items = append(items, Item{Key: key.WithMarks(marks), Value: element.WithMarks(marks)})
		}
		return items, shape
	}
	p := h.Partial(v)
	if shape.WaitsFor = p.WaitsFor; p.Kind == result.Choice {
		for _, option := range slices.DeleteFunc(slices.Clone(p.Options), func(option *result.Partial) bool { return option.Kind == result.Primitive }) {
			more, inner := h.Items(h.Value(option))
			for _, item := range more {
				items = append(items, Item{item.Key, item.Value, true})
			}
			shape.Unordered = shape.Unordered || inner.Unordered
		}
		return items, shape
	}
	if p.Kind != result.Map {
		p = asList(p)
	}
	shape.Unordered = p.Unordered || p.Kind == result.Map
	placed, somewhere := len(leading(p)), h.Value(Anything(p))
	for i, member := range p.Members {
		m, key := h.instance(member), somewhere
		if m.Key != nil {
			key = h.Value(m.Key)
		} else if i < placed {
			key = cty.NumberIntVal(int64(i))
		}
		items = append(items, Item{key, h.Value(m.Value), m.Repeats || hasRival(p, member)})
	}
	return items, shape
}

// instance is one of those that a member stands for. If it repeats, its holes are its own.
func (h *Holes) instance(m result.Member) result.Member {
	if !m.Repeats {
		return m
	}
	own := map[*result.Hole]*result.Hole{}
	var renew func(p *result.Partial) *result.Partial
	var renewHole func(hole *result.Hole) *result.Hole
	renewHole = func(hole *result.Hole) *result.Hole {
		if hole != nil && own[hole] == nil {
			copied := *hole
			own[hole] = &copied
			if inner := h.escaped[hole]; inner != nil {
				h.escaped[&copied] = renewHole(inner)
			}
			if document := h.encoded[hole]; document != nil {
				h.encoded[&copied] = renew(document)
			}
		}
		return own[hole]
	}
	renew = func(p *result.Partial) *result.Partial {
		if _, isSet := h.sets[p]; p == nil || isSet || p.Kind == result.Primitive || p.Kind == result.Anything {
			return p
		}
		renewed := &result.Partial{Kind: p.Kind, Document: renew(p.Document), Unordered: p.Unordered, WaitsFor: p.WaitsFor}
		for _, piece := range p.Pieces {
			renewed.Pieces = append(renewed.Pieces, result.Piece{Text: piece.Text, Hole: renewHole(piece.Hole)})
		}
		for _, m := range p.Members {
			renewed.Members = append(renewed.Members, result.Member{Key: renew(m.Key), Value: renew(m.Value), Repeats: m.Repeats})
		}
		for _, option := range p.Options {
			renewed.Options = append(renewed.Options, renew(option))
		}
		return renewed
	}
	return result.Member{Key: renew(m.Key), Value: renew(m.Value), Repeats: true}
}

// hasRival reports whether another member of a map may take a member's key.
func hasRival(p *result.Partial, m result.Member) bool {
	return m.Key != nil && (len(p.Members) > maxCompared || slices.ContainsFunc(p.Members, func(other result.Member) bool {
		return other.Key != m.Key && !differ(other.Key, m.Key)
	}))
}

// maxCompared bounds the members that are compared each with each.
const maxCompared = 200

// AnyItem is the key and the value of one element of a for_each, whichever it is.
func (h *Holes) AnyItem(collection cty.Value) (key, value cty.Value) {
	items, shape := h.Items(collection)
	var keys, values []*result.Partial
	for _, item := range items {
		keys, values = append(keys, h.Partial(item.Key)), append(values, h.Partial(item.Value))
	}
	if h.Partial(collection).Kind != result.Map { // a set's keys are its values
		keys = append(keys, Anything())
	}
	which := Anything(append(keys, &shape)...)
	return h.Value(OneOf(which, keys...)), h.Value(OneOf(which, values...))
}

// AnyIndex is one of the numbers below a count, as the chooser has it.
func (h *Holes) AnyIndex(count, chooser cty.Value) cty.Value {
	var indexes []cty.Value
	for i := range min(wholeNumber(h.Partial(count)), 2*maxOptions) {
		indexes = append(indexes, cty.NumberIntVal(int64(i)))
	}
	return h.Either(chooser, indexes...)
}
