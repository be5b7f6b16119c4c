package baseline

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// pair is one deployment at both commits.
type pair struct {
	*sameness
	head, base *result.Deployment
	// wiring is nil for a deployment that was dropped.
	wiring    *wiring
	stateless bool
	// A head that failed may lack what it still declares, so nothing is taken
	// for dropped. A base that failed shows deletes, but excuses nothing.
	headFailed, baseFailed bool
}

func (p pair) compare() {
	unchanged := !p.headFailed && !p.baseFailed && len(p.head.Units) == len(p.base.Units) && len(p.head.Providers) == len(p.base.Providers)
	if !p.baseFailed {
		unchanged = p.compareProviders() && unchanged
		unchanged = compareModules(p.head.Modules, p.base.Modules) && unchanged
	}
	units := map[string]*result.PlannedUnit{}
	for _, u := range p.head.Units {
		units[u.Component] = u
	}
	var dropped []*result.PlannedUnit
	for _, before := range p.base.Units {
		u := units[before.Component]
		switch {
		case u != nil && planned(u):
			unchanged = p.compareUnit(u, before) && unchanged
			continue
		case u == nil && p.stateless && !p.headFailed:
			if gone := p.droppedUnit(before); len(gone.Resources) > 0 {
				dropped = append(dropped, gone)
			}
		}
		unchanged = false
	}
	if p.stateless && p.wiring != nil {
		p.wiring.spreadReplacements(p.head.Input().Resources)
	}
	p.head.Units = append(p.head.Units, dropped...)
	if unchanged && p.head.Context.Destroy == p.base.Context.Destroy {
		prior := *p.head
		p.head.Prior = &prior
	}
}

func (p pair) compareProviders() (unchanged bool) {
	before := map[string]*result.Provider{}
	for _, provider := range p.base.Providers {
		before[provider.Address] = provider
	}
	unchanged = true
	for _, provider := range p.head.Providers {
		if old := before[provider.Address]; old != nil && p.sameProvider(provider, old) {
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

// instance identifies a resource within a unit.
type instance struct{ address, deposed string }

func (p pair) compareUnit(u, before *result.PlannedUnit) (unchanged bool) {
	current := make(map[instance]*result.Resource, len(u.Resources))
	for _, r := range u.Resources {
		current[instance{r.Address, r.Deposed}] = r
	}
	unchanged = len(u.Resources) == len(before.Resources)
	if !p.baseFailed {
		u.Prior = before
		unchanged = compareModules(u.Modules, before.Modules) && unchanged
	}

	moves := address.ParseMoves(u.Moves)
	var gone []*result.Resource
	for _, old := range before.Resources {
		key := instance{moves.Apply(old.Address), old.Deposed}
		if current[key] == nil {
			key.address = impliedMove(key.address)
		}
		r := current[key]
		delete(current, key)
		switch {
		case r == nil && p.stateless && exists(old):
			gone = append(gone, old)
		case r == nil, p.baseFailed:
		case p.stateless:
			p.inferChange(r, old)
		case p.sameValues(r, old) && p.wiring.same(r, old) && r.Action == old.Action && !r.Importing && !destroys(r) && p.sameObject(r.Before, old.Before):
			r.Prior = priorOf(r, old)
		}
		unchanged = unchanged && r != nil && r.Prior != nil && !r.MayReplace && r.Address == old.Address
	}
	if p.stateless {
		addDeletes(u, before, gone, nil)
	}
	return unchanged
}

// impliedMove is what Terraform does by itself when count is added or taken away.
func impliedMove(text string) string {
	parsed, err := address.Parse(text)
	if err != nil || len(parsed) == 0 {
		return text
	}
	switch last := &parsed[len(parsed)-1]; last.Key {
	case address.Key{}:
		last.Key = address.IntKey(0)
	case address.IntKey(0):
		last.Key = address.Key{}
	}
	return parsed.String()
}

// exists reports whether applying the base leaves the resource in place.
func exists(r *result.Resource) bool {
	return r.Action != result.Delete && r.Action != result.Forget
}

func destroys(r *result.Resource) bool { return !exists(r) || r.Action == result.Replace }

// inferChange gives a resource that was planned from nothing the action that it
// would have with the base applied.
func (p pair) inferChange(r, old *result.Resource) {
	sameValues := p.sameValues(r, old)
	same := sameValues && p.wiring.same(r, old)
	switch {
	case r.Importing:
		return
	case !exists(old):
		if same && r.Action == old.Action && p.sameObject(r.Before, old.Before) {
			r.Prior = priorOf(r, old)
		}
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
	case same, sameValues && p.wiring.head.of(r).remote:
		// A change to a remote module's call need not reach each of its resources.
		r.Action, r.Before, r.MayReplace = result.NoOp, r.After, !same
		r.Prior = priorOf(r, old)
	default:
		r.Action, r.MayReplace, r.Prior = result.Update, true, nil
	}
}

// priorOf is the resource amid the base's surroundings. Its denial there is an
// old one; one that only the change of a provider or referrer brings is new.
func priorOf(r, old *result.Resource) *result.Resource {
	prior := *r
	prior.Provider, prior.Referrers, prior.ReferrersUnknown = old.Provider, old.Referrers, old.ReferrersUnknown
	prior.Context, prior.Prior = old.Context, nil
	return &prior
}

// droppedUnit holds the deletes of a component instance that only the base has.
func (p pair) droppedUnit(before *result.PlannedUnit) *result.PlannedUnit {
	u := &result.PlannedUnit{At: p.head.At, Unit: result.Unit{
		Target: before.Target, Deployment: before.Deployment, Component: before.Component, Status: result.Planned, Preview: before.Preview,
	}}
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
	addDeletes(u, before, slices.DeleteFunc(slices.Clone(before.Resources), func(r *result.Resource) bool { return !exists(r) }), &whole)
	for _, r := range u.Resources {
		context := *r.Context
		context.Destroy = p.head.Context.Destroy
		r.Context = &context
	}
	return u
}
