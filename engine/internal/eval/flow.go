package eval

import (
	"slices"
	"strconv"
	"sync"

	"github.com/stackgate/stackgate/engine/internal/planjson"
)

// Sources are the resource instances that a value is made from.
type Sources struct {
	Sure []*planjson.Change
	// Maybe are the candidates when an unknown key or condition chooses among them.
	Maybe []*planjson.Change
}

// Add takes in more sources. It may list one twice.
func (s *Sources) Add(more Sources) {
	s.Sure, s.Maybe = append(s.Sure, more.Sure...), append(s.Maybe, more.Maybe...)
}

// Doubted returns the same sources with none of them sure.
func (s Sources) Doubted() Sources { return Sources{Maybe: slices.Concat(s.Maybe, s.Sure)} }

type shape uint8

const (
	// uniform: every part of the value comes from all of its sources.
	uniform shape = iota
	// blurred: the value has parts, but which comes from where has been lost.
	blurred
	list
	keyed
)

// flow says, part by part, where a value comes from. A nil flow is a value that
// comes from no resource. cty's marks cannot do this job: conditionals and most
// functions spread the marks of each part over the whole.
type flow struct {
	shape   shape
	sources Sources
	// names and parts are those of a list or keyed flow, whose sources are gathered on demand.
	names    []string
	parts    map[string]part
	gathered bool
}

type part struct {
	value func() *flow
	// key is where the part's name comes from.
	key *flow
}

func lazily(work func() *flow) func() *flow { return sync.OnceValue(work) }

func ready(f *flow) part { return part{value: func() *flow { return f }} }

func (f *flow) put(name string, p part) {
	if f.parts == nil {
		f.parts = map[string]part{}
	}
	if _, present := f.parts[name]; !present {
		f.names = append(f.names, name)
	}
	f.parts[name] = p
}

func listOf(items []*flow) *flow {
	if !slices.ContainsFunc(items, func(item *flow) bool { return item != nil }) {
		return nil
	}
	f := &flow{shape: list}
	for i, item := range items {
		f.put(strconv.Itoa(i), ready(item))
	}
	return f
}

// all returns the sources of the whole value.
func (f *flow) all() Sources {
	if f == nil {
		return Sources{}
	}
	if len(f.names) > 0 && !f.gathered {
		f.gathered = true
		for _, name := range f.names {
			f.sources.Add(f.parts[name].value().all())
			f.sources.Add(f.parts[name].key.all())
		}
		f.sources = f.sources.Distinct()
	}
	return f.sources
}

// Distinct drops repeats, in place. Without it a chain of locals could double a list at each step.
func (s Sources) Distinct() Sources {
	seen := map[*planjson.Change]bool{}
	repeats := func(c *planjson.Change) bool {
		was := seen[c]
		seen[c] = true
		return was
	}
	return Sources{slices.DeleteFunc(s.Sure, repeats), slices.DeleteFunc(s.Maybe, repeats)}
}

// mix is the flow of a value computed from all of the others.
func mix(flows ...*flow) *flow {
	mixed := &flow{}
	for _, f := range flows {
		if f != nil && f.shape != uniform {
			mixed.shape = blurred
		}
		mixed.sources.Add(f.all())
	}
	mixed.sources = mixed.sources.Distinct()
	switch len(mixed.sources.Sure) + len(mixed.sources.Maybe) {
	case 0:
		return nil
	case 1:
	default:
		mixed.shape = blurred
	}
	return mixed
}

// oneOf is the flow of a value chosen, in a way that is not known, from among the others.
func oneOf(flows ...*flow) *flow {
	mixed := mix(flows...)
	if mixed != nil {
		mixed.sources = mixed.sources.Doubted()
	}
	return mixed
}

// anyPart is the flow of a part whose name is not known.
func (f *flow) anyPart() *flow {
	if f == nil || f.shape == uniform {
		return f
	}
	return oneOf(f)
}

func (f *flow) pick(names ...string) *flow {
	for _, name := range names {
		if f == nil {
			break
		}
		if p, ok := f.parts[name]; ok {
			f = p.value()
		} else if f.shape == keyed {
			f = nil // an optional attribute
		} else {
			f = f.anyPart()
		}
	}
	return f
}

// element is the flow of the key and the value of a collection's element.
// byName is set when the name is not a position, as with a set.
func (f *flow) element(name string, byName bool) (key, value *flow) {
	if f == nil {
		return nil, nil
	}
	if byName && f.shape == list {
		return f.anyPart(), f.anyPart()
	}
	if _, ok := f.parts[name]; !ok && f.shape == keyed {
		return nil, f.anyPart() // a set that has become a list
	}
	return f.parts[name].key, f.pick(name)
}

// iteration is the flow of each, or of a dynamic block's iterator.
func (f *flow) iteration(name string, byName bool) *flow {
	key, value := f.element(name, byName)
	if key == nil && value == nil {
		return nil
	}
	both := &flow{shape: keyed}
	both.put("key", ready(key))
	both.put("value", ready(value))
	return both
}
