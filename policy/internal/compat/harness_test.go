package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// The plan leaves big and bucket alone, updates grown, replaces swapped, deletes
// guard, and creates fresh and the module's two disks.
const scenario = `
-- main.tf --
resource "terraform_data" "big" { input = { size = 50 } }
resource "terraform_data" "bucket" { input = { size = 1 } }
resource "terraform_data" "grown" { input = { size = 20 } }
resource "terraform_data" "swapped" { triggers_replace = 1 }
resource "terraform_data" "guard" { input = { guards = "bucket" } }
-- next --
variable "stage" { default = "sandbox" }
resource "terraform_data" "big" { input = { size = 50 } }
resource "terraform_data" "bucket" { input = { size = 1 } }
resource "terraform_data" "grown" { input = { size = 20, owner = "a" } }
resource "terraform_data" "swapped" { triggers_replace = 2 }
resource "terraform_data" "fresh" { input = { size = 30, owner = null } }
module "store" { source = "./store" }
-- store/main.tf --
resource "terraform_data" "disk" { count = 2 }
`

var scenarioPlan []byte

func planJSON(t *testing.T) []byte {
	t.Helper()
	if scenarioPlan == nil {
		dir := testenv.Dir(t, scenario)
		runTool(t, dir, "terraform", "apply", "-auto-approve")
		if err := os.Rename(filepath.Join(dir, "next"), filepath.Join(dir, "main.tf")); err != nil {
			t.Fatal(err)
		}
		runTool(t, dir, "terraform", "get")
		runTool(t, dir, "terraform", "plan", "-out=plan")
		scenarioPlan = runTool(t, dir, "terraform", "show", "-json", "plan")
	}
	return scenarioPlan
}

func runTool(t *testing.T, dir, name string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(testenv.Tool(t, name), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, testenv.Env(t), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", name, args, err, out, &stderr)
	}
	return out
}

// scenarioUnit puts each resource in a file named after it.
func scenarioUnit(t *testing.T) *result.PlannedUnit {
	t.Helper()
	unit := &result.PlannedUnit{
		Unit: result.Unit{Target: "plan.json", Status: result.Planned}, Document: planJSON(t), At: result.Position{File: "unit.tf", Line: 1},
	}
	var plan struct {
		Changes []struct {
			Address, Type, Name string
			Module              string `json:"module_address"`
			Change              struct{ Actions []result.Action }
		} `json:"resource_changes"`
	}
	if err := json.Unmarshal(unit.Document, &plan); err != nil {
		t.Fatal(err)
	}
	for _, c := range plan.Changes {
		r := &result.Resource{
			Address: c.Address, Type: c.Type, Name: c.Name, Module: c.Module, Action: c.Change.Actions[0],
			At: result.Position{File: c.Name + ".tf", Line: 1},
		}
		if len(c.Change.Actions) == 2 {
			r.Action = result.Replace
		} else if r.Action == result.NoOp {
			r.Prior = r
		}
		unit.Resources = append(unit.Resources, r)
	}
	unit.Count()
	return unit
}

// configure reads policy/ and, if there is one, data/.
func configure(t *testing.T, files string, config Config) Config {
	t.Helper()
	config.WorkDir = testenv.Dir(t, files)
	folder, diags := source.Read(source.Dir{Path: filepath.Join(config.WorkDir, "policy"), Name: "policy"}, nil)
	var dirs []source.Dir
	if strings.Contains(files, "-- data/") {
		dirs = append(dirs, source.Dir{Path: filepath.Join(config.WorkDir, "data"), Name: "data"})
	}
	data, more := source.Data(dirs)
	if len(diags)+len(more) > 0 {
		t.Fatal(diags, more)
	}
	config.Folders, config.Sandbox = []source.Folder{folder}, sandbox.New(sandbox.Config{Data: data})
	return config
}

func judge(t *testing.T, config Config, unit *result.PlannedUnit) ([]result.Finding, []result.Diagnostic) {
	t.Helper()
	set, diags := Load(t.Context(), config)
	if result.HasErrors(diags) {
		return nil, diags
	}
	deployment := &result.Deployment{Context: &result.Context{Target: "live/app", Deployment: "prod"}}
	findings, more := set.Evaluate(t.Context(), deployment, unit)
	return findings, append(diags, more...)
}

// expect compares findings, each worded by show, and wants no diagnostics.
func expect(t *testing.T, config Config, unit *result.PlannedUnit, show func(result.Finding) string, want ...string) {
	t.Helper()
	findings, diags := judge(t, config, unit)
	if len(diags) > 0 {
		t.Errorf("diagnostics: %v", diags)
	}
	var got []string
	for _, f := range findings {
		got = append(got, strings.ReplaceAll(show(f), "terraform_data.", ""))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func verdict(f result.Finding) string {
	return fmt.Sprintf("%s %s %s: %s", f.Rule, f.Level, f.Outcome, f.Message)
}
