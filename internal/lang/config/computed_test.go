package config_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestDownloadEvaluatesSourceAndVersion(t *testing.T) {
	dir := testenv.Dir(t, `
-- app/main.tf --
variable "release" {
  type  = string
  const = true
}
locals { name = "net" }
module "wrapper" {
  source  = "../modules/${local.name}"
  release = "~> ${var.release}"
}
-- modules/net/main.tf --
variable "release" { const = true }
module "net" {
  source  = "acme/net/aws"
  version = var.release
}
-- fetched/main.tf --
`)
	for given, want := range map[string]string{"release": "acme/net/aws ~> 1.2", "other": "Source is not a constant"} {
		root := filepath.Join(dir, "app")
		loader := (&config.Loader{WorkDir: dir}).ForRoot(root, func() []config.Input { return []config.Input{{Name: given, Text: "1.2"}} })
		var got string
		_, diags := loader.Download(config.Package{"": root}, false, func(source, version string, _ hcl.Range) (config.Package, hcl.Diagnostics) {
			got = source + " " + version
			return config.Package{"": filepath.Join(dir, "fetched")}, nil
		})
		if diags.HasErrors() {
			got += diags.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("with a value for %s: %q, want %q", given, got, want)
		}
	}
}
