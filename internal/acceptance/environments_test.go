package acceptance

import (
	"strings"
	"testing"
)

const backedRoot = `
-- .stackgate.hcl --
target "app" {
  deployment "prod" { backend_config = ["prod.tfbackend"] }
}
-- app/main.tf --
terraform {
  backend "local" {}
}
resource "terraform_data" "a" { input = 1 }
-- app/prod.tfbackend --
# The state of production.
path = "prod.tfstate"
-- policy/say.rego --
package stackgate.resource.say

deny contains "found" if input.after.input == 1
`

func TestBackendFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, backedRoot)
	s.shell("cd app; terraform init -backend-config=prod.tfbackend; terraform apply -auto-approve; rm -r .terraform; mv prod.tfbackend plain")
	s.shell("iconv -f UTF-8 -t UTF-16 app/plain > app/prod.tfbackend")
	s.judged(0, "check", "app: found (existing)")
	s.shell(`tr '\n' '\r' < app/plain > app/prod.tfbackend`)
	s.judged(2, "check", "app: Lines end in a bare CR")
}

func TestModuleThatAnEnvironmentChoosesIsNoTarget(t *testing.T) {
	t.Parallel()
	const caller = "variable \"release\" { default = \"v1\" }\nmodule \"m\" { source = \"../../modules/${var.release}\" }\n"
	s := newSandbox(t, `
-- .stackgate.hcl --
target "roots/app" {
  deployment "prod" { var_files = ["prod.tfvars"] }
}
-- roots/app/prod.tfvars --
release = "v2"
-- live/app/terragrunt.hcl --
terraform { source = "../..//roots/wrapped" }
inputs = { release = "v3" }
-- modules/v1/main.tf --
-- modules/v2/main.tf --
-- modules/v3/main.tf --
-- modules/v4/main.tf --
-- roots/app/main.tf --
`+caller+"-- roots/wrapped/main.tf --\n"+caller)
	s.lists("list", "live/app", "modules/v4", "roots/app")
}

func TestProviderWithNoBlockFailsAtTheRoot(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, "-- app/main.tf --\nresource \"aws_sqs_queue\" \"a\" {}\n")
	if said := s.run(2, "check", "--format", "json").said(); strings.Contains(said, "empty") || !strings.Contains(said, `"file": "app"`) {
		t.Errorf("check says:\n%s", said)
	}
}

// Terraform 1.16 allows it. The stand-in has nothing to import from.
func TestPreviewPlansAChildsImportAsNew(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, backedRoot+`
-- app/child.tf --
module "child" { source = "./child" }
-- app/child/main.tf --
import {
  to = terraform_data.b
  id = "b"
}
resource "terraform_data" "b" { input = 1 }
`)
	s.judged(1, "check --preview", "app: found", "app: found")
}
