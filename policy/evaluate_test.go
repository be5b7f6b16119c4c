package policy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

func withActions(list string) string {
	return "# METADATA\n# custom:\n#   actions: [" + list + "]\npackage stackgate.resource.p\n"
}

// lines puts each attribute on a line of its own.
type lines map[string]int

func (l lines) Locate(attribute string) result.Position {
	return result.Position{File: "main.tf", Line: l[attribute]}
}

func TestFindingsOfEveryKind(t *testing.T) {
	options := files{
		"policy/volume.rego": `# METADATA
# custom: {level: overridable, on_unknown: block}
package stackgate.resource.volume
import data.lib
deny contains {"msg": "Encrypt it.", "attribute": "encrypted"} if not input.after.encrypted
warn contains "Shrink it." if lib.large(input.after.size)`,
		"policy/lib/size.rego": "package lib\nlarge(size) { size > data.limits.size }",
		"policy/region.rego":   "package stackgate.provider.region\ndeny contains input.config.region if true",
		"policy/source.rego":   "package stackgate.module.source\ndeny[input.source] { true }",
		"policy/steps.rego":    "package stackgate.deployment.steps\ndeny := {sprintf(\"%d of %d\", [input.changes.add, count(input.resources)])}",
		"data/limits/any.yaml": "size: 10",
	}.options(t)
	options.Data = []policy.Dir{{Path: "data"}}
	r := resource("volume.a", `{"size": 11}`)
	r.At, r.Deposed = lines{"": 3, "encrypted": 5}, "abc"
	d := deployment(r)
	d.Providers = []*result.Provider{provider(`{"region": "us"}`)}
	d.Units[0].Modules = []*result.Module{{Address: "module.m", Source: "./m", Context: testContext, At: lines{"": 9}}}

	var got []string
	for _, f := range evaluate(t, load(t, options), d) {
		got = append(got, fmt.Sprintf("%s|%s|%s|%s/%s/%s|%s|%s|%s|%s|%s:%d", f.Rule, f.Level, f.OnUnknown,
			f.Target, f.Deployment, f.Component, f.Address, f.Deposed, f.Action, f.Message, f.File, f.Line))
	}
	want := []string{
		"volume|overridable|block|infra/prod/component.app|volume.a|abc|create|Encrypt it.|main.tf:5",
		"volume|advisory|block|infra/prod/component.app|volume.a|abc|create|Shrink it.|main.tf:3",
		"region|mandatory||infra/prod/|provider.aws|||us|providers.tf:1",
		"source|mandatory||infra/prod/component.app|module.m|||./m|main.tf:9",
		"steps|mandatory||infra/prod/||||1 of 1|:0",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestActions(t *testing.T) {
	var resources []*result.Resource
	for _, action := range []result.Action{result.Create, result.Update, result.Replace, result.Delete, result.Forget, result.NoOp} {
		r := resource("t."+string(action), `{}`)
		r.Action = action
		resources = append(resources, r)
	}
	for head, want := range map[string]string{
		"package stackgate.resource.p\n":       "create update replace no-op",
		withActions("delete"):                  "replace delete",
		withActions("create, delete, replace"): "create replace delete",
		withActions("update, forget"):          "update forget",
	} {
		var got []string
		for _, f := range evaluate(t, load(t, files{"policy/p.rego": head + "deny contains input.action"}.options(t)), deployment(resources...)) {
			got = append(got, f.Message)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", head, got, want)
		}
	}
}

func TestAChangeThatMayReplace(t *testing.T) {
	for code, want := range map[string]string{
		withActions("delete") + `deny contains "no" if input.after.data`:                 "unknown",
		withActions("delete") + `deny contains "no" if not input.after.data`:             "pass",
		withActions("update, delete") + `deny contains "no" if input.after.data`:         "deny",
		withActions("update, delete") + `deny contains "no" if input.action != "update"`: "unknown",
	} {
		r := resource("t.a", `{"data": true}`)
		r.Action, r.MayReplace = result.Update, true
		if got := outcomes(evaluate(t, load(t, files{"policy/p.rego": code}.options(t)), deployment(r))); got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

func TestExistingMeansDeniedBefore(t *testing.T) {
	set := load(t, one("resource", `deny contains "Lock it." if count(input.referrers) == 0`).options(t))
	same, unlocked, changed := resource("t.same", `{}`), resource("t.unlocked", `{}`), resource("t.changed", `{}`)
	same.Prior, unlocked.Prior = same, resource("t.unlocked", `{}`)
	unlocked.Prior.Referrers = []result.Referrer{{Address: "lock.a"}}
	var got []bool
	for _, f := range evaluate(t, set, deployment(same, unlocked, changed)) {
		got = append(got, f.Existing)
	}
	if diff := cmp.Diff([]bool{true, false, false}, got); diff != "" {
		t.Error(diff)
	}
}

func TestExistingNeedsProof(t *testing.T) {
	for code, want := range map[string]bool{
		`deny contains "no" if input.after.open`:                                                         true,
		`deny contains "no" if input.provider.type == "aws"`:                                             true,
		`deny contains "no" if input.provider.config.region == "us"`:                                     false,
		`deny contains "no" if not input.provider.config.profile`:                                        false,
		`deny contains "no" if not input.provider.alias`:                                                 false,
		`deny contains "no" if count(input.provider.literal) == 0`:                                       false,
		"deny contains \"no\" if input.provider.config.region\nwarn contains \"no\" if input.after.open": false,
	} {
		r := resource("t.a", `{"open": true}`)
		r.Action, r.Provider = result.NoOp, provider(`{"region": "us"}`)
		r.Prior = new(*r)
		r.Prior.Provider = provider(`{}`)
		r.Prior.Provider.Address, r.Prior.Provider.Unknown = "", []result.Path{{}}
		for _, f := range evaluate(t, load(t, one("resource", code).options(t)), deployment(r, r, r)) {
			if f.Outcome != result.OutcomeDeny || f.Existing != want || f.Blocking == want {
				t.Errorf("%s: got %+v", code, f)
			}
		}
	}
}

func TestANameThatTwoComprehensionsShare(t *testing.T) {
	set := load(t, one("resource", `deny contains "no" if {
	count([v | key = "owner"; v = input.after[key]]) > 0
	count([key | input.after[key] == "open"]) > 0
}`).options(t))
	if got := outcomes(evaluate(t, set, deployment(resource("t.a", `{"owner": "a", "source": "open"}`)))); got != "deny" {
		t.Errorf("got %s", got)
	}
}

func TestAMoveKeepsAFindingExisting(t *testing.T) {
	set := load(t, one("resource", `deny contains sprintf("Lock %s.", [input.address])
deny contains "Rename it." if input.name == "bad"`).options(t))
	r := resource("t.bad", `{}`)
	r.Prior = resource("t.good", `{}`)
	if findings := evaluate(t, set, deployment(r)); len(findings) != 2 || !findings[0].Existing || findings[1].Existing {
		t.Errorf("got %+v", findings)
	}
}

func TestRunTimeErrors(t *testing.T) {
	for code, says := range map[string]string{
		`deny contains "no" if to_number(input.after.size) > 10`:                        "policy/p.rego:2: to_number",
		`deny contains "no" if { to_number(input.after.size) > 10; input.after.id }`:    "",
		`deny contains "no" if { to_number(input.after.size) > 1; not input.after.id }`: "policy/p.rego:2: to_number",
		"deny contains \"no\" if f(1)\nf(_) := input.after.n\nf(_) := 2":                "conflicting values",
		`deny contains input.after.n`:                                                   "deny holds a message of type number",
		`warn contains {"message": input.name}`:                                         "warn holds an object without msg",
		`deny contains {"msg": "no", "attribute": input.after.n}`:                       "an attribute of type number",
		`deny := input.after.size`:                                                      "deny is of type string",
		`deny := input.after.size if input.after.id`:                                    "",
	} {
		r := resource("t.a", `{"size": "large", "n": 1, "id": "?"}`)
		r.Prior = r
		findings := evaluate(t, load(t, one("resource", code).options(t)), deployment(r))
		switch {
		case says == "" && outcomes(findings) == "unknown":
		case outcomes(findings) != "error" || findings[0].Existing:
			t.Errorf("%s: got %+v", code, findings)
		default:
			mustContain(t, findings[0].Message, "The policy p failed", says)
		}
	}
}

// Each shortcut must leave alone the policies that it does not suit.
func TestShortcutsChangeNoAnswer(t *testing.T) {
	var resources []*result.Resource
	for i := range 600 {
		resources = append(resources, resource(fmt.Sprintf("t%d.r%d", i%3, i), `{"same": true}`))
	}
	for code, want := range map[string]int{
		`deny contains "no" if input.name == "r599"`:                                          1,
		`deny contains "no" if endswith(input.address, "99")`:                                 6,
		`deny contains "no" if input[_] == "r599"`:                                            1,
		`deny contains "no" if input.type != "t0"`:                                            400,
		`deny contains "no" if endswith(input.type, "1")`:                                     200,
		"deny contains \"no\" if not first\nfirst if input.type == \"t0\"":                    400,
		"deny contains \"no\" if is\nis if input.type == \"t0\"\nis if input.type == \"t1\"":  400,
		"deny contains \"no\" if { is with input.type as \"x\" }\nis if input.type == \"x\"":  600,
		"deny contains \"no\" if input.type == \"t0\"\nwarn contains \"hm\" if input.after":   800,
		`deny contains "no" if count([1 | input.type == "t0"]) == 0`:                          400,
		`deny contains "no" if object.get(input.after, "type", input.type) == "t0"`:           200,
		"deny contains \"no\" if t == \"x\"\nt := input.type if input.before else := \"x\"":   600,
		"deny contains \"no\" if is == false\ndefault is := false\nis if input.type == \"x\"": 600,
	} {
		if got := len(evaluate(t, load(t, one("resource", code).options(t)), deployment(resources...))); got != want {
			t.Errorf("%s: got %d findings, want %d", code, got, want)
		}
	}
}

func TestPrintRunsForEverySubject(t *testing.T) {
	options := one("resource", `deny contains "no" if { print("size", input.after.size); false }`).options(t)
	var printed []string
	options.Print = func(line string) { printed = append(printed, line) }
	same := resource("t.a", `{"size": 1}`)
	evaluate(t, load(t, options), deployment(same, same, same, resource("t.b", `{"size": "?"}`)))
	want := strings.Repeat("policy/p.rego:2: size 1\n", 3) + "policy/p.rego:2: size (known after apply)"
	if got := strings.Join(printed, "\n"); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestPoliciesSeeTheJSONFormOfAResource(t *testing.T) {
	r := resource("t.a", `{"text": "é\"\n<", "big": 1e21, "list": [null, "?", {}], "later": 1.5}`)
	r.Module, r.Index, r.Before, r.Deferred, r.Provider = "module.m", []byte(`"k"`), result.Object(`{"a":[]}`), true, provider(`{"region": "eu"}`)
	r.Unknown = []result.Path{}
	r.Referrers = []result.Referrer{{Address: "u.b", Type: "u", Attribute: "id", After: result.Object(`{"b":false}`)}}
	var got, want any
	findings := evaluate(t, load(t, one("resource", `deny contains json.marshal(input)`).options(t)), deployment(r))
	encoded, err := json.Marshal(r)
	if err != nil || json.Unmarshal(encoded, &want) != nil || json.Unmarshal([]byte(findings[0].Message), &got) != nil {
		t.Fatal(err, findings)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNeeds(t *testing.T) {
	for _, c := range []struct {
		files files
		want  result.Needs
	}{
		{one("resource", `deny contains "no" if input.after.x`), result.Needs{}},
		{one("resource", "deny contains \"no\" if f(input)\nf(r) if r.referrers[_]"), result.Needs{Referrers: true}},
		{one("resource", `deny contains json.marshal(input)`), result.Needs{Referrers: true, Secrets: true}},
		{one("deployment", `deny contains "no" if input.resources[_].referrers[_]`), result.Needs{Referrers: true}},
		{files{"policy/p.rego": "package main\ndeny contains \"no\" if input.resource_changes"}, result.Needs{Document: true}},
	} {
		if got := load(t, c.files.options(t)).Needs(); got != c.want {
			t.Errorf("%v: got %+v", c.files, got)
		}
	}
}

func TestEvaluateConcurrently(t *testing.T) {
	set, d := load(t, benchPolicies(2).options(t)), benchDeployment(600, 2, 7)
	var results [4][]result.Finding
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() { results[i], _ = set.Evaluate(t.Context(), d) })
	}
	wg.Wait()
	for _, got := range results {
		if diff := cmp.Diff(results[0], got); diff != "" || len(got) < 200 {
			t.Errorf("%d findings: %s", len(got), diff)
		}
	}
}

func TestExplain(t *testing.T) {
	set := load(t, one("resource", `deny contains "Close it." if {
	input.type == "t"
	some e in input.after.list
	e.cidr == "0/0"
}
warn contains "Name it." if not startswith(input.after.name, "app")`).options(t))
	d := deployment(resource("t.a[0]", partlyKnown), resource("t.ab", `{}`))
	got, err := set.Explain(t.Context(), d, "p", "t.a")
	want := `p on t.a[0] (infra, prod, component.app)
  unknown: The answer depends on list[0].cidr, which is not known yet. If it denies: Close it.

  policy/p.rego
     3  true                input.type == "t"
     4  2 true              some e in input.after.list
     5  1 unknown, 1 false  e.cidr == "0/0"
     7  undefined           input.after.name
`
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
	if got, err := set.Explain(t.Context(), d, "p", "t.other"); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := set.Explain(t.Context(), d, "q", "t.a"); err == nil {
		t.Error("a rule that does not exist was explained")
	}
}

func TestPassingAnUnsetAttributeByAccidentWarns(t *testing.T) {
	d := deployment(resource("t.a", `{"set": true, "blocks": [{"a": 1}]}`))
	for body, warns := range map[string]bool{
		`input.after.x != true`:                            true,
		`input.after.x == false`:                           true,
		`input.after.x < 7`:                                true,
		`not input.after.x in {"a"}`:                       true,
		`not startswith(input.after.x, "a")`:               true,
		`input.after.other[0].x != "a"`:                    true,
		`some b in input.after.blocks; b.x != "a"`:         true,
		`some b in input.after.other; b.x != "a"`:          false,
		`input.after.set != true`:                          false,
		`input.after.x == true`:                            false,
		`input.after.x != ""`:                              false,
		`input.after.x; input.after.x != "a"`:              false,
		`input.before.x != "a"`:                            false,
		`input.after.x != true; not input.after.set`:       false,
		`object.get(input.after, "x", "a") != "a"`:         false,
		`input.name == "b"; not input.after.x in {"a", 1}`: false,
	} {
		findings, diags := load(t, one("resource", `deny contains "no" if { `+body+` }`).options(t)).Evaluate(t.Context(), d)
		if got := describe(diags); len(findings) > 0 || strings.Contains(got, "warning policy/p.rego:2: Policy passes what is not set") != warns {
			t.Errorf("%s: %s %s", body, outcomes(findings), got)
		}
	}
}

func TestTextThatIsTestedIsNoMessage(t *testing.T) {
	rule := `deny contains "no" if { not input.after.x == "a"; lower(input.after.x) == "b" }`
	findings, diags := load(t, one("resource", rule).options(t)).Evaluate(t.Context(), deployment(resource("t.a", `{"set": true}`)))
	if len(findings)+len(diags) > 0 {
		t.Errorf("%s %s", outcomes(findings), describe(diags))
	}
}
