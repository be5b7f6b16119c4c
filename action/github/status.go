package github

import (
	"context"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
)

const descriptionLimit = 140

// Status is a commit status. Unlike a check run, it belongs to no workflow's suite.
type Status struct {
	Context, Commit  string
	Verdict          result.Verdict
	Description, URL string
}

// PostStatus sets a commit's status. Only the latest of a context counts, so a retry is harmless.
func (c *Client) PostStatus(ctx context.Context, s Status) error {
	state := "error"
	switch s.Verdict {
	case result.Pass:
		state = "success"
	case result.Fail:
		state = "failure"
	case result.Error:
	}
	// GitHub refuses a character of four bytes here.
	description := strings.Map(func(r rune) rune { return min(r, '\uFFFD') }, s.Description)
	body := &gh.RepoStatus{State: &state, Context: &s.Context, Description: gh.String(text.Clip(description, descriptionLimit))}
	if s.URL != "" {
		body.TargetURL = &s.URL
	}
	return c.retry(ctx, func() error {
		_, _, err := c.api().Repositories.CreateStatus(ctx, c.owner, c.repo, s.Commit, body)
		return err
	})
}
