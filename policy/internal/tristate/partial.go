package tristate

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
)

// choiceAt is one choice in an input.
type choiceAt struct {
	gap    *Gap
	choice *result.Partial
}

// reader makes a Value of what the engine knows at a gap.
type reader struct {
	gap    *Gap
	picked map[choiceAt]int
	json   jsonast.Converter
	// done lets the options of a choice share their parts.
	done map[reading]Value
}

// reading is a Partial, and where it stands.
type reading struct {
	*result.Partial
	// varies is set within what stands for many values, and inJSON within a document, whose objects keep their nulls.
	varies, inJSON bool
}

func (r reading) inner(p *result.Partial) reading { return reading{p, r.varies, r.inJSON} }

func (r *reader) because(waitsFor []string) *why {
	return &why{source: &source{gap: r.gap, waitsFor: waitsFor}}
}

func (r *reader) value(p reading) Value {
	if v, done := r.done[p]; done {
		return v
	}
	var v Value
	switch p.Kind {
	case result.Primitive:
		if term, err := r.json.Convert(p.Value, jsonast.Whole); err == nil {
			return Known(term)
		}
		v = unknown(anyKind, r.because(nil))
	case result.Text:
		v = r.text(p)
	case result.List:
		v = r.list(p)
	case result.Map:
		v = r.object(p)
	case result.Choice:
		v = r.choice(p)
	default:
		v = unknown(anyKind, r.because(p.WaitsFor))
	}
	r.done[p] = v
	return v
}

func (r *reader) text(p reading) Value {
	t := pieces.Join(p.Pieces)
	if s, whole := pieces.Whole(t); whole {
		return Known(ast.StringTerm(s))
	}
	var w *why
	for _, piece := range t {
		if piece.Hole != nil {
			w = join(w, r.because(piece.Hole.WaitsFor))
		}
	}
	v := unknown(stringKind, w)
	if v.pieces, v.fixed = t, !p.varies; p.Document != nil {
		v.document = r.value(reading{p.Document, p.varies, true})
	}
	return v
}

func (r *reader) choice(p reading) Value {
	if n, ok := r.picked[choiceAt{r.gap, p.Partial}]; ok && !p.varies {
		return r.value(p.inner(p.Options[n]))
	}
	chooser := r.because(p.WaitsFor)
	if !p.varies {
		chooser.choice = p.Partial
	}
	values := make([]Value, len(p.Options))
	for i, option := range p.Options {
		values[i] = r.value(p.inner(option))
	}
	return either(values, chooser)
}

func (r *reader) list(p reading) Value {
	w := r.because(p.WaitsFor)
	entries := make([]entry, len(p.Members))
	for i, m := range p.Members {
		if entries[i].value = r.value(reading{m.Value, p.varies || m.Repeats, p.inJSON}); m.Repeats {
			entries[i].doubt = anyNumber(w)
		}
	}
	if p.Unordered && len(entries) > 1 {
		markSet(entries, w)
	}
	return collect(arrayKind, entries)
}

func (r *reader) object(p reading) Value {
	w := r.because(p.WaitsFor)
	written := make([]entry, len(p.Members))
	for i, m := range p.Members {
		inner := reading{m.Value, p.varies || m.Repeats, p.inJSON}
		e := entry{key: r.value(inner.inner(m.Key)), value: r.value(inner)}
		if m.Repeats {
			e.doubt = anyNumber(w)
		}
		written[i] = e
	}
	rivals := slices.ContainsFunc(p.Members, func(m result.Member) bool { return m.Repeats || m.Key.Kind != result.Primitive })
	var entries []entry
	for i, e := range written {
		if rivals {
			e.value = withRivals(written, i, w)
		}
		if !p.inJSON {
			e = attribute(e)
		}
		if e.value.defined() {
			entries = append(entries, e)
		}
	}
	return collect(objectKind, entries)
}

// withRivals is the value under a member's key, which may be that of another member with the same key.
func withRivals(members []entry, i int, w *why) Value {
	if len(members) > maxCompared {
		return unknown(anyKind, w)
	}
	values := []Value{members[i].value}
	for j, other := range members {
		if j == i {
			continue
		}
		if same := equal(members[i].key, other.key); same.possible {
			values, w = append(values, other.value), join(w, same.maybe)
		}
	}
	return either(values, w)
}

// attribute makes a field absent where it is null. It has no value if it always is.
func attribute(e entry) entry {
	isNull := func(v Value) bool { return v.kind() == nullKind }
	switch v := e.value; {
	case isNull(v):
		e.value = Value{}
	case v.isChoice() && slices.ContainsFunc(v.choices, isNull):
		e.value, e.maybe, e.pending = either(slices.DeleteFunc(slices.Clone(v.choices), isNull), v.chooser), join(e.maybe, v.chooser), true
		return attribute(e)
	case v.isChoice() && !slices.ContainsFunc(v.choices, func(choice Value) bool { return choice.kind() == anyKind }):
	case v.kind() == anyKind:
		e.maybe, e.pending = join(e.maybe, v.why), true
	}
	return e
}
