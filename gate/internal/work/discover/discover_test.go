package discover

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/testenv"
)

const monorepo = `
-- live/shop/main.tf --
module "service" { source = "../../modules/service" }
locals { rules = file("${path.module}/../../shared/rules.json") }
-- live/shop/templates/init.sh --
-- live/shop/.terraform/modules/x/main.tf --
-- live/shop/dns/main.tf.json --
{"module": {"zone": {"source": "../../../modules/zone"}}}
-- live/wiki/main.tofu --
data "archive_file" "code" { source_dir = "../../src/wiki" }
variable "name" {}
locals { page = templatefile("${path.module}/../../pages/${var.name}.md", {}) }
-- live/wiki/tests/a.tftest.hcl --
run "setup" {
  module { source = "./tests/setup" }
}
-- live/wiki/tests/setup/main.tf --
-- modules/service/main.tf --
module "disk" { source = "../disk" }
module "remote" { source = "acme/remote/aws" }
-- modules/disk/main.tf --
-- modules/zone/main.tf --
-- stack/main.tfcomponent.hcl --
component "net" { source = "./net" }
stack "inner" { source = "./inner" }
removed {
  from   = component.old
  source = "./old"
}
-- stack/net/main.tf --
-- stack/old/main.tf --
-- stack/inner/main.tfstack.hcl --
component "disk" { source = "../../modules/disk" }
-- build/main.tf --
-- legacy/app/main.tf --
module "old" { source = "../../modules/old" }
-- modules/old/main.tf --
-- notes/.#main.tf --
`

func newTree(t testing.TB, archive string) *Tree {
	dir := realPath(testenv.Dir(t, archive))
	return New(Options{
		WorkDir: dir, Repository: dir,
		Ignored:  func(path string) bool { return path == filepath.Join(dir, "build") },
		Excluded: func(name string) bool { return strings.HasPrefix(name, "legacy") },
	})
}

func link(t *testing.T, tree *Tree, name, to string) {
	t.Helper()
	if err := os.Symlink(to, tree.abs(name)); err != nil {
		t.Fatal(err)
	}
}

func names(targets []Target) string {
	var all []string
	for _, target := range targets {
		all = append(all, fmt.Sprintf("%s:%s", target.Kind, target.Dir))
	}
	return strings.Join(all, " ")
}

func TestFind(t *testing.T) {
	for paths, want := range map[string]string{
		".":                    "root:live/shop root:live/shop/dns root:live/wiki stack:stack",
		"live/shop live/shop/": "root:live/shop root:live/shop/dns",
		"modules":              "",
		"modules/disk":         "root:modules/disk",
		"stack modules/disk":   "stack:stack",
		"build":                "root:build",
		"legacy":               "",
		"legacy/app":           "root:legacy/app",
		"notes missing":        "",
	} {
		if targets, _ := newTree(t, monorepo).Find(t.Context(), strings.Fields(paths)); names(targets) != want {
			t.Errorf("%s: got %q, want %q", paths, names(targets), want)
		}
	}
}

func TestModulesThatNothingChecksAreNamed(t *testing.T) {
	_, diags := newTree(t, monorepo).Find(t.Context(), []string{"."})
	if len(diags) != 1 || !strings.Contains(diags[0].Detail, "live/wiki/tests/setup, modules/old.") {
		t.Errorf("got %v", diags)
	}
}

func TestNothingHidesATarget(t *testing.T) {
	for name, c := range map[string]struct{ archive, want string }{
		"a cycle":            {"-- a/m.tf --\nmodule \"b\" { source = \"../b\" }\n-- b/m.tf --\nmodule \"a\" { source = \"../a\" }\n", "root:a"},
		"a self-call":        {"-- a/m.tf --\nmodule \"a\" { source = \"./\" }\n", "root:a"},
		"bad syntax":         {"-- a/m.tf --\nresource {{{\n", "root:a"},
		"deep nesting":       {"-- a/m.tfcomponent.hcl --\nx = " + strings.Repeat("[", 20_000) + "\n", "stack:a"},
		"a stack file":       {"-- a/m.tf --\nresource \"a\" \"b\" {}\n-- a/m.tfcomponent.hcl --\n", "root:a stack:a"},
		"an excluded caller": {"-- a/m.tf --\nterraform {\ncloud {}\n}\n-- legacy/m.tf --\nmodule \"a\" { source = \"../a\" }\n", "root:a"},
		"a backend's caller": {"-- a/m.tf --\nterraform {\nbackend \"local\" {}\n}\n-- b/m.tf --\nmodule \"a\" { source = \"../a\" }\n", "root:a root:b"},
		"a dot":              {"-- .infra/m.tf --\n", "root:.infra"},
	} {
		if targets, _ := newTree(t, c.archive).Find(t.Context(), []string{"."}); names(targets) != c.want {
			t.Errorf("%s: got %q, want %q", name, names(targets), c.want)
		}
	}
}

func TestSymbolicLinks(t *testing.T) {
	tree := newTree(t, "-- live/a/m.tf --\n-- elsewhere/b/m.tf --\n")
	link(t, tree, "live/b", "../elsewhere/b")
	link(t, tree, "live/loop", "..")
	link(t, tree, "live/out", testenv.Dir(t, "-- m.tf --\n"))
	targets, diags := tree.Find(t.Context(), []string{"live"})
	if names(targets) != "root:elsewhere/b root:live/a" || len(diags) != 1 || !strings.Contains(diags[0].Detail, "live/out") {
		t.Errorf("got %q, %v", names(targets), diags)
	}
}

func affected(t testing.TB, tree *Tree, changed string, varFiles ...string) string {
	targets, _ := tree.Find(t.Context(), []string{"."})
	changes := tree.Changes([]string{tree.abs(changed)})
	var dirs []string
	for _, target := range targets {
		if changes.Affects(target, varFiles) {
			dirs = append(dirs, target.Dir)
		}
	}
	return strings.Join(dirs, " ")
}

func TestAffects(t *testing.T) {
	tree := newTree(t, monorepo)
	for changed, want := range map[string]string{
		"README.md":                   "",
		"modules/disk/main.tf":        "live/shop stack",
		"Modules/Disk/main.tf":        "live/shop stack",
		"modules/disk/deleted.tf":     "live/shop stack",
		"modules/zone/files/a.txt":    "live/shop/dns",
		"modules":                     "live/shop live/shop/dns stack",
		"live/shop/templates/init.sh": "live/shop",
		"live/shop/terraform.tfvars":  "live/shop",
		"live/shop/dns/main.tf.json":  "live/shop/dns",
		"live/gone/main.tf":           "",
		"live/.terraform-version":     "live/shop live/shop/dns live/wiki",
		"shared/rules.json":           "live/shop",
		"shared/other.json":           "",
		"src/wiki/lib/index.js":       "live/wiki",
		"pages/home.md":               "live/wiki",
		"stack/old/main.tf":           "stack",
	} {
		if got := affected(t, tree, changed); got != want {
			t.Errorf("%s affects %q, want %q", changed, got, want)
		}
	}
}

func TestWhenInDoubtItIsAffected(t *testing.T) {
	for name, source := range map[string]string{
		"a computed path":     `locals { a = file(var.path) }`,
		"a computed climb":    `resource "a" "b" { c = "${var.dir}/../data" }`,
		"a path from dirname": `locals { a = file("${dirname(path.cwd)}/data/a.json") }`,
		"a set of files":      `locals { a = fileset(path.module, "../data/*.json") }`,
		"a computed source":   `module "m" { source = var.source }`,
		"a deleted module":    `module "m" { source = "../data" }`,
		"a provider's read":   `resource "local_file" "a" { source = "../data/a.json" }`,
		"a template's read":   "locals { a = templatefile(\"t.tpl\", {}) }\n-- app/t.tpl --\n${file(\"../data/a.json\")}",
		"a default":           "variable \"p\" { default = \"../data/a.json\" }\nresource \"a\" \"b\" { c = chunklist([var.p], 1) }",
		"bad syntax":          `module "m" {`,
	} {
		if got := affected(t, newTree(t, "-- app/main.tf --\n"+source+"\n"), "data/a.json"); got != "app" {
			t.Errorf("%s: affected %q", name, got)
		}
	}
}

func TestVarFilesAndLinksAreFollowed(t *testing.T) {
	tree := newTree(t, "-- app/main.tf --\nvariable \"rules\" { default = \"a\" }\nlocals { a = file(var.rules) }\n-- shared/providers.hcl --\n-- shared/lock --\n-- env/prod.tfvars --\nrules = \"../data/a.json\"\n")
	link(t, tree, "app/providers.tf", "../shared/providers.hcl")
	link(t, tree, "app/.terraform.lock.hcl", "../shared/lock")
	for changed, want := range map[string]string{
		"shared/providers.hcl": "app", "shared/lock": "app", "env/prod.tfvars": "app", "data/a.json": "app", "env/test.tfvars": "",
	} {
		if got := affected(t, tree, changed, "env/prod.tfvars"); got != want {
			t.Errorf("%s affects %q, want %q", changed, got, want)
		}
	}
}

func TestTheLogSaysWhy(t *testing.T) {
	var log strings.Builder
	ctx := debuglog.With(t.Context(), slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	tree := newTree(t, monorepo)
	targets, _ := tree.Find(ctx, []string{"."})
	changes := tree.Changes([]string{tree.abs("shared/rules.json")})
	for _, target := range targets {
		changes.Affects(target, nil)
	}
	for _, want := range []string{
		`dir=live/shop kind=root reason="it has configuration`,
		`dir=modules/service reason="called as a module by live/shop"`,
		`dir=build reason="ignored by git"`,
		`dir=legacy/app reason="excluded by the settings"`,
		`target=live/shop file=shared/rules.json how="it is read at live/shop/main.tf:2"`,
		`or read by them" target=stack`,
	} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("no %s in:\n%s", want, &log)
		}
	}
}

func TestTheRunsVariablesMayNameAFile(t *testing.T) {
	const source = "-- app/main.tf --\nvariable \"spec\" { default = \"a.json\" }\nlocals { a = file(var.spec) }\n"
	for want, options := range map[string]Options{
		"data/flag.json": {Variables: []engine.Variable{{Name: "spec", Text: "../data/flag.json"}}},
		"data/env.json":  {Env: []string{"TF_VAR_spec=../data/env.json"}},
	} {
		options.WorkDir = realPath(testenv.Dir(t, source))
		if tree := New(options); affected(t, tree, want) != "app" || affected(t, tree, "data/other.json") != "" {
			t.Errorf("only %s should affect it", want)
		}
	}
}

func BenchmarkChoosingTargets(b *testing.B) {
	for _, roots := range []int{100, 1000} {
		var archive strings.Builder
		for i := range roots {
			fmt.Fprintf(&archive, "-- live/r%d/main.tf --\nmodule \"m\" { source = \"../../modules/m%d\" }\n", i, i%10)
		}
		options := newTree(b, archive.String()).options
		b.Run(fmt.Sprint(roots), func(b *testing.B) {
			for b.Loop() {
				affected(b, New(options), "modules/m3/main.tf")
			}
		})
	}
}
