package engine_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestRegistryModuleOfAUnitAndWithAComputedVersion(t *testing.T) {
	t.Parallel()
	host, env := moduleHost(t, "-- note/main.tf --\nvariable \"text\" { default = \"none\" }\nresource \"terraform_data\" \"note\" { input = var.text }\n")
	dir := testenv.Dir(t, strings.ReplaceAll(`-- unit/terragrunt.hcl --
terraform { source = "tfr://HOST/acme/note/any?version=1.1.0" }
inputs = { text = "given" }
-- root/main.tf --
locals { minor = 1 }
module "note" {
  source  = "HOST/acme/note/any"
  version = "1.${local.minor}.0"
}
`, "HOST", host))
	e := engine.New(engine.Options{Env: env})
	defer e.Close()
	for _, preview := range []bool{false, true} {
		got := listing(e.Plan(t.Context(), engine.Target{Kind: engine.Terragrunt, WorkDir: dir, Dir: "unit", Preview: preview}))
		got = append(got, listing(e.Plan(t.Context(), engine.Target{Kind: engine.Root, WorkDir: dir, Dir: "root", Preview: preview}))...)
		want := []string{` terraform_data.note {"input":"given"} {unit/terragrunt.hcl 1}`, ` module.note.terraform_data.note {"input":"none"} {root/main.tf 2}`}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("preview %t: %s", preview, diff)
		}
	}
}
