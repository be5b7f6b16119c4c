package tristate

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
)

// Change is an input's gaps, with one more for each part that differs from what it was.
// It is the Origin of those, and so learns when one is read.
type Change struct {
	Gaps []Gap
	Read bool
}

// Known implements Origin.
func (c *Change) Known() *result.Partial {
	c.Read = true
	return nil
}

// WaitsFor implements Origin.
func (*Change) WaitsFor() []string { return nil }

// Add replaces the gaps at and below a path, or takes over the one above it.
func (c *Change) Add(path []any) {
	within := func(inner, outer []any) bool {
		return len(outer) <= len(inner) && slices.Equal(outer, inner[:len(outer)])
	}
	for _, g := range c.Gaps {
		if g.Kind == UnknownValue && within(path, g.Path) {
			path = g.Path
		}
	}
	c.Gaps = slices.DeleteFunc(c.Gaps, func(g Gap) bool { return within(g.Path, path) })
	c.Gaps = append(c.Gaps, Gap{Path: path, Origin: c})
}

// Compare adds the parts that differ below a path. It takes nil for what is absent.
func (c *Change) Compare(at []any, was, is *ast.Term) {
	if was.Equal(is) {
		return
	}
	if was == nil || is == nil {
		c.Add(at)
		return
	}
	switch now := is.Value.(type) {
	case ast.Object:
		if old, ok := was.Value.(ast.Object); ok {
			for _, key := range ast.NewSet(slices.Concat(old.Keys(), now.Keys())...).Slice() {
				name, _ := key.Value.(ast.String)
				c.Compare(append(slices.Clip(at), string(name)), old.Get(key), now.Get(key))
			}
			return
		}
	case *ast.Array:
		if old, ok := was.Value.(*ast.Array); ok && old.Len() == now.Len() {
			for i := range now.Len() {
				c.Compare(append(slices.Clip(at), i), old.Elem(i), now.Elem(i))
			}
			return
		}
	}
	c.Add(at)
}

// CompareGaps adds the gaps that only the first input has.
func (c *Change) CompareGaps(some, others []Gap) {
	for _, g := range some {
		if !slices.ContainsFunc(others, func(other Gap) bool { return g.Kind == other.Kind && slices.Equal(g.Path, other.Path) }) {
			c.Add(g.Path)
		}
	}
}
