package policy_test

import (
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

func updated(before, after string) *result.Resource {
	r, former := resource("t.a", after), resource("t.a", before)
	r.Action, r.Before, r.Former = result.Update, former.After, former
	return r
}

func TestAllowTouched(t *testing.T) {
	const before = `{"open": true, "size": 1, "tags": {"Env": "p"}, "rules": [{"port": 22, "note": "a"}], "password": "a"}`
	const after = `{"open": true, "size": 2, "tags": {"Env": "p", "Team": "x"}, "rules": [{"port": 22, "note": "b"}], "password": "b", "key": "?"}`
	const helpers = "\nwanted := {\"t\": \"open\", \"u\": \"size\"}\nbad if input.after.open\nbad if input.after.size > 1"
	for want, bodies := range map[bool][]string{
		true: {
			`input.after.open`, `input.after[wanted[input.type]]`, `not input.after.tags.Owner`, `input.after.rules[_].port == 22`,
			`input.action != "delete"; input.after.open`,
		},
		false: {
			`input.after.size < 5`, `input.after.size == 2`, `count(input.after.tags) < 5`, `bad`, `input.action == "update"`, `not input.after.key == "k"`,
			`input.after.rules[_].note != ""`, `input.secrets[_].kind == "password"`, `json.marshal(input.after)`,
		},
	} {
		for _, body := range bodies {
			for _, allow := range []bool{true, false} {
				options := one("resource", `deny contains "no" if { `+body+" }"+helpers).options(t)
				options.AllowTouched = allow
				r := updated(before, after)
				r.Secrets = []result.WrittenSecret{{Attribute: "password", Kind: "password"}}
				r.Former.Secrets = r.Secrets
				if findings := evaluate(t, load(t, options), deployment(r)); len(findings) != 1 || findings[0].Existing != (want && allow) {
					t.Errorf("%s, allowed %t: got %+v", body, allow, findings)
				}
			}
		}
	}
}

func TestAValueThatOnlyStateHas(t *testing.T) {
	for body, want := range map[string]bool{
		`input.after.rules[_].port == 22`:                       true,
		`input.after.open`:                                      false,
		`not input.after.rules[0].port == 443`:                  false,
		`input.after.rules[_].port == 22; input.after.size > 1`: false,
	} {
		r := updated(`{"open": true, "size": 1, "rules": [{"port": 22}]}`, `{"open": true, "size": 2, "rules": [{"port": 22}]}`)
		r.ReadBack = []string{"rules"}
		findings := evaluate(t, load(t, one("resource", `deny contains "no" if { `+body+" }").options(t)), deployment(r))
		if len(findings) != 1 || findings[0].Existing != want {
			t.Errorf("%s: got %+v", body, findings)
		}
	}
}
