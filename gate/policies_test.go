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

const teamPolicies = `-- rules/team.rego --
package team

deny contains data.message if input.resource_changes[_].change.after.input == 1
-- rules/other.rego --
package other

deny contains "Other." if input.resource_changes[_].change.after.input == 1
-- facts/data.json --
{"message": "From the data."}
-- flagged/data.json --
{"message": "From the flag."}
-- native/p.rego --
package stackgate.resource.p

deny contains "Native."
`

func TestConftestTOML(t *testing.T) {
	const usual = "policy = [\"rules\"]\nnamespace = \"team\"\ndata = \"facts\"\n"
	for name, c := range map[string]struct {
		toml    string
		options Options
		want    string
	}{
		"all three keys":         {usual, Options{}, "From the data."},
		"a BOM and CRLF":         {"\ufeff" + strings.ReplaceAll(usual, "\n", "\r\n"), Options{}, "From the data."},
		"--namespace wins":       {usual, Options{Namespaces: []string{"other"}}, "Other."},
		"--data wins":            {usual, Options{Data: []string{"flagged"}}, "From the flag."},
		"--policy wins":          {usual, Options{Policies: []string{"native"}}, "Native."},
		"all namespaces":         {usual + "all-namespaces = true\n", Options{}, "Other.From the data."},
		"a missing folder":       {"policy = \"gone\"\n", Options{}, "Cannot read policies or data"},
		"a misspelt namespace":   {"policy = \"rules\"\nnamespace = \"taem\"\n", Options{}, "No such package"},
		"another type":           {"policy = 1\n", Options{}, "Invalid conftest.toml"},
		"no TOML":                {"policy = [\n", Options{}, "Cannot read conftest.toml"},
		"a key that is not ours": {usual + "fail-on-warn = true\n", Options{}, "From the data.A part of conftest.toml does not apply"},
	} {
		o := c.options
		o.Plan, o.Env, o.Dir = "plan.json", testenv.Env(t), testenv.Dir(t, savedPlan+teamPolicies+"-- conftest.toml --\n"+c.toml)
		if got := said(t, o); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// said joins the messages of a check, and the summaries of its problems.
func said(t *testing.T, o Options) (all string) {
	r, _ := Check(t.Context(), o)
	for _, f := range r.Findings {
		all += f.Message
	}
	for _, d := range r.Diagnostics {
		if d.Severity != result.SeverityNote {
			all += d.Summary
		}
	}
	return all
}

func TestConftestTOMLComesFromTheTrustedCheckout(t *testing.T) {
	o := Options{Plan: "plan.json", Env: testenv.Env(t), Dir: testenv.Dir(t, savedPlan+teamPolicies+"-- conftest.toml --\npolicy = \"native\"\n")}
	o.CI.TrustDir = testenv.Dir(t, teamPolicies+"-- conftest.toml --\npolicy = \"rules\"\nnamespace = \"other\"\ndata = \"facts\"\n")
	if got := said(t, o); got != "Other." {
		t.Errorf("got %q", got)
	}
}

func TestAPolicyThatCannotRunIsAnErrorUntilItIsExcluded(t *testing.T) {
	for files, want := range map[string]string{
		"-- policy/old/a.sentinel --\n": "Sentinel policies cannot run",
		"-- policy/old/a.sentinel --\n-- .stackgate.hcl --\nexclude = [\"**/*.sentinel\"]\n": "From the trusted data.",
		"-- policy/old/a.sentinel --\n-- .stackgate.hcl --\nexclude = [\"policy/old\"]\n":    "From the trusted data.",
		"-- policy/policy.hcl --\nresource_policy \"a\" \"b\" {}\n":                          "Policy would not run",
	} {
		if got := said(t, planOptions(t, strictPolicy+files)); got != want {
			t.Errorf("%s: got %q, want %q", files, got, want)
		}
	}
}
