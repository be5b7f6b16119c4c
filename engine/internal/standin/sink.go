package standin

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/providers"
)

// The sink is a provider whose resources have a string "key" and a "value" of any type.
const (
	SinkSource = "stackgate.invalid/stackgate/sink"
	// SinkType shows a planned value exactly, where plan JSON would lose its
	// type and what is known about its unknown parts.
	SinkType = "sink_value"
	// AnswerType plans another value than it is given. It has the arguments of a Question.
	AnswerType = "sink_answer"
)

// Question is the configuration of an AnswerType resource.
type Question struct {
	Key string
	// Value holds the instances of a data block.
	Value cty.Value
	// Unset holds those of the block's arguments that are known to be null.
	Unset map[string]bool
	// Calls holds the keys of the module calls that lead to the block, if it was told them.
	Calls []cty.Value
}

var sinkSchema = func() *providers.Schema {
	const block, attributes = 2, 2
	const name, typeJSON, required, optional = 1, 2, 4, 5
	resource := func(anyValues ...string) plugin.Message {
		body := plugin.Message{}.With(attributes, plugin.Message{}.WithText(name, "key").WithText(typeJSON, `"string"`).WithBool(required, true))
		for _, attribute := range anyValues {
			body = body.With(attributes, plugin.Message{}.WithText(name, attribute).WithText(typeJSON, `"dynamic"`).WithBool(optional, true))
		}
		return plugin.Message{}.With(block, body)
	}
	return providers.NewSchema("sink", 6, plugin.Message{}.
		With(plugin.SchemaProvider, plugin.Message{}.With(block, plugin.Message{})).
		WithEntry(plugin.SchemaResources, SinkType, resource("value")).
		WithEntry(plugin.SchemaResources, AnswerType, resource("value", "unset", "calls")), nil)
}()

type sink struct {
	standIn
	receive func(key string, value cty.Value)
	answer  func(Question) cty.Value
}

func newSink(config Config) *front {
	s := &sink{standIn{schema: sinkSchema}, config.Sink, config.Answer}
	return newFront(sinkSchema, Config{Types: []string{SinkType, AnswerType}}, nil, func() instance { return s })
}

func (s *sink) call(ctx context.Context, method plugin.Method, request plugin.Message) (plugin.Message, error) {
	if method != plugin.PlanResourceChange {
		return s.standIn.call(ctx, method, request)
	}
	_, ty, err := s.resource(request.Text(typeName))
	if err != nil {
		return nil, err
	}
	config, err := request.Value(planConfig, ty)
	switch {
	case err != nil:
		return nil, err
	case config.IsNull() || !config.GetAttr("key").IsKnown():
	case request.Text(typeName) == AnswerType && s.answer != nil:
		planned := config.AsValueMap()
		planned["value"] = s.answer(questionIn(config))
		// The flag lets a plan differ from its configuration.
		return plugin.Message{}.WithBool(plannedLegacy, true).WithValue(plannedState, cty.ObjectVal(planned), ty)
	case s.receive != nil:
		s.receive(config.GetAttr("key").AsString(), config.GetAttr("value"))
	}
	return plugin.Message{}.With(plannedState, request.Get(planConfig)), nil
}

func questionIn(config cty.Value) Question {
	q := Question{Key: config.GetAttr("key").AsString(), Value: config.GetAttr("value"), Unset: map[string]bool{}}
	for name, isNull := range config.GetAttr("unset").AsValueMap() {
		q.Unset[name] = isNull.RawEquals(cty.True)
	}
	if calls := config.GetAttr("calls"); !calls.IsNull() {
		q.Calls = calls.AsValueSlice()
	}
	return q
}
