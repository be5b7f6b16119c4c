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

// A repository's workflows share 1,000 requests an hour, so one run makes at most
// runRequests, however much it has found. Check runs get what the rest leaves.
const (
	runRequests        = 40
	commentRequests    = 3
	annotationRequests = 20
	// keptForAnnotations is what the deployments' check runs leave to the main one.
	keptForAnnotations = 4
	deploymentChecks   = 28
	// roomForCuts is kept free in a summary, to say what else was left out.
	roomForCuts = 400
)

// post sends the status, the check runs, the comment and the suggestions. It reports whether the main check run is there.
func (p Place) post(ctx context.Context, r *result.Result, lines *lineMap) (posted bool, mishaps []error) {
	switch {
	case p.Client == nil:
		return false, []error{errors.New("there is no github-token, so nothing was posted")}
	case p.Event.Commit == "" || p.Event.Retargeted || ctx.Err() != nil:
		// A run for the new base, or the one that cancelled this one, may have posted already.
		return false, nil
	}
	note := func(what, permission string, err error) {
		if err != nil {
			mishaps = append(mishaps, mishap(what, permission, err))
		}
	}
	name, err := p.status(ctx, r)
	note("the commit status", "statuses", err)

	suggestions := p.suggestions(r, lines)
	room := runRequests - p.Client.Requests() - commentRequests
	if len(suggestions) > 0 {
		room -= github.SuggestionRequests
	}
	parts := deployments(r)
	shown := parts[:max(min(len(parts), deploymentChecks, room-keptForAnnotations), 0)]
	checkErr := p.Client.PostCheck(ctx, p.mainCheck(name, r, lines, room-len(shown), len(shown), len(parts)))
	note("the check run", "checks", checkErr)
	err = p.comment(ctx, r, lines)
	if note("the comment", "pull-requests", err); !github.Forbidden(err) {
		note("the suggested changes", "pull-requests", p.suggest(ctx, suggestions))
	}
	if checkErr != nil {
		return false, mishaps
	}
	for _, part := range shown {
		name := p.checkName() + " / " + report.UnitName(part.Units[0].Target, part.Units[0].Deployment, "")
		if err := p.Client.PostCheck(ctx, p.checkRun(name, part, lines)); err != nil {
			note("the check runs of deployments", "checks", err)
			break
		}
	}
	return true, mishaps
}

// status posts the commit status, and returns the name that is left for the check run. A check run can land
// in another workflow's suite and stick there, and GitHub would require it beside a status of the same name.
func (p Place) status(ctx context.Context, r *result.Result) (checkName string, err error) {
	err = p.Client.PostStatus(ctx, github.Status{
		Context: report.Plain(p.checkName()), Commit: p.Event.Commit, Verdict: r.Verdict, Description: report.Headline(r), URL: p.runURL(),
	})
	switch {
	case err == nil:
		return p.checkName() + " report", nil
	case github.Forbidden(err):
		// Workflows from before there was a status lack the permission, and work as they did.
		_, _ = fmt.Fprintln(p.Stdout, "No commit status was posted: that takes statuses: write.")
		return p.checkName(), nil
	default:
		return p.checkName(), err
	}
}

func mishap(what, permission string, err error) error {
	if github.Forbidden(err) {
		remedy := "give the job " + permission + ": write"
		if permission == "checks" {
			remedy += ", and leave github-token alone: no personal token can post one, and teams-token is there for teams"
		}
		return fmt.Errorf("the token may not post %s. That is normal for forks and Dependabot; otherwise %s. The verdict stands", what, remedy)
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

func (p Place) mainCheck(name string, r *result.Result, lines *lineMap, requests, shownParts, parts int) github.Check {
	check := p.checkRun(p.checkName(), r, lines)
	check.Name = report.Plain(name)
	all := slices.DeleteFunc(annotations(r, lines), func(a github.Annotation) bool { return a.File == "" })
	room := max(min(annotationRequests, requests), 1) * github.AnnotationsPerRequest
	check.Annotations = all[:min(len(all), room)]
	if len(all) > room {
		check.Summary += fmt.Sprintf("\n_Only the gravest %d of %d lines are annotated. The JSON and SARIF results have them all._\n", room, len(all))
	}
	if parts > shownParts {
		check.Summary += fmt.Sprintf("\n_Only %d of %d deployments have a check run of their own. This one covers them all._\n", shownParts, parts)
	}
	return check
}

// speaksOfPull reports whether the result is that of a pull request as it is now. A merge queue's is about other changes too.
func (p Place) speaksOfPull() bool {
	return p.Event.Pull != nil && !p.Event.Queued() && !p.Event.Outdated
}

func (p Place) comment(ctx context.Context, r *result.Result, lines *lineMap) error {
	if !p.speaksOfPull() {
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
		Commit: r.Commit, Audit: r.Audit, Rules: r.Rules,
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
