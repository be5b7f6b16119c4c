package subjects

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

func (b *builder) tracer(i *instance) result.Tracer {
	if i.module == nil {
		return withoutSource{b.summaries, i}
	}
	return i.module.ResourceTracer(i.block.declared, i.change)
}

// withoutSource is the tracer of a resource whose files are not at hand. The
// plan names some of what it refers to, and never says how.
type withoutSource struct {
	*summaryTracer
	instance *instance
}

// Origin implements result.Tracer.
func (t withoutSource) Origin(path result.Path) (origin result.Origin) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for name, found := range t.arguments(t.instance) {
		for _, c := range slices.Concat(found.Sure, found.Maybe) {
			if len(path) == 0 || path[0] == name {
				origin.WaitsFor = append(origin.WaitsFor, address.Join(t.Context.Component, c.Subject.Address))
			}
		}
	}
	origin.WaitsFor = slices.Compact(slices.Sorted(slices.Values(origin.WaitsFor)))
	return origin
}

// Known implements result.Tracer. A plan shows nothing of an unknown value.
func (withoutSource) Known(result.Path) *result.Partial { return nil }
