package policy_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

const aDenial = "deny contains \"no\" if input.after.x\n"

func withMetadata(comment string) files {
	return files{"policy/p.rego": comment + "\npackage stackgate.resource.p\n" + aDenial}
}

func inPackage(name string) files { return files{"policy/p.rego": "package " + name + "\n" + aDenial} }

func TestMistakesAreCaughtAtLoad(t *testing.T) {
	body := func(text string) files { return one("resource", `deny contains "no" if { `+text+` }`) }
	for _, c := range []struct {
		files files
		line  int
		says  string
	}{
		{one("resource", `deny if input.after.x`), 2, "deny is a boolean"},
		{one("resource", `deny := "no" if input.after.x`), 2, "deny is a string"},
		{one("resource", `warn := ["no"]`), 2, `Write: warn contains "what to do"`},
		{one("resource", `deny[msg] if msg := "no"`), 2, "deny is an object"},
		{one("resource", `deny(x) if x`), 2, "deny is a function"},
		{one("resource", `deny contains 5`), 2, "deny holds 5"},
		{one("resource", `deny contains {"message": "no"}`), 2, "objects with msg"},
		{one("resource", `denied contains "no" if input.after.x`), 2, "no policy uses denied"},
		{one("resource", aDenial+`deny_more contains "no" if input.after.y`), 3, "no policy uses deny_more"},
		{one("resource", aDenial+`dney contains "no" if input.after.y`), 3, "no policy uses dney"},
		{one("resource", aDenial+`warning := "no" if input.after.y`), 3, "no policy uses warning"},
		{one("resource", `allow if input.after.x`), 2, "no policy uses allow"},
		{inPackage("stackgate.resources.p"), 1, `Did you mean "resource"?`},
		{inPackage("stackgate.resource"), 1, "stackgate.<kind>.<name>"},
		{inPackage("stackgate.resource.aws.p"), 1, "stackgate.<kind>.<name>"},
		{inPackage("stackgate"), 1, "stackgate.<kind>.<name>"},
		{inPackage("stakgate.resource.p"), 1, `Did you mean "stackgate"?`},
		{withMetadata("# METADATA\n# custom:\n#   level: high"), 3, "Choose from: mandatory, overridable, advisory"},
		{withMetadata("# METADATA\n# custom:\n#   on_unknown: true"), 3, "Choose from: warn, block"},
		{withMetadata("# METADATA\n# custom:\n#   on-unknown: block"), 3, `Did you mean "on_unknown"?`},
		{withMetadata("# METADATA\n# custom:\n#   actions: [destroy]"), 3, `"destroy" is not valid`},
		{withMetadata("# METADATA\n# custom:\n#   actions: delete"), 3, "actions: [create, delete]"},
		{withMetadata("# METADATA\n# level: advisory"), 2, "indented under custom"},
		{withMetadata("# custom:\n#   actions: [delete]"), 1, "# METADATA"},
		{withMetadata("# METADATA\n# title: [x"), 2, "does not parse"},
		{one("resource", "# METADATA\n# custom:\n#   level: advisory\n"+aDenial), 2, "above the policy's package line"},
		{files{"policy/p.rego": strings.Replace(withActions("delete"), "resource", "module", 1) + `deny contains "no"`}, 3, "Only resource policies"},
		{body(`input.action == "delete"`), 2, "actions: [delete]"},
		{body(`input.action == "destroy"`), 2, `input.action is never "destroy"`},
		{body(`input.change.after.x`), 2, "attributes are in input.after"},
		{body(`input.afer.x`), 2, `Did you mean "after"?`},
		{body(`input.provider.region`), 2, "has no input.provider.region"},
		{body(`some r in input.referrers; r.name`), 2, "has no input.referrers[_].name"},
		{body(`input.referrers.type`), 2, "some x in input.referrers"},
		{one("provider", aDenial), 2, "a provider policy has no input.after"},
		{body(`input.after.x == null`), 2, `"not input.after.x"`},
		{body(`null != input.after.x`), 2, `"not input.after.x"`},
		{body(`is_null(input.after.x)`), 2, `"not input.after.x"`},
		{body(`input.after.x in {null, ""}`), 2, `"not input.after.x"`},
		{body(`some rule in input.after.rules; rule.x == null`), 2, `"not input.after.rules[_].x"`},
		{one("resource", "deny contains \"no\" if unset(input.after.x)\nunset(v) if v == null"), 3, `"not input.after.x"`},
		{body(`http.send({"method": "GET", "url": "none:"})`), 2, "http.send is closed"},
		{body(`net.lookup_ip_addr("localhost")`), 2, "net.lookup_ip_addr is closed"},
		{body(`opa.runtime().env.HOME`), 2, "opa.runtime is closed"},
		{body(`input.type in data.stackgate.resource.good.dney`), 2, `Did you mean "deny"?`},
		{body(`undefined_function(1)`), 2, "undefined function"},
		{one("resource", "deny contains \"no\" if {\n\tinput.after.x ==\n}"), 4, "does not parse"},
		{one("resource", "deny[msg] {\n\tmsg := := 1\n}"), 3, "does not parse"},
		{one("resource", "x := "+strings.Repeat("[", 500_000)), 2, "nested more than 200 deep"},
	} {
		c.files["policy/good.rego"] = "package stackgate.resource.good\n" + aDenial
		set, diags := policy.Load(t.Context(), c.files.options(t))
		if got := describe(diags); set != nil || !strings.Contains(got, fmt.Sprintf("error policy/p.rego:%d: ", c.line)) || !strings.Contains(got, c.says) {
			t.Errorf("%.200s\nwant line %d and %q, got:\n%.500s", c.files["policy/p.rego"], c.line, c.says, got)
		}
	}
}

func TestWorkingFormsLoad(t *testing.T) {
	for _, f := range []files{
		one("resource", `deny contains "no" if object.get(input.after, "x", null) == null`),
		one("resource", "deny contains \"no\" if x == null\ndefault x := null\nx := input.after.x"),
		one("resource", `deny contains "no" if json.unmarshal(input.after.policy).Condition == null`),
		one("resource", `deny contains "no" if input.action != "delete"`),
		one("resource", "deny contains m if some m in deny_all\ndeny_all contains \"no\"\ndenied_types := {\"t\"}"),
		one("resource", "deny contains \"no\" if { f with input as {\"mine\": 1} }\nf if input.mine"),
		withMetadata("# METADATA\n# description: |\n#   level: of detail\n# custom:\n#   owner: platform\n#   label: x"),
		{"policy/p.rego": "package stackgate.resource.p\ndeny contains m if some m in data.stackgate.lib.deny", "policy/l.rego": "package stackgate.lib\n" + aDenial},
		{"policy/p.rego": "package stackgate.resource.p\n" + aDenial, "policy/._p.rego": "\x00\x05", "policy/README.md": "text"},
	} {
		if set, diags := policy.Load(t.Context(), f.options(t)); set == nil || len(diags) > 0 {
			t.Errorf("%v:\n%s", f, describe(diags))
		}
	}
}

func TestMissingDataIsAnError(t *testing.T) {
	const helpers = `
limits := data.limits
big if input.after.x > data.gone.size
default cap := 5
cap := data.gone.cap
floor := data.gone.floor if true else := 1`
	for body, says := range map[string]string{
		`input.after.x > data.limits.sise`:                 `error policy/p.rego:2: Policy reads data that is not there: No rule or data file defines data.limits.sise`,
		`input.after.x > data.other.size`:                  `--data`,
		`not data.other`:                                   `data.other`,
		`not data.other[input.type]`:                       `data.other`,
		`object.get(data.other, "size", 1) > 1`:            `data.other`,
		`l := data.limits; l.sise`:                         `data.limits.sise`,
		`limits.sise`:                                      `data.limits.sise`,
		`big`:                                              `p.rego:4: Policy reads data that is not there: No rule or data file defines data.gone`,
		`input.after.x > data.limits.size + limits.size`:   "",
		`input.after.x > data.limits[input.type].size`:     "",
		`object.get(data.limits, "other", 1) > 1`:          "",
		`cap > floor`:                                      "",
		`data.other.size with data.other as input.after.x`: "",
	} {
		f := one("resource", `deny contains "no" if { `+body+` }`+helpers)
		f["policy/q.rego"] = "package stackgate.resource.q\n" + aDenial
		f["d/a.yaml"] = "limits: {size: 1}"
		options := f.options(t)
		options.Data = []policy.Dir{{Path: "d"}}
		set, diags := policy.Load(t.Context(), options)
		if mustContain(t, describe(diags), says); (set == nil) != (says != "") || len(diags) != min(len(says), 1) {
			t.Errorf("%s:\n%s", body, describe(diags))
		}
		options.Rules = []policy.RuleSetting{{Name: "p", Off: true}}
		load(t, options)
	}
}

func TestAFolderFromWhichNoRuleWouldRun(t *testing.T) {
	for _, f := range []files{{"policy/notes.txt": ""}, {"policy/lib.rego": "package lib\nx := 1"}, {}} {
		options := f.options(t)
		options.Builtin = true
		if set, diags := policy.Load(t.Context(), options); set != nil || diags[0].File != "policy" {
			t.Errorf("%v:\n%s", f, describe(diags))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	inUTF16 := func(text string) string {
		var b []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			b = binary.LittleEndian.AppendUint16(b, unit)
		}
		return string(b)
	}
	const code = "# METADATA\n# custom:\n#   level: advisory\npackage stackgate.resource.p\ndeny contains concat(`\n`, [data.a, data.b])\n"
	for name, save := range map[string]func(string) string{
		"BOM": func(s string) string { return "\ufeff" + s }, "UTF-16": inUTF16,
		"CRLF": func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		options := files{"policy/mes règles/p.rego": save(code), "d/a.json": save("{\"a\":\n\"é\"}"), "d/b.yml": save("b: ü\n")}.options(t)
		options.Data = []policy.Dir{{Path: "d"}}
		if f := evaluate(t, load(t, options), deployment(resource("t.a", `{}`)))[0]; f.Level != result.Advisory || f.Message != "é\nü" {
			t.Errorf("%s: got %+v", name, f)
		}
	}
}

func yamlBomb() string {
	text := "a0: &a0 [x]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	return text
}

func TestBadData(t *testing.T) {
	for says, f := range map[string]files{
		"d/b.json: another data file sets data.a.b too": {"d/a.yaml": "a: {b: 1}", "d/b.json": `{"a": {"b": 2}}`},
		"d/a.json: a file at the top":                   {"d/a.json": `[1]`},
		"d/cut.json: unexpected":                        {"d/cut.json": `{"a": `},
		"d/deep.json":                                   {"d/deep.json": strings.Repeat("[", 500_000)},
		"d/deep.yaml":                                   {"d/deep.yaml": strings.Repeat("[", 500_000)},
		"d/bomb.yaml":                                   {"d/bomb.yaml": yamlBomb()},
		"conflicting rule":                              {"d/a.json": `{"stackgate": {"resource": {"p": {"deny": []}}}}`},
	} {
		f["policy/p.rego"] = "package stackgate.resource.p\n" + aDenial
		options := f.options(t)
		options.Data = []policy.Dir{{Path: "d"}}
		_, diags := policy.Load(t.Context(), options)
		mustContain(t, describe(diags), "error ", says)
	}
}

func TestLinkedAndRenamedFolders(t *testing.T) {
	options := files{"shared/p.rego": "package stackgate.resource.p\n" + aDenial, "policy/notes.txt": ""}.options(t)
	for link, target := range map[string]string{"policy/team": "../shared", "policy/loop": "."} {
		if err := os.Symlink(target, filepath.Join(options.WorkDir, link)); err != nil {
			t.Fatal(err)
		}
	}
	options.Dirs = []policy.Dir{{Path: filepath.Join(options.WorkDir, "policy"), Name: "base"}}
	if rules := load(t, options).Rules(); len(rules) != 1 || rules[0].File != "base/team/p.rego" {
		t.Errorf("got %+v", rules)
	}
}

func TestRuleSettings(t *testing.T) {
	options := files{
		"policy/a.rego": "# METADATA\n# title: A\n# description: Why.\n# custom: {fix: How.}\npackage stackgate.resource.aws_a\ndeny contains \"no\"",
		"policy/b.rego": "package stackgate.resource.aws_b\ndeny contains \"no\"",
	}.options(t)
	options.Rules = []policy.RuleSetting{{Name: "aws_*", Off: true}, {Name: "aws_a", Level: result.Advisory, OnUnknown: result.UnknownBlocks}}
	set := load(t, options)
	want := []policy.Rule{{
		Rule: result.Rule{Name: "aws_a", Title: "A", Description: "Why.", Fix: "How.", Level: result.Advisory}, Kind: policy.Resource,
		Actions: []result.Action{result.Create, result.Update, result.Replace, result.NoOp}, OnUnknown: result.UnknownBlocks, File: "policy/a.rego", Line: 5,
	}}
	if diff := cmp.Diff(want, set.Rules()); diff != "" {
		t.Error(diff)
	}
	if findings := evaluate(t, set, deployment(resource("t.a", `{}`))); len(findings) != 1 || findings[0].Level != result.Advisory {
		t.Errorf("got %+v", findings)
	}
	for name, says := range map[string]string{"aws_aa": `Did you mean "aws_a"?`, "*": "No rule is on"} {
		options.Rules = []policy.RuleSetting{{Name: name, Off: true, At: result.Position{File: "settings", Line: 4}}}
		_, diags := policy.Load(t.Context(), options)
		mustContain(t, describe(diags), "error settings:4", says)
	}
}

func TestSettingsAreNotHandedDown(t *testing.T) {
	f := one("resource", `deny contains "no" if input.name == "a"`)
	f["policy/all.rego"] = "# METADATA\n# scope: subpackages\n# custom:\n#   actions: [delete]\npackage stackgate.resource\n"
	if _, diags := policy.Load(t.Context(), f.options(t)); !strings.Contains(describe(diags), "error policy/all.rego:1: Invalid policy metadata") {
		t.Error(describe(diags))
	}
}
