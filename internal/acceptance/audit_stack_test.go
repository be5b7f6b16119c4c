package acceptance

import (
	"os"
	"path/filepath"
	"testing"
)

// A component with outputs is planned and one without is only refreshed. An audit must not show which.
func TestAnAuditOfAStackIsTheSameWithOutputs(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, `
-- applied/main.tf --
variable "dir" { type = string }
module "app" {
  source = "../stack/app"
  dir    = var.dir
}
-- stack/main.tfcomponent.hcl --
required_providers {
  local = { source = "hashicorp/local" }
}
provider "local" "main" {}
component "app" {
  source    = "./app"
  inputs    = { dir = "elsewhere" }
  providers = { local = provider.local.main }
}
-- stack/app/main.tf --
variable "dir" { type = string }
resource "local_file" "kept" {
  filename = "${var.dir}/kept"
  content  = "short"
}
resource "local_file" "lost" {
  filename = "${var.dir}/lost"
  content  = "long enough"
}
-- policy/long.rego --
package stackgate.resource.long

deny contains "Write more." if count(input.after.content) < 8
`)
	outside := t.TempDir()
	s.env = append(s.env, "TF_VAR_dir="+outside)
	s.shell(`(cd applied; terraform init; terraform apply -auto-approve); mkdir state; mv applied/terraform.tfstate state/default.tfstate; rm -r applied
		sed -i 's/"kept"/"renamed"/; s/short/mended in the code/' stack/app/main.tf`)
	must(t, os.Remove(filepath.Join(outside, "lost")))
	for range 2 {
		s.judges(1, []string{"deny long local_file.kept", "deny drift local_file.lost"}, "audit", "--state", "state", "stack")
		s.shell(`echo 'output "id" { value = local_file.renamed.id }' > stack/app/outputs.tf`)
	}
}
