package work

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
)

var errNoRepository = errors.New("the working directory is not in a git repository")

// affected returns the items that the changes since --changed-since can affect.
func (s *Selection) affected(ctx context.Context, r Request) (items []*Item, diags []result.Diagnostic) {
	paths, err := changedPaths(ctx, r)
	if err != nil {
		return nil, problem("Cannot tell what changed", "--changed-since %s: %v.", r.ChangedSince, err)
	}
	s.changed = append(s.changed, paths...)
	diff := s.newDiff(r, paths)
	changes := diff.all
	if emptied := changes.Emptied(); len(emptied) > 0 && s.BaseCommit == "" {
		diags = append(diags, result.Warningf(nowhere, "Removed configuration was not judged",
			"The change removes all configuration from %s. Add --base to judge what a removed target held as deletes.", strings.Join(emptied, ", ")))
	}
	affectsAll := func(why string, names []string) bool {
		i := slices.IndexFunc(names, changes.Touches)
		if i >= 0 {
			debuglog.From(ctx).Debug("target affected", "target", "all", "reason", why, "file", r.Name(names[i]))
		}
		return i >= 0
	}
	if affectsAll("the settings, policies or data changed", r.Common()) {
		return s.Items, diags
	}
	var skipped []*Item
	for _, item := range s.Items {
		switch {
		case item.Head != nil && (item.isNew || item.Added || !fspath.Within(r.Top(), r.Abs(item.Dir))):
			debuglog.From(ctx).Debug("target affected", "target", item.Dir, "reason", "it is new or in another repository, which the diff need not show")
		case !diff.affects(item):
			skipped = append(skipped, item)
			continue
		}
		items = append(items, item)
	}
	if len(skipped) == 0 {
		return items, diags
	}
	if len(paths) > 0 && r.PolicyFiles != nil {
		read, anything := policyFiles(ctx, r, skipped)
		if anything {
			debuglog.From(ctx).Debug("target affected", "target", "all", "reason", "a policy computes the path of a file that it reads, or does not load")
		}
		if anything || affectsAll("a file that a policy reads changed", read) {
			return s.Items, diags
		}
	}
	for _, item := range skipped {
		logSkipped(ctx, item.Dir, item.Deployment, "no change since "+r.ChangedSince+" affects it")
	}
	s.unaffected = skipped
	what := "targets"
	if len(s.targets()) < len(s.Items) {
		what = "targets and deployments"
	}
	return items, append(diags, result.Notef(nowhere, "Unaffected targets were skipped",
		"The changes since %s can affect %d of %d %s.", r.ChangedSince, len(items), len(s.Items), what))
}

func policyFiles(ctx context.Context, r Request, items []*Item) (names []string, anything bool) {
	asked := map[string]bool{}
	for _, item := range items {
		if key := strings.Join(item.Policies, "\n"); !asked[key] {
			read, computed := r.PolicyFiles(ctx, item.Policies)
			asked[key], names, anything = true, append(names, read...), anything || computed
		}
	}
	return names, anything
}

func changedPaths(ctx context.Context, r Request) ([]string, error) {
	if r.Repo == nil {
		return nil, errNoRepository
	}
	find := (*git.Repo).MergeBase
	if r.ExactChangedSince {
		find = (*git.Repo).Resolve
	}
	commit, err := find(r.Repo, ctx, r.ChangedSince)
	if err != nil {
		return nil, err
	}
	paths, err := r.Repo.Changed(ctx, commit)
	return r.inRepository(paths), err
}

// inRepository makes git's names absolute.
func (r Request) inRepository(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = fspath.Abs(r.Repo.Top, name)
	}
	return paths
}
