package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

const stackFixtures = `-- providers.tfcomponent.hcl --
required_providers {
  terraform = { source = "terraform.io/builtin/terraform" }
  tls       = { source = "hashicorp/tls", version = "~> 4.0" }
}
provider "terraform" "main" {}
-- empty/main.tf --
variable "n" {
  type    = number
  default = 1
}
output "id" { value = 1 }
-- needy/main.tf --
variable "name" {}
-- key/main.tf --
resource "tls_private_key" "x" {}
-- own/main.tf --
provider "tls" {}
-- self/main.tfcomponent.hcl --
stack "again" { source = "./" }
`

func validateStack(dir string) string {
	var said strings.Builder
	for _, d := range engine.Validate(engine.Target{Kind: engine.Stack, WorkDir: dir, Dir: "."}, &result.Secrets{}) {
		fmt.Fprintf(&said, "%s %s:%d %s: %s\n", d.Severity, d.File, d.Line, d.Summary, d.Detail)
	}
	return said.String()
}

// lines makes a file out of text in which ; ends a line.
func lines(text string) string { return strings.ReplaceAll(text, ";", "\n") + "\n" }

func doubling(count int) string {
	text := "locals {;l0 = [1, 1];"
	for i := range count {
		text += fmt.Sprintf("l%d = [local.l%d, local.l%[2]d];", i+1, i)
	}
	return text + "}"
}

var stackMistakes = []struct{ components, deployments, want string }{
	{`componnet "a" {}`, "", `a.tfcomponent.hcl:1 .*Did you mean "component"`},
	{`component "a" {;source = "./empty";count = 2;}`, "", `:3 Unsupported argument`},
	{`component "a" { source = "./empty" };component "a" { source = "./empty" }`, "", `:2 Duplicate.*a.tfcomponent.hcl:1`},
	{`component "a" { source = "./nowhere" }`, "", `:1 Source not found`},
	{`component "a" { source = "empty" }`, "", `starts with ./`},
	{`component "a" { source = "acme/net/aws" }`, "", `Missing version`},
	{`component "a" {;source = "./empty";version = "1";}`, "", `:3 Version on a source that has none`},
	{`component "a" { source = "git::https://me:canary@127.0.0.1/x.git" }`, "", `Credentials in a source`},
	{`component "a" { source = "./own" }`, "", `own/main.tf:1 Provider block`},
	{`component "a" {;source = "./needy";inputs = { nmae = 1 };}`, "", `:3 Missing input.*"name".*"nmae"`},
	{`component "a" {;source = "./empty";inputs = {;n = "many";};}`, "", `:4 Invalid value.*number`},
	{`component "a" {;source = "./empty";inputs = [];}`, "", `:3 Invalid inputs`},
	{`component "a" {;source = "./needy";inputs = { name = terraform.applying };}`, "", `:3 Ephemeral value`},
	{`component "a" {;source = "./needy";inputs = { name = [provider.terraform.main] };}`, "", `Provider in an input`},
	{`component "a" {;source = "./needy";inputs = { name = each.key };}`, "", `each outside for_each`},
	{`component "a" {;source = "./needy";inputs = { name = path.module };}`, "", `has no "path"`},
	{`component "a" {;source = "./key";providers = { tls = provider.terraform.main };}`, "", `:3 Wrong provider`},
	{`component "a" {;source = "./key";providers = { tls = "tls" };}`, "", `Not a provider instance`},
	{`component "a" {;source = "./empty";for_each = sensitive({ k = 1 });}`, "", `cannot be sensitive`},
	{`component "a" {;source = "./empty";for_each = null;}`, "", `for_each is null`},
	{`component "a" {;source = "./empty";for_each = toset([1]);}`, "", `only hold strings`},
	{`component "a" {;source = "./empty";for_each = { for p in setproduct(range(101), range(100)) : join("-", p) => 1 };}`, "", `Too many instances`},
	{`component "network" { source = "./empty" };component "b" {;source = "./empty";depends_on = [component.netwrok];}`, "", `:4 .*Did you mean "network"`},
	{`component "a" { source = "./empty" };locals { x = component.a.di }`, "", `:2 Unsupported attribute.*Choose from: id`},
	{`component "a" {;source = "./empty";for_each = { k = 1 };};locals { x = component.a[lower("K")].idd }`, "", `Did you mean "id"`},
	{`locals { x = yamldecod("") }`, "", `Did you mean "yamldecode"`},
	{`provider "tls" "a" { proxy = 1 }`, "", `inside config`},
	{`locals {;a = local.b;b = local.a;}`, "", `local.a → local.b → local.a`},
	{`locals { x = file("/etc/passwd") }`, "", `error a.tfcomponent.hcl:1 .*outside`},
	{doubling(40), "", `Value is too large`},
	{`provider "aws" "x" {}`, "", `not in required_providers`},
	{`stack "s" { source = "./self" }`, "", `self/main.tfcomponent.hcl:1 .*embed itself`},
	{`stack "s" { source = "./empty" }`, "", `No component files`},
	{`variable "v" {}`, "", `"type" is required`},
	{`variable "v" {;type = string;sensitive = "yes";}`, "", `:3 Invalid sensitive`},
	{`output "o" {;type = number;value = "x";}`, "", `:3 Invalid output value`},
	{`output "o" {;type = bool;value = terraform.applying;ephemeral = true;}`, "", `Ephemeral output of the root`},
	{`component "a" { source = "./empty" };removed {;from = component.a;source = "./empty";}`, "", `:2 Removed block for something that remains`},
	{`component "a" { source = "./empty" };removed {;from = component.a["k"];source = "./key";}`, "", `:4 .*another source`},
	{`removed {;from = stack.s.component.a;source = "./empty";}`, "", `inside a stack that is gone`},
	{`removed {;from = module.a;source = "./empty";}`, "", `Invalid from`},
	{`removed {;for_each = {};from = component.a;source = "./empty";}`, "", `does not use each`},
	{"", `deployment "d" { destory = true }`, `a.tfdeploy.hcl:1 .*Did you mean "destroy"`},
	{"", `deployment "d" { destroy = "maybe" }`, `Invalid destroy`},
	{"", `deployment "d" { inputs = { x = var.y } }`, `has no "var"`},
	{"", `deployment "d" { inputs = { x = identity_token.aws.jwt } }`, `identity_token.aws is not declared`},
	{"", `locals { a = local.a };deployment "d" { inputs = local.a }`, `Cycle`},
	{`variable "region" { type = string }`, `deployment "d" { inputs = { regoin = "x" } }`, `warning .*Did you mean "region"`},
}

func TestValidateNamesTheMistakeAndItsLine(t *testing.T) {
	for _, tc := range stackMistakes {
		said := validateStack(testenv.Dir(t, stackFixtures+"-- a.tfcomponent.hcl --\n"+lines(tc.components)+"-- a.tfdeploy.hcl --\n"+lines(tc.deployments)))
		if !regexp.MustCompile(tc.want).MatchString(said) || strings.Contains(said, "canary") {
			t.Errorf("%.200s %s\nsaid %q\nwant /%s/", tc.components, tc.deployments, said, tc.want)
		}
	}
}

func TestValidateAcceptsTheWholeLanguage(t *testing.T) {
	said := validateStack(testenv.Dir(t, stackFixtures+`-- old.tfstack.hcl --
language = TFStack2023
variable "token" {
  type      = string
  ephemeral = true
}
variable "unset" { type = string }
locals {
  chosen = var.unset == "" ? provider.tls.a : provider.tls.b["x"]
  tfvars = provider::terraform::encode_tfvars({ a = core::upper("x") })
}
provider "tls" "a" {}
component "remote" {
  source  = "acme/net/aws"
  version = "~> 1.0"
}
component "key" {
  source     = "./key"
  providers  = { tls = local.chosen }
  depends_on = [component.remote]
}
removed {
  from   = component.gone["k"]
  source = "./empty"
  lifecycle { destroy = false }
}
-- more.tfcomponent.json --
{"provider": {"tls": {"b": {"for_each": {"x": 1}, "config": {"dynamic": {"proxy": {"for_each": ["u"], "content": {"url": "${proxy.value}"}}}}}}}}
-- a.tfdeploy.hcl --
identity_token "aws" { audience = ["a"] }
orchestrate "auto_approve" "safe" {
  check {
    condition = context.plan.changes.remove == 0
    reason    = "It deletes."
  }
}
-- b.tfdeploy.json --
{"deployment": {"prod": {"import": true, "deployment_group": "prod_default", "inputs": {"token": "${identity_token.aws.jwt}"}}}}
`))
	if said != "" {
		t.Error(said)
	}
}

func FuzzStackFiles(f *testing.F) {
	for _, tc := range stackMistakes {
		if len(tc.components) < 110 {
			f.Add(lines(tc.components), lines(tc.deployments), false)
		}
	}
	f.Add(`{"component": {"a": {"source": "./empty", "depends_on": ["component.b"]}}, "removed": [{"from": "component.c[0]", "source": "./key"}]}`, `{}`, true)
	f.Fuzz(func(t *testing.T, components, deployments string, asJSON bool) {
		dir, syntax := testenv.Dir(t, stackFixtures), ".hcl"
		if asJSON {
			syntax = ".json"
		}
		for name, text := range map[string]string{"a.tfcomponent": components, "a.tfdeploy": deployments} {
			if err := os.WriteFile(filepath.Join(dir, name+syntax), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if said := validateStack(dir); regexp.MustCompile(`(?m)^error :0 `).MatchString(said) {
			t.Errorf("an error names no file: %s", said)
		}
	})
}
