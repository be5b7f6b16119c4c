package hclpolicy

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	policyinput "github.com/stackgate/stackgate/policy/internal/input"
)

// hole is an unknown part of what a policy sees. As a cty mark it follows its
// value through expressions, and so tells what an undecided answer rests on.
type hole struct {
	// owner is nil for what is no part of a subject, and name then says what it is.
	owner *owner
	path  result.Path
	name  string
	// filledIn is set for what the provider decides, as opposed to the code.
	filledIn bool
	// partial and text are set for an unknown string. text is its value, without marks.
	partial *result.Partial
	text    cty.Value
	// identity is set if that string is the id or arn of a resource.
	identity *identity
}

// owner is a resource, provider or data source.
type owner struct {
	address string
	context *result.Context
	tracer  result.Tracer
	// resource and unit are nil unless the values are the planned ones of a resource.
	resource *result.Resource
	unit     *unit
	isData   bool
}

// mayShrink marks a list that stands for a set, some of whose members may turn out equal.
type mayShrink struct{ hole *hole }

func unknownNamed(name string) cty.Value { return cty.DynamicVal.Mark(&hole{name: name}) }

// unknownFrom is any value, which rests on what v does.
func unknownFrom(v cty.Value) cty.Value {
	_, marks := v.UnmarkDeep()
	return cty.DynamicVal.WithMarks(marks)
}

// sensitivity carries that one of v's marks.
func sensitivity(v cty.Value) cty.Value {
	if v.HasMark(funcs.Sensitive) {
		return cty.True.Mark(funcs.Sensitive)
	}
	return cty.True
}

func markOf[T comparable](marks cty.ValueMarks) (found T, ok bool) {
	for mark := range marks {
		if found, ok = mark.(T); ok {
			break
		}
	}
	return found, ok
}

func holesIn(v cty.Value) (holes []*hole) {
	for mark := range v.Marks() {
		switch mark := mark.(type) {
		case *hole:
			holes = append(holes, mark)
		case unordered:
			holes = append(holes, mark.hole)
		}
	}
	return holes
}

func distinct(holes []*hole) []*hole {
	if len(holes) < 2 {
		return holes
	}
	seen := map[*hole]bool{}
	return slices.DeleteFunc(holes, func(h *hole) bool {
		repeated := seen[h]
		seen[h] = true
		return repeated
	})
}

// exactly returns the hole whose text v is, and nil for a value that is only computed
// from one. Each refined unknown has its own pointer inside, which == compares.
func exactly(v cty.Value) *hole {
	if v.IsKnown() || v.Type() != cty.String {
		return nil
	}
	bare, _ := v.Unmark()
	for _, h := range holesIn(v) {
		if h.partial != nil && h.text == bare {
			return h
		}
	}
	return nil
}

func piecesOf(v cty.Value) ([]result.Piece, bool) {
	if h := exactly(v); h != nil {
		return h.partial.Pieces, true
	}
	if bare, _ := v.Unmark(); isText(bare) {
		return []result.Piece{{Text: bare.AsString()}}, true
	}
	return nil, false
}

func isIdentifier(name any) bool { return name == "id" || name == "arn" }

// identifies returns the resource whose own id or arn the hole is.
func (h *hole) identifies() *result.Resource {
	if h != nil && h.filledIn && len(h.path) == 1 && isIdentifier(h.path[0]) {
		return h.owner.resource
	}
	return nil
}

// value is unknown, and has the known parts if it is a text.
func (h *hole) value() cty.Value {
	switch {
	case h.filledIn && len(h.path) == 1 && h.path[0] == "id":
		return h.fromPartial(&result.Partial{Kind: result.Text, Pieces: []result.Piece{{Hole: &result.Hole{NotEmpty: true}}}})
	case h.filledIn && len(h.path) == 1 && h.path[0] == "arn":
		return h.fromPartial(&result.Partial{Kind: result.Text, Pieces: []result.Piece{{Text: "arn:"}, {Hole: &result.Hole{NotEmpty: true}}}})
	case !h.filledIn && h.owner.tracer != nil:
		if p := h.owner.tracer.Known(h.path); p != nil && p.Kind == result.Text {
			return h.fromPartial(p)
		}
	}
	return h.fromPartial(nil)
}

func pathText(path result.Path) string { return policyinput.Attribute(path) }

// describe names the hole in a message about the subject at an address.
func (h *hole) describe(subject string) string {
	name := cmp.Or(h.name, pathText(h.path), "the configuration")
	if h.owner != nil && h.owner.address != subject {
		return name + " of " + h.owner.address
	}
	return name
}

func (h *hole) waitsFor() []string {
	switch {
	case h.owner == nil:
		return nil
	case (h.filledIn || h.owner.isData) && h.owner.context != nil:
		return []string{address.Join(h.owner.context.Component, h.owner.address)}
	case h.owner.tracer != nil:
		return h.owner.tracer.Origin(h.path).WaitsFor
	}
	return nil
}
