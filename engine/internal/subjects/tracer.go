package subjects

import (
	"encoding/json"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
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

// Source implements result.SourceTracer. A plan holds the constants of a block, and not their places.
func (t withoutSource) Source(path result.Path) *result.Source {
	source := &result.Source{}
	var gather func(expressions []byte, constant bool)
	gather = func(expressions []byte, constant bool) {
		if constant && rawjson.IsString(expressions) {
			source.From = append(source.From, &result.Source{Text: string(rawjson.Text(expressions))})
		}
		for name, inner := range rawjson.Members(expressions) {
			gather(inner, constant || string(name) == "constant_value")
		}
		for _, inner := range rawjson.Elements(expressions) {
			gather(inner, constant)
		}
	}
	for name, expressions := range t.instance.block.expressions {
		if len(path) > 0 && path[0] == name {
			gather(expressions, false)
		}
	}
	return source
}

// Written implements result.SourceTracer.
func (t withoutSource) Written(argument string) json.RawMessage {
	return rawjson.Get(t.instance.block.expressions[argument], "constant_value")
}
