package batch

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// priorState moves a job's resources under its call, and gives them the batch's providers.
func (a *attempt) priorState(i int) []state.Resource {
	job := a.jobs[i]
	var resources []state.Resource
	for _, r := range job.State {
		if job.withholds(r) {
			continue
		}
		assigned, ok := ProviderOf(job.Unit, r)
		if !ok {
			job.errorf("No provider for a resource in state",
				"%s was made with %s, and it cannot be told which of this block's providers that is. Add %s to its providers.",
				r.Address(), r.Source, stack.Slot{Name: config.ProviderType(r.Source), Alias: r.Alias})
			continue
		}
		r.Module = append(address.Address{{Kind: address.Module, Name: callName(i)}}, r.Module...)
		r.Source, r.Alias = a.stateSource(assigned.Source), a.root.configure(job, assigned).alias
		resources = append(resources, r)
	}
	return resources
}

func (j *Job) locate(r state.Resource) result.Position {
	if module, declared := j.Module.Resource(r.Module, r.Type, r.Name); declared != nil {
		return module.Locator(declared.Block, j.At).Locate("")
	}
	return j.At.Locate("")
}

// stateSource is a provider's address as this binary has it.
func (p *Planner) stateSource(source string) string {
	if p.Runner.Binary.OpenTofu && strings.Count(p.writeSource(source), "/") == 1 {
		return providers.Twin(source)
	}
	return source
}

// ProviderOf finds the provider instance for a resource in a unit's state.
//
// It does not guess between instances. Refreshed through the wrong one, a
// resource would seem to be gone already, and its deletion would go unjudged.
func ProviderOf(unit *stack.Unit, r state.Resource) (stack.Assignment, bool) {
	candidates := slices.DeleteFunc(slices.Concat(unit.Providers, unit.Surplus), func(a stack.Assignment) bool {
		return a.Source != r.Source && a.Source != providers.Twin(r.Source)
	})
	var declared stack.Slot
	if module, block := unit.Module.Resource(r.Module, r.Type, r.Name); block != nil {
		declared = stack.SlotOf(module, block.Provider)
	}
	for _, matches := range []func(stack.Assignment) bool{
		func(a stack.Assignment) bool { return a.Slot == declared },
		func(a stack.Assignment) bool { return a.Alias == r.Alias },
		func(a stack.Assignment) bool { return a.Subject.Alias == r.Alias },
		func(stack.Assignment) bool { return len(candidates) == 1 },
	} {
		if i := slices.IndexFunc(candidates, matches); i >= 0 {
			return candidates[i], true
		}
	}
	return stack.Assignment{}, false
}
