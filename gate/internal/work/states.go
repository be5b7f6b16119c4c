package work

import (
	"slices"
	"strings"
	"sync"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
)

// watchStates lets each deployment of a root ask which others have its state.
// Those that this run or shard does not plan count too.
func (s *Selection) watchStates(r Request) {
	all := slices.DeleteFunc(slices.Clone(s.found), func(item *Item) bool {
		return item.Kind != engine.Root || item.Deployment == "" || item.Head == nil || item.Head.Target.Preview
	})
	if len(all) < 2 {
		return
	}
	sharing := sync.OnceValue(func() map[*Item][]*Item {
		targets := make([]engine.Target, len(all))
		for i, item := range all {
			if targets[i] = item.Head.Target; targets[i].Env == nil {
				targets[i].Env = r.commonEnv
			}
		}
		places, byPlace, byItem := engine.StatePlaces(targets), map[string][]*Item{}, map[*Item][]*Item{}
		for i, place := range places {
			if place != "" {
				byPlace[place] = append(byPlace[place], all[i])
			}
		}
		for i, place := range places {
			byItem[all[i]] = byPlace[place]
		}
		return byItem
	})
	for _, item := range all {
		item.SharesState = func() []result.Diagnostic {
			var others []string
			for _, other := range sharing()[item] {
				if other.Dir != item.Dir {
					others = append(others, other.Deployment+" of "+other.Dir)
				} else if other != item {
					others = append(others, other.Deployment)
				}
			}
			if others == nil {
				return nil
			}
			return []result.Diagnostic{result.Errorf(item.declared, "Deployments share a state",
				"%s has the same state as %s, and it holds resources, so one would be planned against the other's. "+
					"Give each deployment its own backend_config or workspace, or use --preview.", item.Deployment, strings.Join(others, ", "))}
		}
	}
}
