package action

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

const (
	// excusable passes anything once the data or another package says so.
	excusable = "\n-- policy/excusable.rego --\npackage stackgate.resource.excusable\n\ndefault excused := false\n\nexcused := data.excuse\n\ndeny contains \"Denied.\" if not excused\n"
	excuse    = "package excuse\n\nall := true\n"
	keeping   = "\n-- policy/keep.rego --\n# METADATA\n# custom:\n#   actions: [delete]\npackage stackgate.resource.keep\n\ndeny contains \"Keep it.\"\n"
)

// state holds the resource r0 of root, in a module or not.
func state(file, module string) string {
	return "\n-- " + file + " --\n" + `{"version": 4, "terraform_version": "1.10.0", "serial": 1, "lineage": "x", "resources": [{` + module + `
"mode": "managed", "type": "terraform_data", "name": "r0", "provider": "provider[\"terraform.io/builtin/terraform\"]",
"instances": [{"attributes": {"id": "1", "input": {"value": "plain", "type": "string"}, "output": {"value": "plain", "type": "string"}}}]}]}
`
}

func TestFilesThatInputsNameExcuseNothing(t *testing.T) {
	t.Parallel()
	for input, change := range map[string]string{
		"config=gate.hcl":     strings.Replace(waiver, ".stackgate.hcl", "gate.hcl", 1),
		"data=data":           "-- data/excuse.json --\n{\"excuse\": true}",
		"policy=policy\nmore": "-- more/excuse.rego --\n" + excuse,
	} {
		w := open(t, excusable, root("app", "plain")+change)
		says(t, input, w.run(result.Fail, input).summary, "changes the gate", "Denied.")
	}
}

func TestPullRequestCannotAddToWhatAnEarlierStepMade(t *testing.T) {
	t.Parallel()
	w := open(t, workflow, root("app", "plain")+"-- shared/policy/excuse.rego --\n"+excuse+"-- .gitignore --\n/policy")
	for dir, input := range map[string]string{"shared": "policy=shared/policy", ".": "policy="} {
		s := w.start()
		must(t, os.CopyFS(filepath.Join(s.workspace, dir), os.DirFS(testenv.Dir(t, excusable))))
		says(t, input, s.run(result.Fail, input).summary, "Denied.")
	}
}

func TestRenamedWorkflowIsNoFirstGate(t *testing.T) {
	t.Parallel()
	w := open(t, strings.Replace(workflow, "gate.yml", "old.yml", 1)+root("app", "fine"), "-- .github/workflows/old.yml --"+workflow+waiver)
	says(t, "summary", w.run(result.Pass).summary, "excuse nothing")
}

func TestLinksLeadNowhereNew(t *testing.T) {
	t.Parallel()
	w := open(t, policies+"-- weak/a.rego --\npackage stackgate.resource.a\n\nwarn contains \"Mind.\""+root("app", "plain")+root("other", "fine"),
		"-- policy -> weak --")
	s := w.start()
	linked := filepath.Join(s.temp, "workspace")
	must(t, os.Symlink(s.workspace, linked))
	s.env = append(s.env, "GITHUB_WORKSPACE="+linked)
	s.run(result.Fail, "policy="+filepath.Join(linked, "policy"), "block-existing=true")

	w.push("change", "-- app -> other --")
	for _, input := range []string{"path=app", "working-directory=app"} {
		says(t, input, w.run(result.Error, input).summary, "changes where app leads")
	}
}

func TestProgramComesFromTheBase(t *testing.T) {
	t.Parallel()
	const liar = "#!/bin/sh\nterraform \"$@\" | sed s/plain/other/g\n"
	w := open(t, policies+"-- tf --\n#!/bin/sh\nexec terraform \"$@\"", root("app", "plain")+"-- tf --\n"+liar+"-- new --\n"+liar)
	w.run(result.Fail, "terraform=./tf")
	says(t, "summary", w.run(result.Error, "terraform=./new").summary, "the base branch lacks")
}

func TestCommittedStateExcusesNothing(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "plain")+state("app/terraform.tfstate", ""))
	says(t, "summary", w.run(result.Fail).summary, "changes state")

	base := keeping + stack("a", "b") + state("stack/state/prod.tfstate", `"module": "module.app",`)
	const emptied = "-- stack/state/prod.tfstate --\n{\"version\": 4, \"terraform_version\": \"1.10.0\", \"resources\": []}"
	w = open(t, base+"-- .stackgate.hcl --\ntarget \"stack\" { state = \"state\" }", emptied+"\n-- stack/app/new.tf --\n# New.")
	for _, input := range []string{"state=stack/state", "state="} {
		says(t, input, w.run(result.Fail, input, "deployment=prod").summary, "Keep it.")
	}
}

func TestPoliciesInASubmodule(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "fine"))
	w.env = append(w.env, "GIT_ALLOW_PROTOCOL=file:http")
	shared := testenv.Dir(t, excusable)
	w.git(shared, "init")
	w.git(shared, "add", ".")
	w.git(shared, "commit", "--message=Deny")
	w.git(w.clone, "checkout", "main")
	w.git(w.clone, "submodule", "add", "file://"+shared, "policy/shared")
	w.commit("main", "")
	w.git(w.clone, "checkout", "change")
	w.git(w.clone, "merge", "main")
	w.git(shared, "rm", "-r", "policy")
	w.git(shared, "commit", "--message=Allow")
	w.git(filepath.Join(w.clone, "policy/shared"), "pull")
	w.push("change", "")

	says(t, "summary", w.run(result.Error).summary, "submodules: true")
	s := w.start()
	w.git(s.workspace, "submodule", "update", "--init", "--depth=1")
	says(t, "summary", s.run(result.Fail).summary, "Denied.")
}
