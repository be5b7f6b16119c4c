package root

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/internal/testenv"
)

// keyOf gives the key of the root in a checkout of its own.
func keyOf(t *testing.T, files, workspace string, backendConfig ...string) string {
	t.Helper()
	dir := testenv.Dir(t, "-- main.tf --\n"+strings.ReplaceAll(files, ";", "\n"))
	target := &source.Target{Run: source.NewRun(source.Options{}), WorkDir: dir, Repository: dir, Dir: ".", BackendConfig: backendConfig}
	tree, diags := target.Loader(true).Tree(dir, nil)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	values, _ := variables(target, tree.Module)
	return StateKey(target, true, subjects.Unit{Tree: tree, Variables: values, Workspace: workspace, BaseDir: dir, Repository: dir})
}

func TestStateKey(t *testing.T) {
	backend := func(kind, body string) string { return fmt.Sprintf("terraform {;backend %q {;%s;};};", kind, body) }
	cloud := func(name string) string { return `terraform {;cloud {;workspaces { name = "` + name + `" };};};` }
	const variable = `variable "env" { default = "a" };`
	absolute := backend("local", `path = "${abspath(path.root)}/state"`)
	states := map[string][]string{
		"local":     {keyOf(t, "", ""), keyOf(t, backend("local", ""), "default")},
		"workspace": {keyOf(t, "", "blue")},
		"absolute":  {keyOf(t, absolute, ""), keyOf(t, absolute, "")},
		"a": {
			keyOf(t, backend("s3", `key = "a";encrypt = true`), ""),
			keyOf(t, backend("s3", `# why;encrypt=true;;key="a"`), ""),
			keyOf(t, backend("s3", `key = "b"`), "", "key=a", "encrypt=true"),
			keyOf(t, backend("s3", `encrypt = true`)+`-- b.hcl --;key = "a"`, "", "b.hcl"),
			keyOf(t, variable+backend("s3", `key = var.env;encrypt = true`), ""),
			keyOf(t, `-- a.tf.json --;{"terraform": {"backend": {"s3": {"key": "a", "encrypt": true}}}}`, ""),
		},
		"b": {
			keyOf(t, backend("s3", `key = "b";encrypt = true`), ""),
			keyOf(t, backend("s3", `encrypt = true`)+`-- b.hcl --;key = "b"`, "", "b.hcl"),
			keyOf(t, variable+backend("s3", `key = var.env;encrypt = true`)+`-- terraform.tfvars --;env = "b"`, ""),
			keyOf(t, backend("s3", `key = "a"`)+"-- override.tf --;"+backend("s3", `key = "b";encrypt = true`), ""),
		},
		"another type":    {keyOf(t, backend("oss", `key = "a";encrypt = true`), "")},
		"cloud a":         {keyOf(t, cloud("a"), ""), keyOf(t, cloud("a"), "")},
		"cloud b":         {keyOf(t, cloud("b"), "")},
		"cloud b by file": {keyOf(t, backend("remote", "")+`-- b.hcl --;workspaces { name = "b" }`, "", "b.hcl")},
		"cloud c by file": {keyOf(t, backend("remote", "")+`-- b.hcl --;workspaces { name = "c" }`, "", "b.hcl")},
		"unknown":         {keyOf(t, backend("s3", `key = var.missing`), "")},
		"unknown again":   {keyOf(t, backend("s3", `key = var.missing`), "")},
		"unread":          {keyOf(t, backend("s3", ""), "", "missing.hcl")},
		"unread again":    {keyOf(t, backend("s3", ""), "", "missing.hcl")},
	}
	seen := map[string]string{}
	for name, keys := range states {
		if len(slices.Compact(slices.Clone(keys))) != 1 {
			t.Errorf("the state %q has the keys %.6q", name, keys)
		}
		if other := seen[keys[0]]; other != "" {
			t.Errorf("%q and %q have one key", name, other)
		}
		seen[keys[0]] = name
	}
}
