package tristate

import (
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// exact gives the elements of an array, if their number and order are known.
func (v Value) exact() (values []Value, ok bool) {
	for e := range v.all {
		if e.all() != nil {
			return nil, false
		}
		values = append(values, e.value)
	}
	return values, v.isCollection()
}

func knownInt(v Value) (int, bool) {
	if !v.isKnown() || v.kind() != numberKind {
		return 0, false
	}
	return v.term.Value.(ast.Number).Int()
}

func slice(args []Value) Value {
	start, ok := knownInt(args[1])
	if _, isInt := knownInt(args[2]); !ok || args[0].kind() != arrayKind || !isInt && (args[2].isKnown() || args[2].kind() != numberKind) {
		return Value{}
	}
	stopLow, stopHigh := args[2].bounds()
	_, longest := args[0].size().bounds()
	var entries []entry
	for e := range args[0].all {
		first, last := e.key.bounds()
		switch last = min(last, longest-1); {
		case last < float64(start) || first >= stopHigh:
			continue
		case first < float64(start) || last >= stopLow:
			e.doubt = e.unless(reasons(e.key, args[2]))
		}
		entries = append(entries, e)
	}
	return collect(arrayKind, entries)
}

func reverse(args []Value) Value {
	if args[0].kind() != arrayKind {
		return Value{}
	}
	entries := slices.Collect(args[0].all)
	slices.Reverse(entries)
	return collect(arrayKind, entries)
}

func flatten(args []Value) Value {
	if args[0].kind() != arrayKind {
		return Value{}
	}
	var entries []entry
	for e := range args[0].all {
		switch e.value.kind() {
		case anyKind:
			entries = append(entries, entry{value: unknown(anyKind, e.value.why), doubt: e.and(anyNumber(e.value.why))})
		case arrayKind:
			for inner := range e.value.all {
				entries = append(entries, entry{value: inner.value, doubt: e.and(inner.doubt)})
			}
		default:
			entries = append(entries, e)
		}
	}
	return collect(arrayKind, entries)
}

// fold applies a built-in of two operands along a collection of values of one kind.
func fold(of kind, merge func([]Value) Value) func([]Value) Value {
	return func(args []Value) (all Value) {
		for e := range args[0].all {
			switch {
			case !e.sure() || e.value.kind() != of || args[0].kind() != setKind:
				return Value{}
			case all.defined():
				all = merge([]Value{all, e.value})
			default:
				all = e.value
			}
		}
		return all
	}
}

// unionN is followed where it is the same as object.union, which is for two objects.
func unionN(args []Value) Value {
	if values, ok := args[0].exact(); ok && len(values) == 2 && args[0].kind() == arrayKind {
		return union(values[0], values[1])
	}
	return Value{}
}

// numbers gives the entries of an array or set, if they are all numbers.
func numbers(v Value) []entry {
	entries := slices.Collect(v.all)
	if v.kind() != arrayKind && v.kind() != setKind || slices.ContainsFunc(entries, func(e entry) bool { return e.value.kind() != numberKind }) {
		return nil
	}
	return entries
}

func sum(args []Value) Value {
	entries := numbers(args[0])
	var low, high float64
	for _, e := range entries {
		least, most := e.value.bounds()
		if e.maybe != nil || e.repeats != nil {
			least, most = min(least, 0), max(most, 0)
		}
		if e.maybe != nil && e.repeats != nil {
			least, most = unbounded(least), unbounded(most)
		}
		// Fractions would be rounded otherwise than OPA rounds them.
		if low, high = low+least, high+most; least != math.Trunc(least) || most != math.Trunc(most) {
			return Value{}
		}
	}
	if entries == nil {
		return Value{}
	}
	return between(low, high, args[0].why)
}

// unbounded is the sum of any number of a value.
func unbounded(n float64) float64 {
	if n == 0 {
		return 0
	}
	return math.Inf(int(math.Copysign(1, n)))
}

// extreme is max or min.
func extreme(pick func(a, b float64) float64) func([]Value) Value {
	return func(args []Value) Value {
		entries := numbers(args[0])
		i := slices.IndexFunc(entries, entry.sure)
		if i < 0 {
			return Value{}
		}
		low, high := entries[i].value.bounds()
		for _, e := range entries {
			least, most := e.value.bounds()
			if least, most = pick(low, least), pick(high, most); e.sure() {
				low, high = least, most
			} else {
				low, high = min(low, least), max(high, most)
			}
		}
		return between(low, high, args[0].why)
	}
}

func subset(args []Value) Value {
	whole, part := args[0], args[1]
	switch {
	case whole.kind() == arrayKind && part.kind() == setKind && part.isKnown():
		// OPA counts the elements that are in the set, repeated ones too.
		var inside []entry
		for e := range whole.all {
			if t := part.has(e.value); t.possible {
				inside = append(inside, entry{value: e.value, doubt: e.unless(t.maybe)})
			}
		}
		if n, _ := part.size().bounds(); n > 0 {
			return boolean(less(collect(arrayKind, inside).size(), part.size()).not())
		}
	case whole.kind() == part.kind() && whole.isCollection():
		return boolean(covers(whole, part))
	}
	return Value{}
}

// covers is how object.subset compares two values.
func covers(whole, part Value) truth {
	switch of := whole.kind(); {
	case whole.isChoice():
		return whole.inEach(func(choice Value) truth { return covers(choice, part) })
	case of == anyKind || part.kind() == anyKind:
		return perhaps(reasons(whole, part))
	case of != part.kind() || !whole.isCollection():
		return equal(whole, part)
	case of == arrayKind:
		return hasRun(whole, part)
	}
	t := yes
	for e := range part.all {
		there := no
		for _, found := range whole.lookup(e.key) {
			if whole.kind() == setKind {
				there = there.or(perhaps(found.maybe))
			} else {
				there = there.or(perhaps(found.maybe).and(covers(found.value, e.value)))
			}
		}
		t = t.and(there.or(perhaps(e.maybe).not()))
	}
	return t
}

// hasRun tells whether the elements of one array stand next to each other in another.
func hasRun(whole, part Value) truth {
	run, known := part.exact()
	values, ordered := whole.exact()
	if !known || !ordered {
		t := yes
		for _, v := range run {
			t = t.and(member(v, whole))
		}
		if known && len(run) < 2 {
			return t
		}
		return t.and(perhaps(reasons(whole, part)))
	}
	t := no
	for i := 0; i+len(run) <= len(values); i++ {
		here := yes
		for j := 0; j < len(run) && here != no; j++ {
			here = here.and(equal(values[i+j], run[j]))
		}
		t = t.or(here)
	}
	return t
}
