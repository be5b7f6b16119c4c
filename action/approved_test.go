package action

import (
	"archive/zip"
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/stackgate/stackgate/action/internal/githubtest"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

var mergeTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func zipped(t *testing.T, content string) []byte {
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	file, err := files.Create("result.json")
	must(t, err)
	_, err = file.Write([]byte(content))
	must(t, errors.Join(err, files.Close()))
	return archive.Bytes()
}

// upload records a finished run of the pull request, with a result.
func (w *world) upload(content string) *githubtest.Run {
	run := &githubtest.Run{
		Path: workflowFile, Event: w.event, HeadSHA: w.Pull.Head.GetSHA(), Status: "completed", CreatedAt: mergeTime.Add(-time.Hour),
		Artifact: "stackgate-result", Archive: zipped(w.t, content),
	}
	w.Runs = append(w.Runs, run)
	return run
}

// squash merges the pull request, and returns it as GitHub then lists it.
func (w *world) squash() *gh.PullRequest {
	w.git(w.clone, "checkout", "main")
	w.git(w.clone, "merge", "--squash", "change")
	merged, head := *w.Pull, *w.Pull.Head
	merged.Head, merged.MergedAt = &head, &gh.Timestamp{Time: mergeTime}
	if w.PullsOf == nil {
		w.PullsOf = map[string][]*gh.PullRequest{}
	}
	w.PullsOf[w.commit("main", "")] = []*gh.PullRequest{{Number: gh.Int(99), Base: w.Pull.Base}, &merged}
	w.git(w.clone, "push", w.origin(), "main")
	return &merged
}

func TestPushIsHeldToTheReviewedResult(t *testing.T) {
	t.Parallel()
	w := open(t, policies+approvers, root("app", "large"))
	w.upload(read(t, w.run(result.Fail, "approved=auto").outputs["result-file"]))
	w.AddReview("lead", "APPROVED", overrideLine.FindString(w.comment())+" Needed.")
	w.event = "pull_request_review"
	reviewed := read(t, w.run(result.Pass).outputs["result-file"])
	run := w.upload(reviewed)
	// None of these later runs is the one.
	w.upload("{}").Path = ".github/workflows/other.yml"
	w.upload("{}").Conclusion = "cancelled"
	w.upload("{}").CreatedAt = mergeTime.Add(time.Hour)
	merged := w.squash()

	w.event, w.ref, w.before = "push", "refs/heads/main", w.Pull.Base.GetSHA()
	says(t, "summary", w.run(result.Pass, "approved=auto").summary, "Pull request 7", "1 overridden")
	says(t, "summary", w.run(result.Error, "approved=auto", "approved-workflow=review.yml").summary, "review.yml has no finished run")
	for want, spoil := range map[string]func(){
		"has no artifact":      func() { run.Artifact = "" },
		"has expired":          func() { run.Expired = true },
		"is damaged":           func() { run.Archive = run.Archive[:100] },
		"unexpected end":       func() { run.Archive = zipped(t, reviewed[:100]) },
		"it is of the commit":  func() { run.Archive = zipped(t, strings.Replace(reviewed, w.Pull.Head.GetSHA(), w.before, 1)) },
		"no standing approval": func() { w.AddReview("lead", "CHANGES_REQUESTED", "No.") },
		"from a fork":          func() { merged.Head.Repo = nil },
		"actions: read":        func() { w.Faults = []*githubtest.Fault{{Path: "/actions/", Times: 1, Status: 403}} },
	} {
		whole, reviews, repo := *run, w.Reviews, merged.Head.Repo
		spoil()
		says(t, "summary", w.run(result.Error, "approved=auto").summary, want)
		*run, w.Reviews, merged.Head.Repo = whole, reviews, repo
	}

	previous := w.git(w.clone, "rev-parse", "main")
	w.commit("main", root("app", "large", "slipped in"))
	w.git(w.clone, "push", w.origin(), "main")
	says(t, "summary", w.run(result.Fail, "approved=auto").summary, "unapproved_change", "terraform_data.r1", "without a pull request")
	w.before = previous
	says(t, "summary", w.run(result.Error, "approved=auto").summary, "nothing approved it")
}

func TestPushUnitesItsPullRequests(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("one", "fine"))
	w.upload(read(t, w.run(result.Pass).outputs["result-file"]))
	w.squash().Number = gh.Int(6)
	w.git(w.clone, "branch", "--force", "change", "main")
	w.push("change", root("two", "fine"))
	w.upload(read(t, w.run(result.Pass).outputs["result-file"]))
	w.squash()
	w.event, w.ref, w.before = "push", "refs/heads/main", w.Pull.Base.GetSHA()
	says(t, "summary", w.run(result.Pass, "approved=auto").summary, "Pull request 6", "Pull request 7", "2 to add")
}

func TestPullRequestCannotBringItsApproval(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "large")+"-- reviewed.json --\n{}")
	says(t, "summary", w.run(result.Error, "approved=reviewed.json").summary, "the base branch lacks")
}

func TestAuditOnASchedule(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("app", "plain"), "")
	says(t, "summary", w.run(result.Error, "mode=audit").summary, "Run it on a schedule")
	w.event, w.ref, w.Statusless = "schedule", "refs/heads/main", false
	w.run(result.Error, "mode=audit")

	s := w.start()
	apply := exec.Command(testenv.Tool(t, "terraform"), "apply", "-auto-approve")
	apply.Dir, apply.Env = filepath.Join(s.workspace, "app"), w.env
	must(t, apply.Run())
	s.run(result.Fail, "mode=audit")
	says(t, "summary", s.summary, "Encrypt it.", "Audited 1 resource", "!existing", "!Plan:")
	says(t, "SARIF", read(t, s.outputs["sarif-file"]), `"uri": "app/main.tf"`, `"level": "error"`, "stackgateFinding", "!primaryLocationLineHash")
	equal(t, "status", w.Statuses[1].Context, "stackgate (schedule)")
}
