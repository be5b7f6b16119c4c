package gate

import (
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
)

// Validate loads the settings, the policies and the targets' files. It runs
// no Terraform and fetches nothing.
func Validate(ctx context.Context, o Options) *result.Result {
	return execute(ctx, o, func(r *run, ctx context.Context) {
		r.validatePolicies(ctx, true)
		if len(r.Paths) == 0 && r.onlyPolicies(ctx) {
			return
		}
		if s := r.selectJobs(ctx); s != nil {
			for _, j := range s.jobs {
				done := r.working(ctx, j.Dir)
				r.note(engine.Validate(j.head.target, r.Secrets)...)
				done()
			}
			r.reportIdleTargetBlocks(ctx, s)
		}
	})
}

// ValidatePolicies loads the settings and every policy that they name.
func ValidatePolicies(ctx context.Context, o Options) *result.Result {
	return execute(ctx, o, func(r *run, ctx context.Context) {
		r.validatePolicies(ctx, false)
	})
}

func (r *run) validatePolicies(ctx context.Context, offline bool) {
	l := r.newLibrary()
	l.offline = offline
	l.load(ctx, nil)
	for _, target := range r.settings.Targets {
		l.load(ctx, target.Policies)
	}
	r.newWaivers()
}

// onlyPolicies recognises a repository that holds policies for others to use.
func (r *run) onlyPolicies(ctx context.Context) bool {
	if slices.Equal(r.newLibrary().sources(nil), []string{builtinPolicies}) {
		return false
	}
	targets, _ := r.newTree(ctx).Find(ctx, []string{"."})
	if len(targets) == 0 {
		r.note(result.Notef(nowhere, "Only the policies were validated", "There is no stack or root module here."))
	}
	return len(targets) == 0
}

// reportIdleTargetBlocks catches a misspelt pattern, which would leave a
// target without its var files or policies.
func (r *run) reportIdleTargetBlocks(ctx context.Context, s *selection) {
	if len(r.settings.Targets) == 0 {
		return
	}
	everything, _ := s.tree.Find(ctx, []string{"."})
	for _, j := range s.jobs {
		everything = append(everything, j.Target)
	}
	for _, block := range r.settings.Targets {
		if !slices.ContainsFunc(everything, func(t discover.Target) bool { return block.Matches(t.Dir) }) {
			r.note(result.Warningf(block.At, "Target block matches nothing", "No target matches %q. stackgate list prints their names.", block.Pattern))
		}
	}
}
