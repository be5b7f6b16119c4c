package eval

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"maps"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/planjson"
)

// maxSteps bounds the work on one value. Past it, the value is not followed.
const maxSteps = 200_000

// maker is what makes a value: an operation, a resource, a data source or a variable.
type maker struct {
	explain func(*explanation)
	// beyond is set in place of explain at a component's input, and leads into the stack.
	beyond func() *Flow
	// explained is kept, since locals that each use the last one twice are exponential otherwise.
	explained *explanation
}

func madeBy(explain func(*explanation)) *Flow { return &Flow{maker: &maker{explain: explain}} }

// opaque is the flow of a value that has been explained in another place.
var opaque = &Flow{maker: &maker{explained: &explanation{}}}

// Given is the flow of a value from outside the configuration, by the name that would supply it.
func Given(name string, v cty.Value) *Flow {
	return madeBy(func(e *explanation) {
		e.write(name)
		e.known(v)
		e.waitFor(name)
	})
}

// explanation is an Origin in the making. What is known goes into the digest by
// its value, and so does every file that was read for it. What is unknown goes
// in by how it is computed.
type explanation struct {
	*inquiry
	digest hash.Hash
	sum    []byte
	// resources go into the digest by their place in this list, so that a moved block changes nothing.
	resources []*planjson.Change
	places    map[*planjson.Change]int
	waits     map[string]bool

	external, incomplete bool
}

// inquiry is what the explanations for one question share.
type inquiry struct {
	// top is the checkout's own path, which is no part of a value's meaning.
	top   string
	steps int
}

func (q *inquiry) explain(work func(*explanation)) *explanation {
	e := &explanation{inquiry: q, digest: sha256.New(), places: map[*planjson.Change]int{}, waits: map[string]bool{}}
	if q.steps++; q.steps > maxSteps {
		e.incomplete = true
	} else {
		work(e)
	}
	e.sum, e.digest, e.places = e.digest.Sum(nil), nil, nil
	return e
}

func (e *explanation) write(words ...string) {
	for _, word := range words {
		e.digest.Write(append(binary.AppendUvarint(nil, uint64(len(word))), word...))
	}
}

func (e *explanation) waitFor(name string) { e.waits[name] = true }

func (e *explanation) resource(c *planjson.Change) {
	if _, listed := e.places[c]; !listed {
		e.places[c], e.resources = len(e.resources), append(e.resources, c)
	}
	e.write("resource", strconv.Itoa(e.places[c]))
}

func (e *explanation) expression(f *Frame, expr hcl.Expression) {
	switch v, diags := f.Evaluate(expr); {
	case diags.HasErrors():
		e.write("error")
		e.made(f.computing(expr))
	case v.IsWhollyKnown():
		e.known(v)
	default:
		e.value(v, f.Trace(expr))
	}
}

func (e *explanation) value(v cty.Value, from *Flow) {
	if v, _ = v.Unmark(); v.IsWhollyKnown() {
		e.known(v)
		return
	}
	if from = from.crossed(); !Iterable(v) || !from.exact() {
		e.known(v)
		e.flow(from)
		return
	}
	e.write("{")
	for key, element := range v.Elements() {
		name, _ := Text(key)
		e.write(name)
		e.value(element, from.Pick(name))
	}
	e.write("}")
}

// crossed follows a flow out of its unit, as often as it takes.
func (f *Flow) crossed() *Flow {
	for f != nil && f.maker != nil && f.maker.beyond != nil {
		f = f.maker.beyond().Pick(f.path...)
	}
	return f
}

func (e *explanation) flow(from *Flow) {
	if from = from.crossed(); from == nil || from.maker == nil {
		e.incomplete = true
		return
	}
	e.write(strconv.Itoa(len(from.path)))
	e.write(from.path...)
	e.made(from.maker)
}

func (e *explanation) made(m *maker) {
	if m.explained == nil {
		m.explained = &explanation{incomplete: true} // for whatever leads back here
		m.explained = e.explain(m.explain)
	}
	inner := m.explained
	e.write(string(inner.sum))
	for _, c := range inner.resources {
		e.resource(c)
	}
	maps.Copy(e.waits, inner.waits)
	e.external, e.incomplete = e.external || inner.external, e.incomplete || inner.incomplete
}

// known writes what is known of a value.
func (e *explanation) known(v cty.Value) {
	switch v, _ = v.Unmark(); {
	case !v.IsKnown():
		e.write("unknown")
	case v.IsNull():
		e.write("null")
	case v.CanIterateElements():
		e.write("[")
		for key, element := range v.Elements() {
			if Keyed(v) {
				e.write(key.AsString())
			}
			e.known(element)
		}
		e.write("]")
	default:
		text, _ := Text(v)
		if e.top != "" {
			text = strings.ReplaceAll(text, e.top, "\x00")
		}
		e.write(v.Type().FriendlyName(), text)
	}
}
