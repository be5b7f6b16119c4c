package compat

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
)

const everyTool = `
-- policy/hcp/policies.hcl --
policy "size" {
  query             = "terraform.size.rule"
  enforcement_level = "mandatory"
}
policy "run" { query = "data.terraform.run.deny" }
-- policy/hcp/size.rego --
package terraform.size
import input.plan
rule := [{"resources": [r.address]} | some r in plan.resource_changes; r.change.after.input.size > data.lib.limit]
-- policy/hcp/run.rego --
package terraform.run
deny[msg] { msg := concat(" ", [input.run.workspace.name, input.run.workspace.tags[0], input.run.commit_sha]) }
-- policy/json/policies.json --
{"policy": {"from-json": {"query": "data.terraform.size.rule"}}}
-- policy/json/size.rego --
package terraform.size
rule := ["another set"]
-- policy/scalr/scalr-policy.hcl --
version = "v1"
policy "soft" {
  enabled           = true
  enforcement_level = "soft-mandatory"
}
policy "hard" { enforcement_level = "hard-mandatory" }
policy "off" { enabled = false }
-- policy/scalr/soft.rego --
package terraform
name := input.tfrun.workspace.working_directory
deny[name] { true }
-- policy/scalr/soft_test.rego --
package terraform
test_name { deny["x"] with input as data.mock.run }
-- policy/scalr/soft_mock.json --
{"mock": {"run": {"tfrun": {"workspace": {"working_directory": "x"}}}}}
-- policy/scalr/hard.rego --
package terraform
name := input.tfplan.variables.stage.value
deny[name] { true }
-- policy/lift.rego --
package spacelift
names(list) := concat(",", [r.name | r := list[_]])
deny[sprintf("%s | %s | %s | %s | %s", [names(created_resources), names(updated_resources), names(deleted_resources),
	names(recreated_resources), names(affected_resources)])] { true }
-- policy/lift.test.rego --
package spacelift
test_sanitized { sanitized("a") == "a" }
-- policy/own.rego --
package spacelift
names := "own"
created_resources := input.spacelift.request.timestamp_ns
warn contains sprintf("%s %d %v", [sanitized(names), created_resources, object.keys(input.terraform)])
-- policy/lib.rego --
package lib
limit := 40
-- policy/main.rego --
package main
warn contains "conftest"
-- policy/main_test.rego --
package main
test_parse if parse_config("json", "1") == 1
`

func TestEveryToolInOneFolder(t *testing.T) {
	config := configure(t, everyTool, Config{
		Commit: "abc", Now: time.Unix(7, 0), Run: map[string]json.RawMessage{"hcp": []byte(`{"workspace": {"tags": ["pci"]}}`)},
	})
	expect(t, config, scenarioUnit(t), verdict,
		`size overridable deny: {"resources":["big"]}`,
		"run advisory deny: prod pci abc",
		"from-json advisory deny: another set",
		"soft overridable deny: live/app",
		"hard mandatory deny: sandbox",
		"spacelift.deny mandatory deny: fresh,swapped,disk,disk | grown | guard,swapped | swapped | fresh,grown,guard,swapped,disk,disk",
		`spacelift.warn advisory deny: own 7000000000 {"resource_changes", "terraform_version"}`,
		"main.warn advisory deny: conftest",
	)
}

func TestDeferredUnitIsUndecidedOncePerPackage(t *testing.T) {
	config := configure(t, mainFile+`warn contains "no" if input.errored
violation contains "no" if input.errored
-- policy/a.rego --
package spacelift
warn contains "no" if false
-- policy/b.rego --
package spacelift
deny contains "no" if false
`, Config{})
	deferred := scenarioUnit(t)
	deferred.Status = result.Deferred
	expect(t, config, deferred, func(f result.Finding) string { return f.Rule + " " + string(f.Outcome) },
		"main.violation unknown", "spacelift.deny unknown")
}

func TestPreviewIsUndecidedOnlyForWhatReadsAnUnknown(t *testing.T) {
	const changes = "some rc in input.resource_changes; "
	for body, undecided := range map[string]bool{
		changes + `rc.change.after.input.size > 100`:                                      false,
		changes + `rc.type == "aws_instance"; rc.change.after.id == "x"`:                  false,
		changes + `rc.name == "big"; rc.change.after.id == "x"`:                           false,
		changes + `rc.name == "fresh"; rc.change.after.id == "x"`:                         true,
		changes + `rc.type == "terraform_data"; rc.change.after.output.size > 100`:        true,
		changes + `walk(rc.change.after, [_, "x"])`:                                       true,
		`input.planned_values.root_module.resources[_].values.input.size > 100`:           false,
		`input.planned_values.root_module.child_modules[_].resources[_].values.id == "x"`: true,
		`input.variables.stage.value == "prod"`:                                           false,
	} {
		unit := scenarioUnit(t)
		unit.Preview = true
		var want []string
		if undecided {
			want = []string{"main.deny unknown"}
		}
		t.Run(body, func(t *testing.T) {
			config := configure(t, mainFile+`deny contains "no" if { `+body+" }\n", Config{})
			expect(t, config, unit, func(f result.Finding) string { return f.Rule + " " + string(f.Outcome) }, want...)
		})
	}
}

func TestPreviewFollowsAnArrayOfMessages(t *testing.T) {
	config := configure(t, `-- policy/policies.hcl --
policy "ids" { query = "data.p.ids" }
policy "queues" { query = "data.p.queues" }
-- policy/p.rego --
package p
ids := ["no" | some rc in input.plan.resource_changes; rc.change.after.id == "x"]
queues := ["no" | some rc in input.plan.resource_changes; rc.type == "aws_sqs_queue"; rc.change.after.id == "x"]
`, Config{})
	unit := scenarioUnit(t)
	unit.Preview = true
	expect(t, config, unit, func(f result.Finding) string { return f.Rule + " " + f.File }, "ids disk.tf")
}

func TestTurnOff(t *testing.T) {
	set, _ := Load(t.Context(), configure(t, mainFile+"deny contains 1"+otherRule, Config{}))
	set.TurnOff("main.deny")
	findings, diags := set.Evaluate(t.Context(), &result.Deployment{Context: &result.Context{}}, scenarioUnit(t))
	if rules := set.Rules(); len(rules) != 1 || rules[0].Name != "main.warn_other" || len(findings)+len(diags) > 0 {
		t.Errorf("rules %v gave %v, %v", rules, findings, diags)
	}
}

func TestTestGroupsCompile(t *testing.T) {
	groups, diags := TestGroups(configure(t, everyTool, Config{}))
	var got []string
	for _, g := range groups {
		_, problems := g.Sandbox.Compile(t.Context(), g.Files, g.Builtins)
		diags = append(diags, problems...)
		var names []string
		for _, f := range g.Own {
			names = append(names, path.Base(f.Name))
		}
		if g.Sandbox.Data().Len() > 0 {
			names = append(names, "(mocks)")
		}
		got = append(got, strings.Join(names, " "))
	}
	slices.Sort(got)
	want := []string{
		"hard.rego", "lib.rego main.rego main_test.rego", "lift.rego lift.test.rego", "own.rego", "run.rego size.rego", "size.rego",
		"soft.rego soft_test.rego (mocks)",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(diags) > 0 {
		t.Error(diff, diags)
	}
}
