package action

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/action/internal/githubtest"
	"github.com/stackgate/stackgate/engine/result"
)

// interrupting is a Terraform that signals the Action, as a runner does when a job is cancelled.
const interrupting = `
-- terraform --
#!/bin/sh
[ "$1" = version ] && exec terraform "$@"
[ -z "$SIGNAL" ] || kill -"$SIGNAL" $PPID
exec sleep 600
`

func TestStoppedRunsNeverPass(t *testing.T) {
	t.Parallel()
	w := open(t, policies+interrupting, root("app", "fine"))
	s := w.start()
	s.env = append(s.env, "SIGNAL=INT")
	s.run(result.Error, "terraform=./terraform")
	equal(t, "checks of a cancelled run", w.checks(), "")
	says(t, "summary", w.run(result.Error, "terraform=./terraform", "timeout=2s").summary, "timeout of 2s has passed")
	equal(t, "checks after a timeout", w.checks(), "stackgate: failure")
}

func TestBrokenEventIsAnError(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "fine"))
	for _, payload := range []string{"", "{}", `{"pull_request": {"number": 7, "head": {"sha": "--all"}}}`} {
		s := w.start()
		must(t, os.WriteFile(s.payload, []byte(payload), 0o600))
		says(t, "summary", s.run(result.Error).summary, "cannot be read")
	}
	equal(t, "checks", w.checks(), "")
}

func TestManyDeploymentsTakeFewRequests(t *testing.T) {
	t.Parallel()
	var deployments string
	for i := range 40 {
		deployments += fmt.Sprintf("deployment \"d%d\" { inputs = { value = \"fine\" } }\n", i)
	}
	w := open(t, policies, stack("fine", "plain")+deployments)
	w.run(result.Fail)
	equal(t, "the first deployment", w.Checks[1].GetName(), "stackgate / stack / prod")
	says(t, "check", w.Checks[0].Output.GetSummary(), "28 of 42 deployments")
	equal(t, "requests", len(w.Requests), 34)
}

func TestFailingToPostKeepsTheVerdict(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "plain"))
	w.Faults = []*githubtest.Fault{{Times: 100, Status: 429, Header: map[string]string{"Retry-After": "0"}}}
	s := w.run(result.Fail)
	says(t, "summary", s.summary, "The check run could not be posted", "The comment could not be posted")
	says(t, "log", s.log, "::error file=app/main.tf,line=2,")

	w.Faults = []*githubtest.Fault{{Method: "POST", Path: "/comments", Times: 1, Status: 502, Landed: true}, {Method: "POST", Path: "/check-runs", Times: 1, Landed: true}}
	says(t, "summary", w.run(result.Fail).summary, "!could not be posted")
	says(t, "comment", w.comment(), "Failed")
	equal(t, "checks", w.checks(), "stackgate: failure")
}

func TestUnsavedResultIsAnError(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "fine"))
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	says(t, "summary", w.run(result.Error, "output="+filepath.Join(file, "report")).summary, "could not be saved")
}

func TestManyFindingsTakeFewRequests(t *testing.T) {
	t.Parallel()
	const lines, instances = 1250, 4
	var code, changes []string
	for i := range lines {
		code = append(code, fmt.Sprintf(`resource "terraform_data" "r%d" { count = %d }`, i, instances))
		for n := range instances {
			changes = append(changes, fmt.Sprintf(`{"address": "terraform_data.r%[1]d[%[2]d]", "mode": "managed", "type": "terraform_data", "name": "r%[1]d", `+
				`"index": %[2]d, "change": {"actions": ["create"], "after": {"input": "plain"}}}`, i, n))
		}
	}
	w := open(t, policies, "-- app/main.tf --\n"+strings.Join(code, "\n")+"\n-- plan.json --\n{\"resource_changes\": ["+strings.Join(changes, ",")+"]}")
	s := w.run(result.Fail, "plan=plan.json", "path=app")
	equal(t, "blocking", s.outputs["blocking"], "5000")
	equal(t, "annotations", w.Checks[0].Output.GetAnnotationsCount(), 1000)
	says(t, "check", w.Checks[0].Output.GetSummary(), "gravest 1000 of 1250")
	says(t, "comment", w.comment(), "5000 blocking findings", "not shown")
	if t.Logf("%d requests", len(w.Requests)); len(w.Requests) > 40 {
		t.Errorf("%d requests: %q", len(w.Requests), w.Requests)
	}

	w.ReadOnly = true
	log := w.run(result.Fail, "plan=plan.json", "path=app").log
	equal(t, "workflow annotations", strings.Count(log, "\n::error "), 10)
	says(t, "log", log[len(log)-2000:], "1241 more annotations")
}
