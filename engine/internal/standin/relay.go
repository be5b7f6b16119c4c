package standin

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/providers"
)

// relay passes calls on to a provider's real processes.
type relay struct {
	program      plugin.Program
	configType   cty.Type
	lease        *plugin.Lease
	allowUnknown bool
}

func newRelay(p *providers.Provider, config Config, lease *plugin.Lease) *relay {
	r := &relay{program: p.Program, configType: p.Schema.Type(p.Schema.Config()), lease: lease, allowUnknown: config.AllowUnknown}
	if config.Dir != "" {
		r.program.Dir = config.Dir
	}
	return r
}

func (r *relay) connect() instance { return &relayed{relay: r} }

func (r *relay) accepts(config cty.Value) bool { return r.allowUnknown || config.IsWhollyKnown() }

// unconfigured makes a call that needs no configuration.
func (r *relay) unconfigured(ctx context.Context, method plugin.Method, request plugin.Message) (plugin.Message, error) {
	process, err := r.lease.Unconfigured(ctx, r.program)
	if err != nil {
		return nil, err
	}
	return process.Call(ctx, method, request)
}

// relayed is one provider instance. It has a process once it is configured.
type relayed struct {
	*relay
	process atomic.Pointer[plugin.Process]
}

func (r *relayed) call(ctx context.Context, method plugin.Method, request plugin.Message) (plugin.Message, error) {
	switch process := r.process.Load(); {
	case method == plugin.ValidateProviderConfig:
		return r.validate(ctx, request)
	case method == plugin.ConfigureProvider:
		return r.configure(ctx, request)
	case process != nil:
		return process.Call(ctx, method, request)
	default:
		return r.unconfigured(ctx, method, request)
	}
}

// validate passes a configuration that holds unknowns without asking: Terraform
// validates once before it knows any variable, and again before it configures.
func (r *relayed) validate(ctx context.Context, request plugin.Message) (plugin.Message, error) {
	const config = 1
	if value, err := request.Value(config, r.configType); err != nil || !r.accepts(value) {
		return nil, err
	}
	process, err := r.lease.Unconfigured(ctx, r.program)
	if err != nil {
		return nil, err
	}
	return process.CallOnce(ctx, plugin.ValidateProviderConfig, request)
}

func (r *relayed) configure(ctx context.Context, request plugin.Message) (plugin.Message, error) {
	const config = 2
	value, err := request.Value(config, r.configType)
	if err != nil {
		return nil, err
	}
	if !r.accepts(value) {
		return nil, refusal{"Provider configuration is not known", fmt.Sprintf(
			"The %s provider was not started, because it would fill the gaps from its environment or its defaults, "+
				"and plan for the wrong place. Give its arguments values that are known while planning, or use --preview.", r.program.Type)}
	}
	process, response, err := r.lease.Configured(ctx, r.program, request)
	r.process.Store(process)
	return response, err
}
