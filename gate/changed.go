package gate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
)

var errNoRepository = errors.New("the working directory is not in a git repository")

// keepAffected drops the jobs that the changes since --changed-since cannot affect.
func (r *run) keepAffected(ctx context.Context, s *selection) bool {
	if r.ChangedSince == "" {
		return true
	}
	paths, err := r.changedPaths(ctx)
	if err != nil {
		r.errorf("Cannot tell what changed", "--changed-since %s: %v.", r.ChangedSince, err)
		return false
	}
	changes := s.tree.Changes(paths)
	if emptied := changes.Emptied(); len(emptied) > 0 && s.baseCommit == "" {
		r.note(result.Warningf(nowhere, "Removed configuration was not judged",
			"The change removes all configuration from %s. Add --base to judge what a removed target held as deletes.", strings.Join(emptied, ", ")))
	}
	if slices.ContainsFunc(r.governing(), changes.Touches) {
		return true
	}
	all := len(s.jobs)
	s.jobs = slices.DeleteFunc(s.jobs, func(j *job) bool { return !r.affected(j, changes) })
	if skipped := all - len(s.jobs); skipped > 0 {
		r.note(result.Notef(nowhere, "Unaffected targets were skipped",
			"The changes since %s can affect %d of %d targets.", r.ChangedSince, len(s.jobs), all))
	}
	return true
}

func (r *run) changedPaths(ctx context.Context) ([]string, error) {
	if r.repo == nil {
		return nil, errNoRepository
	}
	find := (*git.Repo).MergeBase
	if r.ExactChangedSince {
		find = (*git.Repo).Resolve
	}
	commit, err := find(r.repo, ctx, r.ChangedSince)
	if err != nil {
		return nil, err
	}
	paths, err := r.repo.Changed(ctx, commit)
	for i, name := range paths {
		paths[i] = fspath.Abs(r.repo.Top, name)
	}
	return paths, err
}

func (r *run) affected(j *job, changes *discover.Changes) bool {
	if j.head == nil {
		return changes.Touches(j.Dir)
	}
	target := j.head.target
	if j.newTarget || !fspath.Within(r.repo.Top, r.abs(j.Dir)) {
		return true // The diff need not show that it is new, or may be of another repository.
	}
	var varFiles []string
	for _, variable := range target.Variables {
		if variable.File != "" {
			varFiles = append(varFiles, variable.File)
		}
	}
	return changes.Affects(j.Target, varFiles) || target.StateDir != "" && changes.Touches(target.StateDir) ||
		slices.ContainsFunc(target.BackendConfig, func(entry string) bool { return !strings.Contains(entry, "=") && changes.Touches(entry) })
}
