package tristate

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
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
	// Origin may be nil.
	Origin Origin
}

// Origin tells more of a gap, at a cost. It is asked only when a policy needs that.
type Origin interface {
	// Known is called when an UnknownValue is first read. It returns nil if nothing is known.
	Known() *result.Partial
	// WaitsFor lists the addresses that the gap rests on.
	WaitsFor() []string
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

// WithGaps returns the term with unknowns in it. The value is not safe for concurrent use.
func WithGaps(term *ast.Term, gaps []Gap) Value { return withGaps(term, gaps, nil) }

func withGaps(term *ast.Term, gaps []Gap, picked map[choiceAt]int) Value {
	reasons := make([]*why, len(gaps))
	for i := range gaps {
		reasons[i] = because(&gaps[i])
	}
	return marker{picked: picked}.mark(term, reasons).value
}

// marker applies gaps, each given as its why, at one depth of an input.
type marker struct {
	depth  int
	varies bool
	// picked has the options that ByCases assumes.
	picked map[choiceAt]int
}

// mark applies the gaps whose first steps lead to term, which may be nil.
func (m marker) mark(term *ast.Term, gaps []*why) entry {
	e := entry{value: Known(term)}
	var lost, more, unordered *why
	below := map[any][]*why{}
	var steps []any
	for _, w := range gaps {
		switch g := w.gap; {
		case len(g.Path) > m.depth && fits(term, g.Path[m.depth]):
			if below[g.Path[m.depth]] == nil {
				steps = append(steps, g.Path[m.depth])
			}
			below[g.Path[m.depth]] = append(below[g.Path[m.depth]], w)
		case len(g.Path) > m.depth:
			lost = join(lost, w)
		case g.Kind == AnyNumber:
			e.doubt, m.varies = anyNumber(w), true
		case g.Kind == MoreElements && term != nil:
			more = w
		case g.Kind == SetMembers && fits(term, 0):
			unordered = w
		case g.Kind == Bounded:
			e.value = between(g.Low, g.High, w)
		case g.Kind == Holes && term != nil:
			e.value = withHoles(term, w)
		default:
			lost = join(lost, w)
		}
	}
	if lost != nil {
		e.value = m.unknown(lost)
		return e
	}
	if len(below) == 0 && more == nil {
		return e
	}
	entries := slices.Collect(e.value.all)
	m.depth++
	for _, step := range steps {
		switch step := step.(type) {
		case int:
			entries[step] = m.mark(entries[step].value.term, below[step])
		case string:
			entries = m.markField(entries, term, step, below[step])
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

func withHoles(term *ast.Term, w *why) Value {
	parts := []text{pieces.Known(w.gap.Texts[0])}
	for _, s := range w.gap.Texts[1:] {
		parts = append(parts, pieces.Any(), pieces.Known(s))
	}
	v := unknown(stringKind, w)
	v.pieces = pieces.Join(parts...)
	v.draft, _ = Known(term).knownString()
	return v
}

// unknown is what is known of a value that the plan does not hold.
func (m marker) unknown(w *why) Value {
	if w.source != nil && w.gap.Origin != nil && w.gap.Kind == UnknownValue && len(w.gap.Path) == m.depth {
		if p := w.gap.Origin.Known(); p != nil {
			r := reader{gap: w.gap, picked: m.picked, done: map[reading]Value{}}
			return r.value(reading{Partial: p, varies: m.varies})
		}
	}
	return unknown(anyKind, w)
}

// markSet doubts the order of the entries, and the count of each that may equal a known or an earlier one.
func markSet(entries []entry, w *why) {
	known := ast.NewSet()
	for i := range entries {
		e := &entries[i]
		if e.order = join(e.order, w); e.value.isKnown() && e.sure() {
			if known.Contains(e.value.term) {
				e.repeats = w
			}
			known.Add(e.value.term)
		}
		for j := 0; j < len(entries) && !e.value.isKnown() && e.repeats == nil; j++ {
			if other := entries[j].value; j > maxCompared || (j < i || other.isKnown()) && equal(e.value, other).possible {
				e.repeats = w
			}
		}
	}
}

// markField leaves the work until the field is read, if that would ask an Origin.
func (m marker) markField(entries []entry, object *ast.Term, name string, gaps []*why) []entry {
	key := ast.InternedTerm(name)
	old := object.Get(key)
	if old != nil {
		entries = slices.DeleteFunc(entries, func(o entry) bool { return o.key.term.Equal(key) })
	}
	var all *why
	for _, w := range gaps {
		all = join(all, w)
	}
	field := func() entry {
		e := m.mark(old, gaps)
		if e.key = Known(key); e.value.kind() == nullKind {
			// A field cannot be taken out once its object is made, so it stays unknown.
			e.value = unknown(anyKind, all)
		}
		return attribute(e)
	}
	if !slices.ContainsFunc(gaps, func(w *why) bool { return w.gap.Origin != nil && w.gap.Kind == UnknownValue }) {
		return append(entries, field())
	}
	return append(entries, entry{key: Known(key), value: unknown(anyKind, all), doubt: doubt{maybe: all}, later: field})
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
	w := because(&Gap{Cause: Cause{Name: "input"}})
	rest := unknown(anyKind, w)
	return collect(objectKind, []entry{
		{key: Known(ast.InternedTerm(name)), value: Known(field)},
		{key: rest, value: rest, doubt: anyNumber(w)},
	})
}
