package event

import (
	"context"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/engine/result"
)

var nowhere result.Position

// Completed adds what the event does not say. In a merge queue that is the pull request as
// policies saw it before. Elsewhere it is the stack, which a pull request joins after it is opened.
func (e Event) Completed(ctx context.Context, client *github.Client) (Event, []result.Diagnostic) {
	if !e.CanAsk(client) || e.Pull.StackBase.Name != "" {
		return e, nil
	}
	now, err := client.PullRequest(ctx, e.Pull.Number)
	switch {
	case err != nil && e.Queued():
		return e, []result.Diagnostic{result.Warningf(nowhere, "The queued pull request could not be read", "Policies see only its number and its base branch: %v", err)}
	case err != nil:
		return e, []result.Diagnostic{result.Warningf(nowhere, "The pull request could not be read",
			"It was judged against %s. If it is in a stack, that is not where it ends up: run this job again, with pull-requests: read. %v", e.Pull.Base, err)}
	}
	e.Pull = new(*e.Pull)
	if e.Queued() {
		e.Pull.PullRequest = now.PullRequest
		e.Pull.Base = now.Destination()
	} else {
		e.Pull.StackBase = now.StackBase
	}
	return e, nil
}

// CanAsk reports whether there is a pull request, and a client to ask about it.
func (e Event) CanAsk(client *github.Client) bool {
	return e.Pull != nil && e.Pull.Number != 0 && client != nil
}

// Refreshed takes in what has happened to the pull request while it was being planned.
func (e Event) Refreshed(ctx context.Context, client *github.Client) (_ Event, notes []result.Diagnostic) {
	if e.Queued() || !e.CanAsk(client) {
		return e, nil
	}
	switch now, err := client.PullRequest(ctx, e.Pull.Number); {
	case err != nil:
		notes = append(notes, result.Warningf(nowhere, "The pull request could not be read again", "It may have newer commits or another base branch by now: %v", err))
	case now.Base != "" && now.Base != e.Pull.Base:
		e.Retargeted = true
		notes = append(notes, result.Errorf(nowhere, "The base branch has changed",
			"This run judged the pull request against %s, and it now goes into %s. It needs a new run: push a commit, "+
				"or have the workflow start on the pull_request type edited. Running this job again would use the old base.", e.Pull.Base, now.Base))
	case now.StackBase.Name != "" && now.Destination() != e.Pull.Destination():
		e.Retargeted = true
		notes = append(notes, result.Errorf(nowhere, "The base branch has changed",
			"This run judged the pull request against %s, and it is now in a stack that goes into %s. Run this job again, or push a commit.", e.Pull.Destination(), now.Destination()))
	case now.HeadCommit != "" && now.HeadCommit != e.Pull.HeadCommit:
		e.Outdated = true
		notes = append(notes, result.Notef(nowhere, "The pull request has newer commits", "Its comment is left to the run for %.7s.", now.HeadCommit))
	}
	return e, notes
}
