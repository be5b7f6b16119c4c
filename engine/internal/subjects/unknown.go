package subjects

import (
	"slices"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// maxMatched bounds the pairing of planned elements with written ones, which is quadratic.
const maxMatched = 500

// planned is a part of a resource's planned value.
type planned struct {
	value   []byte
	unknown *planjson.Mask
	// shape is after_sensitive, which alone tells an unknown collection from an unknown primitive.
	shape *planjson.Mask
	path  result.Path
}

// unknownPaths lists the parts that are set but not known yet. The plan also
// calls unknown what the author left for the provider, and those are left out.
func (b *builder) unknownPaths(i *instance) []result.Path {
	paths := []result.Path{}
	c := i.change
	if c.Leaves() || !c.Unknown.Any() && len(i.block.writeOnly) == 0 {
		return paths
	}
	if c.Unknown.All() {
		return append(paths, result.Path{})
	}
	wrote := b.written(i)
	whole := planned{c.After, c.Unknown, c.AfterSensitive, make(result.Path, 0, 8)}
	for _, name := range c.Unknown.Fields() {
		switch part := whole.field(name); {
		case b.received(i, part.path) == isUnset:
		case b.received(i, part.path) == isSet && part.unknown.All():
			paths = append(paths, result.Path{name})
		default:
			paths = part.setParts(paths, []written{wrote.field(name, whole)})
		}
	}
	paths = slices.DeleteFunc(paths, func(path result.Path) bool { return len(path) > 1 && b.received(i, path) == isUnset })
	// A plan never holds a write-only value, though it is set.
	for _, name := range i.block.writeOnly {
		if rawjson.Get(c.After, name) == nil && !c.Unknown.Field(name).Any() && !wrote.field(name, whole).absent() {
			paths = append(paths, result.Path{name})
		}
	}
	return paths
}

type receipt int

const (
	notSeen receipt = iota
	isSet
	isUnset
)

// received says what the provider was given for a path, if the caller saw that.
func (b *builder) received(i *instance, path result.Path) receipt {
	if b.Unset == nil {
		return notSeen
	}
	switch unset, seen := b.Unset(i.change.Address, path); {
	case !seen:
		return notSeen
	case unset:
		return isUnset
	default:
		return isSet
	}
}

func (p planned) field(name string) planned {
	part := planned{nil, p.unknown.Field(name), p.shape.Field(name), append(p.path, name)}
	if !part.unknown.All() {
		part.value = rawjson.Get(p.value, name)
	}
	return part
}

// setParts appends the unknown parts of p that may be set, given everything
// that the author wrote from which p may come.
func (p planned) setParts(paths []result.Path, sources []written) []result.Path {
	sources = slices.DeleteFunc(sources, written.absent)
	switch {
	case len(sources) == 0:
		return paths
	case p.unknown.All():
		return append(paths, slices.Clone(p.path))
	case p.unknown.Len() > 0:
		return p.setElements(paths, sources)
	}
	for _, name := range p.unknown.Fields() {
		fields := make([]written, len(sources))
		for n, source := range sources {
			fields[n] = source.field(name, p)
		}
		paths = p.field(name).setParts(paths, fields)
	}
	return paths
}

func (p planned) setElements(paths []result.Path, sources []written) []result.Path {
	elements := rawjson.List(p.value)
	var wrote []written
	for _, source := range sources {
		more, known := source.elements()
		if !known {
			return p.unknown.AppendPaths(paths, p.path)
		}
		wrote = append(wrote, more...)
	}
	if len(elements) > len(wrote) || len(elements) < p.unknown.Len() { // some come from where we cannot see
		return p.unknown.AppendPaths(paths, p.path)
	}
	for n, candidates := range match(elements, wrote) {
		switch element := (planned{elements[n], p.unknown.Item(n), p.shape.Item(n), append(p.path, n)}); {
		case element.unknown.All():
			paths = append(paths, slices.Clone(element.path))
		case element.unknown.Any():
			paths = element.setParts(paths, slices.Clone(candidates))
		}
	}
	return paths
}

// match lists, for each planned element, the written ones that it may come
// from. A set is planned in an order of its own, and a plan does not say what
// is a set, so they are paired by their known values and never by position.
// When a provider has rewritten those values, any may come from any.
func match(elements [][]byte, wrote []written) [][]written {
	all := slices.Repeat([][]written{wrote}, len(elements))
	if len(wrote) == 1 || len(wrote) > maxMatched {
		return all
	}
	matches, used := make([][]written, len(elements)), make([]bool, len(wrote))
	for n, element := range elements {
		for w, candidate := range wrote {
			if agrees(element, candidate) {
				matches[n], used[w] = append(matches[n], candidate), true
			}
		}
		if matches[n] == nil {
			return all
		}
	}
	if slices.Contains(used, false) {
		return all
	}
	return matches
}

// agrees reports whether no primitive attribute is known to differ.
func agrees(element []byte, candidate written) bool {
	for name, value := range rawjson.Members(element) {
		if rawjson.IsObject(value) || rawjson.IsArray(value) {
			continue
		}
		if rawjson.IsString(value) {
			value = rawjson.Text(value)
		}
		if text, known := candidate.field(string(name), planned{}).text(); known && text != string(value) {
			return false
		}
	}
	return true
}
