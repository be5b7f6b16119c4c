package gate

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

const longPolicy = `-- policy/long.rego --
package stackgate.resource.long

deny contains {"msg": "Use 16.", "attribute": "length", "set": 16} if {
	input.type == "random_string"
	input.after.length < 16
	not input.after.keepers.exempt
}
`

// sides gives the two files of a text whose lines start with - or + where they differ.
func sides(both string) (before, after string) {
	for line := range strings.Lines(both) {
		switch {
		case strings.HasPrefix(line, "-- ") || !strings.ContainsAny(line[:1], "+-"):
			before, after = before+line, after+line
		case line[0] == '-':
			before += line[1:]
		default:
			after += line[1:]
		}
	}
	return before, after
}

// fixes requires that Fix turns one side into the other, and that a second run changes nothing.
func fixes(t *testing.T, o Options, both string, want result.Verdict) {
	t.Helper()
	before, after := sides(both)
	o.Dir, o.Env = testenv.Dir(t, before), testenv.Env(t)
	for range 2 {
		r, _ := Fix(t.Context(), o)
		if diff := cmp.Diff(contents(t, testenv.Dir(t, after)), contents(t, o.Dir)); diff != "" || r.Verdict != want {
			t.Fatalf("verdict %s, with %+v %+v (-want +got)\n%s", r.Verdict, r.Diagnostics, r.Findings, diff)
		}
	}
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	if err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			files[strings.TrimPrefix(path, dir)] = string(content)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAFixIsMadeWhereTheValueIsWritten(t *testing.T) {
	t.Parallel()
	fixes(t, Options{Preview: true}, longPolicy+`-- main.tf --
variable "keys" {}
variable "unset" {
-  default = 5 # too few
+  default = 16 # too few
}
variable "null" {
  nullable = false
-  default  = 4
+  default  = 16
}
locals {
-  sizes  = { prod = 6, dev = 7 }
+  sizes  = { prod = 16, dev = 7 }
-  merged = merge({ size = 2 }, { size = 3 }, { other = 1 })
+  merged = merge({ size = 2 }, { size = 16 }, { other = 1 })
-  listed = { for k in [{ name = "a", size = 40 }, { name = "b", size = 9 }] : k.name => k }
+  listed = { for k in [{ name = "a", size = 40 }, { name = "b", size = 16 }] : k.name => k }
}
resource "random_string" "each" {
  for_each = var.keys
-  length   = try(each.value.size, 10)
+  length   = try(each.value.size, 16)
}
resource "random_string" "default" { length = var.unset }
resource "random_string" "null" { length = var.null }
resource "random_string" "chosen" { length = local.sizes.dev > 0 ? local.sizes["prod"] : 1 }
resource "random_string" "merged" { length = lookup(local.merged, "size", 1) }
resource "random_string" "loop" {
  for_each = local.listed
  length   = each.value.size
}
resource "random_string" "texts" {
-  for_each = { short = "6", long = "20" }
+  for_each = { short = 16, long = "20" }
  length   = each.value
}
resource "terraform_data" "refers" { input = values(random_string.loop)[*].id }
module "optional" {
  source = "./key"
  key    = {}
}
-- key/main.tf --
variable "key" {
-  type = object({ size = optional(number, 8) })
+  type = object({ size = optional(number, 16) })
}
resource "random_string" "this" { length = var.key.size }
-- json.tf.json --
-{"resource": {"random_string": {"json": {"length": 3}}}}
+{"resource": {"random_string": {"json": {"length": 16}}}}
-- terraform.tfvars --
null = null
keys = {
-  short = { size = 6 }
+  short = { size = 16 }
  long  = { size = 32 }
  bare  = {}
}
`, result.Pass)
}

func TestNoFixChangesAnotherSubject(t *testing.T) {
	t.Parallel()
	fixes(t, Options{Preview: true, Paths: []string{"a", "b"}}, longPolicy+`-- a/main.tf --
locals {
  shared  = 6
  counted = 2
}
locals { members = ["6", "16"] }
resource "random_string" "member" { length = local.members[0] }
resource "terraform_data" "members" { count = length(distinct(local.members)) }
variable "secret" {
  default   = 7
  sensitive = true
}
resource "random_string" "shares" { length = local.shared }
resource "terraform_data" "shares" { input = "size ${local.shared}" }
resource "random_string" "counts" { length = local.counted }
resource "terraform_data" "counts" { count = local.counted }
resource "random_string" "copied" { length = 5 }
resource "terraform_data" "copies" { input = random_string.copied.length }
resource "random_string" "computed" { length = 2 + local.counted }
resource "random_string" "secret" { length = var.secret }
resource "random_string" "waived" {
  count  = 2
  length = 4
}
module "other_target" { source = "../modules/planned" }
module "unplanned" { source = "../modules/unplanned" }
module "both" { source = "../modules/both" }
-- b/main.tf --
module "other_target" {
  source  = "../modules/planned"
  keepers = { exempt = "yes" }
}
module "both" { source = "../modules/both" }
-- c/main.tf --
module "unplanned" { source = "../modules/unplanned" }
-- modules/planned/main.tf --
variable "keepers" { default = null }
resource "random_string" "this" {
  length  = 6
  keepers = var.keepers
}
-- modules/unplanned/main.tf --
resource "random_string" "this" { length = 6 }
-- modules/both/main.tf --
-resource "random_string" "this" { length = 6 }
+resource "random_string" "this" { length = 16 }
-- .stackgate.hcl --
waiver {
  rule    = "long"
  address = "random_string.waived[0]"
  reason  = "Because."
  expires = "2999-01-01"
}
`, result.Fail)
}

func TestAFixAddsWhatIsLeftOut(t *testing.T) {
	t.Parallel()
	fixes(t, Options{Preview: true}, `-- policy/aws.rego --
package stackgate.resource.aws

deny contains {"msg": "Tokens.", "attribute": "metadata_options[0].http_tokens", "set": "required"} if {
	input.type == "aws_instance"
	not input.after.metadata_options[0].http_tokens
}

deny contains {"msg": "Hops.", "attribute": "metadata_options[0].http_put_response_hop_limit", "set": 1} if {
	input.name == "bare"
	not input.after.metadata_options[0].http_put_response_hop_limit
}

deny contains {"msg": "Encrypt.", "attribute": "encrypted", "set": true} if {
	input.type == "aws_ebs_volume"
	not input.after.encrypted
}

deny contains {"msg": "Owner.", "attribute": "tags.Owner", "set": "${a} %{b} \"c\""} if {
	input.type == "aws_vpc"
	not input.after.tags.Owner
}

deny contains {"msg": "Close.", "attribute": sprintf("ingress[%d].cidr_blocks", [i]), "set": ["10.0.0.0/8"]} if {
	some i, rule in input.after.ingress
	rule.from_port == 22
	"0.0.0.0/0" in rule.cidr_blocks
}
-- main.tf --
resource "aws_instance" "bare" {
  ami = "ami-1"
+
+  metadata_options {
+    http_put_response_hop_limit = 1
+    http_tokens                 = "required"
+  }
}
resource "aws_instance" "tabs" {
	ami = "ami-1"
+
+	metadata_options {
+		http_tokens = "required"
+	}
}
resource "aws_ebs_volume" "aligned" {
  availability_zone = "a"
+  encrypted         = true
}
-resource "aws_ebs_volume" "inline" { availability_zone = "a" }
+resource "aws_ebs_volume" "inline" {
+  availability_zone = "a"
+
+  encrypted = true
+}
resource "aws_vpc" "tagged" {
-  tags = { Name = "a" }
+  tags = { Owner = "$${a} %%{b} \"c\"", Name = "a" }
}
resource "aws_security_group" "ordered_otherwise" {
  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }
  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
-    cidr_blocks = ["0.0.0.0/0"]
+    cidr_blocks = ["10.0.0.0/8"]
  }
}
-- json.tf.json --
{"resource": {"aws_instance": {"json": {"ami": "ami-1", "metadata_options": [{
+  "http_tokens": "required",
  "http_endpoint": "enabled"
}]}}, "aws_ebs_volume": {"json": {
+  "encrypted": true,
  "availability_zone": "a"
}}}}
`, result.Pass)
}

func TestAFixKeepsTheEncodingAndLineEnds(t *testing.T) {
	t.Parallel()
	const clean = "# Größe\nresource \"random_string\" \"NAME\" {\n  length = SIZE\nMORE}\n"
	utf16 := func(s string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return encoded
	}
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	forms := map[string]func(string) string{"crlf": crlf, "bom": func(s string) string { return "\uFEFF" + s }, "utf16": func(s string) string { return utf16(crlf(s)) }}
	dir := testenv.Dir(t, longPolicy+`deny contains {"msg": "No.", "attribute": "upper", "set": false} if input.after.upper != false`+"\n")
	write := func(name, size, more string) string {
		return forms[name](strings.NewReplacer("NAME", name, "SIZE", size, "MORE", more).Replace(clean))
	}
	for name := range forms {
		if err := os.WriteFile(filepath.Join(dir, name+".tf"), []byte(write(name, "6", "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if r, _ := Fix(t.Context(), Options{Dir: dir, Env: testenv.Env(t)}); r.Verdict != result.Pass {
		t.Fatalf("%+v", r)
	}
	for name := range forms {
		if got, want := contents(t, dir)[string(filepath.Separator)+name+".tf"], write(name, "16", "  upper  = false\n"); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAFixThatReplacesAResourceIsUndone(t *testing.T) {
	t.Parallel()
	dir, env := testenv.Dir(t, longPolicy+`-- policy/marked.rego --
package stackgate.resource.marked

deny contains {"msg": "Mark it.", "attribute": "triggers_replace", "set": "x"} if {
	input.name == "kept"
	not input.after.triggers_replace
}
`), testenv.Env(t)
	kept := func(input string) string {
		return "resource \"terraform_data\" \"kept\" {\n  input = " + input + "\n}\n"
	}
	write := func(input, length string) {
		for name, content := range map[string]string{"kept.tf": kept(input), "old.tf": `resource "random_string" "old" { length = ` + length + " }\n"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	write("1", "6")
	runIn(t, dir, testenv.Tool(t, "terraform"), "init")
	runIn(t, dir, testenv.Tool(t, "terraform"), "apply", "-auto-approve")
	write("2", "7")

	r, _ := Fix(t.Context(), Options{Dir: dir, Env: env})
	files := contents(t, dir)
	if files["/kept.tf"] != kept("2") || !strings.Contains(files["/old.tf"], "length = 16") {
		t.Errorf("the edit that replaces must be undone, and that of a resource which is replaced anyway kept:\n%s%s", files["/kept.tf"], files["/old.tf"])
	}
	var said string
	for _, d := range r.Diagnostics {
		said += d.Summary + ": " + d.Detail + "\n"
	}
	if r.Verdict != result.Fail || !strings.Contains(said, "A fix was undone") || !strings.Contains(said, "would replace terraform_data.kept") {
		t.Errorf("verdict %s, and it said:\n%s", r.Verdict, said)
	}
}

func TestADiffShowsNoSecret(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t, longPolicy+`-- main.tf --
variable "pin" { sensitive = true }
variable "size" {}
resource "random_string" "near" { length = var.size }
resource "random_string" "beside" { length = local.both.size }
locals { both = { size = 6, password = "canary-on-the-line" } }
-- terraform.tfvars --
pin = "canary-two-lines-up"
# Chosen by the payments team.
size = 6
`)
	diff, r, _ := Diff(t.Context(), Options{Dir: dir, Env: testenv.Env(t), Preview: true})
	const want = "--- a/terraform.tfvars\n+++ b/terraform.tfvars\n@@ -2,2 +2,2 @@\n # Chosen by the payments team.\n-size = 6\n+size = 16\n"
	if diff != want || r.Verdict != result.Fail {
		t.Errorf("verdict %s, and the diff:\n%s", r.Verdict, diff)
	}
}

func TestADiffShowsNoSecretThatThePlanLeavesUnused(t *testing.T) {
	t.Parallel()
	const module = `terraform {
  required_providers { random = { source = "hashicorp/random" } }
}
variable "size" {}
resource "random_string" "near" { length = var.size }
`
	dir := testenv.Dir(t, longPolicy+"-- root/main.tf --\n"+module+`variable "pin" { sensitive = true }
-- root/terraform.tfvars --
pin  = "canary-overridden"
size = 6
-- root/z.auto.tfvars --
pin = "the-one-that-counts"
-- stack/module/main.tf --
`+module+`-- stack/main.tfcomponent.hcl --
required_providers { random = { source = "hashicorp/random" } }
provider "random" "this" {}
variable "size" { type = number }
variable "pin" {
  type      = string
  sensitive = true
  default   = null
}
component "a" {
  source    = "./module"
  inputs    = { size = var.size }
  providers = { random = provider.random.this }
}
-- stack/main.tfdeploy.hcl --
deployment "dev" { inputs = { size = 6 } }
deployment "prod" { inputs = { size = 40, pin = "canary-not-planned" } }
`)
	for _, o := range []Options{{Paths: []string{"root"}}, {Paths: []string{"stack"}, Deployments: []string{"dev"}}} {
		o.Dir, o.Env = dir, testenv.Env(t)
		if diff, r, _ := Diff(t.Context(), o); !strings.Contains(diff, "size = 16") || strings.Contains(diff, "canary") {
			t.Errorf("%+v, and the diff:\n%s", r.Diagnostics, diff)
		}
	}
}

func TestFixesLeaveAFileFormatted(t *testing.T) {
	t.Parallel()
	const both = longPolicy + `
deny contains {"msg": sprintf("No %s.", [name]), "attribute": name, "set": false} if {
	some name in ["upper", "numeric", "special"]
	input.after[name]
}
-- main.tf --
resource "random_string" "comments" {
-  length  = 6     # enough
+  length  = 16    # enough
-  upper   = true  # for show
+  upper   = false # for show
  numeric = false # for the old client
  special = false
}
resource "random_string" "several" {
  length = 20
+  upper  = false
+
+  numeric = false
+  special = false
}
resource "random_string" "apart" {
  length = 20

+  numeric = false
+  special = false
+  upper   = false
}
`
	fixes(t, Options{}, both, result.Pass)
	_, after := sides(both)
	runIn(t, testenv.Dir(t, after), testenv.Tool(t, "terraform"), "fmt", "-check")
}

func runIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Env = dir, testenv.Env(t)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

const short = "resource \"random_string\" \"this\" {\n  length = 6\n}\n"

func TestNoFixReachesATargetThatWasNotPlanned(t *testing.T) {
	t.Parallel()
	const call = "module \"m\" { source = \"../../module\" }\n"
	dir := testenv.Dir(t, longPolicy+"-- live/a/main.tf --\n"+call+"-- live/b/main.tf --\n"+call+"-- module/main.tf --\n"+short+"-- common.txt --\n"+short)
	runIn(t, dir, "git", "init")
	for _, root := range []string{"a", "b"} {
		if err := os.Symlink("../../common.txt", filepath.Join(dir, "live", root, "common.tf")); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		from, path string
		want       []string
	}{{".", "live/a", nil}, {"live/a", ".", nil}, {"module", ".", nil}, {".", ".", []string{"common.txt", "module/main.tf"}}} {
		diff, r, _ := Diff(t.Context(), Options{Dir: filepath.Join(dir, test.from), Paths: []string{test.path}, Policies: []string{filepath.Join(dir, "policy")}, Env: testenv.Env(t)})
		var edited []string
		for line := range strings.Lines(diff) {
			if name, ok := strings.CutPrefix(line, "+++ b/"); ok {
				edited = append(edited, strings.TrimSpace(name))
			}
		}
		if r.Verdict != result.Fail || !cmp.Equal(edited, test.want) {
			t.Errorf("%s from %s: verdict %s, and it edits %v", test.path, test.from, r.Verdict, edited)
		}
	}
}

func TestAReadOnlyFileIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t, longPolicy+"-- a.tf --\n"+short+"-- b.tf --\n"+strings.Replace(short, "this", "other", 1))
	if err := os.Chmod(filepath.Join(dir, "a.tf"), 0o400); err != nil {
		t.Fatal(err)
	}
	r, _ := Fix(t.Context(), Options{Dir: dir, Env: testenv.Env(t)})
	said := slices.ContainsFunc(r.Diagnostics, func(d result.Diagnostic) bool { return d.File == "a.tf" && strings.Contains(d.Detail, "read-only") })
	if files := contents(t, dir); files["/a.tf"] != short || !strings.Contains(files["/b.tf"], "16") || !said || r.Verdict != result.Fail {
		t.Errorf("verdict %s, with %+v and %q", r.Verdict, r.Diagnostics, files)
	}
}

func TestUndoingKeepsWhatWasSavedMeanwhile(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t, "-- a.tf --\nfixed\n-- b.tf --\nsaved\n")
	f := newFixer(Options{Dir: dir, Env: testenv.Env(t)})
	f.restore([]editedFile{{name: "a.tf", before: "old\n", after: "fixed\n"}, {name: "b.tf", before: "old\n", after: "fixed\n"}})
	if files := contents(t, dir); files["/a.tf"] != "old\n" || files["/b.tf"] != "saved\n" || !result.HasErrors(f.notes) {
		t.Errorf("%q, and it said %+v", files, f.notes)
	}
}

func TestTheDiffAndTheResultGiveWhatFixWrites(t *testing.T) {
	t.Parallel()
	write := func(dir, name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	fresh := func() string {
		dir := testenv.Dir(t, longPolicy)
		write(dir, "bom.tf", "\uFEFF"+short)
		write(dir, "crlf.tf", strings.NewReplacer("this", "crlf", "\n}\n", "\r\n}", "\n", "\r\n").Replace(short))
		write(dir, "two words.tf", strings.Replace(short, "this", "words", 1))
		return dir
	}
	fixed, byHand := fresh(), fresh()
	diff, r, _ := Diff(t.Context(), Options{Dir: fixed, Env: testenv.Env(t)})
	if after, _ := Fix(t.Context(), Options{Dir: fixed, Env: testenv.Env(t)}); after.Verdict != result.Pass {
		t.Fatalf("%+v", after)
	}
	var stored result.Result
	if encoded, _ := json.Marshal(r); json.Unmarshal(encoded, &stored) != nil {
		t.Fatal("the result cannot be read back")
	}
	for _, f := range stored.Findings {
		lines := strings.Split(contents(t, byHand)["/"+f.Fix.File], "\n")
		lines[f.Fix.StartLine-1] = strings.Replace(lines[f.Fix.StartLine-1], f.Fix.Old, f.Fix.Text, 1)
		write(byHand, f.Fix.File, strings.Join(lines, "\n"))
	}
	scratch, applied, patched := t.TempDir(), fresh(), fresh()
	write(scratch, "diff", diff)
	runIn(t, applied, "git", "apply", filepath.Join(scratch, "diff"))
	runIn(t, patched, "patch", "-f", "-p1", "-i", filepath.Join(scratch, "diff"))
	for how, dir := range map[string]string{"by hand": byHand, "git apply": applied, "patch": patched} {
		if differs := cmp.Diff(contents(t, fixed), contents(t, dir)); differs != "" {
			t.Errorf("%s (-fix +got)\n%s", how, differs)
		}
	}
}

func TestAFixFindsOneEntryOfALargeMap(t *testing.T) {
	t.Parallel()
	var entries strings.Builder
	for _, name := range strings.Split("abcdefghijklmnopqrst", "") {
		entries.WriteString("    " + name + " = { length = 20, used = true }\n")
	}
	fixes(t, Options{Preview: true}, longPolicy+`-- main.tf --
locals {
  all = {
`+entries.String()+`-    short = { length = 8, used = true }
+    short = { length = 16, used = true }
    spare = { length = 8, used = false }
  }
}
resource "random_string" "s" {
  for_each = merge({ for name, s in local.all : name => s if s.used }, { other = { length = 20 } })
  length   = each.value.length
}
`, result.Pass)
}
