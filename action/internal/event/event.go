// Package event reads what started the workflow, and what has become of its pull request since.
package event

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/text"
)

const payloadLimit = 32 << 20

var queueRef = regexp.MustCompile(`gh-readonly-queue/.+/pr-([0-9]+)-[0-9a-f]+$`)

// Event is what started the workflow, and where.
type Event struct {
	Name string
	// Server is GitHub's address, and Repository is owner/name.
	Server, Repository, RunID string
	// Workflow is the running workflow's path, if it lives in this repository and the pull request could edit it.
	Workflow string
	// Commit is what the check run belongs to.
	Commit string
	// Branch is that of a run outside pull requests. Before is its commit before a push.
	Branch, Before string
	// Pull is nil for a run on a branch, which trusts the branch's own policies.
	// In a merge queue its commits are the queue's.
	Pull *github.PullRequest
	// Outdated and Retargeted say that the pull request now has another head, or another base.
	Outdated, Retargeted bool
}

// Queued reports whether the run is for a merge queue.
func (e Event) Queued() bool { return e.Name == "merge_group" }

// Read returns as much of the event as it could read, also with an error, which has to be published.
func Read(getenv func(string) string) (Event, error) {
	e := Event{
		Name: getenv("GITHUB_EVENT_NAME"), Repository: getenv("GITHUB_REPOSITORY"), RunID: getenv("GITHUB_RUN_ID"),
		Server: strings.TrimSuffix(cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com"), "/"),
	}
	if e.Name == "" {
		return e, errors.New("GITHUB_EVENT_NAME is not set. This command is for GitHub Actions; elsewhere, run stackgate check")
	}
	if ref, here := strings.CutPrefix(getenv("GITHUB_WORKFLOW_REF"), e.Repository+"/"); here && e.Name != "pull_request_target" {
		e.Workflow, _, _ = strings.Cut(ref, "@")
	}
	if !strings.HasPrefix(e.Name, "pull_request") && !e.Queued() {
		e.Commit, e.Branch = getenv("GITHUB_SHA"), strings.TrimPrefix(getenv("GITHUB_REF"), "refs/heads/")
		// Without the payload a push counts as its last commit alone, which approves less.
		p, _ := readPayload(getenv("GITHUB_EVENT_PATH"))
		e.Branch, e.Before = cmp.Or(e.Branch, strings.TrimPrefix(p.Ref, "refs/heads/")), p.Before
		return e, nil
	}
	pull, err := e.readPull(getenv("GITHUB_EVENT_PATH"))
	if err != nil {
		return e, fmt.Errorf("the %s event in GITHUB_EVENT_PATH cannot be read: %w", e.Name, err)
	}
	e.Pull, e.Commit = pull, pull.HeadCommit
	return e, nil
}

type payload struct {
	Pull   json.RawMessage `json:"pull_request"`
	Group  mergeGroup      `json:"merge_group"`
	Ref    string          `json:"ref"`
	Before string          `json:"before"`
}

func readPayload(file string) (p payload, err error) {
	data, err := text.ReadFile(file, payloadLimit)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	return p, err
}

func (e Event) readPull(file string) (*github.PullRequest, error) {
	payload, err := readPayload(file)
	if err != nil {
		return nil, err
	}
	pull := payload.Group.pull()
	if !e.Queued() {
		if pull, err = github.ParsePullRequest(payload.Pull, e.Repository); err != nil || pull.Number < 1 {
			return nil, errors.New("it holds no pull request")
		}
	}
	if !git.IsCommitID(pull.HeadCommit) || !git.IsCommitID(pull.BaseCommit) {
		return nil, errors.New("it lacks the head commit or the base commit")
	}
	return pull, nil
}

type mergeGroup struct {
	HeadSHA string `json:"head_sha"`
	HeadRef string `json:"head_ref"`
	BaseSHA string `json:"base_sha"`
	BaseRef string `json:"base_ref"`
}

// pull finds the number in the name of the queue's branch, which is the only place that has it.
func (g mergeGroup) pull() *github.PullRequest {
	pull := &github.PullRequest{HeadCommit: g.HeadSHA, BaseCommit: g.BaseSHA}
	pull.Base, pull.Labels = strings.TrimPrefix(g.BaseRef, "refs/heads/"), []string{}
	if match := queueRef.FindStringSubmatch(g.HeadRef); match != nil {
		pull.Number, _ = strconv.Atoi(match[1])
	}
	return pull
}

// Refusal turns down the events that would run a stranger's code with the repository's secrets.
func (e Event) Refusal() error {
	switch {
	case e.Name == "pull_request_target" && e.Pull.Fork:
		return errors.New("stackgate refuses to plan a fork's code under pull_request_target, because a plan would run it " +
			"with this repository's secrets. Trigger the workflow on pull_request, which previews forks")
	case e.Name == "issue_comment" || e.Name == "workflow_run":
		return fmt.Errorf("stackgate refuses to run on %s, which has this repository's secrets and does not say whose code "+
			"is checked out. Trigger the workflow on pull_request", e.Name)
	}
	return nil
}
