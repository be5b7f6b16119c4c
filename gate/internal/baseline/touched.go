package baseline

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// node is something that the change touches if it touches anything that it rests on.
type node struct {
	touched    bool
	dependents []*node
}

func (n *node) touch() {
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !next.touched {
			next.touched, queue = true, append(queue, next.dependents...)
		}
	}
}

func (n *node) restsOn(other *node) {
	if other.touched {
		n.touch()
	} else {
		other.dependents = append(other.dependents, n)
	}
}

// instance identifies a resource within a deployment.
type instance struct{ component, address, deposed string }

func instanceOf(r *result.Resource) instance {
	return instance{r.Context.Component, r.Address, r.Deposed}
}

// match is one resource at both commits.
type match struct {
	node
	now, old *result.Resource
}

// graph says what the change touches in one deployment. It is complete before
// any subject is altered, since a tracer may read them.
type graph struct {
	*sameness
	// byHead and byBase hold the same matches, by the instance at either commit.
	byHead, byBase map[instance]*match
	// providers holds a node for each pair of instances, the head's first.
	providers map[[2]*result.Provider]*node
	// external stands for what the providers read. Any of them may be the one that does.
	external node
}

func newGraph(p pair) *graph {
	g := &graph{sameness: p.sameness, byHead: map[instance]*match{}, byBase: map[instance]*match{}, providers: map[[2]*result.Provider]*node{}}
	var matches []*match
	units := byComponent(p.head.Units)
	for _, before := range p.base.Units {
		if u := units[before.Component]; u != nil && planned(u) {
			matches = append(matches, matchResources(u, before)...)
		}
	}
	for _, m := range matches {
		g.byHead[instanceOf(m.now)], g.byBase[instanceOf(m.old)] = m, m
	}
	if p.baseFailed {
		return g
	}
	g.external.touched = len(p.head.Providers) != len(p.base.Providers)
	before := byAddress(p.base.Providers)
	for _, provider := range p.head.Providers {
		g.external.restsOn(g.provider(provider, before[provider.Address]))
	}
	for _, m := range matches {
		g.compare(m, p.stateless)
	}
	return g
}

func byComponent(units []*result.PlannedUnit) map[string]*result.PlannedUnit {
	found := make(map[string]*result.PlannedUnit, len(units))
	for _, u := range units {
		found[u.Component] = u
	}
	return found
}

func byAddress(providers []*result.Provider) map[string]*result.Provider {
	found := make(map[string]*result.Provider, len(providers))
	for _, p := range providers {
		found[p.Address] = p
	}
	return found
}

func matchResources(u, before *result.PlannedUnit) (matches []*match) {
	current := make(map[instance]*result.Resource, len(u.Resources))
	for _, r := range u.Resources {
		current[instanceOf(r)] = r
	}
	moves := address.ParseMoves(u.Moves)
	for _, old := range before.Resources {
		key := instanceOf(old)
		if key.address = moves.Apply(old.Address); current[key] == nil {
			key.address = impliedMove(key.address)
		}
		if r := current[key]; r != nil {
			matches = append(matches, &match{now: r, old: old})
			delete(current, key)
		}
	}
	return matches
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

func (g *graph) compare(m *match, stateless bool) {
	r, old := m.now, m.old
	fromNothing := stateless && exists(old) && exists(r)
	if !g.sameValues(r, old) || r.Importing != old.Importing || !fromNothing && (r.Action != old.Action || !g.sameObject(r.Before, old.Before)) {
		m.touch()
		return
	}
	m.restsOn(g.provider(r.Provider, old.Provider))
	// What leaves has no block to trace.
	if exists(r) {
		g.trace(&m.node, r.Tracer, old.Tracer, append(traced(r.Unknown), result.Expansion, result.Triggers, result.Ignored))
	}
}

// provider compares two instances, which are nil for the built-in provider.
func (g *graph) provider(now, old *result.Provider) *node {
	key := [2]*result.Provider{now, old}
	if g.providers[key] == nil {
		n := &node{}
		if g.providers[key] = n; now == nil || old == nil {
			n.touched = now != old
		} else if n.touched = !g.sameConfig(now, old); !n.touched {
			g.trace(n, now.Tracer, old.Tracer, traced(now.Unknown))
		}
	}
	return g.providers[key]
}

// traced ends each path before its first index, since a plan may order elements otherwise than the code.
func traced(unknown []result.Path) []result.Path {
	paths := make([]result.Path, 0, len(unknown))
	for _, path := range unknown {
		if i := slices.IndexFunc(path, func(step any) bool { _, isIndex := step.(int); return isIndex }); i >= 0 {
			path = path[:i:i]
		}
		paths = append(paths, path)
	}
	return slices.CompactFunc(paths, slices.Equal)
}

// trace holds two unknown values equal only if they come about alike: pointing
// a volume at another key changes nothing that a plan from nothing shows.
func (g *graph) trace(n *node, now, old result.Tracer, paths []result.Path) {
	for _, path := range paths {
		if n.touched {
			return
		}
		if now == nil || old == nil || !g.link(n, now.Origin(path), old.Origin(path)) {
			n.touch()
		}
	}
}

// link makes a node rest on what an origin does, unless the two origins differ.
func (g *graph) link(n *node, now, old result.Origin) (alike bool) {
	if !now.Complete || !old.Complete || now.Digest != old.Digest || len(now.Resources) != len(old.Resources) {
		return false
	}
	if now.External || old.External {
		n.restsOn(&g.external)
	}
	for i, r := range now.Resources {
		upstream := g.byHead[instanceOf(r)]
		if upstream == nil || upstream != g.byBase[instanceOf(old.Resources[i])] {
			return false
		}
		n.restsOn(&upstream.node)
	}
	return true
}
