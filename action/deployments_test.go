package action

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

const environments = `
-- policy/backups.rego --
package stackgate.resource.backups

deny contains "Keep a week." if input.after.input < 7
-- app/main.tf --
variable "days" { type = number }
resource "terraform_data" "db" { input = var.days }
-- app/dev.tfvars --
days = 7
-- app/prod.tfvars --
days = 30
`

func withDeployments(target string, names ...string) string {
	text := "\n-- .stackgate.hcl --\ntarget \"" + target + "\" {\n"
	for _, name := range names {
		text += "  deployment \"" + name + "\" { var_files = [\"" + name + ".tfvars\"] }\n"
	}
	return text + "}\n"
}

func TestRootGetsACheckForEachDeployment(t *testing.T) {
	t.Parallel()
	w := open(t, environments+withDeployments("app", "dev", "prod"), "-- app/prod.tfvars --\ndays = 1\n-- app/dev.tfvars --\ndays = 8")
	w.run(result.Fail)
	equal(t, "checks", w.checks(), "stackgate: failure, stackgate / app / prod: failure, stackgate / app / dev: success")
	says(t, "comment", w.comment(), "Keep a week.", "prod")
}

func TestAddedDeploymentNeedsNoOverride(t *testing.T) {
	t.Parallel()
	w := open(t, environments+withDeployments("app", "dev", "prod"), "-- app/qa.tfvars --\ndays = 9")
	says(t, "summary", w.run(result.Fail).summary, "unchecked_var_file", `deployment "qa" {`)
	w.run(result.Fail, "mode=merge", "results="+w.runShards(result.Fail))
	w.push("change", withDeployments("app", "dev", "prod", "qa"))
	equal(t, "units", len(w.run(result.Pass).result.Units), 3)
	w.push("change", "-- app/qa.tfvars --\ndays = 1")
	says(t, "summary", w.run(result.Fail).summary, "Keep a week.")
}

func TestNewRootComesWithItsDeployments(t *testing.T) {
	t.Parallel()
	w := open(t, "-- .stackgate.hcl --\n# Empty."+policies, environments+withDeployments("app", "dev", "prod"))
	equal(t, "units", len(w.run(result.Pass).result.Units), 2)
}

func TestTerragruntUnits(t *testing.T) {
	t.Parallel()
	unit := func(name, days string) string {
		return "\n-- live/" + name + "/terragrunt.hcl --\nterraform { source = \"../../app\" }\ninputs = {\n  days = " + days + "\n}\n"
	}
	base, _, _ := strings.Cut(environments, "-- app/dev.tfvars")
	w := open(t, base+unit("dev", "7")+unit("prod", "30"), unit("prod", "1"))
	for _, preview := range []string{"false", "true"} {
		ran := w.run(result.Fail, "preview="+preview)
		equal(t, "units", len(ran.result.Units), 1)
		says(t, "comment", w.comment(), "Keep a week.", "live/prod")
	}
	w.run(result.Fail, "mode=merge", "results="+w.runShards(result.Fail))
}
