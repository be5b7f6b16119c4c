package gate

import (
	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/gate/internal/work"
)

// Previews that share a run of Terraform save its start, but cannot overlap.
// So they are spread over the workers, unless that leaves fewer than fewestTogether in a group.
const (
	fewestTogether = 8
	mostTogether   = 48
)

// together divides the items, by index, into groups that one worker plans.
func together(items []*work.Item, workers int) (groups [][]int) {
	var previews []int
	for i, item := range items {
		// Deployments of one Terragrunt unit may wait for one another.
		if item.Head != nil && item.Head.Target.Preview && (item.Kind == engine.Root || item.Kind == engine.Terragrunt && item.Deployment == "") {
			previews = append(previews, i)
		} else {
			groups = append(groups, []int{i})
		}
	}
	n := len(previews)
	count := max((n+mostTogether-1)/mostTogether, min(workers, n/fewestTogether))
	for g := range count {
		groups = append(groups, previews[g*n/count:(g+1)*n/count])
	}
	return groups
}
