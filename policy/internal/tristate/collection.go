package tristate

import (
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// entry is an element of an array, a field of an object, or a member of a set,
// which is its own key.
type entry struct {
	key, value Value
	doubt
	// pending marks an attribute that is set, and absent only if it turns out null.
	pending bool
	// later, if set, says more of this field than that it is unknown. It is called when the field is first read.
	later func() entry
}

// maxScanned is how many entries are searched one by one.
const maxScanned = 16

// collect makes a collection, which takes over the entries. Only those of an object need keys.
func collect(of kind, entries []entry) Value {
	if of != arrayKind {
		entries = distinct(of, entries)
	}
	var w *why
	for _, e := range entries {
		w = join(join(w, e.all()), reasons(e.value))
		if of == objectKind {
			w = join(w, reasons(e.key))
		}
	}
	if w == nil {
		return Known(knownCollection(of, entries))
	}
	if of == arrayKind {
		number(entries)
	}
	p := &partial{of: of, why: w, entries: entries}
	if len(entries) > maxScanned {
		p.byKey = make(map[int][]int, len(entries))
	}
	for i, e := range entries {
		p.coarse = p.coarse || e.later != nil || !e.value.isKnown() && e.value.coarse
		if !e.key.isKnown() {
			p.loose = append(p.loose, i)
		} else if p.byKey != nil {
			hash := e.key.term.Hash()
			p.byKey[hash] = append(p.byKey[hash], i)
		}
	}
	return Value{partial: p}
}

func knownCollection(of kind, entries []entry) *ast.Term {
	if of == objectKind {
		items := make([][2]*ast.Term, len(entries))
		for i, e := range entries {
			items[i] = ast.Item(e.key.term, e.value.term)
		}
		return ast.ObjectTerm(items...)
	}
	terms := make([]*ast.Term, len(entries))
	for i, e := range entries {
		terms[i] = e.value.term
	}
	if of == setKind {
		return ast.SetTerm(terms...)
	}
	return ast.ArrayTerm(terms...)
}

// number gives elements their indexes, which are known up to the first doubt.
func number(entries []entry) {
	var index Value
	for i := range entries {
		if w := entries[i].all(); w != nil && !index.defined() {
			index = between(float64(i), math.Inf(1), w)
		}
		switch e := &entries[i]; {
		case !index.defined():
			e.key = Known(ast.InternedTerm(i))
		case e.sure():
			// It has one index, whatever that is, so list[i] leads back to it.
			e.key = between(index.low, index.high, index.why)
			e.key.indexOf, e.key.array, e.key.listed = e, &entries[0], i
		default:
			e.key = index
		}
	}
}

// all yields the entries of a value, which has none if it is a scalar.
func (v Value) all(yield func(entry) bool) {
	if v.isKnown() {
		knownEntries(v.term.Value, yield)
		return
	}
	switch {
	case v.choices != nil && v.entries == nil:
		v.entries = v.commonEntries()
	case v.choices == nil && v.of == anyKind:
		inner := unknown(anyKind, v.why)
		yield(entry{key: inner, value: inner, doubt: anyNumber(v.why)})
	}
	for i := range v.entries {
		if !yield(*v.entry(i)) {
			return
		}
	}
}

// entry reads one of the entries.
func (p *partial) entry(i int) *entry {
	if later := p.entries[i].later; later != nil {
		p.entries[i] = later()
	}
	return &p.entries[i]
}

// refined is the value with all of its fields read, which may turn out wholly known.
func (v Value) refined() Value {
	if v.isKnown() || !v.coarse {
		return v
	}
	if !v.fine.defined() {
		entries := slices.Collect(v.all)
		for i := range entries {
			entries[i].value = entries[i].value.refined()
		}
		v.fine = collect(v.of, entries)
	}
	return v.fine
}

func knownEntries(value ast.Value, yield func(entry) bool) {
	switch c := value.(type) {
	case *ast.Array:
		for i := range c.Len() {
			if !yield(entry{key: Known(ast.InternedTerm(i)), value: Known(c.Elem(i))}) {
				return
			}
		}
	case ast.Object:
		c.Until(func(k, v *ast.Term) bool { return !yield(entry{key: Known(k), value: Known(v)}) })
	case ast.Set:
		c.Until(func(m *ast.Term) bool { return !yield(entry{key: Known(m), value: Known(m)}) })
	}
}

// size is the number of entries of a collection.
func (v Value) size() Value {
	var low, high float64
	var w *why
	some := false
	for e := range v.all {
		high++
		switch {
		case e.sure() && e.repeats == nil:
			low++
		case e.sure():
			some = true
		case e.repeats != nil:
			high = math.Inf(1)
		}
		w = join(w, join(e.maybe, e.repeats))
	}
	if some {
		low = max(low, 1)
	}
	return between(low, high, w)
}
