package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

// withText makes the module's variable take text, and gives it a default.
const withText = `sed -i 's/{ type = any }/{ default = "default" }/' modules/echo/main.tf`

func extraArguments(command, lines string) string {
	return fmt.Sprintf("terraform {\n  extra_arguments \"x\" {\n    commands = [%q]\n    %s\n  }\n}\ninputs = { v = \"input\" }", command, lines)
}

// Each unit's value is also taken from terragrunt plan, so the expectations are Terragrunt's.
func TestTerragruntJudgesWhatItWouldPlan(t *testing.T) {
	// Terragrunt ignores a unit's own patterns when an include has a terraform block.
	copied := func(name, patterns string) string {
		return fmt.Sprintf("-- live/%s/terragrunt.hcl --\nterraform {\n  source = \"../../modules//echo\"\n  %s\n}\ninputs = { v = \"input\" }\n", name, patterns)
	}
	s := terragruntBox(t,
		unitFile("cli", extraArguments("plan", `env_vars = { TF_CLI_ARGS_plan = "-lock=false -var 'v=two words'" }`)),
		copied("excluded", `exclude_from_copy = ["*.auto.tfvars"]`), "-- live/excluded/a.auto.tfvars --\nv = \"file\"\n",
		copied("hidden", `include_in_copy = [".a.*"]`), "-- live/hidden/.a.auto.tfvars --\nv = \"hidden\"\n",
		unitFile("init", extraArguments("init", `env_vars = { TF_VAR_v = "init" }`)),
		unitFile("json", `inputs = { v = "native" }`), `-- live/json/terragrunt.hcl.json --
{"terraform": {"source": "../../modules//echo"}, "locals": {"a": 1}, "inputs": {"v": "json ${local.a} ${get_env(\"UNSET\", \"b\")}"}}
`, unitFile("null", "inputs = { v = null, undeclared = null }"), "-- live/null/terraform.tfvars --\nv = \"file\"\n",
		unitFile("read", `inputs = { v = try(read_terragrunt_config("../env.hcl").remote_state, "absent") }`), "-- live/env.hcl --\nlocals {}\n",
		"-- modules/echo/.never.auto.tfvars --\nv = \"never\"\n")
	s.shell(withText + `; sed -i 's/{ v = var.v }/{ v = coalesce(var.v, "null") }/' modules/echo/main.tf`)
	want := []string{"cli: two words", "excluded: input", "hidden: hidden", "init: input", "json: json 1 b", "null: null", "read: absent"}
	s.judged(1, "check", want...)
	s.judged(1, "check --preview", want...)
	for _, line := range want {
		name, value, _ := strings.Cut(line, ": ")
		s.shell(fmt.Sprintf(`cd live/%s; TG_TF_PATH=terraform terragrunt plan --no-color | grep -F 'v = "%s"'`, name, value))
	}
}

func TestTerragruntInputsThroughLocalsAndMerges(t *testing.T) {
	s := terragruntBox(t, "-- live/common.hcl --\ndependency \"up\" { config_path = \"../once\" }\ninputs = { v = { other = 1 }, list = dependency.up.outputs.v }\n",
		unitFile("once", "locals { x = { v = { n = 1 } } }\ninputs = local.x"),
		unitFile("twice", "locals { n = 2 }\ninputs = { v = { n = local.n }, other = local.n }"),
		unitFile("deep", "include \"common\" {\n  path = \"../common.hcl\"\n  merge_strategy = \"deep\"\n}\ninputs = { v = { n = 3 }, list = [1] }"))
	s.shell(`sed -i 's/{ v = var.v }/{ v = var.v.n }/' modules/echo/main.tf`)
	r := s.judged(1, "check --preview", "deep: 3", "once: 1", "twice: 2")
	if diff := cmp.Diff([]string{"live/deep/terragrunt.hcl:7", "live/once/terragrunt.hcl:3", "live/twice/terragrunt.hcl:4"}, placesOf(r)); diff != "" {
		t.Error(diff)
	}
}

func TestTerragruntGeneratesAroundUnknowns(t *testing.T) {
	generate := func(lines string) string {
		return "inputs = { v = \"fine\" }\ngenerate \"g\" {\n  path = \"g.tf\"\n  if_exists = \"error\"\n  " + lines + "\n}"
	}
	s := terragruntBox(t, `
-- live/g.tpl --
# for ${account}
%{ if true }resource "terraform_data" "g" { input = { v = "${name}", account = "${account}" } }%{ endif }
-- live/common.hcl --
locals { text = templatefile("g.tpl", { name = "shared", account = get_aws_account_id() }) }
generate "g" {
  path      = "g.tf"
  if_exists = "error"
  contents  = local.text
}
`, unitFile("file", generate(`contents = templatefile("../g.tpl", { name = "file", account = get_aws_account_id() })`)),
		unitFile("shared", `generate = read_terragrunt_config("../common.hcl").generate`+"\n"+`inputs = { v = "fine" }`),
		unitFile("maybe", generate("contents = \"\"\n  disable = get_aws_account_id() == \"1\"")),
		unitFile("typo", `inputs = { v = lowr("A") }`))
	s.shell(withText)
	s.judged(2, "check --preview", "file: file", "maybe: Generated file is not known", "shared: shared", "typo: Call to unknown function")
}

func TestTerragruntErrorInJSONHasItsLine(t *testing.T) {
	s := terragruntBox(t, "-- live/app/terragrunt.hcl.json --\n{\"terraform\": {\"source\": \"../../modules/echo\"},\n\"inputs\": {\"v\": \"${local.none}\"}}\n")
	if d := s.judged(2, "check --preview live", "app: Unsupported attribute").Diagnostics[0]; d.File != "live/app/terragrunt.hcl.json" || d.Line != 2 {
		t.Errorf("the error is at %s:%d", d.File, d.Line)
	}
}

func TestTerragruntVarFileThatNothingLoads(t *testing.T) {
	s := terragruntBox(t, "-- live/app/dev.tfvars --\nv = \"dev\"\n-- live/app/prod.tfvars --\nv = \"prod\"\n-- live/all.tfvars --\nv = \"all\"\n",
		unitFile("app", extraArguments("plan", `arguments = ["-var-file=dev.tfvars"]`)))
	s.judged(1, "check --preview", "app: dev", "app: unknown", "app: unknown")
	var r result.Result
	must(t, json.Unmarshal(s.run(1, "check", "--preview", "--format", "json").stdout.Bytes(), &r))
	// What the message shows can be pasted.
	var shown []string
	for _, f := range r.Findings {
		if _, block, has := strings.Cut(f.Message, "terraform block of live/app/terragrunt.hcl:\n"); has {
			shown = append(shown, block)
		}
	}
	unit := filepath.Join(s.dir, "live", "app", "terragrunt.hcl")
	content, err := os.ReadFile(unit)
	must(t, err)
	must(t, os.WriteFile(unit, []byte(strings.Replace(string(content), "  }\n}", "  }\n"+strings.Join(shown, "\n")+"\n}", 1)), 0o600))
	s.judged(1, "check --preview", "app: prod")
}

func TestTerragruntChoosesTheProgram(t *testing.T) {
	s := terragruntBox(t, unitFile("app", "terraform_binary = \"/usr/local/bin/tofu\"\ninputs = { v = \"fine\" }"))
	ran := func(want string, args ...string) {
		t.Helper()
		logged := s.start(stackgate, append([]string{"check", "--log-level", "debug"}, args...)...)
		must(t, logged.Wait())
		if said := logged.said(); !strings.Contains(said, "product="+want) {
			t.Errorf("%s did not run:\n%s", want, said)
		}
	}
	ran("OpenTofu")
	s.env = append(s.env, "TG_TF_PATH=terraform")
	ran("Terraform")
	ran("OpenTofu", "--terraform", "tofu")
}

func TestTerragruntAssumesTheRole(t *testing.T) {
	s := terragruntBox(t, unitFile("app", `iam_role = "arn:aws:iam::111111111111:role/plan"`+"\n"+`inputs = { v = "fine" }`), `
-- live/app/account.tf --
provider "aws" { region = "us-east-1" }
data "aws_caller_identity" "me" {}
resource "terraform_data" "account" { input = { v = data.aws_caller_identity.me.account_id } }
`)
	s.judged(1, "check --preview", "app: (known after apply)")
	s.judged(2, "check", "app: Cannot assume the role")
	_, env := testenv.Moto(t)
	s.env = append(env, "AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing")
	s.judged(1, "check", "app: 111111111111")
}

func TestTerragruntDependencyOnAStack(t *testing.T) {
	s := terragruntBox(t, dependent("app", "base", "{ v = dependency.up.outputs.network.v + 1 }"), `
-- live/base/terragrunt.stack.hcl --
unit "network" {
  source = "../../catalog/net"
  path   = "vpc"
}
-- catalog/net/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
inputs = { v = 1 }
`)
	s.shell("cd live/base; terragrunt stack generate")
	s.applyUnit("base/.terragrunt-stack/vpc")
	s.judged(1, "check live/app", "app: 2")
}
