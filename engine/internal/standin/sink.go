package standin

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/providers"
)

// The sink is a provider whose one resource has a string "key" and a "value" of
// any type. It shows a planned value exactly, where plan JSON would lose its
// type and what is known about its unknown parts.
const (
	SinkSource = "stackgate.invalid/stackgate/sink"
	SinkType   = "sink_value"
)

var sinkSchema = func() *providers.Schema {
	const block, attributes = 2, 2
	const name, typeJSON, required, optional = 1, 2, 4, 5
	key := plugin.Message{}.WithText(name, "key").WithText(typeJSON, `"string"`).WithBool(required, true)
	value := plugin.Message{}.WithText(name, "value").WithText(typeJSON, `"dynamic"`).WithBool(optional, true)
	resource := plugin.Message{}.With(block, plugin.Message{}.With(attributes, key).With(attributes, value))
	return providers.NewSchema("sink", 6, plugin.Message{}.
		With(plugin.SchemaProvider, plugin.Message{}.With(block, plugin.Message{})).
		WithEntry(plugin.SchemaResources, SinkType, resource), nil)
}()

type sink struct {
	standIn
	receive func(key string, value cty.Value)
}

func newSink(receive func(key string, value cty.Value)) *front {
	s := &sink{standIn{schema: sinkSchema}, receive}
	return newFront(sinkSchema, Config{Types: []string{SinkType}}, nil, func() instance { return s })
}

func (s *sink) call(ctx context.Context, method plugin.Method, request plugin.Message) (plugin.Message, error) {
	if method != plugin.PlanResourceChange {
		return s.standIn.call(ctx, method, request)
	}
	config, err := request.Value(planConfig, sinkSchema.Type(sinkSchema.Resource(SinkType).Block))
	if err != nil {
		return nil, err
	}
	if s.receive != nil && !config.IsNull() && config.GetAttr("key").IsKnown() {
		s.receive(config.GetAttr("key").AsString(), config.GetAttr("value"))
	}
	return plugin.Message{}.With(plannedState, request.Get(planConfig)), nil
}
