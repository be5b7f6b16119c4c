package builtin_test

import (
	"io/fs"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/policy"
	"github.com/stackgate/stackgate/policy/builtin"
)

type rule struct {
	policy.Rule
	// source is that of the rule and of the helpers that it imports.
	source string
}

func (r rule) path() string { return "rules/" + strings.TrimPrefix(r.File, "builtin/") }

func (r rule) group() string { return path.Base(path.Dir(r.File)) }

func readFile(t *testing.T, name string) string {
	t.Helper()
	source, err := fs.ReadFile(builtin.FS, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func readRules(t *testing.T) (rules []rule) {
	t.Helper()
	set, diags := policy.Load(t.Context(), policy.Options{Builtin: true})
	if len(diags) > 0 {
		t.Fatalf("loading: %+v", diags)
	}
	for _, described := range set.Rules() {
		r := rule{Rule: described}
		r.source = readFile(t, r.path())
		for line := range strings.Lines(r.source) {
			if helper, ok := strings.CutPrefix(strings.TrimSpace(line), "import data.stackgate.lib.builtin."); ok {
				r.source += readFile(t, "rules/lib/"+helper+".rego")
			}
		}
		rules = append(rules, r)
	}
	return rules
}

// parseRules gives the helpers too, by file.
func parseRules(t *testing.T) map[string]*ast.Module {
	t.Helper()
	files, err := fs.Glob(builtin.FS, "rules/*/*.rego")
	if err != nil {
		t.Fatal(err)
	}
	modules := map[string]*ast.Module{}
	for _, file := range files {
		if modules[file], err = ast.ParseModule(file, readFile(t, file)); err != nil {
			t.Fatal(err)
		}
	}
	return modules
}

func TestEveryRuleIsExplained(t *testing.T) {
	for _, r := range readRules(t) {
		if r.Title == "" || r.Description == "" || r.Fix == "" || r.Severity == "" {
			t.Errorf("%s needs a title, a description, custom.fix and custom.severity", r.Name)
		}
		if path.Base(r.File) != r.Name+".rego" {
			t.Errorf("%s is not named after its package", r.File)
		}
	}
}

func runTool(t *testing.T, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, name), args...)
	cmd.Env = append(testenv.Env(t), "REGAL_DISABLE_VERSION_CHECK=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", name, err, out)
	}
}

func TestRegoTestsPass(t *testing.T) { runTool(t, "opa", "test", "rules", "tests") }

func TestRegalFindsNothing(t *testing.T) {
	runTool(t, "regal", "lint", "--format", "compact", "--config-file", ".regal.yaml", "rules", "tests")
}
