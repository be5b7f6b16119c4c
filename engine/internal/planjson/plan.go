// Package planjson reads the JSON form of a Terraform plan, and HCP Terraform's
// description of a Stack's plan. It names the cause when a file is neither.
package planjson

import (
	"strings"
	"sync"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc"
)

// The limits of one plan.
const (
	MaxBytes     = 512 << 20
	MaxInstances = 250_000
	// MaxDepth is how deep a value may nest.
	MaxDepth = 200
)

// Plan is a plan as read. It is never changed, so it is safe for concurrent use.
type Plan struct {
	// Changes holds data sources and deferred changes too, and the data
	// sources that were read while planning.
	Changes []*Change
	// Invocations are the addresses of the actions that the plan invokes.
	Invocations []address.Address
	// Config is nil when the plan has no configuration.
	Config *Config
	Time   time.Time
	// Errored is set when Terraform gave up, leaving a part of the plan.
	Errored bool
	// Stack is set for HCP Terraform's description of a Stack's plan.
	Stack *Stack
	// Source is the whole document. Only Parse keeps it.
	Source []byte

	// sections holds the top-level values that are small or have been asked for.
	sections map[string][]byte
	// state maps the managed resources of the prior state to their depends_on, as JSON.
	state    map[string]string
	byModule func() map[string][]*Change
	batch    func() *plandoc.Batch
	// drift holds what refreshing found, in a plan from Existing.
	drift []*Change
}

// Change is what a plan does to one resource instance or deposed object.
type Change struct {
	Address string
	Path    address.Address
	// Previous is the address that it moved from, if it moved.
	Previous string
	Deposed  string
	// Provider is the provider's full source, with Terraform's registry for OpenTofu's.
	Provider string
	// Action is empty for what is not a managed resource.
	Action                            result.Action
	ForgetsPrior, Importing, Deferred bool
	// Reason says why the change is deferred.
	Reason string
	// ActionReason is Terraform's word for why it chose the action, and ReplacePaths force a replacement.
	ActionReason string
	ReplacePaths []result.Path
	// Before and After are as policies see them.
	Before, After                            result.Object
	Unknown, BeforeSensitive, AfterSensitive *Mask
	// Raw is nil unless Parse read the plan.
	Raw *Raw
	// Subject is what policies see of a managed resource, once that is built.
	Subject *result.Resource
}

// Raw holds the parts of a change as Terraform wrote them.
type Raw struct {
	// Entry is nil for a data source that was read while planning.
	Entry, Before, After []byte
}

// Managed reports whether the change is to a managed resource.
func (c *Change) Managed() bool { return c.Action != "" }

// Leaves reports whether the change takes its object out of the state and puts none in.
func (c *Change) Leaves() bool { return c.Action == result.Delete || c.Action == result.Forget }

// Batch takes apart a plan whose root calls many units. It needs a plan from Parse.
func (p *Plan) Batch() *plandoc.Batch { return p.batch() }

// ByOpenTofu reports whether the plan lacks what every supported Terraform writes.
func (p *Plan) ByOpenTofu() bool { return p.sections["complete"] == nil }

// InModule returns the changes within one of the root's module calls, or all for "".
func (p *Plan) InModule(call string) []*Change {
	if call == "" {
		return p.Changes
	}
	return p.byModule()[call]
}

func newPlan() *Plan {
	p := &Plan{sections: map[string][]byte{}, state: map[string]string{}}
	p.batch = sync.OnceValue(func() *plandoc.Batch { return plandoc.Split(p.sections) })
	p.byModule = sync.OnceValue(func() map[string][]*Change {
		calls := map[string][]*Change{}
		for _, c := range p.Changes {
			if first := c.Path[0]; first.Kind == address.Module {
				calls[first.Name] = append(calls[first.Name], c)
			}
		}
		return calls
	})
	return p
}

// ProviderSource gives a provider the same source on Terraform and OpenTofu.
func ProviderSource(source string) string {
	if rest, ok := strings.CutPrefix(source, "registry.opentofu.org/"); ok {
		return "registry.terraform.io/" + rest
	}
	return source
}
