package layout

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/internal/settings"
)

func TestPropose(t *testing.T) {
	for _, c := range []struct{ varFiles, backendFiles, want string }{
		{"envs/dev.tfvars envs/prod.tfvars common.tfvars", "envs/dev.backend.hcl backends/prod.hcl",
			"[common.tfvars] dev[envs/dev.tfvars][envs/dev.backend.hcl] prod[envs/prod.tfvars][backends/prod.hcl]"},
		{"envs/dev/terraform.tfvars envs/prod/terraform.tfvars", "envs/prod/backend.conf",
			"[] dev[envs/dev/terraform.tfvars][] prod[envs/prod/terraform.tfvars][envs/prod/backend.conf]"},
		{"dev/db.tfvars dev/net.tfvars prod/db.tfvars", "", "[] dev[dev/db.tfvars dev/net.tfvars][] prod[prod/db.tfvars][]"},
		{"eu/prod.tfvars us/prod.tfvars", "", "[] eu-prod[eu/prod.tfvars][] us-prod[us/prod.tfvars][]"},
		{"terraform.qa.tfvars.json ../vars/prod-eu.tfvars", "backend-prod-eu.tfvars qa.s3.tfbackend",
			"[] prod-eu[../vars/prod-eu.tfvars][backend-prod-eu.tfvars] qa[terraform.qa.tfvars.json][qa.s3.tfbackend]"},
		{"local.tfvars prod.tfvars", "", "[] local[local.tfvars][] prod[prod.tfvars][]"},
		{`a"${b}.tfvars`, "", `[] a-b[a"${b}.tfvars][]`},
	} {
		block := Format(Propose(Root{Dir: "app", VarFiles: strings.Fields(c.varFiles), BackendFiles: strings.Fields(c.backendFiles)}))
		path := filepath.Join(t.TempDir(), "settings.hcl")
		if err := os.WriteFile(path, []byte(block), 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, diags := settings.Load(path, path)
		if loaded == nil {
			t.Fatalf("%s does not load: %v", block, diags)
		}
		got := fmt.Sprint(loaded.For("app").VarFiles)
		for _, d := range loaded.For("app").Deployments {
			got += fmt.Sprintf(" %s%v%v", d.Name, d.VarFiles, d.BackendConfig)
		}
		if got != c.want {
			t.Errorf("for %s:\n got %s\nwant %s", c.varFiles, got, c.want)
		}
	}
}
