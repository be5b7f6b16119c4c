package standin

import (
	"context"
	"errors"
	"fmt"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/providers"
)

// front is what Terraform meets of one provider. It answers for the schema, so
// that a command that needs nothing else, such as show, starts no process.
type front struct {
	schema    *providers.Schema
	fixed     map[plugin.Method]plugin.Message
	arguments *recorder
	connect   func() instance
}

func newFront(schema *providers.Schema, config Config, arguments *recorder, connect func() instance) *front {
	capabilities := plugin.Message{}.WithBool(plugin.CanMoveState, true)
	if config.Real {
		capabilities = schema.Capabilities().Without(plugin.CanSkipSchema)
	}
	capabilities = capabilities.WithBool(plugin.CanSkipSchema, true)
	trimmed := schema.Trimmed(config.Types)
	if config.Units != nil {
		trimmed = trimmed.Without(plugin.SchemaProviderMeta).With(plugin.SchemaProviderMeta, unitSchema)
	}
	return &front{schema: schema, arguments: arguments, connect: connect, fixed: map[plugin.Method]plugin.Message{
		plugin.GetProviderSchema:          trimmed.With(plugin.SchemaCapabilities, capabilities),
		plugin.GetResourceIdentitySchemas: schema.TrimmedIdentities(config.Types),
		plugin.GetFunctions:               schema.Functions(),
		// Other plans may be using the process. This one's calls end with its connections.
		plugin.StopProvider: nil,
	}}
}

func (f *front) answer(ctx context.Context, to instance, method plugin.Method, request plugin.Message) (response plugin.Message, err error) {
	// cty panics on a value that does not fit its type. That must fail the
	// unit, not end the run with its children and temporary files in place.
	defer func() {
		if r := recover(); r != nil {
			response, err = nil, fmt.Errorf("stackgate could not answer %s for %s: %v", method, f.schema.ProviderType(), r)
		}
	}()
	if response, ok := f.fixed[method]; ok {
		return response, nil
	}
	if method == plugin.PlanResourceChange && f.arguments != nil {
		return f.arguments.plan(ctx, to, f.schema, request)
	}
	return to.call(ctx, method, request)
}

// refusal is an error with a heading of its own.
type refusal struct{ summary, detail string }

func (r refusal) Error() string { return r.summary + ": " + r.detail }

// CrashSummary heads the diagnostic of each call that was under way when a provider died, whichever caused it.
const CrashSummary = "Provider crashed"

// failure turns an error into a diagnostic, which Terraform places at the block concerned.
func failure(method plugin.Method, err error) plugin.Message {
	if r, ok := errors.AsType[refusal](err); ok {
		return method.Failure(r.summary, r.detail)
	}
	if errors.Is(err, plugin.ErrCrashed) {
		return method.Failure(CrashSummary, err.Error())
	}
	return method.Failure("Provider failed", err.Error())
}
