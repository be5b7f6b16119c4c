package work

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/stackgate/stackgate/internal/fspath"
)

// Users returns a function that lists the parts which a change to a file can affect, in the whole repository.
// A working directory with settings of its own answers alone for the files in it.
func (s *Selection) Users(ctx context.Context, r Request) func(file string) []Part {
	below := func(dir string) func() []*Item {
		return sync.OnceValue(func() (all []*Item) {
			ctx := quietly(ctx)
			targets, _ := s.tree.Find(ctx, []string{r.Name(dir)})
			for _, target := range targets {
				all = append(all, r.items(presence{Target: target, inHead: true, shared: true})...)
			}
			return slices.DeleteFunc(all, func(item *Item) bool { return !item.chooseDeployments(ctx, nil) })
		})
	}
	own, all := below(r.Dir), below(cmp.Or(r.Top(), r.Dir))
	return func(file string) []Part {
		items := all
		if fspath.Within(r.Dir, r.Abs(file)) && fspath.Exists(r.Abs(r.SettingsFile())) {
			items = own
		}
		diff := s.newDiff(r, []string{r.Abs(file)})
		return Parts(slices.DeleteFunc(slices.Clone(items()), func(item *Item) bool { return !diff.affects(item) })...)
	}
}
