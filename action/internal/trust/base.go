package trust

import (
	"context"
	"fmt"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/action/internal/checkout"
	"github.com/stackgate/stackgate/action/internal/event"
	"github.com/stackgate/stackgate/internal/git"
)

// base is what a pull request is measured against.
type base struct {
	// trusted supplies the policies, data and settings.
	trusted string
	// parting is the newest commit of the base branch that the checkout contains.
	parting string
	// doubt says why trusted could not be found on the base branch.
	doubt error
}

// findBase also makes sure that the checkout is the pull request. Under
// pull_request_target it is the default branch unless the workflow says
// otherwise, and judging that would pass anything.
func findBase(ctx context.Context, c *checkout.Checkout, e event.Event) (base, error) {
	pull := e.Pull
	if c == nil {
		return base{}, checkout.ErrMissing
	}
	head, err := c.Resolve(ctx, "HEAD")
	if err != nil {
		return base{}, err
	}
	parents, err := c.Parents(ctx, head)
	isTestMerge := len(parents) == 2 && parents[1] == pull.HeadCommit
	switch {
	case err != nil:
		return base{}, err
	case head == pull.HeadCommit && e.Queued():
		return base{trusted: pull.BaseCommit, parting: pull.BaseCommit}, c.Need(ctx, pull.BaseCommit)
	case !isTestMerge && !c.Contains(ctx, head, pull.HeadCommit):
		return base{}, fmt.Errorf("the checkout is at %.7s, which does not contain the pull request's commit %.7s. "+
			"Check out the pull request: leave the ref of actions/checkout unset, or under pull_request_target set it to %s",
			head, pull.HeadCommit, "github.event.pull_request.head.sha")
	case pull.Destination() != pull.Base:
		return stackBase(ctx, c, pull.StackBase)
	case isTestMerge:
		// The event's base commit can lag behind the first parent of GitHub's test merge.
		if err := c.Need(ctx, parents...); err != nil {
			return base{}, err
		}
		return confirm(ctx, c, base{trusted: parents[0], parting: parents[0]}, pull.Base)
	}
	parting, err := c.Parting(ctx, pull.BaseCommit)
	found := base{trusted: pull.BaseCommit, parting: parting}
	if err != nil || e.Queued() {
		return found, err
	}
	return confirm(ctx, c, found, pull.Base)
}

// stackBase passes over the pull requests below, which are not merged and may be anyone's.
// What they change is therefore checked as a part of this one.
func stackBase(ctx context.Context, c *checkout.Checkout, branch github.Branch) (base, error) {
	if !git.IsCommitID(branch.Commit) {
		return base{}, fmt.Errorf("GitHub names no commit for %s, the base of this pull request's stack", branch.Name)
	}
	parting, err := c.Parting(ctx, branch.Commit)
	if err != nil {
		return base{}, err
	}
	// The commit that GitHub names can lag behind the one that the lowest test merge was built on.
	if newer, err := c.Parting(ctx, "refs/remotes/origin/"+branch.Name); err == nil && c.Contains(ctx, newer, branch.Commit) {
		return base{trusted: newer, parting: newer}, nil
	}
	return confirm(ctx, c, base{trusted: branch.Commit, parting: parting}, branch.Name)
}

// confirm matters just after a change of base branch, when both the event and
// the test merge can still have the old one, whose policies may be anyone's.
func confirm(ctx context.Context, c *checkout.Checkout, b base, branch string) (base, error) {
	var on bool
	if on, b.doubt = c.OnBranch(ctx, b.trusted, branch); b.doubt == nil && !on {
		return b, fmt.Errorf("GitHub has based this run on %.7s, which is not on the base branch %s. "+
			"Push a commit, or close and reopen the pull request, to get a new run", b.trusted, branch)
	}
	return b, ctx.Err()
}
