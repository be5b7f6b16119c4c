package policy

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/builtin"
	"github.com/stackgate/stackgate/policy/internal/native"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
)

var updateIndex = flag.Bool("index", false, "rewrite the index of the built-in rules")

func TestBuiltinIndexIsCurrent(t *testing.T) {
	files, err := fs.Glob(builtin.FS, "rules/*/*.rego")
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range files {
		files[i] = "builtin/" + strings.TrimPrefix(file, "rules/")
	}
	config, _ := read(Options{})
	policies, diags := compileBuiltin(t.Context(), config.Sandbox, files)
	if len(diags) > 0 {
		t.Fatalf("compiling: %+v", diags)
	}
	var lines [][]byte
	for _, p := range policies {
		line, err := json.Marshal(indexEntry(t, config.Sandbox, p))
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	want := slices.Concat([]byte("[\n"), bytes.Join(lines, []byte(",\n")), []byte("\n]\n"))
	if *updateIndex {
		if err := os.WriteFile("builtin/"+builtinIndex, want, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got, _ := builtin.FS.ReadFile(builtinIndex); !bytes.Equal(got, want) {
		t.Error("the index is out of date; run go generate ./policy/builtin")
	}
}

func indexEntry(t *testing.T, box *sandbox.Sandbox, p *native.Policy) indexedRule {
	t.Helper()
	l := nativeRego{box: box, policies: []*native.Policy{p}}
	l.Configure(nil)
	entry := indexedRule{Rule: l.Rules()[0], Needs: l.Needs()}
	if entry.Needs != (result.Needs{Referrers: entry.Needs.Referrers, Secrets: entry.Needs.Secrets}) {
		t.Errorf("%s needs %+v, which builtinRego.Needs does not pass on", p.Name, entry.Needs)
	}
	if cloud, _, _ := strings.Cut(p.Name, "_"); len(entry.Rule.Types) == 0 && !slices.Contains([]string{"google", "module", "provider", "resource"}, cloud) {
		t.Errorf("each body of %s must test input.type or look it up in a table, so that other runs need not compile it", p.Name)
	}
	return entry
}

func TestBuiltinRulesAreCompiledWhenNeeded(t *testing.T) {
	set, diags := Load(t.Context(), Options{Builtin: true, Rules: []RuleSetting{{Name: "azure_storage_https", Level: result.Advisory}}})
	if set == nil {
		t.Fatalf("loading: %+v", diags)
	}
	judge := func(resourceType, after string) []result.Finding {
		r := &result.Resource{Address: resourceType + ".a", Type: resourceType, Action: result.Create, After: result.Object(after)}
		findings, diags := set.Evaluate(t.Context(), &result.Deployment{Context: &result.Context{}, Units: []*result.PlannedUnit{{Resources: []*result.Resource{r}}}})
		if len(diags) > 0 {
			t.Fatalf("evaluating: %+v", diags)
		}
		return findings
	}
	if found := judge("aws_efs_file_system", `{}`); len(found) != 1 || found[0].Rule != "aws_efs_encrypted" {
		t.Errorf("findings: %+v", found)
	}
	for _, l := range set.languages {
		if builtins, ok := l.(*builtinRego); ok && len(builtins.compiled.policies) > 10 {
			t.Errorf("%d rules were compiled for one file system", len(builtins.compiled.policies))
		}
	}
	if found := judge("azurerm_storage_account", `{"https_traffic_only_enabled":false}`); len(found) != 1 || found[0].Level != result.Advisory {
		t.Errorf("a rule that is compiled later must have its setting: %+v", found)
	}
}
