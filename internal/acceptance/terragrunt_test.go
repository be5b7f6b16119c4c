package acceptance

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

// terragruntBase has a module whose one resource holds its variable, and a rule that says what that is.
const terragruntBase = `
-- live/root.hcl --
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
}
terraform { source = "${get_parent_terragrunt_dir()}/../modules//echo" }
-- modules/echo/main.tf --
variable "v" { type = any }

resource "terraform_data" "echo" {
  input = { v = var.v }
}

output "v" { value = var.v }
-- policy/say.rego --
package stackgate.resource.say

deny contains {"msg": sprintf("%v", [input.after.input.v]), "attribute": "input.v"} if input.after.input.v != "fine"
`

// unitFile is a unit that includes the root, with more lines from its third.
func unitFile(name, rest string) string {
	return fmt.Sprintf("-- live/%s/terragrunt.hcl --\ninclude \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n\n%s\n", name, rest)
}

func dependent(name, on, inputs string) string {
	return unitFile(name, fmt.Sprintf("dependency \"up\" {\n  config_path  = \"../%s\"\n  mock_outputs = { v = \"fine\" }\n}\ninputs = %s", on, inputs))
}

func terragruntBox(t *testing.T, files ...string) *sandbox {
	t.Parallel()
	return newSandbox(t, terragruntBase+strings.Join(files, ""))
}

func (s *sandbox) applyUnit(name string) {
	s.shell("cd live/" + name + " && TG_TF_PATH=terraform terragrunt apply -auto-approve")
}

// judged runs a command, and compares its findings and errors as "target: what".
func (s *sandbox) judged(exit int, command string, want ...string) (r result.Result) {
	s.t.Helper()
	must(s.t, json.Unmarshal(s.run(exit, append(strings.Fields(command), "--format", "json")...).stdout.Bytes(), &r))
	var got []string
	for _, f := range r.Findings {
		switch {
		case f.Outcome == result.OutcomeUnknown:
			f.Message = "unknown"
		case f.Existing:
			f.Message += " (existing)"
		}
		got = append(got, strings.TrimPrefix(f.Target, "live/")+": "+f.Message)
	}
	for _, d := range r.Diagnostics {
		if d.Severity == result.SeverityError {
			got = append(got, strings.TrimPrefix(d.Target, "live/")+": "+d.Summary)
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s\n%+v", command, diff, r.Diagnostics)
	}
	return r
}

func (s *sandbox) lists(command string, want ...string) {
	s.t.Helper()
	var got []string
	for line := range strings.Lines(s.run(0, strings.Fields(command)...).stdout.String()) {
		if name := strings.Fields(line)[0]; strings.Contains(name, "/") {
			got = append(got, name)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", command, diff)
	}
}

func placesOf(r result.Result) (places []string) {
	for _, f := range r.Findings {
		places = append(places, fmt.Sprintf("%s:%d", f.File, f.Line))
	}
	slices.Sort(places)
	return places
}

const commitAll = "git init -q; printf '.terragrunt-*\n.terraform*\n' > .gitignore; git add -A; git commit -qm step"

func TestTerragruntFindingsPointAtInputs(t *testing.T) {
	s := terragruntBox(t,
		unitFile("own", "inputs = merge({ other = 1 }, {\n  v = \"a\"\n})"),
		unitFile("computed", "locals { x = \"b\" }\ninputs = { v = jsonencode(upper(local.x)) }"), `
-- live/many/terragrunt.stack.hcl --
unit "one" {
  source = "../../catalog/echo"
  path   = "one"
  values = { v = 3 }
}
-- catalog/echo/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
inputs = { v = values.v }
`)
	s.shell(`sed -i 's/type = any/type = string/' modules/echo/main.tf; sed -i 's/jsonencode//' live/computed/terragrunt.hcl`)
	for _, command := range []string{"check", "check --preview"} {
		r := s.judged(1, command, "computed: B", "many/.terragrunt-stack/one: 3", "own: a")
		if diff := cmp.Diff([]string{"live/many/terragrunt.stack.hcl:4", "live/own/terragrunt.hcl:4", "modules/echo/main.tf:4"}, placesOf(r)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", command, diff)
		}
	}
	s.lists("list live/many/.terragrunt-stack/one", "live/many/.terragrunt-stack/one")
}

func TestTerragruntDependencyFromPlanOrState(t *testing.T) {
	s := terragruntBox(t, unitFile("net", "inputs = { v = 1 }"), dependent("app", "net", "{ v = dependency.up.outputs.v + 10 }"), unitFile("zoo", "inputs = { v = 0 }"))
	s.applyUnit("net")
	s.shell(commitAll + "; sed -i 's/v = 1/v = 2/' live/net/terragrunt.hcl")
	s.judged(1, "check --changed-since HEAD", "app: 12", "net: 2")
	s.judged(1, "check --shard 1/3", "app: 12")
	s.judged(1, "check live/app", "app: 11")
	r := s.judged(0, "check --preview live/app", "app: unknown")
	if waits, _ := json.Marshal(r.Findings[0].WaitsFor); string(waits) != `["dependency.up.outputs.v"]` {
		t.Errorf("waits for %s", waits)
	}
	s.judged(1, "audit live/net", "net: 1")
}

func TestTerragruntBrokenUnitsLeaveTheOthers(t *testing.T) {
	s := terragruntBox(t, dependent("a", "b", "{ v = 1 }"), dependent("b", "a", "{ v = 1 }"), dependent("lost", "nowhere", "{ v = 1 }"),
		unitFile("corrupt", "inputs = { v = 1 }"), "-- live/corrupt/terraform.tfstate --\n{\n", dependent("reader", "corrupt", "{ v = dependency.up.outputs.v }"),
		unitFile("typed", ""), unitFile("typo", "input = { v = 1 }"), unitFile("good", "inputs = { v = 1 }"))
	static := []string{"a: Cycle of dependencies", "b: Cycle of dependencies", "lost: Dependency not found", "typo: Unknown Terragrunt setting"}
	s.judged(2, "check live/a live/b live/lost live/reader live/typo live/good",
		slices.Sorted(slices.Values(append(static, "good: 1", "reader: Cannot read a dependency's outputs")))...)
	s.shell("sed -i 's|../nowhere|../typed|; s/v = 1/v = dependency.up.outputs.v/' live/lost/terragrunt.hcl")
	s.judged(2, "check live/lost live/typed", "lost: unknown", "typed: No value for required variable")
	s.judged(2, "check live/good --terragrunt ./none", "good: Cannot find Terragrunt")
	if said := s.run(2, "validate").said(); !strings.Contains(said, "live/a -> live/b -> live/a") || !strings.Contains(said, `Did you mean "inputs"`) {
		t.Errorf("validate says:\n%s", said)
	}
}

func TestTerragruntRunsCommandsOnlyInARealPlan(t *testing.T) {
	ran := filepath.Join(t.TempDir(), "ran")
	s := terragruntBox(t, unitFile("app", "locals { read = read_terragrunt_config(\"../env.hcl\") }\ninputs = { v = local.read.locals.n }"),
		fmt.Sprintf("-- live/env.hcl --\nlocals { n = run_cmd(\"sh\", \"-c\", \"echo >> %s; touch litter; git log --format=%%s\") }\n", ran))
	s.shell(fmt.Sprintf(`echo 'locals { also = run_cmd("sh", "-c", "echo >> %s") }' >> live/root.hcl; sed -i 's/type = any/type = string/' modules/echo/main.tf; %s`, ran, commitAll))
	s.lists("list", "live/app")
	s.run(0, "validate")
	s.judged(0, "check --preview", "app: unknown")
	if _, err := os.Stat(ran); err == nil {
		t.Fatal("a command ran")
	}
	s.judged(1, "check", "app: step")
	if lines, _ := os.ReadFile(ran); len(lines) != 2 {
		t.Errorf("the two commands ran %d times", len(lines))
	}
}

func TestTerragruntHidesDecryptedValues(t *testing.T) {
	encrypted, err := os.ReadFile("testdata/terragrunt/secrets.yaml")
	must(t, err)
	s := terragruntBox(t, "-- live/app/secrets.yaml --\n"+string(encrypted),
		unitFile("app", `locals { s = yamldecode(sops_decrypt_file("secrets.yaml")) }`+"\n"+`inputs = { v = [local.s.motto, upper(local.s.spare)] }`))
	s.judged(1, "check --preview", `app: ["(known after apply)", "(known after apply)"]`)
	s.judged(2, "check", "app: Error in function call")
	// The key is 32 bytes of 0x42.
	s.env = append(s.env, "SOPS_AGE_KEY=AGE-SECRET-KEY-1"+strings.Repeat("GFPYYSJZ", 6)+"GFPQ4EGAEX")
	for _, command := range []string{"check --show-values", "inspect"} {
		said := strings.ToLower(s.run(map[bool]int{true: 1}[command != "inspect"], strings.Fields(command)...).said())
		if strings.Contains(said, "walrus") || strings.Contains(said, "heron") || !strings.Contains(said, "(sensitive)") {
			t.Errorf("%s says:\n%s", command, said)
		}
	}
}

func TestTerragruntVariablesHaveTerraformsOrder(t *testing.T) {
	extra := func(lines string) string {
		return "inputs = { v = 1 }\nterraform {\n  extra_arguments \"x\" {\n    commands = get_terraform_commands_that_need_vars()\n" + lines + "\n  }\n}"
	}
	s := terragruntBox(t, "-- live/shared.tfvars --\nv = 3\n",
		unitFile("auto", "inputs = { v = 1 }"), "-- live/auto/terraform.tfvars --\nv = 2\n",
		unitFile("files", extra(`required_var_files = ["${get_terragrunt_dir()}/../shared.tfvars"]`+"\n"+`optional_var_files = ["none.tfvars"]`)),
		unitFile("flag", extra(`arguments = ["-lock-timeout=1m", "-var", "v=4"]`)),
		unitFile("env", extra(`env_vars = { TF_VAR_v = "5" }`)),
		unitFile("text", `inputs = { v = "[6]", undeclared = 1 }`))
	s.shell(commitAll)
	s.judged(1, "check", "auto: 2", "env: 5", "files: 3", "flag: 4", "text: [6]")
	s.shell("echo 'v = 7' > live/shared.tfvars")
	s.judged(1, "check --preview --changed-since HEAD", "files: 7")
}

func TestTerragruntDecidesWhatIsKnown(t *testing.T) {
	s := terragruntBox(t, unitFile("net", `inputs = { v = "\"fine\"" }`),
		dependent("merged", "net", `merge(dependency.up.outputs, { v = 1 })`),
		dependent("hidden", "net", `merge({ v = 1 }, dependency.up.outputs)`),
		dependent("compared", "net", `{ v = dependency.up.outputs.v == "fine" }`),
		dependent("generated", "net", `{ v = "\"fine\"" }
generate "more" {
  path      = "more.tf"
  if_exists = "error"
  contents  = <<-EOT
    resource "terraform_data" "known" { input = { v = "${basename(get_terragrunt_dir())}" } }
    resource "terraform_data" "waits" { input = { v = "${dependency.up.outputs.v}" } }
  EOT
}`), dependent("counted", "net", `{ v = dependency.up.outputs.v }`),
		"-- live/counted/more.tf --\nresource \"terraform_data\" \"each\" { count = length(var.v) }\n")
	r := s.judged(1, "check", "compared: unknown", "counted: unknown", "generated: generated", "generated: unknown", "hidden: unknown", "merged: 1")
	if !slices.Contains(placesOf(r), "live/generated/terragrunt.hcl:12") {
		t.Errorf("no finding points into the generate block: %v", placesOf(r))
	}
}

func TestTerragruntBaseAndSelection(t *testing.T) {
	s := terragruntBox(t, unitFile("old", "inputs = { v = 1 }"), unitFile("edited", "inputs = { v = 2 }"), unitFile("gone", "inputs = { v = 3 }"))
	s.shell(commitAll + "; sed -i 's/v = 2/v = 4/' live/edited/terragrunt.hcl; rm -r live/gone; echo '# more' >> modules/echo/main.tf")
	r := s.judged(1, "check --preview --base HEAD --changed-since HEAD", "edited: 4", "old: 1 (existing)")
	if r.Changes.Remove != 1 {
		t.Errorf("%d deletes, want that of the removed unit", r.Changes.Remove)
	}
}

func TestTerragruntUnitCannotLeaveTheGateAsATemplate(t *testing.T) {
	s := terragruntBox(t, unitFile("prod", "inputs = { v = 1 }"), "-- app/main.tf --\nresource \"terraform_data\" \"a\" {}\n")
	s.shell(commitAll + "; touch app/terragrunt.hcl")
	s.judged(0, "check --preview --base HEAD app")
	s.shell(`printf 'unit "a" {\n  source = "./prod"\n  path = "a"\n}\n' > live/terragrunt.stack.hcl`)
	s.judged(2, "check --preview --base HEAD live", ".terragrunt-stack/a: 1", "prod: A target is no longer checked")
}

func TestTerragruntFilesAsPeopleSaveThem(t *testing.T) {
	unit := "locals {\n  n = <<-EOT\n    ${get_env(\"UNSET\", \"1\")}\n  EOT\n}\ninputs = { v = trimspace(local.n) }"
	s := terragruntBox(t, unitFile("crlf", unit), unitFile("utf16", unit))
	s.shell(`cd live; sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' root.hcl crlf/terragrunt.hcl; iconv -f UTF-8 -t UTF-16 utf16/terragrunt.hcl > wide; mv wide utf16/terragrunt.hcl`)
	s.judged(1, "check --preview", "crlf: 1", "utf16: 1")
}

func TestTerragruntFindsOnlyUnits(t *testing.T) {
	s := terragruntBox(t, `
-- legacy/terragrunt.hcl --
remote_state {
  backend = "local"
  config  = { path = "${get_terragrunt_dir()}/state" }
}
terraform { source = "../../modules/backed" }
-- legacy/app/terragrunt.hcl --
include { path = find_in_parent_folders() }
-- modules/backed/main.tf --
terraform {
  backend "local" {}
}
module "echo" {
  source = "../echo"
  v      = 1
}
-- plain/inline/terragrunt.hcl --
inputs = { v = { a = 2 } }
-- plain/inline/main.tf --
variable "v" {}
resource "terraform_data" "untyped" { input = { v = "${var.v}!" } }
-- nest/terragrunt.stack.hcl --
stack "eu" {
  source = "../catalog/region"
  path   = "eu"
  values = { n = 3 }
}
-- catalog/region/terragrunt.stack.hcl --
unit "db" {
  source = "${get_repo_root()}/catalog/db"
  path   = "db"
  values = { v = values.n }
}
-- catalog/db/terragrunt.hcl --
terraform { source = "${get_repo_root()}/modules//echo" }
inputs = values
-- catalog/unused/terragrunt.hcl --
inputs = { v = values.v }
`)
	s.shell(commitAll)
	const nested = "nest/.terragrunt-stack/eu/.terragrunt-stack/db"
	s.judged(1, "check", "legacy/app: 1", nested+": 3", `plain/inline: {"a":2}!`)
	s.shell("cd nest && terragrunt stack generate && echo '# more' >> ../catalog/db/terragrunt.hcl")
	s.lists("list", "legacy/app", nested, "plain/inline")
	s.lists("list --changed-since HEAD", nested)
}

func TestTerragruntRemoteModuleAndCachedState(t *testing.T) {
	s := terragruntBox(t)
	remote := t.TempDir()
	s.shell(fmt.Sprintf(`mv modules %[1]s; (cd %[1]s; %[2]s; git tag v1); mkdir live/app
printf 'terraform {\n  source = "git::file://%[1]s//modules/echo?ref=v1"\n}\nlocals { v = 0 }\ninputs = { v = local.v + 1 }\n' > live/app/terragrunt.hcl; %[2]s`, remote, commitAll))
	s.applyUnit("app")
	r := s.judged(0, "check", "app: 1 (existing)")
	if diff := cmp.Diff([]string{"live/app/terragrunt.hcl:2"}, placesOf(r)); diff != "" {
		t.Error(diff)
	}
	s.judged(1, "check --preview", "app: 1")
}

func TestTerragruntCreatesNoBucket(t *testing.T) {
	s := terragruntBox(t, unitFile("net", "inputs = { v = 1 }"), dependent("app", "net", "{ v = dependency.up.outputs.v }"))
	url, env := testenv.Moto(t)
	s.env = append(env, "TG_BACKEND_BOOTSTRAP=true", "TG_NON_INTERACTIVE=true", "AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing")
	s.shell(fmt.Sprintf(`sed -i 's/"local"/"s3"/; s|config .*|config = { bucket = "states", key = path_relative_to_include(), region = "us-east-1", `+
		`use_path_style = true, endpoints = { s3 = "%s" }, skip_bucket_versioning = true, s3_bucket_tags = { a = "b" } }|' live/root.hcl`, url))
	s.judged(2, "check live/app", "app: Cannot read a dependency's outputs")
	request := func(method, path, body string) string {
		r, err := http.NewRequestWithContext(t.Context(), method, url+path, strings.NewReader(body))
		must(t, err)
		response, err := http.DefaultClient.Do(r)
		must(t, err)
		defer response.Body.Close()
		content, _ := io.ReadAll(response.Body)
		return string(content)
	}
	if buckets := request(http.MethodGet, "/", ""); strings.Contains(buckets, "states") {
		t.Fatalf("the bucket was created: %s", buckets)
	}
	request(http.MethodPut, "/states", "")
	s.judged(0, "check live/app", "app: unknown")
	request(http.MethodPut, "/states/net", `{"version": 4, "serial": 1, "lineage": "a", "outputs": {"v": {"value": [7], "type": ["list", "number"]}}}`)
	s.judged(1, "check live/app", "app: [7]")
}

func TestTerragruntExample(t *testing.T) {
	t.Parallel()
	s := withExamples(t)
	s.dir = filepath.Join(s.dir, "examples", "terragrunt")
	r := s.judged(1, "check", "dev/database: Keep backups for 7 days or more.", "dev/database: unknown", "prod/database: unknown")
	if !slices.Contains(placesOf(r), "live/dev/database/terragrunt.hcl:16") {
		t.Errorf("no finding points at the input: %v", placesOf(r))
	}
	s.shell(stackgate + " fix --preview && grep -q 'backup_days  = 7' live/dev/database/terragrunt.hcl")
}

func TestTerragruntRendersUnitsTogether(t *testing.T) {
	s := terragruntBox(t, unitFile("a", "inputs = { v = 1 }"), unitFile("b", "inputs = { v = 2 }"),
		unitFile("refused", "inputs = { v = 3 }\ngenerate \"x\" { path = \"x.tf\" }"))
	s.judged(2, "check --preview", "a: 1", "b: 2", "refused: Terragrunt cannot render the unit")
	logged := s.start(stackgate, "check", "--preview", "--log-level", "debug")
	_ = logged.Wait()
	if runs := strings.Count(logged.said(), "program=terragrunt"); runs != 2 {
		t.Errorf("Terragrunt ran %d times, want once for all and once for the unit that it refuses", runs)
	}
}

func TestTerragruntStackWithRemoteTemplateAndDependency(t *testing.T) {
	remote := t.TempDir()
	s := terragruntBox(t, fmt.Sprintf(`
-- live/prod/terragrunt.stack.hcl --
unit "net" {
  source = "git::file://%s//net?ref=v1"
  path   = "net"
  values = { v = 1 }
}
unit "app" {
  source = "../../catalog/app"
  path   = "app"
  values = { net = "../net" }
}
-- catalog/net/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
inputs = { v = values.v + tonumber(trimspace(file("more.txt"))) }
-- catalog/net/more.txt --
10
-- catalog/app/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
dependency "net" { config_path = values.net }
inputs = { v = dependency.net.outputs.v * 2 }
`, remote))
	s.shell(fmt.Sprintf("mv catalog/net %[1]s; (cd %[1]s; %[2]s; git tag v1); %[2]s; cd live/prod; terragrunt stack generate", remote, commitAll))
	s.applyUnit("prod/.terragrunt-stack/net")
	s.shell("sed -i 's/v = 1/v = 2/' live/prod/terragrunt.stack.hcl")
	s.judged(1, "check --base HEAD", "prod/.terragrunt-stack/app: 24", "prod/.terragrunt-stack/net: 12")
}

func TestTerragruntPreviewNeedsNoAccount(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, `
-- live/app/terragrunt.hcl --
remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" }
  config   = { bucket = "state-${get_aws_account_id()}", key = "app", region = "eu-west-1", encrypt = true }
}
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite_terragrunt"
  contents  = <<EOF
provider "aws" {
  region              = "eu-west-1"
  allowed_account_ids = ["${get_aws_account_id()}"]
}
EOF
}
inputs = { encrypted = false, password = get_env("DB_PASSWORD") }
-- live/app/provider.tf --
# Generated by Terragrunt. Sig: nIlQXj57tbuaRZEa
provider "aws" { stale = true }
-- live/app/main.tf --
variable "encrypted" { type = bool }
variable "password" { type = string }
resource "aws_ebs_volume" "data" {
  availability_zone = "eu-west-1a"
  size              = 1
  encrypted         = var.encrypted
}
resource "aws_ssm_parameter" "password" {
  name  = "password"
  type  = "SecureString"
  value = var.password
}
`)
	s.env = append(s.env, "DB_PASSWORD=purple-Walrus-lantern-42")
	var r result.Result
	must(t, json.Unmarshal(s.run(1, "check", "--preview", "--format", "json").stdout.Bytes(), &r))
	r.Findings = slices.DeleteFunc(r.Findings, func(f result.Finding) bool { return !f.Blocking })
	if diff := cmp.Diff([]string{"live/app/terragrunt.hcl:16"}, placesOf(r)); diff != "" || r.Findings[0].Rule != "aws_ebs_volume_encrypted" {
		t.Errorf("%s\n%+v", diff, r.Findings)
	}
}
