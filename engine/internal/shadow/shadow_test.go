package shadow

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
)

// copied is a copy with the text of its files, by their path below its directory.
type copied struct {
	*Copy
	t     *testing.T
	dir   string
	texts map[string]string
}

func copyOf(t *testing.T, archive string, options Options) copied {
	t.Helper()
	loader := &config.Loader{WorkDir: testenv.Dir(t, archive)}
	tree, diags := loader.Tree(loader.WorkDir, nil)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	options.ModulePath, options.WriteSource, options.Installed = loader.Name, config.ShortSource, func(string) bool { return true }
	options.Imports = tree.Imports
	c := copied{t: t, dir: t.TempDir(), texts: map[string]string{}}
	var err error
	if c.Copy, err = Write(tree, c.dir, options); err != nil {
		t.Fatal(err)
	}
	for _, module := range c.Modules {
		written, diags := (&config.Loader{WorkDir: c.dir}).Module(module.Dir)
		if diags.HasErrors() {
			t.Fatalf("the copy does not load: %v", diags)
		}
		for _, file := range written.Files {
			c.texts[file.Name] = string(file.Bytes)
		}
	}
	return c
}

func (c copied) has(file string, wanted ...string) {
	c.t.Helper()
	for _, text := range wanted {
		text, absent := strings.CutPrefix(text, "!")
		if strings.Contains(c.texts[file], text) == absent {
			c.t.Errorf("%q should be in %s: %t\n%s", text, file, !absent, c.texts[file])
		}
	}
}

func TestFilesStayAsWrittenWhateverTheirNames(t *testing.T) {
	const first, second = "# kept\nresource \"terraform_data\" \"a\" {   input = 1 }\n", "resource \"terraform_data\" \"b\" {}\n"
	c := copyOf(t, "-- stackgate.tf --\n"+first+"-- stackgate-added.tf --\n"+second, Options{})
	if c.texts["0/stackgate.tf"] != first || c.texts["0/stackgate-added.tf"] != second {
		t.Errorf("got %v", c.texts)
	}
}

func TestWhatTheCopyWouldChangeIsFixed(t *testing.T) {
	const files = `-- main.tf --
terraform {
  backend "s3" {}
}
provider "tls" { alias = "us" }
module "m" {
  source    = "./a/../m"
  providers = { tls = tls.us }
}
resource "tls_private_key" "k" { provider = tls.us }
-- m/main.tf --
locals {
  all = [path.module, path.root, terraform.workspace, plantimestamp()]
}
`
	c := copyOf(t, files, Options{Workspace: "prod", OneConfiguration: true, PlanTime: time.Unix(0, 0)})
	c.has("0/main.tf", "!backend", `!provider "tls"`, "!tls.us", `"./module"`, "provider = tls ")
	c.has("1/main.tf", `(true ? "m" : path.module)`, `(true ? "." : path.root)`, `(true ? "prod" : terraform.workspace)`, "1970-01-01T00:00:00Z")
	if len(c.Diagnostics) > 0 {
		t.Error(c.Diagnostics)
	}

	c = copyOf(t, files, Options{})
	c.has("0/"+Added+".tf", "configuration_aliases = [tls.us,]")
	if len(c.Diagnostics) != 1 || c.Diagnostics[0].Summary != "No workspace in a stack" || c.Diagnostics[0].Subject.Start.Line != 2 {
		t.Errorf("got %v", c.Diagnostics)
	}
}

func TestWideningReachesEverySpelling(t *testing.T) {
	c := copyOf(t, `-- main.tf --
resource "terraform_data" "a" {
  count = var.n
  input = count.index
}
resource "terraform_data" "b" {
  count      = 2
  input      = [terraform_data.a[0].id, resource.terraform_data.a[1].id, data.terraform_data.a.id, count.index]
  depends_on = [terraform_data.a]
  lifecycle { replace_triggered_by = [resource.terraform_data.a] }
}
-- more.tf.json --
{"locals": {"x": "\"${resource.terraform_data.a[0].id}\" ${terraform_data.a[1].id}"}}
`, Options{Widened: map[string]bool{"terraform_data.a": true}})
	marker := markerName("terraform_data.a")
	c.has("0/main.tf", " : count.index)", " : terraform_data.a[0].id)", " : resource.terraform_data.a[1].id)", ", data.terraform_data.a.id, count.index]",
		"depends_on = [terraform_data.a]", "!replace_triggered_by", "[local."+marker+" ? 1 : 0]")
	c.has("0/more.tf.json", " : resource.terraform_data.a)[0].id", " : terraform_data.a)[1].id")
	if block, isMarker := Marks(marker); !isMarker || block != "terraform_data.a" {
		t.Errorf("the marker is for %q", block)
	}
	if _, isMarker := Marks("stackgate_unknown_cache"); isMarker {
		t.Error("a user's name was taken for a marker")
	}
}

func TestOriginLooksPastEdits(t *testing.T) {
	c := copyOf(t, `-- main.tf --
terraform {
  required_version = ">= 1"
}
locals { p = path.module }
module "m" {
  source   = "./m"
  for_each = var.HERE
}
-- m/main.tf --
`, Options{})
	path := filepath.Join(c.dir, "0", "main.tf")
	text, _ := os.ReadFile(path)
	place, ok := c.Origin(path, strings.Index(string(text), "HERE"))
	if !ok || place.Range.Filename != "main.tf" || place.Range.Start.Line != 7 || place.Repeated() != "module.m" {
		t.Errorf("got %v in %q", place.Range, place.Repeated())
	}
	if _, ok := c.Origin(filepath.Join(c.dir, "0", Added+".tf"), 0); ok {
		t.Error("the added file has an origin")
	}
}

func TestImportsMoveToTheRoot(t *testing.T) {
	c := copyOf(t, `-- main.tf --
import {
  for_each = var.ids
  to       = terraform_data.a[each.key]
  id       = each.value
}
`, Options{})
	c.has("0/main.tf", "!import")
	c.has("0/"+Added+".tf", "(var.ids\n)", "id = (each.value\n)", "key1 = (each.key\n)")
	want := "import {\nfor_each = module.u0." + Added + "_import_0\nto = module.u0.terraform_data.a[each.value.key1]\nid = each.value.id\n}"
	if len(c.Imports) != 1 || c.Imports[0].Text("module.u0") != want {
		t.Errorf("got %v", c.Imports)
	}
}
