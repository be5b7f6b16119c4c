package compat

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

func TestFindingsPointAtWhatTheyName(t *testing.T) {
	config := configure(t, mainFile+`deny := [
	"terraform_data.big.", "'terraform_data.fresh' needs terraform_data.big", "terraform_data.grown.input.size",
	"module.store.terraform_data.disk[1]", "module.store.terraform_data.disk", "terraform_data.disk",
	"terraform_data.bigger", "data.terraform_data.big", "module.other.terraform_data.big",
	{"msg": "metadata", "details": {"on": ["terraform_data.bucket"]}},
	{"msg": "terraform_data.big here", "_loc": {"file": "own.tf", "line": 3}},
	{"msg": "terraform_data.big in the plan", "_loc": {"file": data.conftest.file.name, "line": 3}},
	{"msg": "outside", "_loc": {"file": "../other.tf", "line": 3}},
	"twice", {"msg": "twice"},
]`, Config{})
	expect(t, config, scenarioUnit(t), func(f result.Finding) string {
		return fmt.Sprintf("%s = %s %s:%d", f.Message, f.Address, f.File, f.Line)
	},
		"big. = big big.tf:1", "'fresh' needs big = fresh fresh.tf:1", "grown.input.size = grown grown.tf:1",
		"module.store.disk[1] = module.store.disk[1] disk.tf:1", "module.store.disk = module.store.disk disk.tf:1", "disk = module.store.disk disk.tf:1",
		"bigger =  unit.tf:1", "data.big =  unit.tf:1", "module.other.big =  unit.tf:1",
		"metadata = bucket bucket.tf:1", "big here = big own.tf:3", "big in the plan = big big.tf:1", "outside =  unit.tf:1", "twice =  unit.tf:1",
	)
}

func age(f result.Finding) string { return fmt.Sprint(f.Rule, " ", f.Message, " ", f.Existing) }

const ageRules = mainFile + `
deny_size contains r.address if { some r in input.resource_changes; r.change.after.input.size > 10 }
deny_planned contains r.address if { some r in input.planned_values.root_module.resources; r.values.input.size > 40 }
guarded if input.resource_changes[_].change.after.input.guards == "bucket"
deny_unguarded contains "terraform_data.bucket" if not guarded
deny_pair contains "terraform_data.big terraform_data.grown"
deny_unit contains "nameless"
`

func TestExistingAgainstPriorState(t *testing.T) {
	expect(t, configure(t, ageRules, Config{}), scenarioUnit(t), age,
		"main.deny_size big true", "main.deny_size grown false", "main.deny_size fresh false", "main.deny_planned big true",
		"main.deny_unguarded bucket false", "main.deny_pair big grown false", "main.deny_unit nameless false")

	const readsCode = mainFile + `deny contains "terraform_data.bucket" if every r in input.configuration.root_module.resources { r.name != "guard" }`
	expect(t, configure(t, readsCode, Config{}), scenarioUnit(t), age, "main.deny bucket false")

	// State shows nothing of these, whether or not the plan changes anything.
	unit := scenarioUnit(t)
	unit.Changes = result.Changes{}
	expect(t, configure(t, mainFile+`deny_variable contains "terraform_data.big" if input.variables.stage.value == "sandbox"
deny_code contains "terraform_data.big" if input.configuration.provider_config
deny_output contains "terraform_data.big" if not input.output_changes.url
deny_plain contains "terraform_data.big"
`, Config{}), unit, age, "main.deny_variable big false", "main.deny_code big false", "main.deny_output big false", "main.deny_plain big true")
}

// handWritten is a unit of resources named t.this, each with its former address and its
// present one. One without a former address is a create, and the others are no-ops.
func handWritten(t *testing.T, pairs ...[2]string) *result.PlannedUnit {
	t.Helper()
	unit := &result.PlannedUnit{Unit: result.Unit{Status: result.Planned}}
	var changes []object
	for _, pair := range pairs {
		r := &result.Resource{Address: pair[1], Type: "t", Name: "this", Action: result.Create, At: result.Position{}}
		change := object{"actions": []string{"create"}, "after": object{}}
		entry := object{"address": r.Address, "type": "t", "name": "this", "change": change}
		if module, _, inside := strings.Cut(r.Address, ".t."); inside {
			r.Module, entry["module_address"] = module, module
		}
		if pair[0] != "" {
			r.Action, r.Prior = result.NoOp, &result.Resource{Address: pair[0]}
			change["actions"], change["before"] = []string{"no-op"}, object{}
		}
		if pair[0] != "" && pair[0] != pair[1] {
			r.MovedFrom, entry["previous_address"] = pair[0], pair[0]
		}
		unit.Resources, changes = append(unit.Resources, r), append(changes, entry)
	}
	unit.Count()
	var err error
	if unit.Document, err = json.Marshal(object{"resource_changes": changes}); err != nil {
		t.Fatal(err)
	}
	return unit
}

func TestNamesakes(t *testing.T) {
	config := configure(t, mainFile+`deny_short contains sprintf("%s.%s", [r.type, r.name]) if some r in input.resource_changes
deny_exact contains r.address if some r in input.resource_changes
deny_list contains concat(" ", {r.address | some r in input.resource_changes})
deny_same_text contains {"msg": "t.this again", "with": r.address} if some r in input.resource_changes
`, Config{})
	expect(t, config, handWritten(t, [2]string{"t.this", "t.this"}, [2]string{"", "module.m.t.this"}),
		func(f result.Finding) string { return fmt.Sprint(age(f), " ", f.AlsoNames.List()) },
		"main.deny_short t.this false [module.m.t.this]", "main.deny_exact t.this true []", "main.deny_exact module.m.t.this false []",
		"main.deny_list module.m.t.this t.this false [t.this]", "main.deny_same_text t.this again false [module.m.t.this]")
}

func TestExistingAcrossAMove(t *testing.T) {
	config := configure(t, mainFile+`deny_moved contains r.address if { some r in input.resource_changes; r.module_address == "module.prod" }
deny_company contains "module.m.t.this" if input.resource_changes[_].module_address == "module.prod"
deny_anyway contains "module.m.t.this" if count(input.resource_changes) == 2
`, Config{})
	expect(t, config, handWritten(t, [2]string{"t.this", "module.prod.t.this"}, [2]string{"module.m.t.this", "module.m.t.this"}), age,
		"main.deny_moved module.prod.t.this false", "main.deny_company module.m.t.this false", "main.deny_anyway module.m.t.this true")
}

func TestFilesThatRulesRead(t *testing.T) {
	for rules, want := range map[string]string{
		`deny contains "x" if parse_config_file("../a.yaml").x`:                                      "[a.yaml] false",
		`deny contains "x" if { some f in parse_combined_config_files(["b.json", "../a.yaml"]); f }`: "[a.yaml policy/b.json] false",
		"limit := 1 if input.x\nelse := parse_config_file(`a.json`)\ndeny contains `x` if limit":     "[policy/a.json] false",
		`deny contains "x" if parse_config_file(input.variables.f.value)`:                            "[] true",
		"unused := parse_config_file(input.x)\ndeny contains `x`":                                    "[] false",
	} {
		config := configure(t, mainFile+rules+"\ndeny contains `y` if input.resource_changes\n", Config{})
		set, diags := Load(t.Context(), config)
		paths, anything := set.Files()
		if got := strings.ReplaceAll(fmt.Sprint(paths, anything), config.WorkDir+"/", ""); got != want {
			t.Errorf("%s: got %s, want %s; %v", rules, got, want, diags)
		}
	}
}

func TestExistingAgainstBase(t *testing.T) {
	config := configure(t, mainFile+`deny contains "terraform_data.fresh"
deny contains "nameless"
`, Config{})
	unit := scenarioUnit(t)
	unit.Prior = scenarioUnit(t)
	for i, r := range unit.Resources {
		r.Prior = unit.Prior.Resources[i]
	}
	expect(t, config, unit, age, "main.deny fresh true", "main.deny nameless true")

	gone := &result.Resource{Address: "terraform_data.gone", Type: "terraform_data", Name: "gone", Action: result.Delete, At: unit.At}
	unit.Resources = append(unit.Resources, gone)
	unit.Count()
	expect(t, config, unit, age, "main.deny fresh true", "main.deny nameless false")

	unit.Prior.Document = nil
	expect(t, config, unit, age, "main.deny fresh false", "main.deny nameless false")
}
