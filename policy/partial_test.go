package policy_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

// fakeTracer knows of a resource's top-level attributes, and counts the questions.
type fakeTracer struct {
	known map[string]*result.Partial
	asked []string
}

func (f *fakeTracer) Origin(path result.Path) result.Origin {
	return result.Origin{WaitsFor: []string{fmt.Sprint("origin.", path[0])}, Complete: true}
}

func (f *fakeTracer) Known(path result.Path) *result.Partial {
	name := path[0].(string)
	if f.asked = append(f.asked, name); len(path) > 1 {
		return nil
	}
	return f.known[name]
}

// notation reads JSON as a Partial. "?" is anything, and a string may have holes: <id> is like a generated
// id, <n> is a number, and any other is any text. Holes with one name are one hole. A first element makes a
// list something else: "|" a choice, "~" an unordered list, and "json" a text that decodes to the second
// element. A member ["*", x] repeats.
type notation map[string]*result.Hole

var holeName = regexp.MustCompile(`<(\w+)>`)

func (n notation) parse(text string) *result.Partial {
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		panic(fmt.Sprint(text, err))
	}
	return n.read(tree)
}

func (n notation) hole(name string) *result.Hole {
	if n[name] == nil {
		n[name] = &result.Hole{WaitsFor: []string{"hole." + name}}
		if strings.HasPrefix(name, "id") {
			n[name].NotEmpty, n[name].Lacks = true, "\"\\\n*?{}"
		} else if name == "n" {
			n[name].NotEmpty, n[name].Lacks = true, "\"\\\n*?{} :/.-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
		}
	}
	return n[name]
}

func (n notation) member(tree any) result.Member {
	if list, ok := tree.([]any); ok && len(list) == 2 && list[0] == "*" {
		return result.Member{Value: n.read(list[1]), Repeats: true}
	}
	return result.Member{Value: n.read(tree)}
}

func (n notation) read(tree any) *result.Partial {
	switch v := tree.(type) {
	case string:
		if v == "?" {
			return &result.Partial{}
		}
		if names := holeName.FindAllStringSubmatch(v, -1); names != nil {
			p := &result.Partial{Kind: result.Text}
			for i, known := range holeName.Split(v, -1) {
				if p.Pieces = append(p.Pieces, result.Piece{Text: known}); i < len(names) {
					p.Pieces = append(p.Pieces, result.Piece{Hole: n.hole(names[i][1])})
				}
			}
			return p
		}
	case map[string]any:
		p := &result.Partial{Kind: result.Map}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			m := n.member(v[key])
			m.Key = n.read(key)
			p.Members = append(p.Members, m)
		}
		return p
	case []any:
		return n.list(v)
	}
	encoded, _ := json.Marshal(tree)
	return &result.Partial{Kind: result.Primitive, Value: encoded}
}

func (n notation) list(elements []any) *result.Partial {
	p := &result.Partial{Kind: result.List}
	switch {
	case len(elements) == 0:
	case elements[0] == "json":
		return &result.Partial{Kind: result.Text, Pieces: []result.Piece{{Hole: &result.Hole{NotEmpty: true}}}, Document: n.read(elements[1])}
	case elements[0] == "|":
		p.Kind, p.WaitsFor = result.Choice, []string{"chooser"}
		for _, option := range elements[1:] {
			p.Options = append(p.Options, n.read(option))
		}
		return p
	case elements[0] == "~":
		p.Unordered, elements = true, elements[1:]
	}
	for _, element := range elements {
		p.Members = append(p.Members, n.member(element))
	}
	return p
}

// partly is a resource whose attributes are written in the notation.
func partly(address, after string) *result.Resource {
	tracer, plain := &fakeTracer{known: map[string]*result.Partial{}}, map[string]any{}
	for _, m := range (notation{}).parse(after).Members {
		name := strings.Trim(string(m.Key.Value), `"`)
		if plain[name], tracer.known[name] = "?", m.Value; m.Value.Kind == result.Primitive {
			plain[name] = m.Value.Value
		}
	}
	encoded, _ := json.Marshal(plain)
	r := resource(address, string(encoded))
	r.Tracer = tracer
	return r
}

const partlyKnownTexts = `{"k": 1, "x": "?", "arn": "arn:aws:iam::<n>:role/<id>", "same": "arn:aws:iam::<n>:role/<id>", "url": "http://<host>.Example.com/a",
	"heredoc": "{\"a\": \"<host>\"}", "tier": ["|", "gold", "green"], "maybe": ["|", "a", null], "ids": ["~", "a", "id-<id>", ["*", "b-<id2>"]],
	"ips": ["10.0.0.1", "?", "c"], "tags": {"Env": "p", "k-<id>": "v", "Name": "n-<id>"},
	"policy": ["json", {"Statement": [
		{"Effect": "Allow", "Action": ["|", "s3:Get", ["~", "s3:Get", "s3:<host>"]], "Resource": "arn:<id>", "Sid": null},
		["*", {"Effect": "Deny", "Action": "*", "Resource": "?"}]]}],
	"either": ["|", ["json", [{"Effect": "Allow", "Action": "a"}]], ["json", [{"Effect": "Deny", "Action": "b"}, {"Effect": "Allow", "Action": "c"}]]]}`

const documentHelpers = `
listed(v) := v if is_array(v)
listed(v) := [v] if not is_array(v)
allows := [s | json.is_valid(input.after.policy); some s in listed(json.unmarshal(input.after.policy).Statement); s.Effect == "Allow"]
size(v) := 10 if v == true else := 20
`

func TestKnownPartsDecide(t *testing.T) {
	for want, bodies := range map[string][]string{
		"deny": {
			`a.arn`, `a.arn != ""`, `a.arn == a.same`, `is_string(a.arn)`, `startswith(a.arn, "arn:aws:")`, `endswith(lower(a.url), ".example.com/a")`,
			`contains(a.arn, ":role/")`, `regex.match("^arn:aws:iam::[^:]+:role/.", a.arn)`, `glob.match("arn:*:iam::*:role/**", [":"], a.arn)`,
			`split(a.arn, ":")[2] == "iam"`, `startswith(split(a.arn, ":")[5], "role/")`, `count(a.arn) > 20`, `substring(a.arn, 4, 3) == "aws"`,
			`startswith(sprintf("%s/%d", [a.arn, a.k]), "arn:")`, `endswith(concat("/", [a.arn, "*"]), "/*")`, `endswith($"{a.arn}/x", "/x")`,
			`startswith(trim_prefix(a.url, "http:"), "//")`, `startswith(replace(a.arn, ":", "_"), "arn_aws_")`, `indexof(a.url, ":") == 4`,
			`strings.any_prefix_match(a.ips, ["192.", "10."])`, `strings.any_suffix_match(a.url, {"/a", "/b"})`,
			`a.tier in {"gold", "green"}`, `startswith(a.tier, "g")`, `{"gold": 1, "green": 2}[a.tier] > 0`, `size(a.ips[1]) > 5`,
			`"a" in a.ids`, `count(a.ids) >= 2`, `a.ids[1]`, `every id in a.ids { id != "*" }`, `a.tags.Env == "p"`,
			`array.slice(a.ips, 0, 1) == ["10.0.0.1"]`, `array.reverse(a.ips)[0] == "c"`, `object.subset(a, {"k": 1, "tags": {"Env": "p"}})`, `"c" in sort(a.ips)`,
			`some s in allows; "s3:Get" in listed(s.Action)`, `some s in allows; some action in listed(s.Action); lower(action) == "s3:get"`,
			`every s in allows { every action in listed(s.Action) { startswith(action, "s3:") } }`, `count(allows) == 1`, `allows[0].Sid == null`,
			`some s in json.unmarshal(a.either); s.Effect == "Allow"`,
		},
		"pass": {
			`a.arn == "*"`, `a.arn in {"*", ""}`, `{"*", "x"}[a.arn]`, `startswith(a.url, "https:")`, `contains(a.arn, "*")`, `regex.match("[*?]", a.arn)`,
			`glob.match("*.org", null, a.url)`, `glob.match(a.url, null, "ftp://a")`, `json.is_valid(a.arn)`, `net.cidr_is_valid(a.arn)`, `a.arn < "aa"`,
			`a.tier == "red"`, `a.tier == "gold"; a.tier == "green"`, `a.maybe == "b"`, `"c" in a.ids`, `a.tags.Owner`, `a.tags.Name == "x"`,
			`"c" in array.slice(a.ips, 0, 1)`, `object.subset(a.tags, {"Env": "q"})`, `size(a.x) in {1, 2}`,
			`some s in allows; "*" in listed(s.Action)`, `some s in allows; "*" in listed(s.Resource)`, `some s in allows; s.Condition`,
			`some s in json.unmarshal(a.either); s.Effect == "Allow"; s.Action == "b"`,
		},
		"unknown": {
			`startswith(a.url, "http://a")`, `contains(a.url, "@")`, `a.url == "http://.Example.com/a"`, `regex.match("role/admin", a.arn)`, `count(a.arn) > 40`,
			`json.is_valid(a.heredoc)`, `json.unmarshal(a.heredoc).b`, `a.tier == "gold"`, `not a.maybe`, `a.ids[0] == "a"`, `count(a.ids) == 2`, `"b-1" in a.ids`,
			`some x in a.ids; some y in a.ids; startswith(x, "b"); startswith(y, "b"); x != y`, `a.tags["k-1"]`, `split(a.url, ".")[1] == "Example"`,
			`some s in allows; "s3:*" in listed(s.Action)`, `some s in json.unmarshal(a.either); s.Action == "a"`, `contains(a.policy, "Allow")`,
		},
	} {
		for _, body := range bodies {
			set := load(t, one("resource", `deny contains "no" if { a := input.after; `+body+" }\n"+documentHelpers).options(t))
			if got := outcomes(evaluate(t, set, deployment(partly("t.a", partlyKnownTexts)))); got != want {
				t.Errorf("%s: got %s, want %s", body, got, want)
			}
		}
	}
}

func TestOnlyWhatIsReadIsTraced(t *testing.T) {
	r := partly("t.a", partlyKnownTexts)
	set := load(t, one("resource", `deny contains "no" if { some name in ["k", "url"]; input.after[name] == "ftp:" }`).options(t))
	evaluate(t, set, deployment(r))
	if asked := r.Tracer.(*fakeTracer).asked; !slices.Equal(asked, []string{"url"}) {
		t.Errorf("the tracer was asked about %q", asked)
	}
}

func TestWaitsForWhatTheAnswerRestsOn(t *testing.T) {
	for body, want := range map[string][]string{
		`a.x == 1; startswith(a.arn, "arn:")`:                {"origin.x"},
		`contains(a.url, "@"); a.tier == "gold"`:             {"chooser", "hole.host"},
		`some s in allows; "arn:1" in listed(s.Resource)`:    {"hole.id"},
		`some s in allows; listed(s.Action)[_] == "s3:Kill"`: {"chooser", "hole.host"},
	} {
		set := load(t, one("resource", `deny contains "no" if { a := input.after; `+body+" }\n"+documentHelpers).options(t))
		if findings := evaluate(t, set, deployment(partly("t.a", partlyKnownTexts))); outcomes(findings) != "unknown" {
			t.Errorf("%s: got %s", body, outcomes(findings))
		} else if got := findings[0].WaitsFor.List(); !slices.Equal(got, want) {
			t.Errorf("%s: waits for %q, want %q", body, got, want)
		}
	}
}

func TestAMessageShowsNoPartOfAnUnknownText(t *testing.T) {
	set := load(t, one("resource", `deny contains sprintf("%s is %s.", [input.after.url, input.after.tier]) if input.after.k == 1`).options(t))
	findings := evaluate(t, set, deployment(partly("t.a", partlyKnownTexts)))
	if want := "(known after apply) is (known after apply)."; outcomes(findings) != "deny" || findings[0].Message != want {
		t.Errorf("got %+v", findings)
	}
}

func TestLookupsAmongManyUnknownNames(t *testing.T) {
	var resources []*result.Resource
	for i := range 300 {
		resources = append(resources, partly(fmt.Sprintf("t.r%d", i), fmt.Sprintf(`{"start": "r%d-<id>", "end": "<id>-r%[1]d", "arn": "arn:<id>"}`, i)))
	}
	for body, want := range map[string]string{
		`"r300-a" in names("start")`: "pass", `"a-r300" in names("end")`: "pass", `"r299-a" in names("start")`: "unknown", `"arn:a" in names("arn")`: "unknown",
		`"r300-a" in [r.after.start | some r in input.resources]`: "pass", `input.resources[299].after.arn in names("arn")`: "deny",
		`{r.after.end: 1 | some r in input.resources}["a-r7"] == 2`: "pass",
	} {
		set := load(t, one("deployment", `deny contains "no" if `+body+"\nnames(key) := {r.after[key] | some r in input.resources}").options(t))
		if got := outcomes(evaluate(t, set, deployment(resources...))); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}
