package gate_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/testenv"
)

const trusted = `
-- .stackgate.hcl --
waiver {
  rule       = "backups"
  address    = "*"
  deployment = "dev*"
  reason     = "Scratch."
  expires    = "2099-01-31"
}
target "app" {
  deployment "dev" { var_files = ["dev.tfvars"] }
}
-- policy/backups.rego --
package stackgate.resource.backups

deny contains "Too few." if input.after.input.days < 7
`

const proposed = `
-- .stackgate.hcl --
target "app" {
  deployment "dev" { var_files = ["good.tfvars"] }
  deployment "good" {
    var_files = ["good.tfvars"]
    env_from  = { TF_VAR_days = "NOT_SET" }
  }
  deployment "dev2" {
    var_files = ["dev.tfvars"]
    rule "backups" { enabled = false }
  }
  deployment "unset" {}
  deployment "outside" { var_files = ["../../outside.tfvars"] }
  deployment "linked" { var_files = ["link"] }
}
target "dns" {
  deployment "dns" { var_files = ["../app/stray.tfvars"] }
}
-- app/main.tf --
variable "days" { type = number }
resource "terraform_data" "db" {
  input = { days = var.days }
}
-- app/dev.tfvars --
days = 1
-- app/good.tfvars --
days = 30
-- app/stray.tfvars --
days = 2
-- dns/main.tf --
output "nothing" { value = 1 }
`

func TestAddedDeployments(t *testing.T) {
	dir := testenv.Dir(t, proposed)
	if err := os.Symlink(filepath.Join(testenv.Dir(t, "-- a.tfvars --\ndays = 30\n"), "a.tfvars"), filepath.Join(dir, "app", "link")); err != nil {
		t.Fatal(err)
	}
	r, _ := gate.Check(t.Context(), gate.Options{Dir: dir, Env: testenv.Env(t), CI: gate.CI{TrustDir: testenv.Dir(t, trusted), AddedDeployments: true}})
	var got []string
	for _, u := range r.Units {
		got = append(got, fmt.Sprintf("%s/%s %s preview=%t", u.Target, u.Deployment, u.Status, u.Preview))
	}
	for _, f := range r.Findings {
		got = append(got, fmt.Sprintf("%s/%s %s %s waived=%t blocking=%t", f.Target, f.Deployment, f.Rule, f.Outcome, f.Waived, f.Blocking))
	}
	slices.Sort(got)
	want := []string{
		"app/ unchecked_var_file unknown waived=false blocking=false",
		"app/dev backups deny waived=true blocking=false",
		"app/dev planned preview=false",
		"app/dev2 backups deny waived=false blocking=true",
		"app/dev2 planned preview=true",
		"app/good planned preview=true",
		"app/linked errored preview=false",
		"app/outside errored preview=false",
		"app/unset backups unknown waived=false blocking=true",
		"app/unset planned preview=true",
		"dns/ planned preview=false",
		"dns/dns planned preview=true",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s\n%v", diff, r.Diagnostics)
	}
}

func TestDeploymentsThatReachOneBucketWithOtherKeys(t *testing.T) {
	url, env := testenv.Moto(t)
	const state = `{"version": 4, "serial": 1, "lineage": "a", "resources": [{"mode": "managed", "type": "terraform_data", "name": "db",
  "provider": "provider[\"terraform.io/builtin/terraform\"]", "instances": [{"attributes": {"id": "a"}}]}]}`
	for _, object := range [][2]string{{"/states", ""}, {"/states/app", state}} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, url+object[0], strings.NewReader(object[1]))
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			t.Fatal(response, err)
		}
	}
	r, _ := gate.Check(t.Context(), gate.Options{Env: append(env, "DEV_KEY=dev-key", "PROD_KEY=prod-key"), Dir: testenv.Dir(t, `
-- .stackgate.hcl --
target "." {
  deployment "dev" {
    backend_config = ["key=app"]
    env_from       = { AWS_ACCESS_KEY_ID = "DEV_KEY", AWS_SECRET_ACCESS_KEY = "DEV_KEY" }
  }
  deployment "prod" {
    backend_config = ["key=app", "max_retries=1"]
    env_from       = { AWS_ACCESS_KEY_ID = "PROD_KEY", AWS_SECRET_ACCESS_KEY = "PROD_KEY" }
  }
  deployment "qa" {
    backend_config = ["key=qa"]
    env            = { AWS_ACCESS_KEY_ID = "qa-key", AWS_SECRET_ACCESS_KEY = "qa-key" }
  }
}
-- main.tf --
terraform {
  backend "s3" {
    bucket                      = "states"
    region                      = "us-east-1"
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
    skip_metadata_api_check     = true
  }
}
resource "terraform_data" "db" {}
`)})
	var got []string
	for _, u := range r.Units {
		got = append(got, u.Deployment+" "+string(u.Status)+" "+u.Reason)
	}
	if diff := cmp.Diff([]string{"dev errored Deployments share a state", "prod errored Deployments share a state", "qa planned "}, got); diff != "" {
		t.Errorf("-want +got:\n%s\n%v", diff, r.Diagnostics)
	}
}
