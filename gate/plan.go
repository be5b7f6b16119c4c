package gate

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/baseline"
	"github.com/stackgate/stackgate/policy"
)

// mostAtOnce keeps a large machine's default within a small one's memory:
// each target may run providers of several hundred megabytes.
const mostAtOnce = 4

// planAll plans the jobs within a bound, records their units and diagnostics,
// and hands each plan to use, from any goroutine.
func (r *run) planAll(ctx context.Context, jobs []*job, needs result.Needs, use func(*job, *result.Plan)) {
	if len(jobs) == 0 {
		return
	}
	e := engine.New(engine.Options{
		Terraform: r.Terraform, Env: r.Env, Stdin: r.Stdin, Needs: needs,
		Secrets: r.Secrets, PullRequest: r.PullRequest, Outside: r.outside(),
	})
	r.later(e.Close)

	var group errgroup.Group
	group.SetLimit(cmp.Or(r.Parallel, min(runtime.GOMAXPROCS(0), mostAtOnce)))
	for _, j := range jobs {
		group.Go(func() error {
			defer r.recoverPanic(j.Dir)
			defer r.working(ctx, j.Dir)()
			plan := r.plan(ctx, e, j)
			r.record(j, plan)
			use(j, plan)
			return nil
		})
	}
	_ = group.Wait() // Problems are diagnostics.
}

func (r *run) plan(ctx context.Context, e *engine.Engine, j *job) *result.Plan {
	plan := &result.Plan{Target: j.Dir}
	if ctx.Err() != nil {
		return plan
	}
	if target, ok := j.narrowed(j.head); ok {
		plan = e.Plan(ctx, target)
		if len(plan.Deployments) == 0 {
			if !result.HasErrors(plan.Diagnostics) {
				plan.Diagnostics = append(plan.Diagnostics, result.Errorf(nowhere, "Nothing was planned", "%s has no deployment to check.", j.Dir))
			}
			return plan
		}
	}
	if target, ok := j.narrowed(j.base); ok && ctx.Err() == nil {
		r.compare(j, plan, e.Plan(ctx, target), target)
	}
	return plan
}

// compare lays the base's plan beside the head's.
func (r *run) compare(j *job, plan, base *result.Plan, target engine.Target) {
	comparison := baseline.Comparison{
		Head: baseline.Side{Plan: plan, WorkDir: r.Dir, Repository: r.top()},
		Base: baseline.Side{Plan: base, WorkDir: target.WorkDir, Repository: target.Repository},
	}
	if j.head != nil {
		comparison.Kept = j.head.deployments
		if j.Kind == engine.Root {
			comparison.Kept = []string{""}
		}
	}
	for _, gap := range comparison.Apply() {
		r.reportGap(j, gap)
	}
}

// uncheckedDeletes is the rule of a finding that no policy makes.
var uncheckedDeletes = result.Rule{
	Name: "unchecked_deletes", Level: result.Overridable, Title: "Deletes could not be checked",
	Description: "Without state, deletes are found by comparing with the base commit, and that did not plan.",
	Fix:         "Check by hand that the change drops nothing that must stay. Then approve an override, or pass --on-unknown warn.",
}

// reportGap does not make a broken base an error, or the change that mends it
// could never merge. What it hides is undecided, and blocks unless the run asks
// for warnings: a whole deployment's deletes are more than one unknown value.
func (r *run) reportGap(j *job, gap baseline.Gap) {
	consequence := "Every finding counts as new."
	if gap.Stateless {
		consequence = "Every finding counts as new, and what the change deletes was not checked."
	}
	warning := result.Warningf(nowhere, "The base commit could not be planned", "%s At the base: %s", consequence, gap.Cause)
	warning.Target, warning.Deployment = j.Dir, gap.Deployment
	r.note(warning)

	// Rules for a whole plan or deployment list no actions, and see them all.
	seesDeletes := func(rule policy.Rule) bool {
		return rule.Level != result.Advisory && rule.Kind != policy.Provider && rule.Kind != policy.Module &&
			(len(rule.Actions) == 0 || slices.Contains(rule.Actions, result.Delete))
	}
	if gap.Stateless && j.policies != nil && slices.ContainsFunc(j.policies.Rules(), seesDeletes) {
		r.addFindings([]policy.Rule{{Rule: uncheckedDeletes}}, []result.Finding{{
			Rule: uncheckedDeletes.Name, Level: uncheckedDeletes.Level, Outcome: result.OutcomeUnknown,
			OnUnknown: cmp.Or(r.OnUnknown, result.UnknownBlocks),
			Target:    j.Dir, Deployment: gap.Deployment, File: gap.At.File, Line: gap.At.Line,
			Message: "The base commit could not be planned, so it is not known what this change deletes.",
		}})
	}
}

func (r *run) record(j *job, plan *result.Plan) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range plan.Diagnostics {
		d.Target = cmp.Or(d.Target, plan.Target)
		r.result.Diagnostics = append(r.result.Diagnostics, d)
	}
	for _, d := range plan.Deployments {
		for _, u := range d.Units {
			r.result.Units = append(r.result.Units, u.Unit)
			for _, resource := range u.Resources {
				r.redactor.KeepAddress(resource.Type, resource.Name)
			}
		}
	}
	if len(plan.Deployments) > 0 || j.head == nil {
		return
	}
	// A target that did not get as far as units still has its rows in the report.
	for _, p := range parts([]*job{j}) {
		if p.deployment == "" || slices.Contains(j.head.deployments, p.deployment) {
			r.result.Units = append(r.result.Units, result.Unit{Target: cmp.Or(plan.Target, j.Dir), Deployment: p.deployment, Status: result.Errored})
		}
	}
}
