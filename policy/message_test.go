package policy_test

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

const wordingHelpers = `
after := input.after
alias := input.after.x
sentence := sprintf("It is %s.", [input.after.x])
table := {"u": "banned"}
reason := table[input.type]
say(x) := sprintf("It is %s.", [x])
list(xs) := concat(", ", xs)
describe(a) := m if { a.on; m := $"It is {a.x}." }
problem(a) := sprintf("It is %s.", [a.x]) if a.off
problem_with(x) := "no" if x != "a"
label(a) := a.x
label(a) := a.id if not a.x
size(a) := sprintf("Big %s.", [a.x]) if { a.off } else := sprintf("Small %s.", [a.x])
problems contains sprintf("It is %s.", [input.after.x]) if input.after.on
all_problems(a) := [m | some b in a.blocks; m := sprintf("It is %s.", [b.x])]
`

// judgeWording gives the messages of a rule, which must be the same when an unknown has it tracked.
func judgeWording(t *testing.T, rule, x string) string {
	t.Helper()
	code := rule + "\nwarn contains \"never\" if { input.after.later == 1; input.after.off }" + wordingHelpers
	set, diags := policy.Load(t.Context(), one("resource", code).options(t))
	if len(diags) > 0 {
		t.Errorf("%s: %s", rule, describe(diags))
		return ""
	}
	var got [2]string
	for i, later := range []string{`1`, `"?"`} {
		r := resource("t.a", `{"on": true, "id": "i", "blocks": [{}], "tags": {}, "later": `+later+`, "x": `+x+`}`)
		for _, f := range evaluate(t, set, deployment(r)) {
			if got[i] += f.Message + f.Attribute; f.Outcome != result.OutcomeDeny {
				got[i] = string(f.Outcome)
			}
		}
	}
	if got[0] != got[1] {
		t.Errorf("%s: %q, but %q when tracked", rule, got[0], got[1])
	}
	return got[0]
}

func TestADenialIsNotLostWithItsMessage(t *testing.T) {
	const it = "It is (unset)."
	for rule, want := range map[string]string{
		`deny contains input.after.x if input.after.on`:                                                      "(unset)",
		`warn contains input.after.x.y[0] if input.after.on`:                                                 "(unset)",
		`deny contains m if { m := input.after.x; input.after.on }`:                                          "(unset)",
		`deny contains sprintf("It is %s.", [input.after.x]) if input.after.on`:                              it,
		`deny contains sprintf("%d, %.2f, %5d", [input.after.x, input.after.x, 3])`:                          "(unset), (unset),     3",
		`deny contains sprintf("It is %d.", [count(input.after.x) + 1])`:                                     it,
		`deny contains sprintf("It is %s.", [upper(input.after.x)])`:                                         it,
		`deny contains sprintf("It is %s.", [concat(", ", sort(input.after.x))])`:                            it,
		`deny contains concat(" ", ["It is", input.after.x])`:                                                "It is (unset)",
		`deny contains json.marshal({"x": input.after.x})`:                                                   `{"x":"(unset)"}`,
		`deny contains json.marshal(input.after.x)`:                                                          "(unset)",
		`deny contains $"It is {input.after.x}."`:                                                            it,
		`deny contains $"It is {lower(input.after.x)}."`:                                                     it,
		`deny contains m if { x := upper(input.after.x); m := sprintf("It is %s.", [x]) }`:                   it,
		`deny contains m if { sprintf("It is %s.", [input.after.x], m) }`:                                    it,
		`deny contains {"msg": m, "attribute": input.after.x} if m = say(input.after.x)`:                     it,
		`deny contains r if r := {"msg": input.after.x, "attribute": "on"}`:                                  "(unset)on",
		`deny contains sprintf("It is %s.", [b.x]) if some b in input.after.blocks`:                          it,
		`deny contains sprintf("It is %s.", [input.after.blocks[i].x]) if { some i; input.after.blocks[i] }`: it,
		`deny contains sprintf("It is %s.", [input.after.tags[k]]) if some k in ["a"]`:                       it,
		`deny contains sprintf("It is %s.", [alias])`:                                                        it,
		`deny contains sprintf("It is %s.", [after.x])`:                                                      it,
		`deny contains sentence if not sentence`:                                                             it,
		`deny contains list(input.after.x)`:                                                                  "(unset)",
		`deny contains describe(input.after)`:                                                                it,
		`deny contains size(input.after)`:                                                                    "Small (unset).",
		`deny contains m if some m in problems`:                                                              it,
		`deny contains m if problems[m]`:                                                                     it,
		`deny contains problems[_]`:                                                                          it,
		`deny contains m if some m in all_problems(input.after)`:                                             it,
		`deny := {m | input.after.on; m := say(input.after.x)}`:                                              it,
	} {
		if got := judgeWording(t, rule, "null"); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
		if got := judgeWording(t, rule, `"?"`); got == "" || got == "error" || got == "unknown" && !strings.Contains(rule, "not sentence") {
			t.Errorf("%s: got %q for an unknown", rule, got)
		}
	}
}

func TestAConditionStaysACondition(t *testing.T) {
	for rule, want := range map[string]string{
		`deny contains input.after.x if input.after.x`:                                     "",
		`deny contains m if { m := input.after.x; m != "a" }`:                              "",
		`deny contains sprintf("Has %s.", [x]) if x := input.after.x`:                      "",
		`deny contains sprintf("Has %s.", [x]) if { x := upper(input.after.x); x != "A" }`: "",
		`deny contains sprintf("Has %s.", [input.after.tags[_]])`:                          "",
		`deny contains m if { some k; m := input.after.tags[k]; k != "a" }`:                "",
		`deny contains sprintf("Has %s.", [input.after.tags[k]]) if { some k; k != "a" }`:  "",
		`deny contains table[input.type]`:                                                  "",
		`deny contains data.stackgate.resource.p.table[input.name]`:                        "",
		`deny contains upper(reason)`:                                                      "",
		`deny contains m if { mine := {"u": "no"}; m := mine[input.type] }`:                "",
		`deny contains problem(input.after)`:                                               "",
		`deny contains problem_with(input.after.x)`:                                        "",
		`deny contains say(input.after.x) if alias`:                                        "",
		`deny contains label(input.after)`:                                                 "i",
		`deny contains sprintf("%v", [[b.x | some b in input.after.blocks]])`:              "[]",
	} {
		if got := judgeWording(t, rule, "null"); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}

func TestTestsAndExplanationsShowWhatIsUnset(t *testing.T) {
	f := one("resource", `deny contains deny_message if input.after.on
deny_message := sprintf("%s is %s.", [input.address, input.after.x]) if input.after`)
	f["policy/p_test.rego"] = `package stackgate.resource.p
test_unset if deny == {"(unset) is (unset)."} with input as {"after": {"on": true}}
test_mocked if deny == {"other"} with input as {"after": {"on": true}} with deny_message as "other"`
	options := f.options(t)
	if report, diags := policy.Test(t.Context(), options, policy.TestOptions{Coverage: true}); len(diags) > 0 || !report.Passed() || report.Percent() != 100 {
		t.Errorf("got %+v %s", report, describe(diags))
	}
	text, err := load(t, options).Explain(t.Context(), deployment(resource("t.a", `{"on": true}`)), "p", "t.a")
	if mustContain(t, text, "deny: t.a is (unset).", "undefined  input.after.x"); err != nil {
		t.Error(err)
	}
}
