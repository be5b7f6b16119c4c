package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

// Check plans the targets and judges them. Whatever goes wrong is in the result.
// The error is set only with the verdict error.
func Check(ctx context.Context, o Options) (*result.Result, error) {
	r := check(ctx, o)
	if r.Verdict == result.Error {
		return r, errors.New("not everything could be checked")
	}
	return r, nil
}

func check(ctx context.Context, o Options) *result.Result {
	return execute(ctx, o, func(r *run, ctx context.Context) {
		s := r.selectJobs(ctx)
		if s == nil {
			return
		}
		if r.result.Shard != nil {
			r.result.Shard.Work = r.workDigest(s)
		}
		waivers := r.newWaivers()
		if r.judgeAll(ctx, jobsOf(r.Shard.of(parts(s.jobs))), waivers) && !r.Destroy && ctx.Err() == nil {
			waivers.reportUnused(ctx, s)
			r.reportIdleModules()
		}
	})
}

// judgeAll reports whether everything was checked.
func (r *run) judgeAll(ctx context.Context, jobs []*job, waivers *waivers) bool {
	needs, ok := r.newLibrary().loadFor(ctx, jobs)
	if !ok {
		return false
	}
	r.planAll(ctx, jobs, needs, func(j *job, plan *result.Plan) {
		rules := j.policies.Rules()
		for _, d := range plan.Deployments {
			findings, diags := j.policies.Evaluate(ctx, d)
			r.note(diags...)
			r.addFindings(rules, findings)
			r.countEvaluated(d)
			r.confirmModules(d)
		}
	})
	for i := range r.result.Findings {
		f := &r.result.Findings[i]
		waivers.apply(f)
		f.Blocking = r.blocks(f)
	}
	return !r.failed()
}

func (r *run) addFindings(rules []policy.Rule, findings []result.Finding) {
	found := map[string]bool{}
	for i := range findings {
		found[findings[i].Rule] = true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Findings = append(r.result.Findings, findings...)
	for _, rule := range rules {
		if found[rule.Name] && !slices.Contains(r.result.Rules, rule.Rule) {
			r.result.Rules, r.rules[rule.Name] = append(r.result.Rules, rule.Rule), rule
		}
	}
}

func (r *run) countEvaluated(d *result.Deployment) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Evaluated.Providers += len(d.Providers)
	for _, u := range d.Units {
		r.result.Evaluated.Resources += len(u.Resources)
	}
}

func (r *run) blocks(f *result.Finding) bool {
	switch {
	case f.Outcome == result.OutcomeError:
		return true
	case f.Level == result.Advisory, f.Waived, f.Existing && !r.BlockExisting:
		return false
	case f.Outcome == result.OutcomeUnknown:
		return f.OnUnknown == result.UnknownBlocks || f.OnUnknown == "" && r.OnUnknown == result.UnknownBlocks
	default:
		return true
	}
}
