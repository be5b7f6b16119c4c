package policy_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

// files maps paths below the working directory to their text.
type files map[string]string

// options writes the files and names policy/ as the policy folder.
func (f files) options(t testing.TB) policy.Options {
	t.Helper()
	dir := t.TempDir()
	f.write(t, dir)
	return policy.Options{WorkDir: dir, Dirs: []policy.Dir{{Path: "policy"}}}
}

func (f files) write(t testing.TB, dir string) {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// one is a folder with the policy stackgate.<kind>.p, whose code starts on line 2.
func one(kind, code string) files {
	return files{"policy/p.rego": "package stackgate." + kind + ".p\n" + code}
}

func load(t testing.TB, options policy.Options) *policy.Set {
	t.Helper()
	set, diags := policy.Load(t.Context(), options)
	if set == nil {
		t.Fatalf("the policies did not load:\n%s", describe(diags))
	}
	return set
}

func describe(diags []result.Diagnostic) string {
	var b strings.Builder
	for _, d := range diags {
		fmt.Fprintf(&b, "%s %s:%d: %s: %s\n", d.Severity, d.File, d.Line, d.Summary, d.Detail)
	}
	return b.String()
}

func evaluate(t testing.TB, set *policy.Set, d *result.Deployment) []result.Finding {
	t.Helper()
	findings, diags := set.Evaluate(t.Context(), d)
	if result.HasErrors(diags) {
		t.Fatalf("unexpected diagnostics:\n%s", describe(diags))
	}
	return findings
}

// outcomes is "pass", or the findings' outcomes.
func outcomes(findings []result.Finding) string {
	if len(findings) == 0 {
		return "pass"
	}
	var words []string
	for _, f := range findings {
		words = append(words, string(f.Outcome))
	}
	return strings.Join(words, " ")
}

func mustContain(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

// object reads JSON in which "?" is an unknown value.
func object(text string) (result.Object, []result.Path) {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	unknown := []result.Path{}
	encoded, err := json.Marshal(strip(value, nil, &unknown))
	if err != nil {
		panic(err)
	}
	slices.SortFunc(unknown, func(a, b result.Path) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return encoded, unknown
}

// strip leaves nulls and unknowns out of objects, as the engine does.
func strip(value any, at result.Path, unknown *[]result.Path) any {
	switch v := value.(type) {
	case map[string]any:
		for key, inner := range v {
			if v[key] = strip(inner, append(slices.Clip(at), key), unknown); v[key] == nil {
				delete(v, key)
			}
		}
	case []any:
		for i, inner := range v {
			v[i] = strip(inner, append(slices.Clip(at), i), unknown)
		}
	case string:
		if v == "?" {
			*unknown = append(*unknown, at)
			return nil
		}
	}
	return value
}

var testContext = &result.Context{Target: "infra", Deployment: "prod", Component: "component.app"}

func resource(address, after string) *result.Resource {
	resourceType, name, _ := strings.Cut(address, ".")
	r := &result.Resource{
		Address: address, Type: resourceType, Name: name, Action: result.Create,
		Referrers: []result.Referrer{}, Context: testContext, At: result.Position{File: "main.tf", Line: 1},
		Lifecycle: &result.Lifecycle{IgnoreChanges: []string{}}, Provisioners: []result.Provisioner{},
	}
	r.After, r.Unknown = object(after)
	return r
}

func provider(config string) *result.Provider {
	p := &result.Provider{
		Address: "provider.aws", Type: "aws", Source: "registry.terraform.io/hashicorp/aws",
		Literal: []result.Path{}, Context: testContext, At: result.Position{File: "providers.tf", Line: 1},
	}
	p.Config, p.Unknown = object(config)
	return p
}

func deployment(resources ...*result.Resource) *result.Deployment {
	unit := &result.PlannedUnit{Unit: result.Unit{Status: result.Planned}, Resources: resources}
	unit.Count()
	return &result.Deployment{Context: &result.Context{Target: "infra", Deployment: "prod"}, Units: []*result.PlannedUnit{unit}}
}
