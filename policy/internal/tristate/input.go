package tristate

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Gap is a part of an input that is not known.
type Gap struct {
	// Path has string keys and integer indexes.
	Path  []any
	Kind  GapKind
	Cause Cause
	// Low and High are for Bounded, and Texts for Holes.
	Low, High float64
	Texts     []string
}

// GapKind says what is not known at a gap.
type GapKind int

// The kinds of gap.
const (
	// UnknownValue may be anything. In an object that includes null, and so absent.
	UnknownValue GapKind = iota
	// MoreElements is an array that may have more elements than it lists.
	MoreElements
	// AnyNumber is an element of an array that stands for none, one or many.
	AnyNumber
	// Bounded is a number between two bounds.
	Bounded
	// Holes is a string of which some texts are known, with anything between each two.
	Holes
	// SetMembers is an array that lists a set. Its order is not known, and members with unknown parts may coincide.
	SetMembers
)

// WithGaps returns the term with unknowns in it.
func WithGaps(term *ast.Term, gaps []Gap) Value { return mark(term, gaps, 0).value }

// mark applies the gaps whose first steps lead to term, which may be nil.
func mark(term *ast.Term, gaps []Gap, depth int) entry {
	e := entry{value: Known(term)}
	var lost, more, unordered *why
	below := map[any][]Gap{}
	for _, g := range gaps {
		switch {
		case len(g.Path) > depth && fits(term, g.Path[depth]):
			below[g.Path[depth]] = append(below[g.Path[depth]], g)
		case len(g.Path) == depth && g.Kind == AnyNumber:
			e.doubt = anyNumber(&why{cause: g.Cause})
		case len(g.Path) == depth && g.Kind == MoreElements && term != nil:
			more = &why{cause: g.Cause}
		case len(g.Path) == depth && g.Kind == SetMembers && fits(term, 0):
			unordered = &why{cause: g.Cause}
		case len(g.Path) == depth && g.Kind == Bounded:
			e.value = between(g.Low, g.High, &why{cause: g.Cause})
		case len(g.Path) == depth && g.Kind == Holes && term != nil:
			draft, _ := term.Value.(ast.String)
			e.value = unknown(stringKind, &why{cause: g.Cause})
			e.value.texts, e.value.draft = g.Texts, string(draft)
		default:
			lost = join(lost, &why{cause: g.Cause})
		}
	}
	if lost != nil {
		e.value = unknown(anyKind, lost)
		return e
	}
	if len(below) == 0 && more == nil {
		return e
	}
	entries := slices.Collect(e.value.all)
	for step, inner := range below {
		switch step := step.(type) {
		case int:
			entries[step] = mark(entries[step].value.term, inner, depth+1)
		case string:
			entries = markField(entries, term, step, inner, depth+1)
		}
	}
	if unordered != nil {
		markSet(entries, unordered)
	}
	if more != nil {
		entries = append(entries, entry{value: unknown(anyKind, more), doubt: anyNumber(more)})
	}
	e.value = collect(e.value.kind(), entries)
	return e
}

// markSet doubts the order of the entries, and the count of each that may equal a known or an earlier one.
func markSet(entries []entry, w *why) {
	for i := range entries {
		e := &entries[i]
		e.order = join(e.order, w)
		for j := 0; j < len(entries) && !e.value.isKnown() && e.repeats == nil; j++ {
			if other := entries[j].value; j > maxCompared || (j < i || other.isKnown()) && equal(e.value, other).possible {
				e.repeats = w
			}
		}
	}
}

func markField(entries []entry, object *ast.Term, name string, gaps []Gap, depth int) []entry {
	key := ast.InternedTerm(name)
	old := object.Get(key)
	e := mark(old, gaps, depth)
	e.key = Known(key)
	if e.value.kind() == anyKind {
		e.maybe, e.pending = e.value.why, true
	}
	if old != nil {
		entries = slices.DeleteFunc(entries, func(o entry) bool { return o.key.term.Equal(key) })
	}
	return append(entries, e)
}

// fits reports whether a step can be taken from term. If not, all of term counts as unknown.
func fits(term *ast.Term, step any) bool {
	if term == nil {
		return false
	}
	switch v := term.Value.(type) {
	case ast.Object:
		_, isKey := step.(string)
		return isKey
	case *ast.Array:
		i, isIndex := step.(int)
		return isIndex && i >= 0 && i < v.Len()
	}
	return false
}

// Only is an object of which one field is known, and nothing else.
func Only(name string, field *ast.Term) Value {
	w := &why{cause: Cause{Name: "input"}}
	rest := unknown(anyKind, w)
	return collect(objectKind, []entry{
		{key: Known(ast.InternedTerm(name)), value: Known(field)},
		{key: rest, value: rest, doubt: anyNumber(w)},
	})
}
