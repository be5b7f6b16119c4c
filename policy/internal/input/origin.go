package input

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
)

// traced is the tristate.Origin of a path into a subject.
type traced struct {
	tracer result.Tracer
	path   result.Path
	// of is the subject, if that is a resource.
	of    *result.Resource
	known *result.Partial
	asked bool
}

// Known implements tristate.Origin.
func (t *traced) Known() *result.Partial {
	if !t.asked {
		t.known, t.asked = t.tracer.Known(t.path), true
	}
	return t.known
}

// WaitsFor implements tristate.Origin.
func (t *traced) WaitsFor() []string {
	path := t.path
	// A set is planned in another order than it is written.
	for i := 0; t.of != nil && i < len(t.of.MayShrink); i++ {
		if set := t.of.MayShrink[i]; len(set) < len(path) && slices.Equal(set, path[:len(set)]) {
			path = set
		}
	}
	return t.tracer.Origin(path).WaitsFor
}

// from says where a gap comes from.
func (g *gap) from(tracer result.Tracer, path result.Path, of *result.Resource) *gap {
	if tracer != nil {
		g.Origin = &traced{tracer: tracer, path: path, of: of}
	}
	return g
}

// expansions is the tristate.Origin of what rests on the unknown count or for_each of some resources.
type expansions []*result.Resource

// Known implements tristate.Origin.
func (expansions) Known() *result.Partial { return nil }

// WaitsFor implements tristate.Origin.
func (x expansions) WaitsFor() (addresses []string) {
	for _, r := range x {
		if r.Tracer != nil {
			addresses = append(addresses, r.Tracer.Origin(result.Expansion).WaitsFor...)
		}
	}
	return addresses
}

// expanding says of the gaps from an index on that they rest on a resource's count or for_each.
func (g gaps) expanding(from int, r *result.Resource) {
	for i := from; i < len(g); i++ {
		g[i].Origin = expansions{r}
	}
}
