package baseline

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
)

// Copy stands in for planning the same inputs a second time. A comparison alters
// subjects, so the copy has its own. Values and tracers are only read, and are shared.
func Copy(plan *result.Plan) *result.Plan {
	copied := &result.Plan{Target: plan.Target, Diagnostics: slices.Clone(plan.Diagnostics)}
	providers, resources, modules := copies[result.Provider]{}, copies[result.Resource]{}, copies[result.Module]{}
	for _, original := range plan.Deployments {
		d := *original
		d.Providers, d.Modules, d.Units = providers.all(d.Providers), modules.all(d.Modules), copies[result.PlannedUnit]{}.all(d.Units)
		for _, u := range d.Units {
			u.Resources, u.Modules = resources.all(u.Resources), modules.all(u.Modules)
		}
		copied.Deployments = append(copied.Deployments, &d)
	}
	for _, r := range resources {
		r.Provider, r.Prior, r.Referrers = providers.of(r.Provider), resources.ifCopied(r.Prior), slices.Clone(r.Referrers)
		for i := range r.Referrers {
			r.Referrers[i].Of = resources.ifCopied(r.Referrers[i].Of)
		}
	}
	return copied
}

// copies holds one copy of each original.
type copies[T any] map[*T]*T

func (c copies[T]) of(original *T) *T {
	if original != nil && c[original] == nil {
		c[original] = new(*original)
	}
	return c[original]
}

func (c copies[T]) ifCopied(original *T) *T {
	if copied := c[original]; copied != nil {
		return copied
	}
	return original
}

func (c copies[T]) all(originals []*T) []*T {
	copied := slices.Clone(originals)
	for i, original := range copied {
		copied[i] = c.of(original)
	}
	return copied
}
