package settings

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func parse(source string) (*Settings, []result.Diagnostic) {
	return decode(hclfile.ParseBytes([]byte(source), DefaultFile))
}

func everything(t testing.TB) (source string, s *Settings) {
	t.Helper()
	content, err := os.ReadFile("testdata/everything.hcl")
	if err != nil {
		t.Fatal(err)
	}
	s, diags := parse(string(content))
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return string(content), s
}

func TestFormatIsPinned(t *testing.T) {
	_, s := everything(t)
	got, _ := json.MarshalIndent(s, "", "  ")
	if *update {
		if err := os.WriteFile("testdata/everything.json", append(got, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile("testdata/everything.json")
	if diff := cmp.Diff(strings.TrimSpace(string(want)), string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	source, want := everything(t)
	windows := strings.ReplaceAll(source, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, content := range map[string]string{"bom": "\ufeff" + source, "crlf": windows, "utf-16": utf16} {
		path := filepath.Join(t.TempDir(), "réglages.hcl")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, diags := Load(path, DefaultFile)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %v\n%s", name, diags, diff)
		}
	}
}

const waiverStart = "waiver {\nrule = \"a\"\naddress = \"b\"\n"

var mistakes = map[string]string{
	`exclud = []`:                                             `1: There is no "exclud" in the settings. Did you mean "exclude"?`,
	`waver {}`:                                                `1: There is no "waver" block in the settings. Did you mean "waiver"?`,
	`override = {}`:                                           `1: override is a block`,
	`exclude = "legacy"`:                                      `1: exclude is a list of text`,
	`exclude = [null]`:                                        `1: exclude is a list of text`,
	`exclude = ["[a"]`:                                        `is not a pattern`,
	`exclude = ["!keep"]`:                                     `is not a pattern`,
	`exclude = [for x in [1] : "a"]`:                          `Write the value of exclude out`,
	`forks = preview`:                                         `with text in double quotes`,
	`forks = "previw"`:                                        `Did you mean "preview"?`,
	`forks = "a${1e999999999}"`:                               `Write the value of forks out`,
	`format_version = 2` + "\nlater {}":                       `Upgrade it`,
	`rule { enabled = false }`:                                `Write rule "NAME"`,
	`rule "a" { enabled = "false" }`:                          `true or false`,
	`rule "a" { level = "warning" }`:                          `Choose from: advisory, mandatory, overridable.`,
	`target "a" { policies = [] }`:                            `add it to exclude`,
	"target \"a\" {\nbackend {}\n}":                           `2: There is no "backend" block in target blocks. Choose from: deployment, rule.`,
	`store "x" {}`:                                            `with no label`,
	"store {}\nstore {}":                                      `2: Join this store block with the one on line 1`,
	`override { teams = ["platform"] }`:                       `with its organisation`,
	`override { users = ["acme/ops"] }`:                       `under teams`,
	`run_metadata "hpc" { values = {} }`:                      `Did you mean "hcp"?`,
	`upstream_input "a" { outputs = [] }`:                     `is an object`,
	waiverStart + "reason = \"c\"\n}":                         `1: Add expires`,
	waiverStart + "reason = \" \"\nexpires=\"2030-01-01\"\n}": `4: reason needs some text`,
	waiverStart + "reason = \"c\"\nexpires=\"01/02/2030\"\n}": `5: "01/02/2030" is not a day`,
	waiverStart + "reason = \"c\"\nexpires=\"2030-02-30\"\n}": `is not a day`,
	waiverStart + "reason = \"c\"\nexpires=2030-01-01\n}":     `in double quotes`,
}

func TestMistakesAreLocated(t *testing.T) {
	for source, want := range mistakes {
		s, diags := parse(source)
		if s != nil || len(diags) != 1 || !strings.Contains(fmt.Sprintf("%d: %s", diags[0].Line, diags[0].Detail), want) {
			t.Errorf("%s\ngave %v, want one error with %q", source, diags, want)
		}
	}
}

func TestExcludes(t *testing.T) {
	_, s := everything(t)
	for dir, want := range map[string]bool{
		".": false, "legacy": true, "legacy/a/b": true, "legacy2": false, "sandbox": false, "sandbox/a/b": true,
		"examples": true, "modules/net/examples/basic": true, "live/legacy": false, "../legacy": false,
	} {
		if s.Excludes(dir) != want {
			t.Errorf("Excludes(%q) = %v", dir, !want)
		}
	}
}

func TestTargetBlocksJoinInOrder(t *testing.T) {
	_, s := everything(t)
	want := Target{
		Own:   Own{VarFiles: []string{"../common.tfvars", "prod.tfvars"}, BackendConfig: []string{"backend.hcl", "key=shop.tfstate"}, Workspace: "prod"},
		State: "state", Policies: []string{"policy", "builtin", "policy-pci"},
	}
	if diff := cmp.Diff(want, s.For("live/shop")); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(Target{}, s.For("live/shop/inner")); diff != "" {
		t.Error(diff)
	}
}

func TestWaiverAddresses(t *testing.T) {
	for _, c := range []struct {
		pattern, address string
		want             bool
	}{
		{`a_b.c`, `a_b.c`, true},
		{`a_b.c`, `a_b.c["x"]`, true},
		{`a_b.c`, `a_b.cd`, false},
		{`a_b.c`, `module.m.a_b.c`, false},
		{`a_b.c["x"]`, `a_b.c["y"]`, false},
		{`a_b.c[0]`, `a_b.c[*]`, false},
		{`module.m.a_b.c`, `module.m["k.a"].a_b.c[0]`, true},
		{`module.m["k"].a_b.c`, `module.m["j"].a_b.c[0]`, false},
		{`module.m`, `module.m[0].a_b.c`, false},
		{`module.m.*`, `module.m[0].a_b.c`, true},
		{`module.m["k"].*.c`, `module.m["k"].a_b.c[1]`, true},
		{`*.scratch`, `a_b.scratch[2]`, true},
		{`a*a`, `a`, false},
		{`provider.aws.zone`, `provider.aws.zone["eu"]`, true},
		{`*`, ``, true},
	} {
		w := Waiver{Rule: "r", Address: c.pattern}
		if w.Covers(&result.Finding{Rule: "r", Address: c.address}) != c.want {
			t.Errorf("%s covers %s: want %v", c.pattern, c.address, c.want)
		}
	}
}

func TestWaiverScope(t *testing.T) {
	w := Waiver{Rule: "r", Address: "*", Target: "live/*", Deployment: "prod", Component: "component.net"}
	covered := result.Finding{Rule: "r", Target: "live/a", Deployment: "prod", Component: `component.net["eu"]`, Outcome: result.OutcomeUnknown}
	if !w.Covers(&covered) {
		t.Error("not covered")
	}
	for name, change := range map[string]func(*result.Finding){
		"rule":       func(f *result.Finding) { f.Rule = "r2" },
		"target":     func(f *result.Finding) { f.Target = "test/a" },
		"deployment": func(f *result.Finding) { f.Deployment = "" },
		"component":  func(f *result.Finding) { f.Component = "component.network" },
		"outcome":    func(f *result.Finding) { f.Outcome = result.OutcomeError },
	} {
		other := covered
		if change(&other); w.Covers(&other) {
			t.Errorf("covers another %s", name)
		}
	}
}

func TestWaiverLastsThroughItsLastDayInUTC(t *testing.T) {
	w := Waiver{Expires: time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC)}
	tokyo := time.FixedZone("", 9*60*60)
	if w.Expired(time.Date(2030, 2, 1, 8, 59, 59, 0, tokyo)) || !w.Expired(time.Date(2030, 2, 1, 9, 0, 0, 0, tokyo)) {
		t.Error("the waiver does not end at midnight UTC")
	}
}

func FuzzDecode(f *testing.F) {
	source, _ := everything(f)
	f.Add(source)
	f.Add("exclude = " + strings.Repeat("[", 1000))
	f.Add(`upstream_input "a" { outputs = { (null) = -null, 1 = -"a" } }`)
	for source := range mistakes {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, diags := parse(source)
		if (s == nil) != result.HasErrors(diags) {
			t.Fatalf("settings %v with diagnostics %v", s, diags)
		}
		if s != nil {
			s.Excludes("live/shop")
			s.For("live/shop")
		}
	})
}

func TestTheManualsExamplesLoad(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	examples := strings.Split(string(page), "```hcl")[1:]
	if err != nil || len(examples) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, example := range examples {
		source, _, _ := strings.Cut(example, "```")
		if _, diags := parse(source); len(diags) > 0 {
			t.Errorf("%s\n%v", source, diags)
		}
	}
}
