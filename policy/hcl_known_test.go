package policy_test

import (
	"fmt"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

// knownAt gives the known parts of a resource's top-level attributes.
type knownAt map[string]*result.Partial

func (knownAt) Origin(result.Path) result.Origin { return result.Origin{} }

func (k knownAt) Known(path result.Path) *result.Partial { return k[fmt.Sprint(path...)] }

func knownText(s string) *result.Partial {
	return &result.Partial{Kind: result.Primitive, Value: fmt.Appendf(nil, "%q", s)}
}

func textAround(before, after string) *result.Partial {
	return &result.Partial{Kind: result.Text, Pieces: []result.Piece{{Text: before}, {Hole: &result.Hole{NotEmpty: true, Lacks: "*"}}, {Text: after}}}
}

func knownSet(members ...*result.Partial) *result.Partial {
	set := &result.Partial{Kind: result.List, Unordered: true}
	for _, member := range members {
		set.Members = append(set.Members, result.Member{Value: member})
	}
	return set
}

func TestHCLDecidesOnKnownParts(t *testing.T) {
	document := textAround("{", "}")
	document.Document = &result.Partial{Kind: result.Map, Members: []result.Member{
		{Key: knownText("name"), Value: knownText("app")},
		{Key: knownText("cpu"), Value: &result.Partial{}, Repeats: true},
		{Key: knownText("target"), Value: textAround("arn:", "/x")},
	}}
	r := resource("t.a", `{"arn": "?", "doc": "?", "set": "?", "alike": "?", "secret": "?", "list": ["a", "?", "b"]}`)
	r.AfterSensitive = []result.Path{{"secret"}}
	set := knownSet(knownText("z"), textAround("a", "."))
	r.Tracer = knownAt{"arn": textAround("arn:", "/x"), "doc": document, "set": set, "secret": set, "alike": knownSet(knownText("ab."), textAround("a", "."))}
	for condition, want := range map[string]string{
		`core::endswith(attrs.arn, "/x") && core::contains_substring(attrs.arn, "rn:")`: "pass",
		`core::contains_substring(attrs.arn, "*")`:                                      "deny",
		`core::contains_substring(attrs.arn, "s3")`:                                     "unknown",
		`core::regex_match(attrs.arn, "^arn:")`:                                         "pass",
		`core::length(core::regexall("\\*", attrs.arn)) == 0`:                           "pass",
		`core::try(core::length(core::regexall("/x$", attrs.arn)), 0) > 0`:              "pass",
		`core::length(core::regexall("x", attrs.arn)) == 1`:                             "unknown",
		`core::length(core::regexall("(", attrs.arn)) == 1`:                             "error",
		`core::try(core::contains(attrs.arn, "*"), "no list") == "no list"`:             "pass",

		`core::length([for x in attrs.list : x if x == "a"]) > 0`:                   "pass",
		`core::length([for x in attrs.list : x if x == "a"]) > 1`:                   "unknown",
		`core::length([for x in attrs.list : x if x == "a"]) > 2`:                   "deny",
		`core::length([for x in attrs.list : x if x == "a"]) >= 1`:                  "pass",
		`core::length([for x in attrs.list : x if x == "a"]) < 2`:                   "unknown",
		`core::length([for x in attrs.list : x if x == "a"]) <= 2`:                  "pass",
		`core::length(core::compact([for x in attrs.list : "" if x == "a"])) > 0`:   "unknown",
		`core::try(core::length([for x in attrs.list : x if x != "b"]) > 0, false)`: "unknown",

		`core::try(core::jsondecode(attrs.doc).name, "") == "app"`:                                 "pass",
		`!core::contains(core::try(core::flatten([core::jsondecode(attrs.doc).target]), []), "*")`: "pass",
		`core::try(core::jsondecode(attrs.doc).user, "") == ""`:                                    "pass",
		`core::can(core::jsondecode(attrs.doc).cpu)`:                                               "unknown",
		`core::length(core::jsondecode(attrs.doc)) > 2`:                                            "unknown",
		`core::contains(core::keys(core::merge(core::jsondecode(attrs.doc), {})), "cpu")`:          "unknown",
		`core::length([for v in core::jsondecode(attrs.doc) : 1]) > 2`:                             "unknown",
		`[core::jsondecode(attrs.doc)] != [{ name = "app", target = "arn:a/x" }]`:                  "unknown",

		`core::length(attrs.set) == 2 && attrs.set != [] && core::contains(attrs.set, "z")`: "pass",
		`core::contains(attrs.set, "*")`:                             "deny",
		`core::try(core::length(attrs.alike), 0) > 0`:                "pass",
		`core::length(attrs.alike) == 2`:                             "unknown",
		`core::length([for x in attrs.alike : x if x != "ac."]) > 1`: "unknown",
		`attrs.set[0] == "z"`:                                        "unknown",
		`[for x in attrs.set : x][1 - 1] == "z"`:                     "unknown",
		`core::flatten([attrs.set])[0] == "z"`:                       "unknown",
		`[for s in [attrs.set] : s[0] == "z"] == [true]`:             "unknown",
		`core::element(attrs.set, 0) == "z"`:                         "unknown",
		`core::contains([for i, x in attrs.set : i if x == "z"], 0)`: "unknown",
		`attrs.set != ["ab.", "z"]`:                                  "unknown",
		`core::contains(attrs.secret, "z")`:                          "unknown",
	} {
		if got := outcomes(evaluate(t, load(t, enforcing("t", condition).options(t)), deployment(r))); got != want {
			t.Errorf("%s: got %s, want %s", condition, got, want)
		}
	}
}

func TestHCLNewIDDiffersFromAKnownOneOfItsType(t *testing.T) {
	d := deployment(resource("t.new", `{}`), resource("t.old", `{"id": "t-1"}`), resource("u.old", `{"id": "u-1"}`))
	d.Units[0].Document = []byte(`{"resource_changes": [{"address": "t.new", "change": {"after": {}, "after_unknown": {"id": true, "arn": true}}}]}`)
	for other, want := range map[string]string{`"t-1"`: "pass", `"u-1"`: "unknown", `"t-2"`: "unknown", `attrs.id`: "deny", `attrs.arn`: "unknown"} {
		set := load(t, enforcing("t", `attrs.id == "t-1" || attrs.id != `+other).options(t))
		if got := outcomes(evaluate(t, set, d)); got != want {
			t.Errorf("%s: got %s, want %s", other, got, want)
		}
	}
}
