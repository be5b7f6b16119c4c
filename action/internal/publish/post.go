package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/report"
)

// A repository's workflows share 1,000 requests an hour, so one run spends about
// checkRequests of them on check runs, however much it has found.
const (
	checkRequests      = 32
	annotationRequests = 20
	deploymentChecks   = 28
	// roomForCuts is kept free in a summary, to say what else was left out.
	roomForCuts = 400
)

// post sends the check runs and the comment. It reports whether the main check run is there.
func (p Place) post(ctx context.Context, r *result.Result, lines *lineMap) (posted bool, mishaps []error) {
	switch {
	case p.Client == nil:
		return false, []error{errors.New("there is no github-token, so nothing was posted")}
	case p.Event.Commit == "" || p.Event.Retargeted || ctx.Err() != nil:
		// A run for the new base, or the one that cancelled this one, may have posted already.
		return false, nil
	}
	parts := deployments(r)
	shown := parts[:min(len(parts), deploymentChecks)]
	checkErr := p.Client.PostCheck(ctx, p.mainCheck(r, lines, len(shown), len(parts)))
	if checkErr != nil {
		mishaps = append(mishaps, mishap("the check run", "checks", checkErr))
	}
	if err := p.comment(ctx, r, lines); err != nil {
		mishaps = append(mishaps, mishap("the comment", "pull-requests", err))
	}
	if checkErr != nil {
		return false, mishaps
	}
	for _, part := range shown {
		name := p.checkName() + " / " + report.UnitName(part.Units[0].Target, part.Units[0].Deployment, "")
		if err := p.Client.PostCheck(ctx, p.checkRun(name, part, lines)); err != nil {
			return true, append(mishaps, mishap("the check runs of deployments", "checks", err))
		}
	}
	return true, mishaps
}

func mishap(what, permission string, err error) error {
	if github.Forbidden(err) {
		return fmt.Errorf("the token may not post %s. That is normal for forks and Dependabot; otherwise give the job %s: write. The verdict stands", what, permission)
	}
	return fmt.Errorf("%s could not be posted in full, and the verdict stands: %w", what, err)
}

// checkName keeps a run that trusts its own branch from satisfying the required check.
func (p Place) checkName() string {
	if p.Event.Pull == nil {
		return p.Name + " (" + p.Event.Name + ")"
	}
	return p.Name
}

func (p Place) checkRun(name string, r *result.Result, lines *lineMap) github.Check {
	return github.Check{
		Name: report.Plain(name), Commit: p.Event.Commit, Passed: r.Verdict == result.Pass, DetailsURL: p.runURL(),
		Title: report.Headline(r), Summary: p.markdown(r, name, lines, github.TextLimit-roomForCuts),
	}
}

func (p Place) mainCheck(r *result.Result, lines *lineMap, shownParts, parts int) github.Check {
	check := p.checkRun(p.checkName(), r, lines)
	all := slices.DeleteFunc(annotations(r, lines), func(a github.Annotation) bool { return a.File == "" })
	room := min(annotationRequests, checkRequests-shownParts) * github.AnnotationsPerRequest
	check.Annotations = all[:min(len(all), room)]
	if len(all) > room {
		check.Summary += fmt.Sprintf("\n_Only the gravest %d of %d lines are annotated. The JSON and SARIF results have them all._\n", room, len(all))
	}
	if parts > shownParts {
		check.Summary += fmt.Sprintf("\n_Only %d of %d deployments have a check run of their own. This one covers them all._\n", shownParts, parts)
	}
	return check
}

// comment is for the pull request as it is now. A merge queue's result is about other changes too.
func (p Place) comment(ctx context.Context, r *result.Result, lines *lineMap) error {
	if p.Event.Pull == nil || p.Event.Queued() || p.Event.Outdated {
		return nil
	}
	run, _ := strconv.ParseInt(p.Event.RunID, 10, 64)
	return p.Client.PutComment(ctx, github.Comment{
		PullRequest: p.Event.Pull.Number, Gate: p.Name, Author: p.CommentAuthor, Commit: p.Event.Commit, Run: run,
		Text: p.markdown(r, p.Name, lines, github.TextLimit-3*len(p.Name)),
	})
}

// deployments splits a result by deployment, if it has several, with those that did not pass first.
func deployments(r *result.Result) []*result.Result {
	var parts []*result.Result
	for _, entry := range checked(r).Include {
		if entry.Deployment != "" {
			parts = append(parts, partOf(r, entry.Target, entry.Deployment))
		}
	}
	if len(parts) < 2 {
		return nil
	}
	slices.SortStableFunc(parts, func(a, b *result.Result) int { return b.Verdict.ExitCode() - a.Verdict.ExitCode() })
	return parts
}

// partOf keeps what belongs to a deployment, or to everything around it.
func partOf(r *result.Result, target, deployment string) *result.Result {
	covers := func(t, d string) bool { return (t == "" || t == target) && (d == "" || d == deployment) }
	part := &result.Result{
		Commit: r.Commit, Rules: r.Rules,
		Units:       filter(r.Units, func(u *result.Unit) bool { return u.Target == target && u.Deployment == deployment }),
		Findings:    filter(r.Findings, func(f *result.Finding) bool { return covers(f.Target, f.Deployment) }),
		Diagnostics: filter(r.Diagnostics, func(d *result.Diagnostic) bool { return covers(d.Target, d.Deployment) }),
	}
	for _, u := range part.Units {
		part.Changes = part.Changes.Plus(u.Changes)
	}
	part.Verdict = part.Decide()
	return part
}

func filter[T any](all []T, keep func(*T) bool) []T {
	var kept []T
	for i := range all {
		if keep(&all[i]) {
			kept = append(kept, all[i])
		}
	}
	return kept
}
