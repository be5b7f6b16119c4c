package subjects

import (
	"bytes"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// collection is a list or set with an unknown part. A plan shows both as arrays.
type collection struct {
	elements []planned
	// ty is NilType where there is no schema, and dynamic where the schema leaves it to the author.
	ty cty.Type
	// sources holds all that the author wrote from which it may come.
	sources []written
}

// doubtSizes finds the collections that may not end up with as many elements as the plan shows.
func (b *builder) doubtSizes(i *instance) {
	var paths []result.Path
	for _, path := range i.Unknown {
		for n, step := range path {
			if _, isIndex := step.(int); isIndex && !slices.ContainsFunc(paths, func(seen result.Path) bool { return slices.Equal(seen, path[:n]) }) {
				paths = append(paths, path[:n:n])
			}
		}
	}
	if len(paths) == 0 {
		return
	}
	wrote := b.written(i)
	for _, path := range paths {
		if slices.ContainsFunc(i.Unknown, func(other result.Path) bool { return startsWith(path, other) }) {
			continue // it lies in a placeholder
		}
		c := b.collectionAt(i, wrote, path)
		switch placeholders := c.placeholders(); {
		case len(placeholders) > 0 && (len(placeholders) == len(c.elements) || c.isList()):
			makeUnknown(i.Resource, path)
		case len(placeholders) > 0 || i.module == nil && c.mayHidePlaceholder():
			for _, n := range placeholders {
				makeUnknown(i.Resource, append(path, n))
			}
			i.MayShrink, i.MayGrow = append(i.MayShrink, path), append(i.MayGrow, path)
		case !c.isList() && c.mayRepeat():
			i.MayShrink = append(i.MayShrink, path)
		}
	}
}

func makeUnknown(r *result.Resource, path result.Path) {
	r.After = without(r.After, path)
	r.Unknown = append(slices.DeleteFunc(r.Unknown, func(other result.Path) bool { return startsWith(other, path) }), path)
}

func (b *builder) collectionAt(i *instance, wrote written, path result.Path) collection {
	c := collection{sources: []written{wrote}}
	if i.change.Provider == config.BuiltinProvider {
		c.ty = cty.DynamicPseudoType
	} else if b.ResourceType != nil {
		c.ty = b.ResourceType(i.change.Provider, i.Type)
	}
	part := planned{value: i.change.After, unknown: i.change.Unknown}
	for _, step := range path {
		var inner []written
		name, isName := step.(string)
		for _, source := range c.sources {
			if isName {
				inner = append(inner, source.field(name, part))
			} else if elements, listed := source.elements(); listed {
				inner = append(inner, elements...)
			} else {
				inner = append(inner, anything)
			}
		}
		c.sources, c.ty = slices.DeleteFunc(inner, written.absent), known.TypeWithin(c.ty, name)
		if index, _ := step.(int); isName {
			part = part.field(name)
		} else if elements := part.elements(); index < len(elements) {
			part = elements[index]
		}
	}
	c.elements = part.elements()
	return c
}

func (p planned) elements() (elements []planned) {
	for n, value := range rawjson.Elements(p.value) {
		elements = append(elements, planned{value: value, unknown: p.unknown.Item(n)})
	}
	return elements
}

// isList reports whether the collection is certainly no set.
func (c collection) isList() bool {
	if c.ty != cty.NilType && c.ty != cty.DynamicPseudoType {
		return !c.ty.IsSetType()
	}
	mayBeSet := func(source written) bool {
		v, isValue := source.(writtenValue)
		return !isValue || !v.Type().IsTupleType() && !v.Type().IsListType()
	}
	if c.ty == cty.DynamicPseudoType && len(c.sources) > 0 && !slices.ContainsFunc(c.sources, mayBeSet) {
		return true
	}
	// A set is planned with its unknown members last.
	first := slices.IndexFunc(c.elements, func(e planned) bool { return e.unknown.All() })
	return first >= 0 && slices.ContainsFunc(c.elements[first:], func(e planned) bool { return !e.unknown.Any() && !rawjson.IsNull(e.value) })
}

// mayRepeat reports whether two elements may turn out equal.
func (c collection) mayRepeat() bool {
	for n, element := range c.elements {
		if n == maxMatched || slices.ContainsFunc(c.elements[:n], element.mayEqual) {
			return true
		}
	}
	return false
}

func (p planned) mayEqual(other planned) bool {
	if !p.unknown.Any() && !other.unknown.Any() {
		return bytes.Equal(p.value, other.value)
	}
	if rawjson.IsObject(p.value) && rawjson.IsObject(other.value) {
		for _, object := range [][]byte{p.value, other.value} {
			for name := range rawjson.Members(object) {
				if !p.field(string(name)).mayEqual(other.field(string(name))) {
					return false
				}
			}
		}
	}
	return true
}

// placeholders finds the elements that stand for the blocks of a dynamic block
// with an unknown for_each. Terraform makes a whole type of block unknown for
// that. But where blocks fill an attribute, as a security group's ingress, it
// plans one element, in which all that the content sets is unknown.
func (c collection) placeholders() (found []int) {
	for n, element := range c.elements {
		if element.unknown.Any() && slices.ContainsFunc(c.sources, func(source written) bool {
			open, isOpen := source.(uncountedBlocks)
			return isOpen && slices.ContainsFunc(open.dynamic, func(content *config.Block) bool { return isPlaceholder(element.unknown, content) })
		}) {
			found = append(found, n)
		}
	}
	return found
}

func isPlaceholder(unknown *planjson.Mask, content *config.Block) bool {
	for name := range content.Attributes() {
		if name != "dynamic" && !unknown.Field(name).Any() {
			return false
		}
	}
	return true
}

// mayHidePlaceholder is for a plan without files, which shows no dynamic block.
// It looks for an object of which nothing is known but empty defaults.
func (c collection) mayHidePlaceholder() bool {
	mayBeAttribute := func(source written) bool { _, isValue := source.(writtenValue); return isValue }
	return c.ty != cty.DynamicPseudoType && slices.ContainsFunc(c.sources, mayBeAttribute) && slices.ContainsFunc(c.elements, func(e planned) bool {
		for _, value := range rawjson.Members(e.value) {
			if !slices.Contains([]string{`""`, "0", "false", "[]", "{}"}, string(value)) {
				return false
			}
		}
		return rawjson.IsObject(e.value) && e.unknown.Any()
	})
}
