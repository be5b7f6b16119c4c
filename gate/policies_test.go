package gate

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestATrustedPolicyReadsFilesOfItsOwnCheckout(t *testing.T) {
	o := planOptions(t, "-- limits.json --\n{\"most\": 5}\n")
	o.Data, o.CI.TrustDir = nil, testenv.Dir(t, `-- limits.json --
{"most": 0}
-- policy/main.rego --
package main

deny contains "Too much." if input.resource_changes[_].change.after.input > parse_config_file("../limits.json").most
`)
	if got, _ := Check(t.Context(), o); got.Verdict != result.Fail || got.Findings[0].Message != "Too much." {
		t.Errorf("got %+v", got)
	}
}

func TestASecretIsHiddenAndTheRulesOwnWordsAreNot(t *testing.T) {
	o := Options{Plan: "plan.json", Env: testenv.Env(t), Dir: testenv.Dir(t, `-- plan.json --
{"resource_changes": [{"address": "terraform_data.a", "mode": "managed", "type": "terraform_data", "name": "a",
  "change": {"actions": ["create"], "before": null, "after": {"input": ["password", "hunter2-hunter2"]}, "after_sensitive": {"input": true}}}]}
-- policy/weak.rego --
package stackgate.resource.weak

deny contains sprintf("Choose a longer password than %s.", [input.after.input[1]])
`)}
	got, _ := Check(t.Context(), o)
	if len(got.Findings) != 1 {
		t.Fatalf("got %+v", got)
	}
	if m := got.Findings[0].Message; !strings.HasPrefix(m, "Choose a longer password than ") || strings.Contains(m, "hunter2") {
		t.Errorf("got %q", m)
	}
}
