package baseline

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// pair is one deployment at both commits.
type pair struct {
	*sameness
	head, base *result.Deployment
	stateless  bool
	// A head that failed may lack what it still declares, so nothing is taken
	// for dropped. A base that failed shows deletes, but excuses nothing.
	headFailed, baseFailed bool
	// beyondTags may be nil.
	beyondTags *graph
}

// excuses reports whether a finding at the base was one about the same objects.
func (p pair) excuses() bool { return !p.baseFailed && p.head.StateKey == p.base.StateKey }

func (p pair) compare() {
	g := newGraph(p)
	p.beyondTags = g.apartFromTags(p)
	unchanged := !p.headFailed && p.excuses() && len(p.head.Units) == len(p.base.Units) && len(p.head.Providers) == len(p.base.Providers)
	if p.excuses() {
		unchanged = p.compareProviders(g) && unchanged
		unchanged = compareModules(p.head.Modules, p.base.Modules) && unchanged
	}
	units := byComponent(p.head.Units)
	var dropped []*result.PlannedUnit
	for _, before := range p.base.Units {
		u := units[before.Component]
		switch {
		case u != nil && planned(u):
			unchanged = p.compareUnit(g, u, before) && unchanged
			continue
		case u == nil && p.stateless && !p.headFailed:
			if gone := p.droppedUnit(before); len(gone.Resources) > 0 {
				dropped = append(dropped, gone)
			}
		}
		unchanged = false
	}
	p.head.Units = append(p.head.Units, dropped...)
	if unchanged && p.head.Context.Destroy == p.base.Context.Destroy {
		prior := *p.head
		p.head.Prior = &prior
	}
}

func (p pair) compareProviders(g *graph) (unchanged bool) {
	before := byAddress(p.base.Providers)
	unchanged = true
	for _, provider := range p.head.Providers {
		old := before[provider.Address]
		if !g.provider(provider, old).touched && provider.Version == old.Version && samePaths(provider.Literal, old.Literal) {
			// They can differ only in the checkout's path, which a message may quote.
			provider.Prior, old.Config = old, provider.Config
		} else {
			unchanged = false
		}
	}
	return unchanged
}

func compareModules(head, base []*result.Module) (unchanged bool) {
	before := map[string]*result.Module{}
	for _, module := range base {
		before[module.Address] = module
	}
	unchanged = true
	for _, module := range head {
		if old := before[module.Address]; old != nil && old.Source == module.Source && old.Version == module.Version {
			module.Prior = old
		} else {
			unchanged = false
		}
	}
	return unchanged
}

func (p pair) compareUnit(g *graph, u, before *result.PlannedUnit) (unchanged bool) {
	unchanged = len(u.Resources) == len(before.Resources)
	if p.excuses() {
		u.Prior = before
		unchanged = compareModules(u.Modules, before.Modules) && unchanged
	}
	var gone []*result.Resource
	for _, old := range before.Resources {
		m := g.byBase[instanceOf(old)]
		if m == nil {
			if unchanged = false; exists(old) {
				gone = append(gone, old)
			}
			continue
		}
		r := m.now
		if p.stateless && exists(old) && !p.baseFailed && !r.Importing {
			p.inferChange(m)
			p.beyondTags.setFormer(r, old)
		}
		// With state, a base that would destroy it too has not done so yet.
		if p.excuses() && !m.touched && !r.Importing && (p.stateless || !destroys(r)) {
			r.Prior = priorOf(r, old)
		}
		unchanged = unchanged && !m.touched && r.Prior != nil && r.Address == old.Address
	}
	if p.stateless {
		p.addDeletes(u, before, gone, nil)
	}
	if p.stateless && p.excuses() && !p.head.Context.Destroy {
		u.Outputs = outputChanges(before.OutputValues, u.OutputValues)
	}
	return unchanged
}

// outputChanges compares the outputs of two plans from nothing.
func outputChanges(base, head map[string]string) (changes []result.OutputChange) {
	for name, value := range head {
		if old, existed := base[name]; !existed {
			changes = append(changes, result.OutputChange{Name: name, Action: result.Create})
		} else if old != value {
			changes = append(changes, result.OutputChange{Name: name, Action: result.Update})
		}
	}
	for name := range base {
		if _, kept := head[name]; !kept {
			changes = append(changes, result.OutputChange{Name: name, Action: result.Delete})
		}
	}
	slices.SortFunc(changes, func(a, b result.OutputChange) int { return strings.Compare(a.Name, b.Name) })
	return changes
}

// exists reports whether applying the base leaves the resource in place.
func exists(r *result.Resource) bool {
	return r.Action != result.Delete && r.Action != result.Forget
}

func destroys(r *result.Resource) bool { return !exists(r) || r.Action == result.Replace }

// inferChange gives a resource that was planned from nothing the action that it
// would have with the base applied.
func (p pair) inferChange(m *match) {
	r, old := m.now, m.old
	// Another state may be empty, or be the old one migrated. So a create stays one, and may be a replacement.
	if !p.excuses() && !m.touched {
		return
	}
	r.Before, r.BeforeUnknown, r.BeforeSensitive = p.relocated(old.After), old.Unknown, old.AfterSensitive
	if old.Address != r.Address {
		r.MovedFrom = old.Address
	}
	switch {
	case !exists(r):
		// What is destroyed is the base's object, whatever the change says of it now.
		r.Unknown = old.Unknown
	case !m.touched:
		r.Action, r.Before = result.NoOp, r.After
	case p.excuses():
		r.Action, r.MayReplace, r.Prior = result.Update, true, nil
	default:
		r.MayReplace = true
	}
}

// priorOf is the resource amid the base's surroundings. Its denial there is an
// old one; one that only a move, or the change of a referrer or of a provider's
// version brings is new.
func priorOf(r, old *result.Resource) *result.Resource {
	prior := *r
	prior.Address, prior.Module, prior.Name, prior.Index = old.Address, old.Module, old.Name, old.Index
	prior.Provider, prior.Referrers, prior.ReferrersUnknown = old.Provider, old.Referrers, old.ReferrersUnknown
	prior.Lifecycle, prior.Provisioners, prior.Secrets = old.Lifecycle, old.Provisioners, old.Secrets
	prior.Context, prior.Prior, prior.Former = old.Context, nil, nil
	return &prior
}

// droppedUnit holds the deletes of a component instance that only the base has.
func (p pair) droppedUnit(before *result.PlannedUnit) *result.PlannedUnit {
	u := &result.PlannedUnit{At: p.head.At, Unit: result.Unit{
		Target: before.Target, Deployment: before.Deployment, Component: before.Component, Status: result.Planned, Preview: before.Preview,
	}}
	u.Outputs = outputChanges(before.OutputValues, nil)
	whole := fate{action: result.Delete, at: p.head.At}
	for _, other := range p.head.Units {
		if address.StripKeys(other.Component) == address.StripKeys(before.Component) {
			whole.at = other.At
			whole.uncertain = whole.uncertain || mayCoincide(other.Component, before.Component)
		}
	}
	whole = whole.claimedBy(p.head.Removals, before.Component)
	if whole.at != nil {
		u.At = whole.at
	} else {
		u.At = before.At
	}
	if whole.uncertain {
		u.Status, u.Reason = result.Deferred, "The base commit has this instance. Whether it remains depends on a for_each that is not known yet."
	}
	p.addDeletes(u, before, slices.DeleteFunc(slices.Clone(before.Resources), func(r *result.Resource) bool { return !exists(r) }), &whole)
	for _, r := range u.Resources {
		context := *r.Context
		context.Destroy = p.head.Context.Destroy
		r.Context = &context
	}
	return u
}
