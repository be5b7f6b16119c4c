package builtin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/testenv"
)

// TestFixtures does what stackgate test does. A folder is one preview, so each cloud has one.
func TestFixtures(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	options := gate.Options{Dir: dir, Env: withModules(t), Terraform: testenv.Tool(t, "terraform"), Policies: []string{"builtin"}, Paths: []string{"testdata"}}
	report, outcome := gate.Test(t.Context(), options, gate.TestOptions{})
	if report == nil || len(report.Tests) < len(groups) {
		t.Fatalf("the fixtures did not run: %+v", outcome.Diagnostics)
	}
	for _, test := range report.Tests {
		if test.Status != gate.TestPassed {
			t.Errorf("%s:\n%s", test.Name, test.Message)
		}
	}
}

// withModules returns an environment in which git finds file:///modules.git.
func withModules(t *testing.T) []string {
	t.Helper()
	dir, env := testenv.Dir(t, "-- main.tf --\n"), testenv.Env(t)
	for _, args := range []string{
		"init --initial-branch main", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m first", "tag v1.0.0",
	} {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = dir, env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	return append(env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+dir+".insteadOf", "GIT_CONFIG_VALUE_0=file:///modules.git")
}

// neverUnknown are the rules whose answer cannot wait for a value.
var neverUnknown = []string{"module_source_pinned", "provider_credentials_not_in_code", "resource_credentials_not_in_code"}

var fixtureBlock = regexp.MustCompile(`(?m)^((?:# want: .*\n)*)(?:resource|provider|module) "(\w+)"`)

func TestEveryRuleHasFixtures(t *testing.T) {
	files, err := filepath.Glob("testdata/*/*.tf")
	if err != nil {
		t.Fatal(err)
	}
	var blocks [][]string
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		blocks = append(blocks, fixtureBlock.FindAllStringSubmatch(string(source), -1)...)
	}
	for _, r := range readRules(t) {
		// A preview deletes nothing unless it is told to, and the tests have no azuread provider, so these have tests in Rego.
		if strings.HasSuffix(r.Name, "_data_not_deleted") || r.Name == "azure_no_directory_administrators" {
			continue
		}
		wants := func(outcome string) bool {
			return slices.ContainsFunc(blocks, func(b []string) bool { return strings.Contains(b[1], " "+r.Name+" "+outcome) })
		}
		good := slices.ContainsFunc(blocks, func(b []string) bool { return b[1] == "" && (r.Types == nil || slices.Contains(r.Types, b[2])) })
		if !wants("deny") || !good || !wants("unknown") && !slices.Contains(neverUnknown, r.Name) {
			t.Errorf("%s needs three fixtures. Bad: %t, good: %t, unknown: %t", r.Name, wants("deny"), good, wants("unknown"))
		}
	}
}
