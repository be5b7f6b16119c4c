package standin_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fakests"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestPreviewAgreesWithTheRealPlan(t *testing.T) {
	examples, err := filepath.Abs("../../../examples")
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range []engine.Target{
		{Kind: engine.Root, WorkDir: examples, Dir: "aws-root"},
		{Kind: engine.Stack, WorkDir: examples, Dir: "aws-stack", Variables: []engine.Variable{{Name: "identity_token", Text: "test-token"}}},
	} {
		t.Run(target.Dir, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, testenv.Tool(t, "terraform"), append(testenv.Env(t), fakests.Env(t)...))
			planned := plannedValues(t, b.planTarget(target), false)
			target.Preview = true
			previewed := plannedValues(t, b.planTarget(target), true)
			if len(previewed) != len(planned) || len(planned) < 5 {
				t.Fatalf("the preview has %d resources, and the real plan %d", len(previewed), len(planned))
			}
			for address, value := range previewed {
				for _, difference := range disagreements(address, value, planned[address]) {
					t.Error(difference)
				}
			}
		})
	}
}

func plannedValues(t *testing.T, plan *result.Plan, preview bool) map[string]any {
	t.Helper()
	if result.HasErrors(plan.Diagnostics) {
		t.Fatalf("%+v", plan.Diagnostics)
	}
	values := map[string]any{}
	for _, deployment := range plan.Deployments {
		for _, unit := range deployment.Units {
			if unit.Preview != preview {
				t.Fatalf("%s: preview is %t", unit.Component, unit.Preview)
			}
			for _, r := range unit.Resources {
				var after any
				if err := json.Unmarshal(r.After, &after); err != nil {
					t.Fatal(err)
				}
				values[fmt.Sprint(unit.Deployment, " ", unit.Component, " ", r.Address)] = after
			}
		}
	}
	return values
}

// disagreements lists what the preview calls known and set, and the real plan has otherwise.
func disagreements(path string, previewed, planned any) (found []string) {
	switch previewed := previewed.(type) {
	case nil:
	case map[string]any:
		object, _ := planned.(map[string]any)
		for name, value := range previewed {
			found = append(found, disagreements(path+"."+name, value, object[name])...)
		}
	case []any:
		// Elements may be in any order, since that of a set depends on what the provider adds.
		list, _ := planned.([]any)
		for i, value := range previewed {
			agrees := func(other any) bool { return disagreements(path, value, other) == nil }
			if !agrees(nil) && (len(list) != len(previewed) || !slices.ContainsFunc(list, agrees)) {
				found = append(found, fmt.Sprintf("%s[%d]: previewed %v, planned %v", path, i, value, list))
			}
		}
	default:
		if !reflect.DeepEqual(document(previewed), document(planned)) {
			found = append(found, fmt.Sprintf("%s: previewed %v, planned %v", path, previewed, planned))
		}
	}
	return found
}

// document decodes a string that holds a JSON object. The provider reorders the keys of an IAM policy.
func document(value any) any {
	var object map[string]any
	if text, ok := value.(string); ok && json.Unmarshal([]byte(text), &object) == nil {
		return object
	}
	return value
}
