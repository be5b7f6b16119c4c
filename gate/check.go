package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/settings"
)

// Check plans the targets and judges them. The result is never nil. A denial
// is a verdict, not an error: the error is set only with the verdict error,
// and repeats the first of the causes that the result lists.
func Check(ctx context.Context, o Options) (*result.Result, error) {
	return judged(ctx, o, withApproval(check))
}

// check is the stages of Check, in order.
func check(ctx context.Context, in inputs) verdict.Draft {
	policies := newLibrary(in)
	s, diags := work.Select(ctx, request(in, policies))
	if s == nil {
		return verdict.Problems(diags...)
	}
	in.fixes = newFinder(ctx, in, s, request(in, policies))
	draft, used := judgeAll(ctx, in, policies, work.Shard(in.Shard).Take(ctx, s.Items), s.ModulesUsed)
	draft.Note(diags...)
	draft.Offer = in.fixes.Offers()
	if in.Shard.Index <= 1 {
		draft.Add(judgeVarFiles(ctx, in, s))
	}
	draft.Waivers = withoutAdded(draft.Waivers, s.Items)
	if in.Shard.valid() {
		draft.Work = workDigest(in, s)
	}
	if !in.Destroy && len(draft.Waivers) > 0 {
		draft.Checked = waiversChecked(ctx, s, in.Deployments)
	}
	// A deployment that was left out may use the modules.
	if !in.Destroy && len(in.Deployments) == 0 {
		draft.IfWhole = s.IdleModules(used)
	}
	return draft
}

// Query judges the existing resources that terraform query finds in one directory. It returns as Check does.
func Query(ctx context.Context, o Options) (*result.Result, error) {
	return judged(ctx, o, func(ctx context.Context, in inputs) verdict.Draft {
		items, diags := work.Query(request(in, nil))
		if items == nil {
			return verdict.Problems(diags...)
		}
		draft, _ := judgeAll(ctx, in, newLibrary(in), items, func(*result.Plan) []string { return nil })
		return draft
	})
}

// waiversChecked tells whether everything that a waiver could cover was selected.
func waiversChecked(ctx context.Context, s *work.Selection, deployments []string) func(*settings.Waiver) bool {
	left, unaffected := s.Left(ctx)
	return func(w *settings.Waiver) bool {
		return (len(deployments) == 0 || slices.Contains(deployments, w.Deployment)) &&
			!slices.ContainsFunc(left, func(dir string) bool { return w.CoversPart(dir, w.Deployment) }) &&
			!slices.ContainsFunc(unaffected, func(p work.Part) bool { return w.CoversPart(p.Item.Dir, cmp.Or(p.Deployment, w.Deployment)) })
	}
}

// errorOf wraps the context's error, if that is what ended the run.
func errorOf(ctx context.Context, r *result.Result) error {
	if r.Verdict != result.Error {
		return nil
	}
	if ctx.Err() != nil {
		return fmt.Errorf("stopped before the end: %w", ctx.Err())
	}
	for _, d := range r.Diagnostics {
		if d.Severity == result.SeverityError {
			return errors.New(d.Summary + ": " + d.Detail)
		}
	}
	for _, f := range r.Findings {
		if f.Outcome == result.OutcomeError {
			return fmt.Errorf("the rule %s failed: %s", f.Rule, f.Message)
		}
	}
	return errors.New("a unit was not planned")
}
