package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/baseline"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/policy"
)

// judgeAll plans and judges the items, and gathers what modulesUsed says of each plan.
// A plan is dropped as soon as it is judged.
func judgeAll(ctx context.Context, in inputs, policies *library, items []*work.Item, modulesUsed func(*result.Plan) []string) (verdict.Draft, []string) {
	sets, needs, diags := policies.loadFor(ctx, items)
	draft := verdict.Draft{Diagnostics: diags, Waivers: in.project.Settings.Waivers}
	if draft.Failed() {
		return draft, nil
	}
	used, planned := planAll(ctx, in, items, needs, func(item *work.Item, plan *result.Plan, gaps []baseline.Gap) ([]string, verdict.Draft) {
		defer debuglog.Stage(ctx, "judge", "target", item.Dir)()
		found := judge(ctx, in, sets[item], plan)
		found.Add(judgeGaps(item.Dir, gaps, sets[item], in.OnUnknown))
		return modulesUsed(plan), found
	})
	draft.Add(planned)
	return draft, slices.Concat(used...)
}

func judge(ctx context.Context, in inputs, set *policy.Set, plan *result.Plan) (draft verdict.Draft) {
	for _, d := range plan.Deployments {
		findings, diags := set.Evaluate(ctx, d)
		draft.Add(verdict.Draft{Findings: findings, Diagnostics: diags, Evaluated: result.Evaluated{Providers: len(d.Providers)}})
		for _, u := range d.Units {
			draft.Evaluated.Resources += len(u.Resources)
		}
	}
	found := map[string]bool{}
	for i := range draft.Findings {
		found[draft.Findings[i].Rule] = true
	}
	for _, rule := range set.Rules() {
		if found[rule.Name] {
			draft.Rules = append(draft.Rules, verdict.Rule{Rule: rule.Rule, Source: sourceOf(in, rule)})
		}
	}
	return draft
}

// uncheckedDeletes is the rule of a finding that no policy makes.
var uncheckedDeletes = result.Rule{
	Name: "unchecked_deletes", Level: result.Overridable, Title: "Deletes could not be checked",
	Description: "Without state, deletes are found by comparing with the base commit, and that did not plan.",
	Fix:         "Check by hand that the change drops nothing that must stay. Then approve an override, or pass --on-unknown warn.",
}

// judgeGaps makes what a broken base hides undecided. That blocks unless the run
// asks for warnings: a whole deployment's deletes are more than one unknown value.
func judgeGaps(target string, gaps []baseline.Gap, set *policy.Set, onUnknown result.OnUnknown) (draft verdict.Draft) {
	// Rules for a whole plan or deployment list no actions, and see them all.
	seesDeletes := func(rule policy.Rule) bool {
		return rule.Level != result.Advisory && rule.Kind != policy.Provider && rule.Kind != policy.Module &&
			(len(rule.Actions) == 0 || slices.Contains(rule.Actions, result.Delete))
	}
	for _, gap := range gaps {
		if gap.Stateless && slices.ContainsFunc(set.Rules(), seesDeletes) {
			draft.Rules = []verdict.Rule{{Rule: uncheckedDeletes}}
			draft.Findings = append(draft.Findings, result.Finding{
				Rule: uncheckedDeletes.Name, Level: uncheckedDeletes.Level, Outcome: result.OutcomeUnknown,
				OnUnknown: cmp.Or(onUnknown, result.UnknownBlocks),
				Target:    target, Deployment: gap.Deployment, File: gap.At.File, Line: gap.At.Line,
				Message: "The base commit could not be planned, so it is not known what this change deletes.",
			})
		}
	}
	return draft
}
