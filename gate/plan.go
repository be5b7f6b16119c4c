package gate

import (
	"cmp"
	"context"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/baseline"
	"github.com/stackgate/stackgate/gate/internal/changes"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/redact"
)

// mostAtOnce keeps a large machine's default within a small one's memory:
// each target may run providers of several hundred megabytes.
const mostAtOnce = 4

// planAll plans the items within a bound, and hands each plan to use, from any
// goroutine. It returns use's answers in the items' order, and one draft of everything.
func planAll[T any](ctx context.Context, in inputs, items []*work.Item, needs result.Needs,
	use func(*work.Item, *result.Plan, []baseline.Gap) (T, verdict.Draft),
) (answers []T, all verdict.Draft) {
	if len(items) == 0 {
		return nil, all
	}
	e := engine.New(engine.Options{
		Terraform: in.Terraform, Env: work.CommonEnv(in.Env, &in.project.Settings), Stdin: in.Stdin, Needs: needs,
		Secrets: in.Secrets, PullRequest: in.CI.PullRequest, Outside: outside(in.Options, &in.project.Settings),
		Terragrunt: in.Terragrunt, ShowValues: in.ShowValues,
	})
	in.life.onClose(e.Close)

	answers, drafts := make([]T, len(items)), make([]verdict.Draft, len(items))
	check := func(ctx context.Context, i int) {
		item := items[i]
		defer recoverInto(&drafts[i], item.Dir)
		defer in.life.working(ctx, item.Dir)()
		head, base := plan(ctx, e, item, in)
		gaps := compare(ctx, in.project, item, head, base)
		drafts[i] = record(item, head, gaps, in.redactor, in.ShowValues)
		var found verdict.Draft
		answers[i], found = use(item, head, gaps)
		drafts[i].Add(found)
		if in.fixes != nil {
			in.fixes.Add(head, found.Findings, len(items) == 1)
		}
		if in.besides != nil {
			drafts[i].Add(in.besides(head))
		}
		if item.Added {
			blockUnknowns(drafts[i].Findings)
		}
	}
	var group errgroup.Group
	workers := cmp.Or(in.Parallel, min(runtime.GOMAXPROCS(0), mostAtOnce))
	group.SetLimit(workers)
	for _, indexes := range together(items, workers) {
		group.Go(func() error {
			e.Together(ctx, len(indexes), func(ctx context.Context, i int) { check(ctx, indexes[i]) })
			return nil
		})
	}
	_ = group.Wait() // Problems are diagnostics.
	for _, draft := range drafts {
		all.Add(draft)
	}
	return answers, all
}

// plan gives a nil base if there is nothing to compare with.
func plan(ctx context.Context, e *engine.Engine, item *work.Item, in inputs) (head, base *result.Plan) {
	side := func(stage string, s *work.Side) *result.Plan {
		target, ok := item.Narrowed(s)
		if !ok || ctx.Err() != nil {
			return nil
		}
		if s.Problems != nil {
			return &result.Plan{Target: item.Dir, Diagnostics: slices.Clone(s.Problems)}
		}
		for _, entry := range target.BackendConfig {
			key, value, _ := strings.Cut(entry, "=")
			in.redactor.Learn(key, value)
		}
		target, problems := withAzureToken(ctx, in, target)
		if problems != nil {
			return &result.Plan{Target: item.Dir, Diagnostics: problems}
		}
		defer debuglog.Stage(ctx, stage, logNames(item)...)()
		return e.Plan(ctx, target)
	}
	if head = side("plan", item.Head); head == nil {
		head = &result.Plan{Target: item.Dir}
	} else if len(head.Deployments) == 0 {
		if !result.HasErrors(head.Diagnostics) {
			head.Diagnostics = append(head.Diagnostics, result.Errorf(nowhere, "Nothing was planned", "%s has no deployment to check.", item.Dir))
		}
		return head, nil
	}
	if diags := sharedState(item, head); diags != nil {
		return &result.Plan{Target: item.Dir, Diagnostics: diags}, nil
	}
	if sameAtBase(item, head) {
		debuglog.From(ctx).Debug("base not planned: its inputs are the head's", logNames(item)...)
		return head, baseline.Copy(head)
	}
	return head, side("plan-base", item.Base)
}

// compare lays the base's plan beside the head's, and returns where the base fell short.
func compare(ctx context.Context, p *project.Project, item *work.Item, head, base *result.Plan) []baseline.Gap {
	if base == nil {
		return nil
	}
	defer debuglog.Stage(ctx, "compare", "target", item.Dir)()
	comparison := baseline.Comparison{
		Head: baseline.Side{Plan: head, WorkDir: p.Dir, Repository: p.Top()},
		Base: baseline.Side{Plan: base, WorkDir: item.Base.Target.WorkDir, Repository: item.Base.Target.Repository},

		Remains: func(file string) result.Position { return firstLineLeft(p, file, item.Dir) },
	}
	if sameAtBase(item, head) {
		comparison.Base.WorkDir, comparison.Base.Repository = p.Dir, p.Top()
	}
	if item.Head != nil {
		comparison.Kept = item.Head.Deployments
		if item.Kind == engine.Root || item.Kind == engine.Terragrunt {
			comparison.Kept = []string{item.Deployment}
		}
	}
	if item.OtherInputs {
		// Other var files or credentials may well mean another environment, which the base cannot vouch for.
		for _, d := range base.Deployments {
			d.StateKey += " with other inputs"
		}
	}
	return comparison.Apply()
}

// firstLineLeft is the top of a file if it is still there, or else of the target's first file.
func firstLineLeft(p *project.Project, file, target string) result.Position {
	if info, err := os.Stat(p.Abs(file)); err != nil || info.IsDir() {
		entries, _ := os.ReadDir(p.Abs(target))
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return config.IsStackFile(e.Name()) || config.IsFile(e.Name()) }); i >= 0 {
			file = path.Join(target, entries[i].Name())
		}
	}
	return result.Position{File: file, Line: 1}
}

// record gives a plan's units and diagnostics. A broken base is no error, or
// the change that mends it could never merge.
func record(item *work.Item, plan *result.Plan, gaps []baseline.Gap, redactor *redact.Redactor, showValues bool) (draft verdict.Draft) {
	for _, d := range plan.Diagnostics {
		d.Target, d.Deployment = cmp.Or(d.Target, plan.Target), cmp.Or(d.Deployment, item.Deployment)
		draft.Note(d)
	}
	for _, gap := range gaps {
		consequence := "Every finding counts as new."
		if gap.Stateless {
			consequence = "Every finding counts as new, and what the change deletes was not checked."
		}
		warning := result.Warningf(nowhere, "The base commit could not be planned", "%s At the base: %s", consequence, gap.Cause)
		warning.Target, warning.Deployment = item.Dir, cmp.Or(gap.Deployment, item.Deployment)
		draft.Note(warning)
	}
	for _, d := range plan.Deployments {
		for _, u := range d.Units {
			unit := u.Unit
			if unit.Status != result.Errored {
				list := changes.List(u, showValues)
				unit.ResourceChanges, draft.Unfinished = list.Entries, append(draft.Unfinished, list.Finish)
				if assumed := changes.Assumed(u); len(assumed.Entries) > 0 {
					unit.Assumed, draft.Unfinished = assumed.Entries, append(draft.Unfinished, assumed.Finish)
				}
			}
			draft.Units = append(draft.Units, unit)
			for _, resource := range u.Resources {
				redactor.KeepAddress(resource.Type, resource.Name)
			}
		}
	}
	if len(plan.Deployments) > 0 || item.Head == nil {
		return draft
	}
	// A target that did not get as far as units still has its rows in the report.
	reason := ""
	if item.Deployment != "" && len(plan.Diagnostics) > 0 {
		reason = plan.Diagnostics[0].Summary
	}
	for _, p := range work.Parts(item) {
		if p.Deployment == "" || item.Kind != engine.Stack || slices.Contains(item.Head.Deployments, p.Deployment) {
			draft.Units = append(draft.Units, result.Unit{Target: cmp.Or(plan.Target, item.Dir), Deployment: p.Deployment, Status: result.Errored, Reason: reason})
		}
	}
	return draft
}
