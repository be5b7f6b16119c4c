// Package tristate evaluates compiled Rego on an input that has unknown parts.
//
// OPA takes a value that is not there yet for one that is not set, and neither
// its partial evaluation nor its tracer finds every answer that rests on one.
// So this package walks the rules that OPA compiled, calls OPA's built-ins on
// known operands, and carries a doubt beside each value and solution. However
// the unknowns are filled in, two things hold:
//
//   - a solution without doubt is a solution that OPA finds too;
//   - each solution that OPA finds is among those given here.
//
// Whatever it cannot follow is doubtful, so imprecision costs an unknown and never a pass.
package tristate

import (
	"cmp"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
)

// Cause is one unknown part of the input.
type Cause struct {
	// Name is what a message calls it.
	Name string
	// Attribute is where it is written in the subject's own block, if it is.
	Attribute string
}

// why is a set of sources, kept as a tree so that joining two is cheap. Nil is none.
type why struct {
	*source
	left, right *why
}

// source is a gap, or one unknown part of what is known there.
type source struct {
	gap *Gap
	// waitsFor, unless it is empty, is what this part rests on.
	waitsFor []string
	// choice is set if this is what picks among its options, once for the whole input.
	choice *result.Partial
}

func because(g *Gap) *why { return &why{source: &source{gap: g}} }

func join(a, b *why) *why {
	switch {
	case a == nil || a == b:
		return b
	case b == nil || a.right == b:
		return a
	}
	return &why{left: a, right: b}
}

func (w *why) sources() (found []*source) {
	seen := map[*why]bool{nil: true}
	for todo := []*why{w}; len(todo) > 0; {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if seen[next] {
			continue
		}
		seen[next] = true
		if next.source != nil {
			found = append(found, next.source)
		}
		todo = append(todo, next.right, next.left)
	}
	return found
}

// Doubts are the unknown parts of the input that an answer rests on. The zero value is none.
type Doubts struct{ why *why }

// DoubtAll rests on the whole of each gap.
func DoubtAll(gaps []Gap) (d Doubts) {
	for i := range gaps {
		d.why = join(d.why, because(&gaps[i]))
	}
	return d
}

// Any reports whether there are some.
func (d Doubts) Any() bool { return d.why != nil }

// Causes lists them in the order of their names.
func (d Doubts) Causes() (causes []Cause) {
	for _, s := range d.why.sources() {
		causes = append(causes, s.gap.Cause)
	}
	slices.SortFunc(causes, func(a, b Cause) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(causes)
}

// WaitsFor gives the sorted addresses that they rest on.
func (d Doubts) WaitsFor() (addresses []string) {
	asked := map[*Gap]bool{}
	for _, s := range d.why.sources() {
		if addresses = append(addresses, s.waitsFor...); len(s.waitsFor) == 0 && s.gap.Origin != nil && !asked[s.gap] {
			asked[s.gap], addresses = true, append(addresses, s.gap.Origin.WaitsFor()...)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// doubt is what is not known about a solution, or about an entry of a collection.
type doubt struct {
	// maybe: it might not be there.
	maybe *why
	// repeats: it might coincide with another. With maybe, it stands for any number.
	repeats *why
	// order: its place among the others is not known.
	order *why
}

// anyNumber is the doubt of something that stands for none, one or many.
func anyNumber(w *why) doubt { return doubt{maybe: w, repeats: w, order: w} }

func (d doubt) sure() bool { return d.maybe == nil }

func (d doubt) and(o doubt) doubt {
	return doubt{join(d.maybe, o.maybe), join(d.repeats, o.repeats), join(d.order, o.order)}
}

func (d doubt) unless(w *why) doubt {
	d.maybe = join(d.maybe, w)
	return d
}

func (d doubt) all() *why { return join(join(d.maybe, d.repeats), d.order) }

// truth is yes, no, or possible for a reason.
type truth struct {
	possible bool
	maybe    *why
}

var yes, no = truth{possible: true}, truth{}

func perhaps(w *why) truth { return truth{possible: true, maybe: w} }

func (t truth) not() truth {
	if t.maybe != nil {
		return t
	}
	return truth{possible: !t.possible}
}

func (t truth) and(o truth) truth {
	if t == no || o == no {
		return no
	}
	return perhaps(join(t.maybe, o.maybe))
}

func (t truth) or(o truth) truth { return t.not().and(o.not()).not() }
