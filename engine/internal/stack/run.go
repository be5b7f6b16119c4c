package stack

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// MaxInstances is the most components, embedded stacks and providers that one deployment expands to.
const MaxInstances = 10_000

// Options says how to evaluate one deployment.
type Options struct {
	// Context names the deployment. Its Destroy is set too when the deployment says so.
	Context *result.Context
	// Overrides beat the deployment's inputs, which beat Environment. Later ones win.
	Overrides, Environment []config.Input
	// AllowUnset makes a root variable without a value unknown instead of an error.
	AllowUnset bool
	// Preview does so too, with a warning.
	Preview   bool
	Outside   Outside
	Functions map[string]function.Function
	// Providers holds the installed providers by source. Without one, its configuration goes unchecked.
	Providers map[string]Installed
	// HasState says that there is a state, and Held lists its modules that hold resources.
	HasState bool
	Held     []address.Address
	Secrets  *result.Secrets
	// Found, if set, is told of each unit as soon as it is known to exist.
	Found func(*Unit)
}

// Installed is what evaluation needs to know of a provider.
type Installed struct {
	Version string
	Config  *tfjson.SchemaBlock
	// Functions gives the provider's functions by their bare names.
	Functions func() map[string]function.Function
}

// Run evaluates one deployment, a wave at a time.
type Run struct {
	// At is the deployment's block.
	At result.Locator
	// Units, Providers, Modules and Removals grow as the run goes on.
	Units     []*Unit
	Providers []*result.Provider
	Modules   []*result.Module
	Removals  []result.Removal

	options   Options
	scopes    []*scope
	wave      int
	ready     []*Unit
	instances int
	claims    claims
	missing   []missing
	diags     hcl.Diagnostics
	tracing   eval.Tracing
}

// Deploy starts on one of the stack's deployments.
func (s *Stack) Deploy(options Options) *Run {
	r := &Run{options: options, At: hclfile.Position(s.root.first), claims: newClaims(options.Held)}
	root := r.newScope(s.root, nil)
	r.deploy(root, s.deployments)
	root.destroy = options.Context.Destroy
	return r
}

// Next returns the units whose inputs are now settled, and none at the end.
// Each must be finished before Next is called again.
func (r *Run) Next() []*Unit {
	r.ready = nil
	for more := true; more; more = len(r.ready) == 0 && r.startRemovals() {
		r.wave++
		for i := 0; i < len(r.scopes); i++ { // evaluating an embedded stack adds scopes
			r.scopes[i].advance()
		}
	}
	return r.ready
}

// FinishUnplanned goes through all the waves that are left, with every output unknown.
func (r *Run) FinishUnplanned() {
	for units := r.Next(); len(units) > 0; units = r.Next() {
		for _, unit := range units {
			unit.Finish(nil, false)
		}
	}
}

// Variables returns the values of the root stack's variables.
func (r *Run) Variables() map[string]cty.Value {
	root, all := r.scopes[0], map[string]cty.Value{}
	for name := range root.variables {
		all[name] = root.resolved[ref.Declaration{Kind: ref.Variable, Name: name}].value
	}
	return all
}

// Diagnostics returns the problems of the whole run. Call it at the end.
func (r *Run) Diagnostics() []result.Diagnostic {
	diags := hclfile.Diagnostics(slices.Concat(r.diags, r.unclaimed()))
	for _, m := range r.missing {
		diags = append(diags, result.Notef(m.at, m.name+" is not available", "It was taken as unknown. For a full plan, %s.", m.supply))
	}
	return diags
}

func (r *Run) errorf(at hcl.Range, summary, detail string, args ...any) {
	r.diags = r.diags.Extend(hclfile.Errorf(at, summary, detail, args...))
}
