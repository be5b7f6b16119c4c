package terragrunt_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/terragrunt"
	"github.com/stackgate/stackgate/internal/testenv"
)

const everyFunction = `
-- root.hcl --
locals {
  env  = read_terragrunt_config(find_in_parent_folders("env.hcl"))
  near = file("near.txt")
}
feature "fast" { default = false }
inputs = {
  deep   = { a = 1, list = [1], map = { x = 1 }, both = "root" }
  parent = [path_relative_to_include(), path_relative_from_include(), get_parent_terragrunt_dir(), get_terragrunt_dir(), local.near]
  env    = [local.env.locals, local.env.inputs]
  beside = read_terragrunt_config("beside.hcl").locals
}
-- near.txt --
root
-- beside.hcl --
locals { at = "root" }
-- common/flat.hcl --
locals { name = "flat" }
inputs = { flat = { a = 1 }, deep = { both = "flat", only = true }, found = find_in_parent_folders("none.hcl", "fallback") }
-- common/apart.hcl --
inputs = { apart = 1 }
-- prod/env.hcl --
locals { dirs = [get_terragrunt_dir(), get_original_terragrunt_dir(), file("near.txt")] }
inputs = { tier = 1 }
-- prod/near.txt --
prod
-- prod/app/beside.hcl --
locals { at = "app" }
-- prod/app/a.tfvars --
size = [1, "two"]
-- prod/app/a.tpl --
%{ for n in list }${n},%{ endfor }
-- prod/app/terragrunt.values.hcl --
given = upper("v")
-- prod/app/terragrunt.hcl --
include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
}
include "flat" {
  path   = "${get_repo_root()}/common/flat.hcl"
  expose = true
}
include "apart" {
  path           = "../../common/apart.hcl"
  merge_strategy = "no_merge"
  expose         = true
}
feature "slow" { default = false }
inputs = merge({ first = 1 }, {
  deep     = { b = 2, list = [2], map = { y = 2 } }
  flat     = { b = 2 }
  exposed  = [include.flat.locals.name, include.apart.inputs]
  paths    = [path_relative_to_include("flat"), get_path_from_repo_root(), get_path_to_repo_root(), get_parent_terragrunt_dir("root")]
  env_vars = [get_env("TIER"), get_env("UNSET", "default"), feature.slow.value, values.given, get_platform()]
  files    = [read_tfvars_file("a.tfvars"), templatefile("a.tpl", { list = [1, 2] }), fileexists("none"), read_terragrunt_config("none.hcl", { a = 1 })]
  commands = [sort(get_terraform_commands_that_need_vars()), sort(get_terraform_commands_that_need_locking())]
})
`

// Where a value is partly unknown, this reader's answer is the one that is judged.
func TestReadAgreesWithTerragrunt(t *testing.T) {
	dir, err := filepath.EvalSymlinks(testenv.Dir(t, everyFunction))
	if err != nil {
		t.Fatal(err)
	}
	env := append(testenv.Env(t), "TIER=gold", "TG_FEATURE=slow=true")
	render := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q; cd prod/app; terragrunt render --json")
	render.Dir, render.Env, render.Stderr = dir, env, os.Stderr
	out, err := render.Output()
	var want, got struct{ Inputs map[string]any }
	if err != nil || json.Unmarshal(out, &want) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	unit, diags := terragrunt.Reader{Loader: &config.Loader{WorkDir: dir, Repository: dir}, Env: env}.Read(filepath.Join(dir, "prod", "app"), terragrunt.Host{})
	inputs := map[string]ctyjson.SimpleJSONValue{}
	for name, in := range unit.Inputs.Named {
		inputs[name] = ctyjson.SimpleJSONValue{Value: in.Value}
	}
	if out, err = json.Marshal(inputs); diags.HasErrors() || err != nil || json.Unmarshal(out, &got.Inputs) != nil {
		t.Fatal(diags, err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("inputs (-Terragrunt +ours):\n%s", diff)
	}
}

func TestCopyReachesNothingOutsideItself(t *testing.T) {
	dir := testenv.Dir(t, `
-- root.hcl --
iam_role = "outside"
terraform {
  before_hook "a" {
    commands = ["init"]
    execute  = ["outside"]
  }
}
-- app/terragrunt.hcl --
include "root" { path = find_in_parent_folders("root.hcl") }
dependency "net" { config_path = "../outside" }
locals {
  a = [for x in [1] : try(run_cmd("outside"), 1)]
  b = { (run_cmd("outside")) = 1 }
  c = <<-EOT
    ${get_env("GITHUB_TOKEN", "withheld")}
  EOT
}
inputs = { a = local.a, kept = upper("a"), id = get_aws_account_id(), net = dependency.net.outputs.outside }
`)
	unit, diags := terragrunt.Reader{Loader: &config.Loader{WorkDir: dir}, Env: []string{"GITHUB_TOKEN=outside"}}.Read(filepath.Join(dir, "app"), terragrunt.Host{})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	var all string
	for path, content := range unit.Copy(func(v cty.Value) string { return string(hclwrite.TokensForValue(v).Bytes()) }) {
		original, _ := os.ReadFile(path)
		if all += string(content); strings.Count(string(content), "\n") != strings.Count(string(original), "\n") {
			t.Errorf("the lines of %s have moved:\n%s", path, content)
		}
	}
	for text, want := range map[string]bool{"outside": false, "get_": false, dir: false, `"../root.hcl"`: true, `upper("a")`: true, "withheld": true} {
		if strings.Contains(all, text) != want {
			t.Errorf("holding %q is not %t:\n%s", text, want, all)
		}
	}
}

func TestLocalsThatMergeOneAnotherAreFollowedOnce(t *testing.T) {
	text := "-- terragrunt.hcl --\ninputs = local.l60\nlocals {\nl0 = { a = 1 }\n"
	for i := range 60 {
		text += fmt.Sprintf("l%d = merge(local.l%d, local.l%[2]d)\n", i+1, i)
	}
	dir := testenv.Dir(t, text+"}")
	unit, diags := terragrunt.Reader{Loader: &config.Loader{WorkDir: dir}}.Read(dir, terragrunt.Host{})
	if at := unit.Inputs.Named["a"].At(); diags.HasErrors() || at.Start.Line != 3 {
		t.Errorf("a is written at %v: %v", at, diags)
	}
}

func TestReadRefuses(t *testing.T) {
	for files, want := range map[string]string{
		"locals {\na = local.b\nb = local.a\n}":                                                  "Value refers to itself",
		"locals {\na = local.b\nb = local.a\n}\ninputs = local.a":                                "Value refers to itself",
		`inputs = read_terragrunt_config("terragrunt.hcl").inputs`:                               "reads itself",
		`include { path = "terragrunt.hcl" }`:                                                    "Include is nested",
		`include { path = "../../root.hcl" }`:                                                    "outside the repository",
		`inputs = { a = file("../../a") }`:                                                       "outside the repository",
		`dependency "a" { config_path = run_cmd("pwd") }`:                                        "Dependency is not known",
		"\n-- terragrunt.stack.hcl --\nunit \"a\" {\nsource = \".\"\npath = \"../a\"\n}":         "Invalid path in a stack",
		"\n-- terragrunt.stack.hcl --\nstack \"a\" {\nsource = get_repo_root()\npath = \"a\"\n}": "Stack is too deep",
	} {
		dir := testenv.Dir(t, "-- app/terragrunt.hcl --\n"+files)
		reader := terragrunt.Reader{Loader: &config.Loader{WorkDir: dir, Repository: dir}}
		_, diags := reader.Read(filepath.Join(dir, "app"), terragrunt.Host{})
		if strings.Contains(files, terragrunt.StackFile) {
			_, diags = reader.Members(dir)
		}
		if !diags.HasErrors() || !strings.Contains(diags.Error(), want) {
			t.Errorf("%s: %v, want %q", files, diags, want)
		}
	}
}
