package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestLocate(t *testing.T) {
	dir := testenv.Dir(t, `-- main.tf --
resource "aws_security_group" "a" {
  name = "a"
  tags = {
    Owner = "x"
  }
  ingress {
    port = 1
  }
  dynamic "ingress" {
    for_each = [2]
    content {
      port = ingress.value
    }
  }
}
-- a_override.tf --
resource "aws_security_group" "a" {
  name = "b"
}
`)
	module, diags := (&config.Loader{WorkDir: dir}).Module(dir)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	for attribute, want := range map[string]result.Position{
		"":                {File: "main.tf", Line: 1},
		"unwritten":       {File: "main.tf", Line: 1},
		"name":            {File: "a_override.tf", Line: 2},
		`tags["Owner"]`:   {File: "main.tf", Line: 4},
		"tags.Other":      {File: "main.tf", Line: 3},
		"ingress.port":    {File: "main.tf", Line: 7},
		"ingress[5].port": {File: "main.tf", Line: 12},
	} {
		if got := module.Resources["aws_security_group.a"].Locate(attribute); got != want {
			t.Errorf("Locate(%q) = %v, want %v", attribute, got, want)
		}
	}
}

func TestOpenTofuFilesReplaceTheirTwins(t *testing.T) {
	dir := testenv.Dir(t, "-- a.tf --\noutput \"tf\" {}\n-- a.tofu --\noutput \"tofu\" {}\n")
	for want, openTofu := range map[string]bool{"tf": false, "tofu": true} {
		module, _ := (&config.Loader{WorkDir: dir, OpenTofu: openTofu}).Module(dir)
		if len(module.Outputs) != 1 || module.Outputs[want] == nil {
			t.Errorf("outputs = %v, want only %s", module.Outputs, want)
		}
	}
}

func TestTreeRefusals(t *testing.T) {
	top := testenv.Dir(t, `-- outside/main.tf --
-- repo/loop/main.tf --
module "again" { source = "./" }
-- repo/up/main.tf --
module "m" { source = "../../outside" }
-- repo/linked/main.tf --
module "m" { source = "./link" }
-- repo/file/main.tf --
-- repo/missing/main.tf --
module "m" { source = "./nowhere" }
`)
	repo := filepath.Join(top, "repo")
	for link, target := range map[string]string{"linked/link": "outside", "file/link.tf": "outside/main.tf"} {
		if err := os.Symlink(filepath.Join(top, target), filepath.Join(repo, link)); err != nil {
			t.Fatal(err)
		}
	}
	for dir, want := range map[string]string{
		"loop": "calls itself", "up": "outside the repository", "linked": "outside the repository",
		"file": "outside the repository", "missing": "no directory missing/nowhere",
	} {
		_, diags := (&config.Loader{WorkDir: repo, Repository: repo}).Tree(filepath.Join(repo, dir), nil)
		if !strings.Contains(diags.Error(), want) {
			t.Errorf("%s: %q lacks %q", dir, diags.Error(), want)
		}
	}
}
