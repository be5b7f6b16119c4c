package engine

import (
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

const tofuInChild = `
-- root/main.tf --
module "m" { source = "../child" }
-- child/main.tf --
resource "terraform_data" "shared" {}
-- child/extra.tofu.json --
{"resource": {"terraform_data": {"extra": {}}}}
`

const stackOverChild = `
-- root/a.tfcomponent.hcl --
required_providers {
  terraform = { source = "terraform.io/builtin/terraform" }
}
provider "terraform" "main" {}
component "c" {
  source    = "../child"
  providers = { terraform = provider.terraform.main }
}
-- root/a.tfdeploy.hcl --
deployment "dev" {}
`

func TestTofuFileIsPlannedOrRefused(t *testing.T) {
	t.Parallel()
	for name, target := range map[string]Target{"root": {Kind: Root}, "preview": {Kind: Root, Preview: true}, "stack": {Kind: Stack}} {
		t.Run(name, func(t *testing.T) {
			r := newRootTest(t, tofuInChild+stackOverChild)
			r.target.Kind, r.target.Preview = target.Kind, target.Preview
			r.expect("terraform_data.extra", "terraform_data.shared", "unit planned")
			r.options.Terraform = "terraform"
			r.expect("error child/extra.tofu.json:1 File was not read", "!unit planned")
		})
	}
}

func TestTofuTwin(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, `
-- root/main.tf --
resource "terraform_data" "for_terraform" {}
-- root/main.tofu --
resource "terraform_data" "for_tofu" {}
`)
	r.expect("create terraform_data.for_tofu", "!for_terraform")
	byTofu := r.plan().Deployments[0].StateKey
	r.options.Terraform = "terraform"
	r.expect("create terraform_data.for_terraform", "!for_tofu", "!error")
	if r.plan().Deployments[0].StateKey == byTofu {
		t.Error("one program's plan could excuse the other's")
	}
	r.options.Terraform, r.options.Env = "", append(r.options.Env, "PATH="+t.TempDir())
	r.expect("error root/main.tofu:1 Cannot find OpenTofu", "--terraform", "unit errored")
}

func TestTofuFileInADownload(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, tofuInChild)
	r.shell(`git -C ../child init -q; git -C ../child add .; git -C ../child -c user.name=t -c user.email=t@example.com commit -qm first
		echo "module \"m\" { source = \"git::file://$PWD/../child\" }" >main.tf`)
	for _, r.target.Preview = range []bool{false, true} {
		r.expect("error root/main.tf:1 File was not read", "downloaded module's extra.tofu.json", "unit errored")
	}
}

func TestTofuFileBesideASavedPlan(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, tofuInChild)
	r.shell(`for tf in terraform tofu; do $tf init; $tf plan -out=../$tf.bin; $tf show -json ../$tf.bin >../$tf.json; done`)
	r.target.Kind = SavedPlan
	for _, form := range []string{".json", ".bin"} {
		r.target.PlanFile = "terraform" + form
		r.expect("error child/extra.tofu.json:1 File was not read", "unit errored")
		r.target.PlanFile = "tofu" + form
		r.expect("create module.m.terraform_data.extra at {child/extra.tofu.json", "unit planned")
	}
}

func TestValidateReadsBothTwins(t *testing.T) {
	for _, kind := range []Kind{Root, Stack} {
		for broken, sound := range map[string]string{"child/b.tf": "child/b.tofu", "child/b.tofu": "child/b.tf", "child/c.tofu": "child/d.tf"} {
			dir := testenv.Dir(t, tofuInChild+stackOverChild+"-- "+broken+" --\nlocals {\n-- "+sound+" --\n")
			diags := Validate(Target{Kind: kind, WorkDir: dir, Dir: "root"}, &result.Secrets{})
			if len(diags) != 1 || diags[0].File != broken {
				t.Errorf("a %s with a broken %s gave %+v", kind, broken, diags)
			}
		}
	}
}
