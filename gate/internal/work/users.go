package work

import (
	"context"
	"slices"
	"sync"
)

// Users returns a function that lists the parts which a change to a file can affect, in the whole working directory.
func (s *Selection) Users(ctx context.Context, r Request) func(file string) []Part {
	everything := sync.OnceValue(func() (all []*Item) {
		ctx := quietly(ctx)
		targets, _ := s.tree.Find(ctx, []string{"."})
		for _, target := range targets {
			all = append(all, r.items(presence{Target: target, inHead: true, shared: true})...)
		}
		return slices.DeleteFunc(all, func(item *Item) bool { return !item.chooseDeployments(ctx, nil) })
	})
	return func(file string) []Part {
		diff := s.newDiff(r, []string{r.Abs(file)})
		return Parts(slices.DeleteFunc(slices.Clone(everything()), func(item *Item) bool { return !diff.affects(item) })...)
	}
}
