package planjson

import (
	"slices"
	"sync"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Mask is an after_unknown or a *_sensitive: the shape of a value, with some
// parts flagged. A nil Mask flags nothing. Changes with equal masks share one.
type Mask struct {
	all, some bool
	fields    map[string]*Mask
	// flagged lists, in order, the fields with something flagged.
	flagged []string
	items   []*Mask

	once  sync.Once
	paths []result.Path
}

var whole = &Mask{all: true, some: true}

// All reports whether the whole value is flagged.
func (m *Mask) All() bool { return m != nil && m.all }

// Any reports whether the value or a part of it is flagged.
func (m *Mask) Any() bool { return m != nil && m.some }

// Field returns the mask of an attribute. It is nil for a primitive that is not flagged.
func (m *Mask) Field(name string) *Mask {
	if m == nil || m.all {
		return m
	}
	return m.fields[name]
}

// Item returns the mask of an element.
func (m *Mask) Item(index int) *Mask {
	if m == nil || m.all {
		return m
	}
	if index >= len(m.items) {
		return nil
	}
	return m.items[index]
}

// Fields lists, in order, the attributes that are flagged in whole or in part.
func (m *Mask) Fields() []string {
	if m == nil {
		return nil
	}
	return m.flagged
}

// Len is the number of elements that the mask describes.
func (m *Mask) Len() int {
	if m == nil {
		return 0
	}
	return len(m.items)
}

// Paths lists the flagged parts. Callers share the list, and must not change it.
func (m *Mask) Paths() []result.Path {
	if !m.Any() {
		return nil
	}
	m.once.Do(func() { m.paths = slices.Clip(m.AppendPaths(nil, result.Path{})) })
	return m.paths
}

// AppendPaths appends the flagged parts of a value that lies at a path.
func (m *Mask) AppendPaths(paths []result.Path, at result.Path) []result.Path {
	if !m.Any() {
		return paths
	}
	if m.all {
		return append(paths, slices.Clone(at))
	}
	for _, name := range m.flagged {
		paths = m.fields[name].AppendPaths(paths, append(at, name))
	}
	for i, item := range m.items {
		paths = item.AppendPaths(paths, append(at, i))
	}
	return paths
}

func (r *reader) mask(v []byte) *Mask {
	m, ok := r.masks[string(v)]
	if !ok && !rawjson.IsNull(v) {
		// Normalising sorts the names, and refuses duplicates and deep nesting.
		normal, err := r.values.normalise(v, nil, nil, false)
		if r.fail(err); err == nil {
			m = parseMask(normal)
		}
		r.masks[string(v)] = m
	}
	return m
}

func parseMask(v []byte) *Mask {
	if rawjson.IsTrue(v) {
		return whole
	}
	if !rawjson.IsObject(v) && !rawjson.IsArray(v) {
		return nil
	}
	m := &Mask{}
	for name, value := range rawjson.Members(v) {
		if m.fields == nil {
			m.fields = map[string]*Mask{}
		}
		field := parseMask(value)
		if m.fields[string(name)] = field; field.Any() {
			m.some, m.flagged = true, append(m.flagged, string(name))
		}
	}
	for _, value := range rawjson.Elements(v) {
		item := parseMask(value)
		m.some, m.items = m.some || item.Any(), append(m.items, item)
	}
	return m
}
