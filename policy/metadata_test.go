package policy_test

import (
	"fmt"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

func withCustom(custom string) files {
	return files{"policy/p.rego": "# METADATA\n# custom: " + custom + "\npackage stackgate.resource.p\ndeny contains \"no\""}
}

func TestSeverityAndAliases(t *testing.T) {
	for custom, want := range map[string]string{
		`{severity: HIGH, aliases: [CKV_2, CKV_1]}`: "high &[CKV_1 CKV_2]",
		`{severity: urgent, aliases: CKV_1}`:        " <nil>",
		`{severity: [low], aliases: [a, {b: c}]}`:   " <nil>",
	} {
		set := load(t, withCustom(custom).options(t))
		f := evaluate(t, set, deployment(resource("t.a", `{}`)))[0]
		if got := fmt.Sprintf("%s %v", f.Severity, set.Rules()[0].Aliases); got != want {
			t.Errorf("%s: got %q", custom, got)
		}
	}
	options := withCustom(`{aliases: [CKV_1]}`).options(t)
	options.Rules = []policy.RuleSetting{{Name: "ckv_1", Level: result.Advisory}}
	if got := load(t, options).Rules()[0].Level; got != result.Advisory {
		t.Errorf("a setting by alias left the level %s", got)
	}
}

func TestAResultNamesTheValueToSet(t *testing.T) {
	for fields, want := range map[string]string{
		`"attribute": "a", "set": false`:                  "false",
		`"attribute": "a", "set": {"b": {1, input.name}}`: `{"b":[1,"a"]}`,
		`"attribute": "a", "set": input.after.unset`:      "",
		`"attribute": "a", "set": [input.after.later]`:    "",
		`"set": true`: "",
	} {
		set := load(t, one("resource", `deny contains {"msg": "no", `+fields+`}`).options(t))
		if f := evaluate(t, set, deployment(resource("t.a", `{"later": "?"}`)))[0]; f.Set != want || f.Outcome != result.OutcomeDeny {
			t.Errorf("%s: got %+v", fields, f)
		}
	}
}

func TestABlockThatIsNotAtHandIsUnknown(t *testing.T) {
	for _, body := range []string{`not input.lifecycle.prevent_destroy`, `count(input.provisioners) == 0`} {
		set, r := load(t, one("resource", `deny contains "no" if `+body).options(t)), resource("t.a", `{}`)
		got := outcomes(evaluate(t, set, deployment(r)))
		r.Lifecycle, r.Provisioners = nil, nil
		if got += " " + outcomes(evaluate(t, set, deployment(r))); got != "deny unknown" {
			t.Errorf("%s: got %s", body, got)
		}
	}
}
