package eval

import (
	"maps"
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

// Flow says, part by part, where a value comes from. A nil flow is a value that
// the code alone determines. cty's marks cannot do this job: conditionals and most
// functions spread the marks of each part over the whole.
type Flow struct {
	shape   shape
	sources Sources
	// names and parts are those of a list or keyed flow, whose sources are gathered on demand.
	names    []string
	parts    map[string]part
	gathered bool

	// maker is what makes the value, and path leads from what it makes to this part.
	// Without a maker, the value has been lost track of.
	maker *maker
	path  []string
	// loose is set when the parts are only a good guess, as with try, so that they have the same maker.
	loose bool
}

// exact reports whether the parts tell all that there is to tell.
func (f *Flow) exact() bool { return f != nil && !f.loose && (f.shape == list || f.shape == keyed) }

func (f *Flow) fromResources() bool {
	all := f.all()
	return len(all.Sure)+len(all.Maybe) > 0
}

// by returns the flow of a value that has f's sources, and that a maker computes.
func (f *Flow) by(m *maker, path ...string) *Flow {
	var made Flow
	if f != nil {
		made = *f
	}
	made.maker, made.path, made.loose = m, path, true
	return &made
}

// Object is the flow of an object whose attributes are traced on demand.
func Object(attributes map[string]func() *Flow) *Flow {
	object := &Flow{shape: keyed}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		object.put(name, part{value: lazily(attributes[name])})
	}
	object.maker = object.everyPart()
	return object
}

// everyPart is the maker of a collection of instances.
func (f *Flow) everyPart() *maker {
	return &maker{explain: func(e *explanation) {
		for _, name := range f.names {
			e.write(name)
			e.flow(f.Pick(name))
		}
	}}
}

type part struct {
	value func() *Flow
	// key is where the part's name comes from.
	key *Flow
}

func lazily(work func() *Flow) func() *Flow { return sync.OnceValue(work) }

func ready(f *Flow) part { return part{value: func() *Flow { return f }} }

func (f *Flow) put(name string, p part) {
	if f.parts == nil {
		f.parts = map[string]part{}
	}
	if _, present := f.parts[name]; !present {
		f.names = append(f.names, name)
	}
	f.parts[name] = p
}

func listOf(items []*Flow) *Flow {
	if !slices.ContainsFunc(items, func(item *Flow) bool { return item != nil }) {
		return nil
	}
	f := &Flow{shape: list}
	for i, item := range items {
		f.put(strconv.Itoa(i), ready(item))
	}
	return f
}

// all returns the sources of the whole value.
func (f *Flow) all() Sources {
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

// mix is the flow of a value computed from all of the others. It has no maker yet.
func mix(flows ...*Flow) *Flow {
	var mixed *Flow
	for _, f := range flows {
		if f == nil {
			continue
		}
		if mixed == nil {
			mixed = &Flow{}
		}
		if f.shape != uniform && f.fromResources() {
			mixed.shape = blurred
		}
		mixed.sources.Add(f.all())
	}
	if mixed != nil {
		if mixed.sources = mixed.sources.Distinct(); len(mixed.sources.Sure)+len(mixed.sources.Maybe) > 1 {
			mixed.shape = blurred
		}
	}
	return mixed
}

// oneOf is the flow of a value chosen, in a way that is not known, from among the others.
func oneOf(flows ...*Flow) *Flow {
	mixed := mix(flows...)
	if mixed != nil {
		mixed.sources = mixed.sources.Doubted()
	}
	return mixed
}

// anyPart is the flow of a part whose name is not known. It has no maker yet.
func (f *Flow) anyPart() *Flow {
	if f != nil && f.shape == uniform {
		return &Flow{sources: f.sources}
	}
	return oneOf(f)
}

// Pick is the flow of the part that the names lead to.
func (f *Flow) Pick(names ...string) *Flow {
	for _, name := range names {
		if f == nil {
			break
		}
		var inner *Flow
		p, found := f.parts[name]
		if found {
			inner = p.value()
		} else if f.shape != keyed { // where it is a constant, or an optional attribute
			inner = f.anyPart()
		}
		if !f.exact() || !found && inner != nil {
			inner = inner.by(f.maker, append(slices.Clip(f.path), name)...)
		}
		f = inner
	}
	return f
}

// element is the flow of the key and the value of a collection's element.
// byName is set when the name is not a position, as with a set.
func (f *Flow) element(name string, byName bool) (key, value *Flow) {
	if f == nil {
		return nil, nil
	}
	_, named := f.parts[name]
	some := func() *Flow { return f.anyPart().by(f.maker, append(slices.Clip(f.path), name)...) }
	switch {
	case byName && f.shape == list:
		return some(), some()
	case !named && f.shape == keyed:
		return nil, some() // a set that has become a list
	default:
		return f.parts[name].key, f.Pick(name)
	}
}

// iteration is the flow of each, or of a dynamic block's iterator.
func (f *Flow) iteration(name string, byName bool) *Flow {
	key, value := f.element(name, byName)
	if key == nil && value == nil {
		return nil
	}
	both := &Flow{shape: keyed}
	both.put("key", ready(key))
	both.put("value", ready(value))
	return both
}
