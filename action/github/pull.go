package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/stackgate/stackgate/engine/result"
)

// PullRequest is a pull request at one moment.
type PullRequest struct {
	result.PullRequest
	HeadCommit, BaseCommit string
	// StackBase is where the stack goes that the pull request is in. It is zero outside a stack.
	StackBase Branch
	Merged    bool
	MergedAt  time.Time
}

// Branch is a branch at a commit.
type Branch struct {
	Name   string `json:"ref"`
	Commit string `json:"sha"`
}

// Destination is the branch that the pull request's checks count for.
func (p *PullRequest) Destination() string { return cmp.Or(p.StackBase.Name, p.Base) }

// pullJSON adds the field that go-github lacks.
type pullJSON struct {
	gh.PullRequest
	Stack struct {
		Base Branch `json:"base"`
	} `json:"stack"`
}

// ParsePullRequest reads a pull request of the repository owner/name from an event's payload.
func ParsePullRequest(data []byte, repository string) (*PullRequest, error) {
	var pr pullJSON
	err := json.Unmarshal(data, &pr)
	return pr.convert(repository), err
}

func (pr *pullJSON) convert(repository string) *PullRequest {
	head, base := pr.GetHead(), pr.GetBase()
	labels := []string{}
	for _, label := range pr.Labels {
		labels = append(labels, label.GetName())
	}
	return &PullRequest{
		PullRequest: result.PullRequest{
			Number: pr.GetNumber(), Title: pr.GetTitle(), Author: pr.GetUser().GetLogin(),
			Base: base.GetRef(), Head: head.GetRef(), Labels: labels, Draft: pr.GetDraft(), Fork: isFork(head.GetRepo(), repository),
		},
		HeadCommit: head.GetSHA(), BaseCommit: base.GetSHA(), StackBase: pr.Stack.Base,
		// Lists, and the events of reviews, have only the time.
		Merged: pr.GetMerged() || pr.MergedAt != nil, MergedAt: pr.GetMergedAt().Time,
	}
}

// isFork goes by name where it can, since the "fork" field is true for every
// branch of a repository that is itself a fork. A deleted fork is nil.
func isFork(head *gh.Repository, repository string) bool {
	if name := head.GetFullName(); name != "" {
		return !strings.EqualFold(name, repository)
	}
	return head == nil || head.Fork == nil || *head.Fork
}

// PullRequest reads a pull request as it is now.
func (c *Client) PullRequest(ctx context.Context, number int) (*PullRequest, error) {
	var pr pullJSON
	if err := c.get(ctx, fmt.Sprint("pulls/", number), &pr); err != nil {
		return nil, err
	}
	return pr.convert(c.repository()), nil
}

// MergedWith returns the merged pull requests that brought a commit.
func (c *Client) MergedWith(ctx context.Context, commit string) (merged []*PullRequest, err error) {
	var all []pullJSON
	err = c.get(ctx, fmt.Sprintf("commits/%s/pulls?per_page=%d", commit, pageSize), &all)
	for i := range all {
		if pull := all[i].convert(c.repository()); pull.Merged {
			merged = append(merged, pull)
		}
	}
	return merged, err
}

// Approval is an approving review.
type Approval struct {
	By, Text string
}

// Approvals returns the approvals that stand: each is its reviewer's latest
// review, apart from those that only comment.
func (c *Client) Approvals(ctx context.Context, number int) ([]Approval, error) {
	var reviews []*gh.PullRequestReview
	err := c.retry(ctx, func() (err error) {
		reviews, err = allPages(func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
			return c.api().PullRequests.ListReviews(ctx, c.owner, c.repo, number, &page)
		})
		return err
	})
	var approvals []Approval
	for _, review := range reviews {
		by, state := review.GetUser().GetLogin(), review.GetState()
		if state == "COMMENTED" || state == "PENDING" || by == "" {
			continue
		}
		approvals = slices.DeleteFunc(approvals, func(a Approval) bool { return a.By == by })
		if state == "APPROVED" {
			approvals = append(approvals, Approval{By: by, Text: review.GetBody()})
		}
	}
	return approvals, err
}

// InTeam reports whether a user is an active member of a team, named as org/slug.
// A team that the token cannot see has no members.
func (c *Client) InTeam(ctx context.Context, team, user string) (bool, error) {
	org, slug, _ := strings.Cut(team, "/")
	var membership *gh.Membership
	err := c.retry(ctx, func() (err error) {
		membership, _, err = c.api().Teams.GetTeamMembershipBySlug(ctx, org, slug, user)
		return err
	})
	if status(err) == http.StatusNotFound {
		return false, nil
	}
	return membership.GetState() == "active", err
}
