package config_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
)

// readsOf lists what the root in app may open, but for its modules. "*" is anything.
func readsOf(t *testing.T, source string) string {
	top, err := filepath.EvalSymlinks(testenv.Dir(t, "-- app/main.tf --\n"+source+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	loader := &config.Loader{WorkDir: top, Repository: top}
	var names []string
	for _, read := range loader.Reads(filepath.Join(top, "app"), nil) {
		if read.Path == "" {
			names = append(names, "*")
		} else if read.Use != config.Called {
			names = append(names, loader.Name(read.Path))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func TestReadsOfAnExpression(t *testing.T) {
	const declarations = `
variable "env" { default = "dev" }
variable "unset" {}
locals {
  files = { a = "../d/a", b = "../d/b" }
  loop  = local.loop
}
`
	for expr, want := range map[string]string{
		`"../d/a"`:                                              "",
		`file("${path.module}/../d/a")`:                         "d/a",
		`core::filesha256("../d/${var.env}")`:                   "d/dev",
		`file(local.files.a)`:                                   "d/a",
		`file(local["files"]["b"])`:                             "d/b",
		`file(true ? "a" : "b")`:                                "app/a app/b",
		`[for f in local.files : file(f)]`:                      "d/a d/b",
		`file(lookup(local.files, "a", "c"))`:                   "app/c d/a",
		`file(format("%s/%s.json", "../d", var.env))`:           "d/dev.json",
		`file(join("/", ["..", "d", "a"]))`:                     "d/a",
		`file("${dirname(abspath(path.root))}/d/a")`:            "d/a",
		`[for f in fileset("../d", "*") : file("../d/${f}")]`:   "d",
		`file("../d/${terraform.workspace}.json")`:              "d",
		`file("/etc/hostname")`:                                 "",
		`file(var.unset)`:                                       "* app",
		`file(local.loop)`:                                      "*",
		`file("../d/${data.external.x.result.name}")`:           "*",
		`file(replace("../x/a", "x", "d"))`:                     "*",
		`file(base64decode("Li4vZC9h"))`:                        "*",
		`file(jsondecode(file("list.json")).path)`:              "* app/list.json",
		`templatestring(data.external.x.result.text, {})`:       "*",
		`"%{for f in ["../d/a"]}${file(f)}%{endfor}"`:           "d/a",
		`provider::local::direxists("${path.module}/../d/sub")`: "d/sub",
	} {
		if got := readsOf(t, declarations+"output \"o\" { value = "+expr+" }"); got != want {
			t.Errorf("%s reads %q, want %q", expr, got, want)
		}
	}
}

func TestReadsAcrossFiles(t *testing.T) {
	const module = "\n-- m/main.tf --\nvariable \"p\" {}\noutput \"o\" { value = file(\"${path.module}/${var.p}\") }\n"
	for name, c := range map[string]struct{ source, want string }{
		"a module's argument": {"module \"m\" {\nsource = \"../m\"\np = \"../d/a\"\n}" + module, "d/a"},
		"each of its instances": {
			"module \"m\" {\nsource = \"../m\"\nfor_each = toset([\"a\", \"b\"])\np = each.key\n}" + module, "m/a m/b"},
		"its output": {
			"module \"m\" { source = \"../m\" }\nlocals { a = file(module.m.p) }\n-- m/main.tf --\noutput \"p\" { value = \"${path.module}/a\" }", "m/a"},
		"a remote module's argument": {"module \"m\" {\nsource = \"a/b/c\"\nsource_path = \"../src\"\n}", "src"},
		"a computed source":          {`module "m" { source = var.s }`, "*"},
		"a module that calls itself": {`module "m" { source = "./" }`, ""},
		"an automatic var file":      {"variable \"p\" {}\nlocals { a = file(var.p) }\n-- app/x.auto.tfvars --\np = \"../d/a\"", "d/a"},
		"an override":                {"locals { p = \"a\" }\nlocals { a = file(local.p) }\n-- app/override.tf --\nlocals { p = \"../d/b\" }", "d/b"},
		"a data source":              {`data "local_file" "a" { filename = "sub/a" }`, "app/sub/a"},
		"a program":                  {`data "external" "a" { program = ["sh", "-c", "cat ../d/a"] }`, "app/-c app/cat ../d/a app/sh d/a"},
		"a nested block":             {"resource \"a\" \"b\" {\ndynamic \"c\" {\nfor_each = [\"../d/a\"]\ncontent { x = file(c.value) }\n}\n}", "d/a"},
		"a template":                 {"locals { a = templatefile(\"t\", { p = \"../d/a\" }) }\n-- app/t --\n${file(p)}", "app/t d/a"},
		"JSON":                       {"-- app/a.tf.json --\n{\"locals\": {\"a\": \"${file(\\\"../d/a\\\")}\"}}", "d/a"},
		"both dialects":              {"locals { a = file(\"../d/a\") }\n-- app/main.tofu --\nlocals { a = file(\"../d/b\") }", "d/a d/b"},
		"a stack's deployments": {`-- app/a.tfcomponent.hcl --
variable "p" { type = string }
component "c" {
  source = "../m"
  inputs = { p = var.p }
}
-- app/a.tfdeploy.hcl --
deployment "dev" { inputs = { p = "dev" } }
deployment "prod" { inputs = { p = "prod" } }` + module, "m/dev m/prod"},
	} {
		if got := readsOf(t, c.source); got != c.want {
			t.Errorf("%s: reads %q, want %q", name, got, c.want)
		}
	}
}

func TestReadsGivesUpAsAnything(t *testing.T) {
	source := "locals {\na0 = \"x\"\n"
	for i := range 6000 {
		source += fmt.Sprintf("a%d = local.a%d\n", i+1, i)
	}
	if got := readsOf(t, source+"a = file(local.a6000)\n}"); got != "*" {
		t.Errorf("reads %q", got)
	}
}

func BenchmarkReads(b *testing.B) {
	for _, resources := range []int{500, 5000} {
		var source strings.Builder
		for i := range resources {
			fmt.Fprintf(&source, "resource \"a\" \"r%d\" {\n  name = \"${a.r%d.id}-x\"\n  tags = { a = file(\"../d/%d\") }\n}\n", i, i/2, i)
		}
		dir := testenv.Dir(b, "-- main.tf --\n"+source.String())
		loader := &config.Loader{WorkDir: dir}
		loader.Reads(dir, nil) // the files are parsed once, for the plan too
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			for b.Loop() {
				loader.Reads(dir, nil)
			}
		})
	}
}
