package trust

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/action/internal/checkout"
	"github.com/stackgate/stackgate/action/internal/event"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/git"
)

const (
	resultLimit = 256 << 20
	// pushLimit is how many commits of one push are traced to their pull requests.
	pushLimit = 100
)

// Push is a run on a branch, which applies what its pull requests' runs have judged.
type Push struct {
	Event    event.Event
	Checkout *checkout.Checkout
	Reviews  Reviews
	// Gate is the gate's name. Workflow is the one that checks pull requests, if that is not the running one.
	Gate, Workflow string
}

// Approve has the gate compare its plans with the results of the pull requests that the push merged, which
// are written into scratch. Whether a result can approve anything is for the gate to say.
func (g *Gate) Approve(ctx context.Context, p Push, scratch string) error {
	if p.Workflow = cmp.Or(p.Workflow, p.Event.Workflow); p.Workflow == "" || p.Reviews.Client == nil {
		return errors.New("approved: auto needs github-token, and the input approved-workflow where the running workflow is another repository's")
	}
	p.Workflow, p.Reviews.Setup = ".github/workflows/"+path.Base(p.Workflow), gate.ReadSetup(g.Options)
	pulls, err := g.merged(ctx, p)
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		file := filepath.Join(scratch, fmt.Sprintf("pull-request-%d.json", pull.Number))
		content, err := p.reviewed(ctx, pull)
		if err == nil {
			err = os.WriteFile(file, content, 0o600)
		}
		if err != nil {
			return fmt.Errorf("the reviewed result of pull request %d cannot be used: %w", pull.Number, needing("actions: read", err))
		}
		g.Options.Approved = append(g.Options.Approved, file)
		g.Notes = append(g.Notes, result.Notef(nowhere, "Compared with what was reviewed", "Pull request %d was checked at %.7s.", pull.Number, pull.HeadCommit))
	}
	return nil
}

func needing(permission string, err error) error {
	if github.Forbidden(err) {
		return fmt.Errorf("give the job %s. %w", permission, err)
	}
	return err
}

// merged gives the pull requests of a push. A queue or a stack merges several at once.
func (g *Gate) merged(ctx context.Context, p Push) (pulls []*github.PullRequest, err error) {
	commits := []string{p.Event.Commit}
	if p.Checkout != nil && git.IsCommitID(p.Event.Before) {
		if all, ok := p.Checkout.Since(ctx, p.Event.Before, p.Event.Commit, pushLimit); ok {
			commits = all
		} else {
			g.warn("Only the last commit of the push was traced", "The branch's earlier commit, %.7s, is not among its last %d.", p.Event.Before, pushLimit)
		}
	}
	var direct []string
	for _, commit := range commits {
		found, err := p.Reviews.Client.MergedWith(ctx, commit)
		if err != nil {
			return nil, fmt.Errorf("the pull request of %.7s cannot be found: %w", commit, needing("pull-requests: read", err))
		}
		found = slices.DeleteFunc(found, func(pull *github.PullRequest) bool { return pull.Destination() != p.Event.Branch })
		if len(found) == 0 {
			direct = append(direct, fmt.Sprintf("%.7s", commit))
		}
		pulls = append(pulls, found...)
	}
	if len(pulls) == 0 {
		return nil, fmt.Errorf("no pull request that was merged into %s brought %.7s, so nothing approved it. Make the change in a pull request", p.Event.Branch, p.Event.Commit)
	}
	if len(direct) > 0 {
		g.warn("Some commits came without a pull request", "Nothing approves what is changed by %s.", fileList(direct))
	}
	slices.SortFunc(pulls, func(a, b *github.PullRequest) int { return a.Number - b.Number })
	return slices.CompactFunc(pulls, func(a, b *github.PullRequest) bool { return a.Number == b.Number }), nil
}

// reviewed returns the result of the gate's last run for a pull request.
func (p Push) reviewed(ctx context.Context, pull *github.PullRequest) ([]byte, error) {
	if pull.Fork {
		return nil, errors.New("it came from a fork, whose run approves nothing")
	}
	run, err := p.Reviews.Client.LastRun(ctx, pull, p.Workflow)
	if err != nil {
		return nil, err
	}
	if run == 0 {
		return nil, fmt.Errorf("%s has no finished run for its commit %.7s. If another workflow checks pull requests, name that in the input approved-workflow", p.Workflow, pull.HeadCommit)
	}
	archive, err := p.Reviews.Client.Artifact(ctx, run, p.Gate+"-result", resultLimit)
	if err != nil {
		return nil, err
	}
	var r result.Result
	content, err := resultIn(archive)
	if err == nil {
		err = json.Unmarshal(content, &r)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the artifact of run %d is damaged: %w", run, err)
	case r.Commit != pull.HeadCommit:
		return nil, fmt.Errorf("it is of the commit %.7q, and not of %.7s", r.Commit, pull.HeadCommit)
	}
	p.Reviews.Pull = pull
	return content, p.Reviews.confirm(ctx, r.Findings)
}

func resultIn(archive []byte) ([]byte, error) {
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	results := slices.DeleteFunc(files.File, func(f *zip.File) bool { return path.Ext(f.Name) != ".json" })
	if len(results) != 1 || results[0].UncompressedSize64 > resultLimit {
		return nil, fmt.Errorf("it must hold one JSON file, of at most %d MB", resultLimit>>20)
	}
	file, err := results[0].Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// confirm asks the reviews for a result's overrides, since the pull request's own job wrote them down.
func (r Reviews) confirm(ctx context.Context, findings []result.Finding) error {
	lifted := slices.DeleteFunc(findings, func(f result.Finding) bool { return f.Override == nil })
	if len(lifted) == 0 {
		return nil
	}
	override, _, err := r.find(ctx, digest(lifted))
	switch {
	case override != nil:
		return nil
	case err != nil:
		return fmt.Errorf("its overrides cannot be confirmed; teams need the input teams-token: %w", err)
	default:
		return errors.New("it has overrides that no standing approval gives, by someone whom the settings name")
	}
}
