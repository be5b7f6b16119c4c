package action

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gh "github.com/google/go-github/v60/github"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/stackgate/stackgate/action/internal/githubtest"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

const workflowFile = ".github/workflows/gate.yml"

var stackgate string

func TestMain(m *testing.M) { testenv.WithBinary(m, &stackgate) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	return string(content)
}

func says(t *testing.T, what, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if want, never := strings.CutPrefix(want, "!"); strings.Contains(text, want) == never {
			t.Errorf("%s: has %q is %t:\n%.3000s", what, want, never, text)
		}
	}
}

// world is a repository on a loopback GitHub, with one pull request.
type world struct {
	t *testing.T
	*githubtest.Server
	// clone is the author's. The runner gets a shallow checkout of ref, without credentials.
	clone, ref string
	env        []string
	event      string
	// before is the branch's commit before a push.
	before string
	runs   int
}

// open commits base to main, and opens a pull request that makes the change.
// Both are txtar archives, in which an empty file is one to delete, and "NAME -> PLACE" is a link.
func open(t *testing.T, base, change string) *world {
	t.Helper()
	w := &world{t: t, Server: githubtest.New(t), clone: t.TempDir(), env: testenv.Env(t), event: "pull_request", ref: "refs/pull/7/merge"}
	// The permissions are those of the first release's workflow, unless a test grants more.
	w.Statusless = true
	repo := &gh.Repository{FullName: gh.String(githubtest.Repository)}
	w.Pull = &gh.PullRequest{
		Number: gh.Int(githubtest.Number), Title: gh.String("A change"), User: &gh.User{Login: gh.String("author")},
		Base: &gh.PullRequestBranch{Ref: gh.String("main"), Repo: repo}, Head: &gh.PullRequestBranch{Ref: gh.String("change"), Repo: repo},
	}
	w.git(w.GitRoot, "init", "--bare", githubtest.Repository+".git")
	w.git(w.clone, "init", "--initial-branch=main")
	w.git(w.clone, "commit", "--allow-empty", "--message=Start")
	w.Pull.Base.SHA = gh.String(w.commit("main", base))
	w.git(w.clone, "branch", "change")
	w.push("change", change)
	return w
}

func (w *world) git(dir string, args ...string) string {
	w.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, w.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) origin() string {
	return "file://" + filepath.Join(w.GitRoot, githubtest.Repository+".git")
}

func (w *world) commit(branch, archive string) string {
	w.t.Helper()
	w.git(w.clone, "checkout", branch)
	for _, f := range txtar.Parse([]byte(archive)).Files {
		name, place, isLink := strings.Cut(f.Name, " -> ")
		path := filepath.Join(w.clone, name)
		if isLink {
			must(w.t, os.RemoveAll(path))
			must(w.t, os.Symlink(place, path))
			continue
		}
		must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(w.t, os.WriteFile(path, f.Data, 0o755))
		if len(bytes.TrimSpace(f.Data)) == 0 {
			must(w.t, os.Remove(path))
		}
	}
	w.git(w.clone, "add", "--all")
	w.git(w.clone, "commit", "--allow-empty", "--message=Change")
	return w.git(w.clone, "rev-parse", "HEAD")
}

// push commits to a branch, and makes a new test merge as GitHub would.
func (w *world) push(branch, archive string) {
	w.t.Helper()
	if commit := w.commit(branch, archive); branch == "change" {
		w.Pull.Head.SHA = &commit
	}
	w.git(w.clone, "checkout", "--detach", "main")
	w.git(w.clone, "merge", "--no-ff", "--message=Test merge", "change")
	w.git(w.clone, "push", "--force", w.origin(), "main", "change:refs/pull/7/head", "HEAD:refs/pull/7/merge")
}

func (w *world) fromFork() {
	w.Pull.Head.Repo, w.ReadOnly = &gh.Repository{FullName: gh.String("stranger/infra")}, true
}

// step is one run of the Action.
type step struct {
	w               *world
	workspace, temp string
	commit          string
	env             []string
	log, summary    string
	outputs         map[string]string
	result          result.Result
	payload         string
}

// start does what the runner does before the Action's step.
func (w *world) start() *step {
	w.t.Helper()
	w.runs++
	s := &step{w: w, workspace: w.t.TempDir(), temp: w.t.TempDir()}
	w.git(s.workspace, "init")
	w.git(s.workspace, "fetch", "--depth=1", w.origin(), w.ref)
	w.git(s.workspace, "checkout", "--detach", "FETCH_HEAD")
	w.git(s.workspace, "remote", "add", "origin", w.URL+"/"+githubtest.Repository+".git")
	s.commit = w.git(s.workspace, "rev-parse", "HEAD")

	var payload any = map[string]any{"pull_request": w.PullJSON()}
	switch w.event {
	case "push":
		payload = gh.PushEvent{Before: &w.before}
	case "merge_group":
		payload = gh.MergeGroupEvent{MergeGroup: &gh.MergeGroup{HeadSHA: &s.commit, BaseSHA: w.Pull.Base.SHA,
			HeadRef: gh.String("refs/heads/gh-readonly-queue/main/pr-7-" + w.Pull.Base.GetSHA()), BaseRef: gh.String("refs/heads/main")}}
	}
	encoded, err := json.Marshal(payload)
	must(w.t, err)
	s.payload = filepath.Join(s.temp, "event.json")
	must(w.t, os.WriteFile(s.payload, encoded, 0o600))
	s.env = append(slices.Clone(w.env),
		"GITHUB_EVENT_NAME="+w.event, "GITHUB_EVENT_PATH="+s.payload, "GITHUB_SHA="+s.commit, "GITHUB_REF="+w.ref, "GITHUB_RUN_ID="+strconv.Itoa(w.runs),
		"GITHUB_REPOSITORY="+githubtest.Repository, "GITHUB_SERVER_URL="+w.URL, "GITHUB_API_URL="+w.APIURL,
		"GITHUB_WORKFLOW_REF="+githubtest.Repository+"/"+workflowFile+"@"+w.ref, "GITHUB_WORKSPACE="+s.workspace, "RUNNER_TEMP="+s.temp,
		"GITHUB_OUTPUT="+filepath.Join(s.temp, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(s.temp, "summary"), "INPUT_GITHUB-TOKEN="+githubtest.Token)
	return s
}

func (w *world) run(verdict result.Verdict, inputs ...string) *step {
	w.t.Helper()
	return w.start().run(verdict, inputs...)
}

// run takes inputs as name=value. Whatever else a test is about, everything that
// the Action publishes must agree on the verdict, and the checkout must stay as it was.
func (s *step) run(verdict result.Verdict, inputs ...string) *step {
	t, w := s.w.t, s.w
	t.Helper()
	checksBefore, statusesBefore, status := len(w.Checks), len(w.Statuses), w.git(s.workspace, "status", "--porcelain", "--ignored")
	cmd := exec.CommandContext(t.Context(), stackgate, "action")
	cmd.Dir, cmd.Env = s.workspace, s.env
	for _, input := range inputs {
		name, value, _ := strings.Cut(input, "=")
		cmd.Env = append(cmd.Env, "INPUT_"+strings.ToUpper(name)+"="+value)
	}
	log, _ := cmd.CombinedOutput()
	s.log, s.outputs = string(log), outputsIn(t, filepath.Join(s.temp, "output"))
	if cmd.ProcessState.ExitCode() != verdict.ExitCode() {
		t.Fatalf("%v, want the verdict %s:\n%.5000s", cmd.ProcessState, verdict, log)
	}
	if after := w.git(s.workspace, "status", "--porcelain", "--ignored"); after != status {
		t.Errorf("the checkout changed: %s", after)
	}
	if slices.Contains(inputs, "mode=list") || w.Pull.MergedAt != nil && w.event != "push" {
		return s
	}
	s.summary = read(t, filepath.Join(s.temp, "summary"))
	must(t, json.Unmarshal([]byte(read(t, s.outputs["result-file"])), &s.result))
	icon := map[result.Verdict]string{result.Pass: "## ✅", result.Fail: "## ❌", result.Error: "## 🛑"}[verdict]
	if s.outputs["verdict"] != string(verdict) || s.result.Verdict != verdict || !strings.HasPrefix(s.summary, icon) {
		t.Errorf("want %s; the output has %s, the result %s, and the summary %.60q", verdict, s.outputs["verdict"], s.result.Verdict, s.summary)
	}
	for _, status := range w.Statuses[statusesBefore:] {
		equal(t, "status", status.State, map[result.Verdict]string{result.Pass: "success", result.Fail: "failure", result.Error: "error"}[verdict])
	}
	if len(w.Checks) > checksBefore {
		check := w.Checks[checksBefore]
		if (check.GetConclusion() == "success") != (verdict == result.Pass) || !strings.HasPrefix(check.Output.GetSummary(), icon) {
			t.Errorf("want %s; the check run is a %s", verdict, check.GetConclusion())
		}
	}
	return s
}

func outputsIn(t *testing.T, file string) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	content, _ := os.ReadFile(file)
	for line := range strings.Lines(string(content)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		outputs[name] = value
	}
	return outputs
}

// comment returns the pull request's only comment.
func (w *world) comment() string {
	w.t.Helper()
	if len(w.Comments) != 1 {
		w.t.Fatalf("%d comments, want one", len(w.Comments))
	}
	return w.Comments[0].GetBody()
}

// checks lists the check runs, as "name: conclusion".
func (w *world) checks() string {
	var all []string
	for _, check := range w.Checks {
		all = append(all, check.GetName()+": "+check.GetConclusion())
	}
	return strings.Join(all, ", ")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
