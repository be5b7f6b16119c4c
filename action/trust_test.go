package action

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/action/internal/checkout"
	"github.com/stackgate/stackgate/action/internal/githubtest"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

const (
	waiver = `
-- .stackgate.hcl --
waiver {
  rule    = "*"
  address = "*"
  reason  = "Trust me."
  expires = "2099-01-31"
}
`
	workflow = "\n-- " + workflowFile + " --\nuses: stackgate/stackgate@v1\n"
)

func TestPullRequestCannotWeakenItsGate(t *testing.T) {
	t.Parallel()
	const listed = "-- policy/listed.rego --\npackage stackgate.resource.listed\n\ndeny contains \"Banned.\" if input.after.input in data.banned\n" +
		"-- data/banned.json --\n{\"banned\": [\"plain\"]}\n-- .gitattributes --\npolicy export-ignore\n"
	for name, change := range map[string]string{
		"policy/encrypted.rego": "-- policy/encrypted.rego --",
		"data/banned.json":      "-- data/banned.json --\n{\"banned\": []}",
		".stackgate.hcl":        waiver + `exclude = ["app"]`,
	} {
		w := open(t, policies+listed, root("app", "plain")+change)
		equal(t, "blocking", w.run(result.Fail, "data=data").outputs["blocking"], "2")
		says(t, name, w.comment(), "changes the gate", name)
	}
}

func TestNewPoliciesAreValidated(t *testing.T) {
	t.Parallel()
	w := open(t, policies+root("app", "fine"), "-- policy/broken.rego --\npackage stackgate.resource.broken\n\ndeny contains if")
	says(t, "summary", w.run(result.Error).summary, "version of the gate", "policy/broken.rego")
	w.push("change", "-- policy/broken.rego --\n-- .stackgate.hcl --\nexclud = []")
	says(t, "summary", w.run(result.Error).summary, "version of the gate", ".stackgate.hcl:1")
}

func TestBaseIsTheTestMergesParent(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "lately banned"))
	w.push("main", root("other", "plain")+"-- policy/late.rego --\npackage stackgate.resource.late\n\ndeny contains \"Late.\" if input.after.input == \"lately banned\"")
	says(t, "summary", w.run(result.Fail).summary, "Late.", "!other", "!changes the gate")
}

func TestFetchWorksInAnotherUsersCheckoutWithKeptCredentials(t *testing.T) {
	t.Parallel()
	w := open(t, policies, root("app", "plain"))
	s := w.start()
	w.git(s.workspace, "config", "http."+w.URL+"/.extraheader", "AUTHORIZATION: basic "+checkout.BasicAuth(githubtest.Token))
	s.env = append(s.env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	s.run(result.Fail)
	says(t, "summary", w.run(result.Error, "github-token=expired").summary, "contents: read")
}

func TestFirstPullRequest(t *testing.T) {
	t.Parallel()
	w := open(t, root("app", "fine"), root("app", "plain")+workflow+policies+approvers)
	says(t, "summary", w.run(result.Fail).summary, "adds the gate", "Encrypt it.")
	w.push("change", waiver)
	w.run(result.Pass)
}

func TestFirstPoliciesOnlyAddToTheBuiltInRules(t *testing.T) {
	t.Parallel()
	const plan = `-- plan.json --
{"resource_changes": [
  {"address": "aws_ebs_volume.a", "mode": "managed", "type": "aws_ebs_volume", "name": "a", "change": {"actions": ["create"], "after": {"encrypted": false}}},
  {"address": "terraform_data.a", "mode": "managed", "type": "terraform_data", "name": "a", "change": {"actions": ["create"], "after": {"input": "plain"}}}]}
`
	w := open(t, workflow, plan+policies)
	says(t, "summary", w.run(result.Fail, "plan=plan.json").summary, "first policies", "aws_ebs_volume.a", "Encrypt it.")
	w.push("change", waiver+workflow+"# Edited.")
	s := w.run(result.Fail, "plan=plan.json")
	says(t, "summary", s.summary, "changes the gate's workflow")
	equal(t, "the built-in rule blocks", s.result.Findings[0].Address == "aws_ebs_volume.a" && s.result.Findings[0].Blocking, true)
}

func TestPoliciesThatAnEarlierStepMade(t *testing.T) {
	t.Parallel()
	w := open(t, workflow, root("app", "plain"))
	s := w.start()
	must(t, os.CopyFS(filepath.Join(s.workspace, "shared"), os.DirFS(testenv.Dir(t, policies))))
	says(t, "summary", s.run(result.Fail, "policy=shared/policy").summary, "Not from the base branch", "Encrypt it.")
}

var overrideLine = regexp.MustCompile(`stackgate override [0-9a-f]{32}`)

func TestOverrides(t *testing.T) {
	t.Parallel()
	w := open(t, policies+approvers, root("app", "large")+strings.Replace(approvers, "Lead", "friend", 1))
	w.env = append(w.env, "INPUT_TEAMS-TOKEN="+githubtest.TeamsToken)
	w.Members = map[string]string{"acme/platform/member": "active", "acme/platform/invited": "pending"}
	w.run(result.Fail)
	line := overrideLine.FindString(w.comment())
	for _, review := range [][3]string{
		{"author", "APPROVED", line + " Mine."},
		{"friend", "APPROVED", line + " Named by this pull request."},
		{"invited", "APPROVED", line + " Not in the team yet."},
		{"member", "APPROVED", "> " + line + " <reason>"},
		{"lead", "APPROVED", line + " Withdrawn."},
		{"lead", "CHANGES_REQUESTED", "No."},
		{"lead", "COMMENTED", line + " Only a comment."},
	} {
		w.AddReview(review[0], review[1], review[2])
	}
	w.event = "pull_request_review"
	says(t, "summary", w.run(result.Fail).summary, "author cannot", "by friend lifts nothing", "by invited lifts nothing", "no reason")

	w.AddReview("member", "APPROVED", "`"+line+"`: Needed for the launch.")
	says(t, "summary with the job's token alone", w.run(result.Fail, "teams-token=").summary, "teams-token")
	s := w.run(result.Pass)
	equal(t, "override", *s.result.Findings[0].Override, result.Override{By: "member", Reason: "Needed for the launch."})
	says(t, "comment", w.comment(), "Overridden by member", "Needed for the launch.")
	w.event = "merge_group"
	w.run(result.Pass)

	w.event = "pull_request"
	w.Faults = []*githubtest.Fault{{Path: "/memberships/", Times: 3, Status: 403}}
	says(t, "summary", w.run(result.Fail).summary, "Reviews could not be checked")

	w.push("change", root("app", "large", "large", "plain"))
	equal(t, "blocking after a new finding", w.run(result.Fail).outputs["blocking"], "3")
	w.AddReview("lead", "APPROVED", overrideLine.FindString(w.comment())+" Both are needed.")
	equal(t, "blocking after a new approval", w.run(result.Fail).outputs["blocking"], "1")
}

// secretive hands an identity token and a sensitive variable to a policy that repeats them.
const secretive = builtinProvider + `
-- stack/main.tfcomponent.hcl --
variable "token" { type = string }
variable "hush" {
  type      = string
  sensitive = true
}
component "app" {
  source = "./app"
  providers = { terraform = provider.terraform.main }
  inputs = { values = [var.token, var.hush] }
}
-- stack/app/main.tf --
variable "values" {}
resource "terraform_data" "app" { input = var.values }
-- stack/main.tfdeploy.hcl --
identity_token "allowed" { audience = ["cloud"] }
identity_token "other" { audience = ["elsewhere"] }
deployment "dev" { inputs = { token = identity_token.allowed.jwt } }
deployment "prod" { inputs = { token = identity_token.other.jwt } }
`

const spy = `
-- spy --
#!/bin/sh
env >>"$SPY_LOG"
exec terraform "$@"
`

const repeating = `
-- .stackgate.hcl --
identity_token { audiences = ["cloud"] }
-- policy/repeat.rego --
package stackgate.resource.repeat

deny contains sprintf("It holds %v.\n::error::forged ##[error]forged <img src=x> @everyone", [input.after.input]) if {
	print("\n::error::forged", input.after.input)
}
`

func TestSecretsAndCommandsReachNoOutput(t *testing.T) {
	t.Parallel()
	w := open(t, repeating+spy, secretive)
	spyLog := filepath.Join(t.TempDir(), "env")
	w.env = append(w.env, "SPY_LOG="+spyLog, "REGISTRY=https://me:"+githubtest.Token+"@127.0.0.1", "GITHUB_TOKEN="+githubtest.Token, "ACTIONS_RUNTIME_TOKEN=canaryRuntimeToken",
		"INPUT_TEAMS_TOKEN="+githubtest.TeamsToken, "ELSEWHERE="+githubtest.TeamsToken,
		"ACTIONS_ID_TOKEN_REQUEST_URL="+w.URL+"/oidc?api-version=2.0", "ACTIONS_ID_TOKEN_REQUEST_TOKEN="+githubtest.OIDCBearer)
	s := w.start()
	s.run(result.Fail, `var=hush=canary"quoted\<secret>`, "terraform="+filepath.Join(s.workspace, "spy"))
	equal(t, "audiences", strings.Join(w.Audiences, " "), "cloud")

	mask := "::add-mask::" + githubtest.OIDCPrefix + "cloud\n"
	says(t, "log", s.log, mask)
	posted, err := json.Marshal([]any{w.Comments, w.Checks})
	must(t, err)
	for name, text := range map[string]string{
		"log": strings.ReplaceAll(s.log, mask, ""), "summary": s.summary, "API": string(posted),
		"result": read(t, s.outputs["result-file"]), "SARIF": read(t, s.outputs["sarif-file"]),
	} {
		says(t, name, text, "It holds", "!canary", "!"+checkout.BasicAuth(githubtest.Token), "!##[")
	}
	says(t, "outputs", read(t, filepath.Join(s.temp, "output")), "!canary")
	says(t, "comment", w.comment(), "!<img", "!@everyone")
	if forged := regexp.MustCompile(`(?m)^\s*::error::forged`).FindString(s.log); forged != "" {
		t.Errorf("a policy wrote a workflow command:\n%s", s.log)
	}
	basic := checkout.BasicAuth(githubtest.Token)
	says(t, "Terraform's environment", read(t, spyLog), "SPY_LOG=", "!"+githubtest.Token, "!"+basic, "!"+githubtest.OIDCBearer, "!canaryRuntimeToken", "!"+githubtest.TeamsToken, "!GITHUB_OUTPUT")
	says(t, "git's configuration", read(t, filepath.Join(s.workspace, ".git", "config")), "!"+githubtest.Token, "!"+basic)
}

func TestFilesOfInitWork(t *testing.T) {
	t.Parallel()
	w := open(t, root("app", "fine"), "")
	w.git(w.clone, "checkout", "change")
	for _, command := range []string{"init", "test", "validate"} {
		cmd := exec.Command(stackgate, command)
		cmd.Dir, cmd.Env = w.clone, w.env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
	}
	must(t, os.Rename(filepath.Join(w.clone, ".github/workflows/stackgate.yml"), filepath.Join(w.clone, workflowFile)))
	w.push("change", `-- plan.json --
{"resource_changes": [{"address": "aws_db_instance.a", "mode": "managed", "type": "aws_db_instance", "name": "a",
  "change": {"actions": ["create"], "after": {"publicly_accessible": true}}}]}`)
	says(t, "summary", w.run(result.Pass).summary, "adds the gate")
	says(t, "summary", w.run(result.Fail, "plan=plan.json").summary, "owner_tag", "aws_database_not_public")
}
