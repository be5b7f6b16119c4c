// Package defaults learns from a provider what it fills in for the arguments
// that a resource leaves out. It has the provider plan the resource as a new
// one, with dummy settings, no credentials and no network.
//
// A default may depend on the other arguments, so each configuration is a question of its own.
package defaults

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"sync"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/internal/debuglog"
)

const (
	// deadline bounds one question, with the start of the provider. The largest types take seconds.
	deadline = 30 * time.Second
	// patience is how long a provider may go on after the proxy has refused it. Some would retry for minutes.
	patience = 2 * time.Second
	// maxRestarts is how often one resource type may take the provider down in a run.
	maxRestarts = 3
)

// Each error ends the sentence "The provider gave no defaults, because".
// None quotes the provider, whose words may hold the arguments.
var (
	errNotAsked   = errors.New("stackgate does not know how to run it without credentials or network")
	errNotStarted = errors.New("it did not start with dummy settings")
	errRefused    = errors.New("it refused these arguments, or needs its cloud to plan them")
	errCrashed    = errors.New("it crashed")
	errSlow       = errors.New("it did not answer in time")
)

// Schema is the part of a provider's schema that asking it takes.
type Schema interface {
	Config() *tfjson.SchemaBlock
	Resource(name string) *tfjson.Schema
	Type(*tfjson.SchemaBlock) cty.Type
}

// Provider asks one build of a provider, which it starts when the cache has no
// answer. It is safe for concurrent use, and must be closed.
type Provider struct {
	program   plugin.Program
	schema    Schema
	profile   *profile
	answers   *answers
	deadline  time.Duration
	hasSchema sync.Once

	// asking allows one question at a time, so that a crash is that question's own.
	asking  sync.Mutex
	sandbox *sandbox
	// configured is the process that has its settings. broken is set when none can have them.
	configured *plugin.Process
	broken     bool
	restarts   map[string][]error
}

// New takes the provider's namespace and type, such as "hashicorp/aws".
func New(name string, program plugin.Program, cache Cache) *Provider {
	return &Provider{
		program: program, profile: profiles[name], answers: newAnswers(cache),
		deadline: deadline, restarts: map[string][]error{},
	}
}

// IsAsked reports whether the provider is among those that can be run without a network.
func (p *Provider) IsAsked() bool { return p.profile != nil }

// Unconfigured hands work the process that will be asked, before there is a schema.
func (p *Provider) Unconfigured(ctx context.Context, work func(*plugin.Process) error) error {
	p.asking.Lock()
	defer p.asking.Unlock()
	return p.run(ctx, work)
}

// SetSchema must come before Fill. Only its first call counts.
func (p *Provider) SetSchema(schema Schema, needsSchemaCall bool) {
	p.hasSchema.Do(func() { p.schema, p.program.NeedsSchemaCall = schema, needsSchemaCall })
}

// Close stores the new answers, and ends the provider.
func (p *Provider) Close() {
	p.asking.Lock()
	defer p.asking.Unlock()
	p.answers.save()
	if p.broken = true; p.sandbox != nil {
		p.sandbox.close()
	}
}

// Fill returns a resource's configuration with the provider's defaults. For an
// object that exists, it leaves out those that the provider may take from its state.
// With an error, which says why there are none, it returns the configuration as it is.
func (p *Provider) Fill(ctx context.Context, resourceType string, config cty.Value, exists bool) (cty.Value, error) {
	if p.profile == nil {
		return config, errNotAsked
	}
	block := p.schema.Resource(resourceType).Block
	q := question{resourceType: resourceType, block: block, ty: p.schema.Type(block)}
	q.config = p.profile.withhold(q.hideSecrets(block, config))
	var err error
	if q.request, err = q.encode(); err != nil {
		return config, errRefused
	}
	q.key = key(sha256.Sum256(q.request))
	answer, ok := p.answers.get(resourceType, q.key)
	if !ok {
		if answer, err = p.ask(ctx, q); err != nil {
			return config, err
		}
	}
	var added *additions
	if len(answer) == 0 || json.Unmarshal(answer, &added) != nil {
		return config, errRefused
	}
	return added.apply(block, config, exists), nil
}

// ask returns additions as JSON, or nothing if the provider refused. Only such answers would be the same again.
func (p *Provider) ask(ctx context.Context, q question) ([]byte, error) {
	p.asking.Lock()
	defer p.asking.Unlock()
	if answer, ok := p.answers.get(q.resourceType, q.key); ok {
		return answer, nil
	}
	if failures := p.restarts[q.resourceType]; len(failures) == maxRestarts {
		return nil, failures[0]
	}
	response, err := p.call(ctx, q.request)
	if err != nil {
		debuglog.From(ctx).Debug("provider gave no defaults", "type", q.resourceType, "why", err.Error())
		if errors.Is(err, errRefused) {
			p.answers.put(q.resourceType, q.key, nil, !q.holdsSecret)
		}
		if ctx.Err() == nil {
			p.restarts[q.resourceType] = append(p.restarts[q.resourceType], err)
		}
		return nil, err
	}
	var answer []byte
	f := finder{arguments: textsIn(q.config)}
	if planned, err := response.Value(plannedState, q.ty); err == nil && !planned.IsNull() && plugin.PlanResourceChange.Err(response) == nil {
		answer, _ = json.Marshal(f.find(q.block, q.config, planned)) // it holds only JSON
	}
	p.answers.put(q.resourceType, q.key, answer, !q.holdsSecret && !f.repeatsArgument)
	return answer, nil
}

// call plans a resource. The pool replaces a provider that has crashed, and ends one that is past the deadline.
func (p *Provider) call(run context.Context, request plugin.Message) (response plugin.Message, err error) {
	if p.broken {
		return nil, errNotStarted
	}
	ctx, giveUp := context.WithCancelCause(run)
	defer giveUp(nil)
	// gRPC would hand a context's deadline to the provider, which may then hang up first, as if it had crashed.
	defer time.AfterFunc(p.deadline, func() { giveUp(errSlow) }).Stop()
	started := false
	err = p.run(ctx, func(process *plugin.Process) (err error) {
		if err = p.configure(ctx, process); err == nil {
			started = true
			p.sandbox.onRequest.Store(new(sync.OnceFunc(func() { time.AfterFunc(patience, func() { giveUp(errRefused) }) })))
			defer p.sandbox.onRequest.Store(nil)
			response, err = process.Call(ctx, plugin.PlanResourceChange, request)
		}
		return err
	})
	switch {
	case err == nil:
		return response, nil
	case !started:
		debuglog.From(ctx).Debug("provider did not start for defaults", "provider", p.program.Type, "why", err.Error())
		p.broken = run.Err() == nil
		return nil, errNotStarted
	case errors.Is(context.Cause(ctx), errRefused):
		return nil, errRefused
	case ctx.Err() != nil:
		return nil, errSlow
	default:
		return nil, errCrashed
	}
}

func (p *Provider) run(ctx context.Context, work func(*plugin.Process) error) (err error) {
	if p.sandbox == nil {
		if p.sandbox, err = newSandbox(p.profile); err != nil {
			return err
		}
	}
	program := p.program
	program.Dir = p.sandbox.dir
	return p.sandbox.pool.Run(ctx, program, work)
}

func (p *Provider) configure(ctx context.Context, process *plugin.Process) error {
	if p.configured == process || p.profile.settings == nil {
		return nil
	}
	request, err := p.profile.configuration(p.schema)
	if err != nil {
		return err
	}
	response, err := process.Call(ctx, plugin.ConfigureProvider, request)
	if err = cmp.Or(err, plugin.ConfigureProvider.Err(response)); err == nil {
		p.configured = process
	}
	return err
}
