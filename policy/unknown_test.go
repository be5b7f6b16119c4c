package policy_test

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

const partlyKnown = `{"k": 1, "x": "?", "ips": ["a", "?"], "tags": {"Env": "p", "Owner": "?"}, "later": "?",
	"list": [{"cidr": "?", "port": 22}, {"cidr": "10/8", "port": 443}]}`

const sharedHelpers = `
alias := input.after
attr(name) := input.after[name]
is_on(a) if a.x == true
is_two(a) if a.k == 2
flag if input.after.x
default ok := false
ok if input.after.x == true
tier := "gold" if input.after.x else := "plain"
ends_bad([_, "bad"])
limited if data.limit == 1
`

func TestThreeAnswers(t *testing.T) {
	for want, bodies := range map[string][]string{
		"unknown": {
			`input.after.x == true`, `input.after.x != true`, `not input.after.x`, `not input.after.x == true`,
			`object.get(input.after, "x", false) == false`, `object.get(input, ["after", "x"], false) == false`,
			`is_on(input.after)`, `not is_on(input.after)`, `not flag`, `ok == false`, `tier == "gold"`, `attr("x") == true`, `alias.x == true`,
			`some e in input.after.list; e.cidr == "0/0"`, `every e in input.after.list { e.cidr == "10/8" }`,
			`every e in input.after.later { e == 1 }`, `input.after.later[0].a.b == 1`, `count(input.after.later) == 0`,
			`count([e | some e in input.after.list; e.cidr == "0/0"]) > 0`, `"bad" in input.after.ips`, `ends_bad(input.after.ips)`,
			`some _, v in input.after.tags; v == "bad"`, `not "Owner" in object.keys(input.after.tags)`,
			`contains(json.marshal(input.after.tags), "bad")`, `walk(input.after, [_, v]); v == "0/0"`,
			`input.after.tags == {"Env": "p", "Owner": "ok"}`, `object.union(input.after.tags, {"z": 1}).Owner == "bad"`,
			`upper(input.after.ips[1]) == "B"`, `concat(",", input.after.ips) == "a,b"`, `{"cidr": "0/0", "port": _} = input.after.list[_]`,
			`is_on(input.before) with input.before as input.after`, `limited with data.limit as input.after.x`,
			`is_two(input.after) with is_two as is_on`, `data.stackgate.resource.p.alias[_] == "bad"`,
			`input.after.x; to_number(input.after.tags.Env) > 1`, `name := input.after.x; sprintf("%v", [name])`,
		},
		"pass": {
			`input.after.k == 2`, `input.after.k > 5; input.after.x`, `input.after.x; input.after.k > 5`, `not flag; is_two(input.after)`,
			`to_number(input.after.x) > 1; input.after.k == 2`, `object.get(input.after, "k", 0) == 2`, `attr("k") == 2`, `tier == "silver"`,
			`some e in input.after.list; e.cidr == "0/0"; e.port == 443`, `not input.after.tags.Env`, `count(input.after.ips) == 3`,
			`count([e | some e in input.after.list; e.cidr == "0/0"]) > 1`, `every e in input.after.list { e.cidr == "0/0" }`,
			`input.after.tags == {"Env": "q", "Owner": "ok"}`, `object.union(input.after.tags, {"Owner": "me"}).Owner == "bad"`,
			`not "Env" in object.keys(input.after.tags)`, `is_string(input.after.tags)`, `walk(input.after.list[1], [_, "0/0"])`,
			`not input.after.x; not ["x"] in input.unknown`, `flag with input.after.x as false`,
		},
		"deny": {
			`input.after.k == 1`, `not is_two(input.after)`, `"a" in input.after.ips`, `count(input.after.ips) == 2`, `tier != "silver"`,
			`some e in input.after.list; e.cidr == "10/8"`, `count([e | some e in input.after.list; e.cidr == "10/8"]) > 0`,
			`every e in input.after.list { e.port > 0 }`, `walk(input.after, [_, 443])`, `count({"Team", "Owner"} - object.keys(input.after.tags)) > 0`,
			`value := object.get(input.after, "x", 0); input.after.k == 1`, `count({e | some e in input.after.list}) == 2`,
		},
	} {
		for _, body := range bodies {
			set := load(t, one("resource", `deny contains "no" if { `+body+" }\n"+sharedHelpers).options(t))
			if got := outcomes(evaluate(t, set, deployment(resource("t.a", partlyKnown)))); got != want {
				t.Errorf("%s: got %s, want %s", body, got, want)
			}
		}
	}
}

func TestUnknownNamesTheAttribute(t *testing.T) {
	set := load(t, one("resource", `deny contains "Close it." if input.after.list[_].cidr == "0/0"`).options(t))
	f := evaluate(t, set, deployment(resource("t.a", partlyKnown)))[0]
	if want := "The answer depends on list[0].cidr, which is not known yet. If it denies: Close it."; f.Message != want || f.Attribute != "list[0].cidr" {
		t.Errorf("got %q about %q", f.Message, f.Attribute)
	}
}

func TestUnknownInTheMessageDoesNotLiftADenial(t *testing.T) {
	for code, want := range map[string]string{
		`deny contains sprintf("%s is open on %d.", [input.after.x, input.after.later]) if input.after.k == 1`:  "(known after apply) is open on (known after apply).",
		`deny contains {"msg": msg} if { input.after.k == 1; msg := concat(" ", [input.after.x, "is open."]) }`: "(known after apply) is open.",
		`deny contains $"{input.after.x} is open." if input.after.k == 1`:                                       "(known after apply) is open.",
		`deny contains msg if {
			missing := {"Team", "Owner"} - object.keys(input.after.tags)
			count(missing) > 0
			msg := sprintf("Add %s.", [concat(", ", sort(missing))])
		}`: "Add Team.",
	} {
		findings := evaluate(t, load(t, one("resource", code).options(t)), deployment(resource("t.a", partlyKnown)))
		if outcomes(findings) != "deny" || findings[0].Message != want {
			t.Errorf("%s: got %+v", code, findings)
		}
	}
}

func TestADenialIsTheAnswerUnlessTheOpenQuestionWeighsMore(t *testing.T) {
	const open = "deny contains \"maybe\" if input.after.x\n"
	for _, c := range []struct {
		code      string
		unchanged bool
		want      string
	}{
		{code: open + `deny contains "sure" if input.after.k == 1`, want: "deny"},
		{code: open + `warn contains "sure" if input.after.k == 1`, want: "deny unknown"},
		{code: open + `deny contains "sure" if input.after.k == 1`, unchanged: true, want: "deny unknown"},
	} {
		r := resource("t.a", partlyKnown)
		if c.unchanged {
			r.Prior = resource("t.a", `{"k": 1}`)
		}
		if got := outcomes(evaluate(t, load(t, one("resource", c.code).options(t)), deployment(r))); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestUnknownsOutsideAfter(t *testing.T) {
	lock := func(r *result.Resource) *result.Resource {
		other := resource("lock.a", `{"on": "?", "mode": "x"}`)
		r.Referrers = []result.Referrer{{Address: other.Address, Type: other.Type, Attribute: "id", After: other.After, Of: other}}
		return other
	}
	const locked = `count([r | some r in input.referrers; r.type == "lock"]) == 0`
	for _, c := range []struct {
		kind, body string
		change     func(*result.Resource)
		want, says string
	}{
		{"resource", `input.provider.config.region != "eu"`, nil, "unknown", "region of provider.aws"},
		{"resource", `input.provider.config.profile != "ci"`, nil, "pass", ""},
		{"resource", `not input.provider.version`, func(r *result.Resource) { r.Provider.VersionUnknown = true }, "unknown", "the version of provider.aws"},
		{"resource", `input.index == 0`, func(r *result.Resource) { r.IndexUnknown = true }, "unknown", "the index"},
		{"resource", `input.before.a == 1`, func(r *result.Resource) { r.Before, r.BeforeUnknown = object(`{"a": "?"}`) }, "unknown", "before.a"},
		{"resource", `some r in input.referrers; not r.after.on`, func(r *result.Resource) { lock(r) }, "unknown", "on of lock.a"},
		{"resource", locked, func(r *result.Resource) { lock(r) }, "pass", ""},
		{"resource", locked, func(r *result.Resource) { lock(r).IndexUnknown = true }, "unknown", "the number of instances of lock.a"},
		{"resource", locked, func(r *result.Resource) { r.ReferrersUnknown = true }, "unknown", "the list of referrers"},
		{"resource", locked, func(r *result.Resource) { lock(r); r.ReferrersUnknown = true }, "pass", ""},
		{"resource", `not input.after.k`, func(r *result.Resource) { r.After, r.Unknown = result.Object(`{}`), []result.Path{{}} }, "unknown", "after"},
		{"provider", `input.config.region != "eu"`, nil, "unknown", "region"},
		{"provider", `input.key == "eu"`, func(r *result.Resource) { r.Provider.KeyUnknown = true }, "unknown", "the key"},
		{"deployment", `some r in input.resources; not r.after.x`, nil, "unknown", "x of t.a in component.app"},
		{"deployment", `some p in input.providers; p.config.region == "us"`, nil, "unknown", "region of provider.aws"},
		{"deployment", `count(input.resources) > 1`, nil, "pass", ""},
		{"deployment", `count(input.resources) > 1`, func(r *result.Resource) { r.IndexUnknown = true }, "unknown", "the number of instances"},
		{"deployment", `input.changes.remove > 0`, func(r *result.Resource) { r.MayReplace = true }, "unknown", "the action of t.a"},
	} {
		r := resource("t.a", partlyKnown)
		r.Provider = provider(`{"region": "?", "profile": "ci"}`)
		if c.change != nil {
			c.change(r)
		}
		d := deployment(r)
		d.Providers = []*result.Provider{r.Provider}
		findings := evaluate(t, load(t, one(c.kind, `deny contains "no" if { `+c.body+` }`).options(t)), d)
		if got := outcomes(findings); got != c.want {
			t.Errorf("%s: got %s, want %s", c.body, got, c.want)
		} else if c.says != "" {
			mustContain(t, findings[0].Message, "depends on "+c.says)
		}
	}
}

func TestWhatADeferredResourceLeavesOpen(t *testing.T) {
	for want, bodies := range map[string][]string{
		"unknown": {
			`endswith(r.address, "[0].t.a")`, `r.module == "module.m[0]"`, `contains(r.address, "prod")`, `startswith(r.address, "module.m[0]")`,
			`input.changes.add > 10`, `input.changes.add == 1`, `input.changes.total > 10`, `count(input.resources) > 2`,
			`count(input.resources[0].referrers) > 0`,
		},
		"pass": {
			`r.address == "t.b"`, `startswith(r.address, "module.n")`, `endswith(r.address, ".b")`, `r.module == ""`,
			`input.changes.add == 0`, `input.changes.remove > 0`, `count(input.resources) == 0`,
		},
		"deny": {
			`startswith(r.address, "module.m[")`, `endswith(r.address, ".t.a")`, `contains(r.address, "t.a")`, `r.module != ""`,
			`input.changes.add + input.changes.remove > 0`, `input.changes.defer == 1`, `count(input.resources) > 0`,
		},
	} {
		for _, body := range bodies {
			known, r := resource(`t.known["[*]"]`, `{}`), resource("t.a", `{}`)
			r.Address, r.Module, r.Deferred = "module.m[*].t.a", "module.m[*]", true
			known.Referrers = []result.Referrer{{Address: r.Address, Of: r}}
			kind, code, d := "deployment", `deny contains "no" if { `+body+` }`, deployment(known, r)
			if d.Stateless = true; !strings.Contains(body, "input.") {
				kind, code, d = "resource", `deny contains concat(" ", ["At", r.address]) if { r := input; `+body+` }`, deployment(r)
			}
			findings := evaluate(t, load(t, one(kind, code).options(t)), d)
			if got := outcomes(findings); got != want {
				t.Errorf("%s: got %s, want %s", body, got, want)
			} else if kind == "resource" && want != "pass" {
				mustContain(t, findings[0].Message, "At module.m[*].t.a")
			}
		}
	}
}

func TestASetThatMayShrink(t *testing.T) {
	for want, bodies := range map[string][]string{
		"unknown": {`count(a.ids) < 3`, `a.ids[0] == "a"`, `count(a.rules) == 3`, `count([1 | some _ in a.ids]) == 3`, `count(a.more) > 5`, `count(a.more) > 1`},
		"pass":    {`count(a.ids) == 0`, `count(a.ids) > 3`, `count(a.rules) < 2`, `some r in a.rules; r.port == 80`},
		"deny": {
			`count(a.ids) > 0`, `"a" in a.ids`, `count(a.rules) >= 2`, `some i; a.rules[i].port == 22; a.rules[i].cidr == "all"`,
			`some i, j; a.rules[i].port == 22; a.rules[j].port == 443; i != j`, `"a" in a.more`,
		},
	} {
		for _, body := range bodies {
			r := resource("t.a", `{"ids": ["a", "?", "?"], "more": ["a", "?"],
				"rules": [{"port": 443, "cidr": "?"}, {"port": 443, "cidr": "?"}, {"port": 22, "cidr": "all"}]}`)
			r.MayShrink, r.MayGrow = []result.Path{{"ids"}, {"rules"}, {"more"}}, []result.Path{{"more"}}
			set := load(t, one("resource", `deny contains "no" if { a := input.after; `+body+` }`).options(t))
			if got := outcomes(evaluate(t, set, deployment(r))); got != want {
				t.Errorf("%s: got %s, want %s", body, got, want)
			}
		}
	}
}

func TestALargeSetOfPartlyKnownResourcesHasAKnownSize(t *testing.T) {
	set := load(t, one("deployment", `deny contains "no" if count({r | some r in input.resources}) == 300`).options(t))
	if got := outcomes(evaluate(t, set, benchDeployment(300, 1, 1))); got != "deny" {
		t.Errorf("got %s", got)
	}
}

func TestAssumedDeleteHasItsUnknownsInBefore(t *testing.T) {
	set := load(t, files{"policy/p.rego": withActions("delete") + `deny contains "no" if not input.before.x`}.options(t))
	if got := outcomes(evaluate(t, set, deployment(resource("t.a", partlyKnown).AssumedDelete()))); got != "unknown" {
		t.Errorf("got %s", got)
	}
}
