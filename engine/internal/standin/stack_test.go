package standin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/internal/testprovider"
)

// twoZones is a stack whose app is planned by a provider with the first
// argument as its endpoint, and has the second as its fault.
const twoZones = `
-- main.tfcomponent.hcl --
required_providers {
  probe     = { source = "stackgate.invalid/test/probe", version = "1.0.0" }
  terraform = { source = "terraform.io/builtin/terraform" }
}
provider "terraform" "main" {}
provider "probe" "plain" {}
provider "probe" "server" {
  config {
    endpoint = %s
    zone     = "server"
  }
}
component "server" {
  source    = "./server"
  providers = { terraform = provider.terraform.main }
}
component "app" {
  source     = "./thing"
  inputs     = { fault = %q }
  providers  = { probe = provider.probe.server }
  depends_on = [component.server]
}
component "other" {
  source     = "./thing"
  inputs     = { fault = "" }
  providers  = { probe = provider.probe.plain }
  depends_on = [component.server]
}
-- server/main.tf --
resource "terraform_data" "server" {}
output "address" { value = terraform_data.server.id }
-- thing/main.tf --
terraform {
  required_providers {
    probe = { source = "stackgate.invalid/test/probe" }
  }
}
variable "fault" {}
resource "probe_thing" "t" {
  name  = "seen"
  fault = var.fault
}
`

func (b *bench) planTarget(target engine.Target) *result.Plan {
	e := engine.New(engine.Options{Terraform: b.binary.Path, Env: b.env})
	defer e.Close()
	return e.Plan(b.t.Context(), target)
}

func (b *bench) planStack(archive string, preview bool) *result.Plan {
	return b.planTarget(engine.Target{Kind: engine.Stack, WorkDir: testenv.Dir(b.t, archive), Dir: ".", Preview: preview})
}

// wantStatuses checks the server, the app and the other component, and that
// each one that did not fail has its resource.
func wantStatuses(t *testing.T, plan *result.Plan, app string) {
	t.Helper()
	got := map[string]string{}
	for _, deployment := range plan.Deployments {
		for _, unit := range deployment.Units {
			got[unit.Component] = string(unit.Status)
			if unit.Status != "errored" && len(unit.Resources) != 1 {
				t.Errorf("%s has %d resources", unit.Component, len(unit.Resources))
			}
		}
	}
	want := map[string]string{"component.server": "planned", "component.app": app, "component.other": "planned"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s%+v", diff, plan.Diagnostics)
	}
}

func TestProviderDialsOnlyAKnownEndpoint(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		endpoint := testprovider.Listen(t)
		// Given the unknown, the probe would dial this. The plain instance must not.
		b.env = append(b.env, "PROBE_ENDPOINT="+endpoint.Address)
		stack := func(address string) string {
			quiet := fmt.Sprintf("provider \"probe\" \"plain\" {\n  config { endpoint = %q }\n}", testprovider.Listen(t).Address)
			return strings.Replace(fmt.Sprintf(twoZones, address, ""), `provider "probe" "plain" {}`, quiet, 1)
		}
		known := fmt.Sprintf("%q", endpoint.Address)

		wantStatuses(t, b.planStack(stack("component.server.address"), false), "deferred")
		wantStatuses(t, b.planStack(stack(known), true), "planned")
		if calls := endpoint.Callers(); len(calls) != 0 {
			t.Fatalf("dialled %d times with an unknown endpoint or in a preview", len(calls))
		}
		wantStatuses(t, b.planStack(stack(known), false), "planned")
		if calls := endpoint.Callers(); len(calls) != 1 {
			t.Errorf("dialled a known endpoint %d times", len(calls))
		}
	})
}

func TestCrashSparesUnitsThatShareTheProcess(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		shared := strings.Replace(fmt.Sprintf(twoZones, "null", "crash"), "probe = provider.probe.plain", "probe = provider.probe.server", 1)
		// The other unit is still being planned when the provider dies.
		shared = strings.Replace(shared, `variable "fault" {}`, `variable "fault" {}
data "probe_fact" "late" {
  count = var.fault == "" ? 200 : 0
}`, 1)
		wantStatuses(t, b.planStack(shared, false), "errored")
	})
}

func TestCrashFailsOnlyItsOwnUnit(t *testing.T) {
	onBoth(t, func(t *testing.T, b *bench) {
		plan := b.planStack(fmt.Sprintf(twoZones, "null", "crash"), false)
		wantStatuses(t, plan, "errored")
		for _, d := range plan.Diagnostics {
			if d.Severity == result.SeverityError && d.File == "thing/main.tf" && strings.Contains(d.Detail, "panic: the probe was told to crash") {
				return
			}
		}
		t.Errorf("no error shows the panic at the resource: %+v", plan.Diagnostics)
	})
}
