package action

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	gh "github.com/google/go-github/v60/github"

	"github.com/stackgate/stackgate/action/internal/githubtest"
	"github.com/stackgate/stackgate/engine/result"
)

func TestPullRequestFailsThenPasses(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("app", "fine")+root("untouched", "plain"), root("app", "plain", "old", "${timestamp()}"))
	s := w.run(result.Fail, "format=junit", "output="+filepath.Join(t.TempDir(), "junit.xml"))
	head := w.Pull.Head.GetSHA()
	says(t, "comment", w.comment(), "Encrypt it.", head[:7], w.URL+"/acme/infra/blob/"+head+"/app/main.tf#L2", "!untouched", "!plain")
	equal(t, "outputs", s.outputs["blocking"]+" "+s.outputs["warnings"]+" "+s.outputs["unknown"], "1 1 3")
	equal(t, "checks", w.checks(), "stackgate: failure")
	equal(t, "commit", w.Checks[0].GetHeadSHA(), head)
	first := w.Checks[0].Output.Annotations[0]
	equal(t, "annotation", fmt.Sprint(first.GetPath(), ":", first.GetStartLine(), " ", first.GetAnnotationLevel()), "app/main.tf:2 failure")
	says(t, "SARIF", read(t, s.outputs["sarif-file"]), `"uri": "app/main.tf"`)
	says(t, "matrix", s.outputs["matrix"], `"target":"app"`)

	w.push("change", root("app", "better"))
	w.run(result.Pass)
	says(t, "comment", w.comment(), "Passed", "!Encrypt it.")
	equal(t, "checks", w.checks(), "stackgate: failure, stackgate: success")
}

func TestNothingAffectedStillPostsAPass(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("app", "plain"), "-- README --\nWords.")
	equal(t, "units", len(w.run(result.Pass).result.Units), 0)
	w.run(result.Fail, "changed-since=none", "base=none")
	equal(t, "checks", w.checks(), "stackgate: success, stackgate: failure")
}

func TestErrorsFailTheCheck(t *testing.T) {
	t.Parallel()
	w := open(t, policies, "-- app/main.tf --\nresource \"terraform_data\" \"a\" {\n  nmae = 1\n}")
	w.run(result.Error)
	says(t, "comment", w.comment(), "app/main.tf#L2", "not planned")
	w.run(result.Error, "preview=yes", "on-unknown=blok")
	says(t, "comment", w.comment(), "write true or false", "on-unknown")
	equal(t, "checks", w.checks(), "stackgate: failure, stackgate: failure")
}

func TestStackGetsACheckForEachDeployment(t *testing.T) {
	t.Parallel()
	w := open(t, policies+stack("a", "b")+"-- stack/app/old.tf --\nresource \"terraform_data\" \"old\" {}", stack("a", "plain")+"-- stack/app/old.tf --")
	w.run(result.Fail)
	equal(t, "checks", w.checks(), "stackgate: failure, stackgate / stack / prod: failure, stackgate / stack / dev: success")
	says(t, "comment", w.comment(), "```mermaid", "destroys 2 resources", "terraform_data.old")
}

func TestLinesAreThoseOfTheHeadCommit(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("infra/app", "a", "b"), root("infra/app", "a", "plain"))
	w.push("main", strings.Replace(root("infra/app", "a", "b"), "--\n", "--\n# One\n# Two\n", 1))
	s := w.run(result.Fail, "working-directory=infra", "policy=../policy")
	equal(t, "line in the merge", s.result.Findings[0].Line, 7)
	annotation := w.Checks[0].Output.Annotations[0]
	equal(t, "annotation", fmt.Sprint(annotation.GetPath(), ":", annotation.GetStartLine()), "infra/app/main.tf:5")
	says(t, "comment", w.comment(), w.Pull.Head.GetSHA()+"/infra/app/main.tf#L5")
}

func TestSlowRunLeavesANewerResultAlone(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "fine"))
	slow, slower := w.start(), w.start()
	w.push("change", root("app", "plain"))
	w.run(result.Fail)
	slow.run(result.Pass)
	w.Faults = []*githubtest.Fault{{Path: "/pulls/7", Times: 2, Status: 404}}
	slower.run(result.Pass)
	says(t, "comment", w.comment(), "Failed", w.Pull.Head.GetSHA()[:7])
	equal(t, "the slow run's commit is the head", w.Checks[1].GetHeadSHA() == w.Pull.Head.GetSHA(), false)
}

func TestChangedBaseNeedsANewRun(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "fine"))
	old := w.start()
	w.git(w.clone, "push", w.origin(), "main~1:refs/heads/release")
	w.Pull.Base.Ref = gh.String("release")
	says(t, "summary", old.run(result.Error).summary, "The base branch has changed")
	equal(t, "checks", w.checks(), "")
	// GitHub may start the new run with the old test merge.
	says(t, "summary", w.run(result.Error).summary, "not on the base branch release")
}

func TestMergeQueue(t *testing.T) {
	t.Parallel()
	titled := "-- policy/titled.rego --\npackage stackgate.resource.titled\n\nwarn contains input.context.pull_request.title"
	w := open(t, policies+titled, root("app", "plain")+"-- policy/encrypted.rego --")
	w.event = "merge_group"
	s := w.run(result.Fail)
	says(t, "summary", s.summary, "Encrypt it.", "A change")
	equal(t, "checks", w.checks(), "stackgate: failure")
	equal(t, "commit", w.Checks[0].GetHeadSHA(), s.commit)
	equal(t, "comments", len(w.Comments), 0)
}

func TestBranchRunsNeverPostTheRequiredCheck(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("old", "large"), root("app", "plain")+"-- policy/encrypted.rego --\n-- policy/small.rego --")
	w.ref = "refs/pull/7/head"
	for _, w.event = range []string{"push", "workflow_dispatch"} {
		equal(t, "units", len(w.run(result.Pass).result.Units), 2)
	}
	equal(t, "checks", w.checks(), "stackgate (push): success, stackgate (workflow_dispatch): success")
	equal(t, "comments", len(w.Comments), 0)
}

func TestNamedRefsAreFetched(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("old", "plain"), root("app", "fine"))
	w.event, w.ref = "push", "refs/pull/7/head"
	equal(t, "units", len(w.run(result.Pass, "changed-since=main", "base=origin/main").result.Units), 1)
	says(t, "summary", w.run(result.Error, "changed-since=mian").summary, "mian")
}

func TestForksArePreviewed(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "${timestamp()}")+"-- app/backend.tf --\nterraform {\n  backend \"http\" {}\n}")
	w.fromFork()
	s := w.run(result.Fail)
	equal(t, "previewed", s.result.Units[0].Preview, true)
	says(t, "summary", s.summary, "Previewed without credentials", "may not post")
	says(t, "log", s.log, "::error file=app/main.tf,line=")
	w.run(result.Pass, "on-unknown=warn")
	w.push("main", "-- .stackgate.hcl --\nforks = \"fail\"")
	says(t, "summary", w.run(result.Error).summary, "comes from a fork")
}

func TestDependabotGetsTheSameVerdict(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "${timestamp()}"))
	w.Pull.User.Login, w.ReadOnly = gh.String("dependabot[bot]"), true
	s := w.run(result.Pass)
	says(t, "summary", s.summary, "may not post", "!previewed")
	says(t, "log", s.log, "::warning file=app/main.tf,line=")
}

func TestSparseRunner(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "plain"))
	w.Pull.Base.Ref, w.Pull.Base.Repo, w.Pull.Head.Repo = nil, nil, &gh.Repository{Fork: gh.Bool(false)}
	s := w.start()
	s.env = append(s.env, "INPUT_GITHUB-TOKEN=", "GITHUB_TOKEN="+githubtest.Token, "GITHUB_WORKFLOW_REF=", "RUNNER_TEMP="+filepath.Join(s.temp, "new"))
	s.run(result.Fail)
	says(t, "comment", w.comment(), "Encrypt it.", "could not be confirmed", "!previewed")
}

func TestEventsWithSecretsRefuseStrangers(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("app", "fine"), root("app", "plain"))
	w.event, w.ref = "pull_request_target", "refs/heads/main"
	says(t, "summary", w.run(result.Error).summary, "does not contain the pull request")
	w.ref = "refs/pull/7/head"
	w.run(result.Fail)

	w.Pull.Head.Repo = nil
	for _, w.event = range []string{"pull_request_target", "issue_comment", "workflow_run"} {
		s := w.run(result.Error)
		says(t, w.event, s.summary, "refuses")
		equal(t, "units", len(s.result.Units), 0)
	}
}
