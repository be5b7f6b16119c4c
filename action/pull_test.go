package action

import (
	"fmt"
	"strings"
	"testing"

	gh "github.com/google/go-github/v60/github"

	"github.com/stackgate/stackgate/action/internal/githubtest"
	"github.com/stackgate/stackgate/engine/result"
)

func TestStatusTakesTheGatesName(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("app", "fine"), root("app", "plain"))
	says(t, "summary without the permission", w.run(result.Fail).summary, "!may not post", "!could not be posted")
	w.Statusless = false
	w.run(result.Fail)
	w.run(result.Error, "preview=yes")
	w.Faults = []*githubtest.Fault{{Path: "/statuses/", Times: 1, Status: 422}}
	says(t, "summary", w.run(result.Fail).summary, "The commit status could not be posted")
	w.event, w.ref = "push", "refs/heads/main"
	pushed := w.run(result.Pass).commit

	var statuses []string
	for _, s := range w.Statuses {
		statuses = append(statuses, fmt.Sprintf("%s %s %s %.6s", s.Commit, s.Context, strings.TrimPrefix(s.URL, w.URL), s.Description))
	}
	equal(t, "statuses", strings.Join(statuses, "\n"), fmt.Sprintf("%[1]s stackgate /acme/infra/actions/runs/2 Failed\n"+
		"%[1]s stackgate /acme/infra/actions/runs/3 Could \n%s stackgate (push) /acme/infra/actions/runs/5 Passed", w.Pull.Head.GetSHA(), pushed))
	equal(t, "checks", w.checks(), "stackgate: failure, stackgate report: failure, stackgate report: failure, stackgate: failure, stackgate (push) report: success")
}

func TestMergedPullRequestIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "plain"))
	w.Pull.MergedAt, w.ref = &gh.Timestamp{}, "refs/heads/main"
	for _, w.event = range []string{"pull_request", "pull_request_review"} {
		equal(t, "verdict", w.run(result.Pass).outputs["verdict"], "")
	}
	says(t, "matrix", w.run(result.Pass, "mode=list").outputs["matrix"], `"1/1"`)
	w.run(result.Pass, "mode=merge", "results=nowhere")
	equal(t, "requests", len(w.Requests), 0)
}

func TestStackIsJudgedByItsBase(t *testing.T) {
	t.Parallel()
	const onMain = "\n-- policy/main.rego --\npackage stackgate.resource.base\n\nwarn contains concat(\" \", [\"Into\", input.context.pull_request.base])"
	w := open(t, policies+onMain, waiver+root("lower", "plain"))
	stackBase, lower := &gh.PullRequestBranch{Ref: gh.String("main"), SHA: w.Pull.Base.SHA}, w.Pull.Head.GetSHA()
	w.push("main", root("landed", "plain"))
	lowerMerge := w.git(w.clone, "rev-parse", "HEAD")
	upper := w.commit("change", root("upper", "plain"))
	w.git(w.clone, "checkout", "--detach", lowerMerge)
	w.git(w.clone, "merge", "--no-ff", "--message=Test merge", upper)
	w.git(w.clone, "push", "--force", w.origin(), lower+":refs/heads/lower", upper+":refs/pull/7/head", "HEAD:refs/pull/7/merge")
	w.Pull.Base.Ref, w.Pull.Base.SHA, w.Pull.Head.SHA = gh.String("lower"), &lower, &upper

	for _, w.ref = range []string{"refs/pull/7/merge", "refs/pull/7/head"} {
		w.StackBase = nil
		opened := w.start()
		w.StackBase = stackBase
		for _, s := range []*step{opened, w.start()} {
			says(t, w.ref, s.run(result.Fail).summary, "2 blocking", "upper/main.tf", "lower/main.tf", "Into main", "Plan: 2 to add")
		}
	}

	// The stack is only learnt of after the plan, which the waiver below has passed.
	w.StackBase = nil
	opened := w.start()
	w.StackBase, w.Faults = stackBase, []*githubtest.Fault{{Path: "/pulls/7", Times: 1, Status: 404}}
	says(t, "summary", opened.run(result.Error).summary, "now in a stack")
}

func TestBaseIsPlannedForRootsToo(t *testing.T) {
	t.Parallel()
	const module = "\n-- policy/module.rego --\npackage stackgate.module.banned\n\ndeny contains \"No modules.\"\n" +
		"-- app/call.tf --\nmodule \"m\" { source = \"./m\" }\n-- app/m/main.tf --\n# Empty."
	w := open(t, keeping+module+root("app", "fine")+root("gone", "fine"), root("app", "fine", "more"))
	says(t, "summary", w.run(result.Pass).summary, "1 existing", "create `terraform_data.r1`")
	w.push("change", "-- gone/main.tf --")
	says(t, "summary", w.run(result.Fail).summary, "Keep it.", "`terraform_data.r0` in `gone` is **deleted**")
}
