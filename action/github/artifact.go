package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

const downloadTimeout = 5 * time.Minute

// runJSON is a workflow run. go-github's lacks the path.
type runJSON struct {
	ID         int64          `json:"id"`
	Path       string         `json:"path"`
	Event      string         `json:"event"`
	Status     string         `json:"status"`
	Conclusion string         `json:"conclusion"`
	CreatedAt  time.Time      `json:"created_at"`
	Head       *gh.Repository `json:"head_repository"`
}

// LastRun returns the id of a workflow's last run for a merged pull request's head, or zero. Runs that
// give no result are passed over: those that began after the merge, were cancelled or have not ended.
func (c *Client) LastRun(ctx context.Context, pull *PullRequest, workflow string) (id int64, err error) {
	for page := 1; ; page++ {
		var list struct {
			Total int       `json:"total_count"`
			Runs  []runJSON `json:"workflow_runs"`
		}
		if err := c.get(ctx, fmt.Sprintf("actions/runs?head_sha=%s&per_page=%d&page=%d", pull.HeadCommit, pageSize, page), &list); err != nil {
			return 0, err
		}
		for _, run := range list.Runs {
			path, _, _ := strings.Cut(run.Path, "@")
			ours := path == workflow && strings.HasPrefix(run.Event, "pull_request") && (run.Head == nil || !isFork(run.Head, c.repository()))
			ended := (run.Status == "" || run.Status == "completed") && run.Conclusion != "cancelled" && run.Conclusion != "skipped"
			if ours && ended && !run.CreatedAt.After(pull.MergedAt) {
				id = max(id, run.ID)
			}
		}
		if len(list.Runs) == 0 || page*pageSize >= list.Total {
			return id, nil
		}
	}
}

// Artifact returns the zip archive that a run uploaded under a name, or the only one that it uploaded.
func (c *Client) Artifact(ctx context.Context, run int64, name string, limit int64) ([]byte, error) {
	var all []*gh.Artifact
	err := c.retry(ctx, func() (err error) {
		all, err = allPages(func(page gh.ListOptions) ([]*gh.Artifact, *gh.Response, error) {
			list, resp, err := c.api().Actions.ListWorkflowRunArtifacts(ctx, c.owner, c.repo, run, &page)
			if err != nil {
				return nil, nil, err
			}
			return list.Artifacts, resp, nil
		})
		return err
	})
	if len(all) > 1 {
		all = slices.DeleteFunc(all, func(a *gh.Artifact) bool { return a.GetName() != name })
	}
	switch {
	case err != nil:
		return nil, err
	case len(all) == 0:
		return nil, fmt.Errorf("run %d has no artifact %s. Have that workflow upload the output result-file under this name", run, name)
	}
	// Each attempt of a run may have uploaded one.
	last := slices.MaxFunc(all, func(a, b *gh.Artifact) int { return int(a.GetID() - b.GetID()) })
	if last.GetExpired() {
		return nil, fmt.Errorf("the artifact %s of run %d has expired", last.GetName(), run)
	}
	var archive []byte
	err = c.retry(ctx, func() (err error) {
		archive, err = c.download(ctx, fmt.Sprintf("actions/artifacts/%d/zip", last.GetID()), limit+1)
		return err
	})
	if int64(len(archive)) > limit {
		return nil, fmt.Errorf("the artifact %s of run %d is larger than %d MB", last.GetName(), run, limit>>20)
	}
	return archive, err
}

// download keeps the token from the store that GitHub redirects to, where go-github's client would send it.
func (c *Client) download(ctx context.Context, path string, limit int64) ([]byte, error) {
	req, err := c.api().NewRequest(http.MethodGet, c.path(path), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	client := http.Client{Timeout: downloadTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		const redirectLimit = 5
		if next.Header.Del("Authorization"); len(via) > redirectLimit {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	resp, err := client.Do(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if err := gh.CheckResponse(resp); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(resp.Body, limit))
}
