package eval_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/testenv"
)

// unit evaluates a root against the plan that creates it, in which every id is unknown.
func unit(t *testing.T, archive string) *eval.Scope {
	t.Helper()
	dir := testenv.Dir(t, archive)
	tree, diags := (&config.Loader{WorkDir: dir}).Tree(dir, nil)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	described := eval.Unit{Tree: tree, Functions: funcs.Options{BaseDir: dir, Root: dir}, Variables: map[string]cty.Value{}}
	var entries []string
	for module := range tree.All() {
		for _, name := range slices.Sorted(maps.Keys(module.Resources)) {
			keys, _ := eval.New(described).Keys(name, module.Resources[name].Block)
			for _, key := range keys {
				if module.Resources[name].Mode == config.Managed {
					entries = append(entries, fmt.Sprintf(`{"address": %q, "mode": "managed", "change": {"actions": ["create"], "after": {}, "after_unknown": {"id": true, "arn": true}}}`,
						module.Prefix()+name+key.String()))
				}
			}
		}
	}
	plan, err := planjson.Parse([]byte(`{"format_version": "1.2", "resource_changes": [`+strings.Join(entries, ",")+`]}`), &result.Secrets{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range plan.Changes {
		c.Subject = &result.Resource{Address: c.Address, Context: &result.Context{}}
	}
	described.Changes = plan.Changes
	return eval.New(described)
}

func origin(t *testing.T, archive string, path ...any) result.Origin {
	t.Helper()
	s := unit(t, archive)
	return s.Tracer("t.subject", s.Tree.Resources["t.subject"].Block, address.Key{}).Origin(path)
}

const surroundings = `
-- main.tf --
variable "unset" {}
resource "t" "a" {}
resource "t" "b" {}
resource "t" "many" { for_each = toset(["x", "y"]) }
data "d" "spec" { filename = "${path.module}/data/spec.json" }
data "d" "folder" { source_dir = "data" }
module "m" {
  source = "./m"
  given  = { name = "given-${t.a.id}", other = "beside-${t.b.id}" }
}
locals {
  path = "${path.module}/text.txt"
  ids  = { for k, v in t.many : k => "pre-${v.id}" }
}
-- m/main.tf --
variable "given" { type = object({ name = string, other = string, tier = optional(string, "gold") }) }
output "name" { value = "${var.given.tier}:${var.given.name}" }
-- text.txt --
words
-- outer.tpl --
outer ${id} ${file("text.txt")} ${templatefile("inner.tpl", { id = id })}
-- inner.tpl --
inner ${id}
-- data/spec.json --
{"size": 1}
`

func withInput(expr string) string {
	return surroundings + "-- subject.tf --\nresource \"t\" \"subject\" {\n  input = " + expr + "\n}\n"
}

func TestDigestFollowsEdits(t *testing.T) {
	for _, test := range []struct {
		input, from, to string
		same            bool
	}{
		{`t.a.id`, "input = t.a.id", "input = resource.t.a[\"id\"] # spelt otherwise", true},
		{`t.a.id`, "input = t.a.id", "input = t.a.arn", false},
		{`"${t.a.id}/${t.b.id}"`, "/${t.b.id}", "/${t.a.id}", false},
		{`"${t.a.id} ${file(local.path)}"`, "words", "edited", false},
		{`"${t.a.id} ${join("", [for f in fileset(".", "*.txt") : file(f)])}"`, "words", "edited", false},
		{`templatefile("outer.tpl", { id = t.a.id })`, "words", "edited", false},
		{`templatefile("outer.tpl", { id = t.a.id })`, "inner $", "edited $", false},
		{`templatefile("inner.tpl", { id = t.a.id })`, "words", "edited", true},
		{`data.d.spec.content`, `"size": 1`, `"size": 2`, false},
		{`data.d.folder.hash`, `"size": 1`, `"size": 2`, false},
		{`data.d.spec.content`, "words", "edited", true},
		{`module.m.name`, "given-", "edited-", false},
		{`module.m.name`, "gold", "edited", false},
		{`module.m.name`, "beside-", "edited-", true},
		{`local.ids["x"]`, `["x", "y"]`, `["w", "x", "y"]`, true},
		{`local.ids["x"]`, "pre-", "edited-", false},
		{`values(local.ids)`, `["x", "y"]`, `["x", "y", "z"]`, false},
		{`try(t.a.id, "else")`, "else", "edited", false},
		{`try(t.many["none"].id, t.a.id)`, "none", "x", false},
		{`coalesce(t.a.id, "else")`, "else", "edited", false},
		{`t.a.id == "" ? "yes" : "no"`, "yes", "edited", false},
		{`t.a.id == "" ? "yes" : "no"`, "==", "!=", false},
		{`{ k = "one" }[t.a.id]`, "one", "edited", false},
		{`lookup({ k = "one" }, t.a.id, "")`, "one", "edited", false},
		{`element(["one"], length(t.a.id))`, "one", "edited", false},
		{`[for x in t.a.id : upper(x)]`, "upper", "lower", false},
		{`t.a.id[*].first`, "first", "second", false},
		{`{ for k, v in t.many : "all" => v.id... }`, "v.id...", "v.arn...", false},
		{`"${timestamp()}-one"`, "one", "edited", false},
		{`provider::p::f("one")`, "one", "edited", false},
		{`"${var.unset}-one"`, "one", "edited", false},
		{`"${abspath(".")}/${t.a.id}"`, "words", "edited", true},
	} {
		archive := withInput(test.input)
		before, after := origin(t, archive, "input"), origin(t, strings.Replace(archive, test.from, test.to, 1), "input")
		if !before.Complete || !after.Complete || (before.Digest == after.Digest) != test.same {
			t.Errorf("%s, with %q for %q: complete %v and %v, same %v", test.input, test.to, test.from, before.Complete, after.Complete, before.Digest == after.Digest)
		}
	}
}

func TestWaitsFor(t *testing.T) {
	for input, want := range map[string]string{
		`"constant"`:                             "",
		`{ k = t.b.id, other = t.a.id }`:         "t.b",
		`{ k = module.m.name }`:                  "t.a",
		`{ k = local.ids.y }`:                    `t.many["y"]`,
		`{ k = var.unset ? data.d.spec.id : 1 }`: "data.d.spec var.unset",
	} {
		if got := strings.Join(origin(t, withInput(input), "input", "k").WaitsFor, " "); got != want {
			t.Errorf("%s waits for %q, want %q", input, got, want)
		}
	}
}

func TestWhatCannotBeFollowedIsIncomplete(t *testing.T) {
	for _, input := range []string{`file(t.a.id)`, `templatefile(t.a.id, {})`, `templatefile("inner.tpl", t.a.id)`, `file("../outside")`, `undeclared.name.id`} {
		if origin(t, withInput(input), "input").Complete {
			t.Errorf("%s is complete", input)
		}
	}
}

func TestJSONSyntax(t *testing.T) {
	archive := surroundings + "-- subject.tf.json --\n" + `{"resource": {"t": {"subject": {"input": ["${t.a.id} ${file(local.path)}"]}}}}`
	before, after := origin(t, archive, "input"), origin(t, strings.Replace(archive, "words", "edited", 1), "input")
	if !before.Complete || before.Digest == after.Digest || !slices.Equal(before.WaitsFor, []string{"t.a"}) {
		t.Errorf("got %+v, then %+v", before, after)
	}
}

func TestMetaArguments(t *testing.T) {
	with := func(body string, path result.Path) result.Origin {
		return origin(t, surroundings+"-- subject.tf --\nresource \"t\" \"subject\" {\n"+body+"\n}\n", path...)
	}
	if got := with("lifecycle { replace_triggered_by = [t.b, t.many[\"x\"].id] }", result.Triggers); !slices.Equal(got.WaitsFor, []string{"t.b", `t.many["x"]`}) {
		t.Errorf("the triggers are %v", got.WaitsFor)
	}
	ignoring := func(list string) string {
		return with("lifecycle { ignore_changes = "+list+" }", result.Ignored).Digest
	}
	if ignoring(`[a, b["k"]]`) != ignoring(`[b.k, a]`) || ignoring("[a]") == ignoring("all") || ignoring("[]") != with("", result.Ignored).Digest {
		t.Error("ignore_changes is not compared by what it names")
	}
	if got := with("count = length(t.b.id)", result.Expansion); !got.Complete || !slices.Equal(got.WaitsFor, []string{"t.b"}) {
		t.Errorf("the expansion is %+v", got)
	}
}

func TestDoublingLocalsAreFollowedOnce(t *testing.T) {
	locals := "-- locals.tf --\nlocals {\n  l0 = t.a.id\n"
	for i := range 60 {
		locals += fmt.Sprintf("  l%d = md5(\"${local.l%d}${local.l%[2]d}\")\n", i+1, i)
	}
	if got := origin(t, withInput("local.l60")+locals+"}\n", "input"); !got.Complete || len(got.Resources) != 1 {
		t.Errorf("got %+v", got)
	}
}
