package stack_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/testenv"
)

const chain = `
-- main.tfcomponent.hcl --
variable "name" { type = string }
locals { label = "${var.name}-${component.net.id}" }
provider "terraform" "this" {}
component "net" {
  source = "./unit"
  providers = { terraform = provider.terraform.this }
}
component "app" {
  for_each = toset(["a", "b"])
  source   = "./unit"
  inputs   = { name = "${each.key}:${local.label}" }
  providers = { terraform = provider.terraform.this }
}
stack "inner" {
  source = "./inner"
  inputs = { name = component.app["a"].echo }
}
-- inner/main.tfcomponent.hcl --
variable "name" { type = string }
provider "terraform" "this" {}
component "last" {
  providers = { terraform = provider.terraform.this }
  source = "../unit"
  inputs = { name = var.name }
}
-- main.tfdeploy.hcl --
upstream_input "dns" {
  type   = "stack"
  source = "example/dns"
}
locals { name = "prod" }
deployment "prod" { inputs = { name = local.name } }
-- unit/main.tf --
variable "name" { default = "none" }
data "terraform_remote_state" "read" { name = var.name }
output "id" { value = data.terraform_remote_state.read.id }
output "echo" { value = var.name }
`

func deploy(t *testing.T, archive string) (*stack.Run, hcl.Diagnostics) {
	t.Helper()
	dir := testenv.Dir(t, archive)
	loaded, diags := stack.Load(&config.Loader{WorkDir: dir}, dir, nil)
	if loaded == nil {
		return nil, diags
	}
	return loaded.Deploy(stack.Options{
		Context: &result.Context{Deployment: "prod"}, Secrets: &result.Secrets{}, Functions: funcs.Table(funcs.Options{BaseDir: dir}),
	}), diags
}

func TestUnitsComeInWaves(t *testing.T) {
	run, _ := deploy(t, chain)
	var got []string
	for units := run.Next(); len(units) > 0; units = run.Next() {
		wave := ""
		for _, u := range units {
			name := cmp.Or(u.Inputs["name"], cty.StringVal("none"))
			wave += fmt.Sprintf("%s(%s)%v ", u.Address, name.AsString(), u.DependsOn)
			u.Finish(map[string]cty.Value{"id": cty.StringVal("id"), "echo": name}, false)
		}
		got = append(got, wave)
	}
	want := []string{
		`component.net(none)[] `,
		`component.app["a"](a:prod-id)[component.net] component.app["b"](b:prod-id)[component.net] `,
		`stack.inner.component.last(a:prod-id)[component.app] `,
	}
	if !slices.Equal(got, want) || len(run.Diagnostics()) > 0 {
		t.Errorf("got %q and %v", got, run.Diagnostics())
	}
}

func TestWhatFollowsAFailureWaits(t *testing.T) {
	run, _ := deploy(t, chain)
	run.Next()[0].Fail()
	for _, u := range run.Next() {
		if u.Waits != "it follows component.net, which could not be planned" || u.Inputs["name"].IsKnown() {
			t.Errorf("%s has %#v, and waits because %q", u.Address, u.Inputs, u.Waits)
		}
	}
}

// lastOrigin plans nothing, and traces what the last unit reads.
func lastOrigin(t *testing.T, archive string) result.Origin {
	run, _ := deploy(t, archive)
	var last *eval.Scope
	for units := run.Next(); len(units) > 0; units = run.Next() {
		for _, u := range units {
			variables := map[string]cty.Value{"name": cmp.Or(u.Inputs["name"], cty.StringVal("none"))}
			last = eval.New(eval.Unit{Tree: u.Module, Variables: variables, Link: u.Link})
			u.Finish(nil, false)
		}
	}
	return last.Tracer("data.terraform_remote_state.read", last.Tree.Resources["data.terraform_remote_state.read"].Block, address.Key{}).Origin(result.Path{"name"})
}

func TestValuesAreTracedAcrossComponents(t *testing.T) {
	before := lastOrigin(t, chain)
	if !before.Complete || !slices.Equal(before.WaitsFor, []string{"component.net.data.terraform_remote_state.read"}) {
		t.Errorf("got %+v", before)
	}
	for edit, same := range map[[2]string]bool{
		{`name = "prod"`, `name = "test"`}:                                              false,
		{`app["a"].echo`, `app["b"].echo`}:                                              false,
		{`data.terraform_remote_state.read.id`, `data.terraform_remote_state.read.arn`}: false,
		{`["a", "b"]`, `["a", "b", "c"]`}:                                               true,
	} {
		if after := lastOrigin(t, strings.Replace(chain, edit[0], edit[1], 1)); !after.Complete || (after.Digest == before.Digest) != same {
			t.Errorf("with %s: got %+v", edit[1], after)
		}
	}
	outside := lastOrigin(t, strings.Replace(chain, `name = "prod"`, "name = upstream_input.dns.zone", 1))
	if !outside.Complete || !slices.Contains(outside.WaitsFor, "upstream_input.dns") {
		t.Errorf("from outside: got %+v", outside)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for _, test := range []struct{ from, to, says string }{
		{"component.net.id", "component.nett.id", `component.nett is not declared in this stack. Did you mean "net"?`},
		{"component.net.id", "component.net.idd", `Did you mean "id"?`},
		{"component.net.id", "path.module", "Write a relative path"},
		{"component.net.id", "each.key", "each can only be used inside"},
		{"component.net.id", `component.app["a"].id`, "local.label → component.app → local.label"},
		{`name = "prod"`, "name = local.name", "local.name → local.name"},
		{`name = "prod"`, "name = var.name", `A deployment has no "var"`},
		{`name = "prod"`, "name = store.varset.x.KEY", "store.varset.x is not declared in the deployment files"},
	} {
		run, diags := deploy(t, strings.Replace(chain, test.from, test.to, 1))
		said := hclfile.Diagnostics(diags)
		if run != nil {
			run.FinishUnplanned()
			said = run.Diagnostics()
		}
		if !slices.ContainsFunc(said, func(d result.Diagnostic) bool { return strings.Contains(d.Detail, test.says) && d.Line > 0 }) {
			t.Errorf("%s: got %v, want %q", test.to, said, test.says)
		}
	}
}
