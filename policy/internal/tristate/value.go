package tristate

import (
	"math"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
)

// Value is a Rego value that may be known only in part. The zero Value is undefined.
type Value struct {
	// term is set when all of it is known, and partial otherwise.
	term *ast.Term
	*partial
}

type kind uint8

const (
	anyKind kind = iota
	nullKind
	booleanKind
	numberKind
	stringKind
	arrayKind
	objectKind
	setKind
)

type partial struct {
	of kind
	// why is never nil, and includes the causes of everything inside.
	why *why
	// entries are those of an array, object or set. If there are many, byKey finds
	// the ones with a known key by its hash. loose lists the others.
	entries []entry
	byKey   map[int][]int
	loose   []int
	// keys and values find entries among many. They are built when first needed.
	keys, values *index
	// coarse is set if something inside has yet to be looked into. fine is the value once it has been.
	coarse bool
	fine   Value
	// choices, if there are any, are all that a value of anyKind can be, and chooser is what picks one.
	// None of them has choices itself.
	choices []Value
	chooser *why
	// low and high bound a number.
	low, high float64
	// draft is how a message shows a string.
	draft string
	// pieces, if there are any, make up a string, and document is what that decodes to as JSON.
	pieces   []result.Piece
	document Value
	// fixed is set if each of the holes has one text, as it has not in a member that stands for many.
	fixed bool
	// indexOf is the element whose index this number is, and listed is where that is listed. array is the first element.
	indexOf, array *entry
	listed         int
}

// Known wraps a term without unknown parts.
func Known(term *ast.Term) Value { return Value{term: term} }

func unknown(of kind, w *why) Value {
	return Value{partial: &partial{of: of, why: w, low: math.Inf(-1), high: math.Inf(1)}}
}

func between(low, high float64, w *why) Value {
	if isWhole := low == float64(int32(low)); isWhole && low == high {
		return Known(ast.InternedTerm(int(low)))
	}
	return Value{partial: &partial{of: numberKind, why: w, low: low, high: high}}
}

func boolean(t truth) Value {
	if t.maybe != nil {
		return unknown(booleanKind, t.maybe)
	}
	return Known(ast.InternedTerm(t.possible))
}

func (v Value) isKnown() bool { return v.term != nil }

func (v Value) defined() bool { return v.term != nil || v.partial != nil }

func reasons(values ...Value) *why {
	var w *why
	for _, v := range values {
		if v.partial != nil {
			w = join(w, v.why)
		}
	}
	return w
}

func (v Value) kind() kind {
	if v.term == nil {
		return v.of
	}
	switch v.term.Value.(type) {
	case ast.Boolean:
		return booleanKind
	case ast.Number:
		return numberKind
	case ast.String:
		return stringKind
	case *ast.Array:
		return arrayKind
	case ast.Object:
		return objectKind
	case ast.Set:
		return setKind
	}
	return nullKind
}

func (v Value) isCollection() bool { return v.kind() >= arrayKind }

// bounds are those of a value of numberKind.
func (v Value) bounds() (low, high float64) {
	if v.term == nil {
		return v.low, v.high
	}
	if f, ok := v.term.Value.(ast.Number).Float64(); ok {
		return f, f
	}
	return math.Inf(-1), math.Inf(1)
}

// holds tells whether the value, standing alone as an expression, succeeds.
func (v Value) holds() truth { return equal(v, Known(ast.InternedTerm(false))).not() }

func equal(a, b Value) truth {
	switch {
	case a.isKnown() && b.isKnown():
		return truth{possible: a.term.Equal(b.term)}
	case a.isKnown():
		a, b = b, a
	case a.indexOf != nil && a.partial == b.partial:
		return yes
	case a.indexOf != nil && !b.isKnown() && a.separate(b):
		return no
	}
	switch of := a.kind(); {
	case a.choices != nil:
		return a.inEach(func(choice Value) truth { return equal(choice, b) })
	case b.isChoice():
		return equal(b, a)
	case of == anyKind || b.kind() == anyKind:
	case of != b.kind():
		return no
	case of == numberKind && disjoint(a, b):
		return no
	case of == stringKind:
		return equalText(a, b)
	case a.isCollection():
		return equalCollections(a, b)
	}
	return perhaps(reasons(a, b))
}

// separate reports whether two values are the indexes of elements of one array that cannot coincide.
func (v Value) separate(other Value) bool {
	return other.indexOf != nil && v.array == other.array && v.indexOf.repeats == nil && other.indexOf.repeats == nil
}

func disjoint(a, b Value) bool {
	aLow, aHigh := a.bounds()
	bLow, bHigh := b.bounds()
	return aHigh < bLow || bHigh < aLow
}

// equalCollections takes two of one kind. It compares no pair of entries twice if it can help it, since they nest.
func equalCollections(a, b Value) truth {
	t := equal(a.size(), b.size())
	compared := map[string]bool{}
	for e := range b.all {
		switch {
		case t == no:
			return no
		case !e.sure():
			t = t.and(perhaps(e.maybe))
		default:
			t = t.and(a.holdsEntry(e.key, e.value))
			if e.key.isKnown() {
				compared[e.key.term.String()] = true
			}
		}
	}
	if t.maybe == nil || a.alike(b) {
		return t
	}
	for e := range a.all {
		if e.sure() && (!e.key.isKnown() || !compared[e.key.term.String()]) && b.holdsEntry(e.key, e.value) == no {
			return no
		}
	}
	return t
}

// Placeholder stands for an unknown value in a message.
const Placeholder = "(known after apply)"

// sketch writes a value out with a placeholder for each unknown part, and
// without the entries that may not be there at all.
func (v Value) sketch() *ast.Term {
	switch {
	case v.isKnown():
		return v.term
	case v.draft != "":
		return ast.StringTerm(v.draft)
	case v.indexOf != nil:
		return ast.InternedTerm(v.listed)
	case v.choices != nil:
		common := v.choices[0].sketch()
		for _, choice := range v.choices[1:] {
			common = commonSketch(common, choice.sketch())
		}
		return common
	case !v.isCollection():
		return ast.StringTerm(Placeholder)
	}
	var entries []entry
	for e := range v.all {
		if e.sure() || !e.value.isKnown() {
			entries = append(entries, entry{key: Known(e.key.sketch()), value: Known(e.value.sketch())})
		}
	}
	return collect(v.of, entries).term
}
