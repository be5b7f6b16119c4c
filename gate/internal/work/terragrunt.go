package work

import (
	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
)

// linkUnits tells the Terragrunt units of one another. It comes before the division into
// shards, so that a unit sees its dependency's plan whichever shard reports that.
func (s *Selection) linkUnits(r Request) {
	planned := map[string]engine.Target{}
	unplanned := func(dir string) engine.Target {
		return r.engineTarget(discover.Target{Kind: engine.Terragrunt, Dir: dir}, r.Settings.For(dir), true)
	}
	head := &engine.Dependencies{Find: func(dir string) (engine.Target, bool) {
		if unit, found := planned[dir]; found {
			return unit, true
		}
		return unplanned(dir), false
	}}
	var base *engine.Dependencies
	for _, item := range s.Items {
		if item.Kind != engine.Terragrunt {
			continue
		}
		if item.Head != nil {
			item.Head.Target.Dependencies = head
			planned[item.Dir], head.Units = item.Head.Target, append(head.Units, item.Dir)
		}
		if item.Base == nil {
			continue
		}
		if checkout := item.Base.Target; base == nil {
			// The base shows what exists, so its outputs are those of the states.
			base = &engine.Dependencies{Find: func(dir string) (engine.Target, bool) {
				unit := unplanned(dir)
				unit.WorkDir, unit.Repository = checkout.WorkDir, checkout.Repository
				return unit, false
			}}
		}
		item.Base.Target.Dependencies, base.Units = base, append(base.Units, item.Dir)
	}
}
