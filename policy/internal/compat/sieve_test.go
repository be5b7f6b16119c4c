package compat

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

const sievedRules = `
large(after) if after.size > 1
owners := {r.change.after.owner | some r in input.resource_changes; r.type == "b"; r.change.after.size == 0}
exempt contains r.name if { some r in input.resource_changes; r.change.after.owner == "x"; r.change.after.size == 2 }
deny contains sprintf("1 %s", [r.address]) if { some r in input.resource_changes; r.type == "a"; large(r.change.after) }
deny contains sprintf("2 %s", [r.address]) if { some r in input.resource_changes; not r.change.after.owner; r.change.after.size == 1 }
deny contains sprintf("3 %d", [i]) if { some i, r in input.resource_changes; r.type == "b"; r.change.after.owner == "x"; i % 7 == 0 }
deny contains sprintf("4 %s", [r.address]) if { some r in input.resource_changes; r.type == "a"; r.change.after.owner in owners; not r.name in exempt }
deny contains sprintf("5 %s %s", [tag, r.address]) if { some r in input.resource_changes; some tag in r.change.after.tags; tag != "a" }
deny contains sprintf("6 %s", [r.address]) if { some r in input.resource_changes; count(r.change.after.tags) == 2; count(exempt) > 3 }
deny contains sprintf("7 %s", [r.address]) if { some r in input.resource_changes; r.type == "b"; to_number(r.change.after.owner) > 0 }
deny contains sprintf("8 %s", [r.address]) if { some r in input.resource_changes; r.type == "c" }
`

func TestSievesChangeNoAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...any) any { return values[random.IntN(len(values))] }
	var changes []object
	for i := range 300 {
		after := object{"size": pick(0, 1, 2), "owner": pick("x", "1", false, nil), "tags": pick([]string{}, []string{"a"}, []string{"a", "b"})}
		if after["owner"] == nil {
			delete(after, "owner")
		}
		kind := pick("a", "b")
		changes = append(changes, object{"address": fmt.Sprint(kind, ".n", i), "type": kind, "name": fmt.Sprint("n", i), "change": object{"after": after}})
	}
	document, err := json.Marshal(object{"resource_changes": changes})
	if err != nil {
		t.Fatal(err)
	}
	answers := func(code string, sieved bool) (all []string) {
		set, diags := Load(t.Context(), configure(t, mainFile+code, Config{}))
		if result.HasErrors(diags) || sieved != (len(set.groups[0].sieves) > 5) {
			t.Fatalf("%v, with %d sieves", diags, len(set.groups[0].sieves))
		}
		findings, diags := set.Evaluate(t.Context(), &result.Deployment{Context: &result.Context{}}, &result.PlannedUnit{Document: document})
		for _, f := range findings {
			all = append(all, f.Message)
		}
		for _, d := range diags {
			all = append(all, d.Summary)
		}
		return all
	}
	// A rule that swaps the input keeps every loop as it is written.
	got, want := answers(sievedRules, true), answers(sievedRules+`deny contains "no" if input.x with input as {}`, false)
	if len(want) < 100 || !slices.Contains(want, "A built-in failed in a policy") || !slices.Equal(got, want) {
		t.Errorf("got %d answers, want %d:\n%v\n%v", len(got), len(want), got, want)
	}
}
