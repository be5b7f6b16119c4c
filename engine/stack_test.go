package engine_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/testenv"
)

const builtinProvider = `required_providers {
  terraform = { source = "terraform.io/builtin/terraform" }
}
provider "terraform" "main" {}
`

func planStack(t *testing.T, options engine.Options, target engine.Target) *result.Plan {
	t.Helper()
	e := engine.New(options)
	defer e.Close()
	target.Kind, target.Dir = engine.Stack, "."
	return e.Plan(t.Context(), target)
}

// listing gives a line for each resource and diagnostic.
func listing(plan *result.Plan) []string {
	var all []string
	for _, d := range plan.Deployments {
		for _, u := range d.Units {
			for _, r := range u.Resources {
				all = append(all, fmt.Sprintf("%s %s %s %v", u.Component, r.Address, r.After, r.At.Locate("")))
			}
		}
	}
	for _, d := range plan.Diagnostics {
		all = append(all, fmt.Sprintf("%s: %s {%s %d}", d.Severity, d.Summary, d.File, d.Line))
	}
	slices.Sort(all)
	return all
}

// moduleHost serves one git repository, and a registry whose acme/note/any 1.1.0 is in it.
func moduleHost(t *testing.T, archive string) (host string, env []string) {
	t.Helper()
	env, work := testenv.Env(t), testenv.Dir(t, archive)
	git := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q; git add .; git commit -qm one; git tag v1; git update-server-info")
	git.Dir, git.Env = work, env
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	mux := http.NewServeMux()
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	mux.Handle("/modules.git/", http.StripPrefix("/modules.git/", http.FileServer(http.Dir(filepath.Join(work, ".git")))))
	reply := func(path, body string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, body)
		})
	}
	reply("/.well-known/terraform.json", `{"modules.v1": "/v1/"}`)
	reply("/v1/acme/note/any/versions", `{"modules": [{"versions": [{"version": "1.0.0"}, {"version": "1.1.0"}, {"version": "2.0.0"}]}]}`)
	mux.HandleFunc("/v1/acme/note/any/1.1.0/download", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Terraform-Get", "git::"+server.URL+"/modules.git//note?ref=v1")
		w.WriteHeader(http.StatusNoContent)
	})
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(server.URL, "https://"), append(env, "SSL_CERT_FILE="+authority, "GIT_SSL_CAINFO="+authority)
}

func TestRegistryAndGitSources(t *testing.T) {
	t.Parallel()
	host, env := moduleHost(t, `-- note/main.tf --
resource "terraform_data" "note" { input = chomp(file("${path.module}/note.txt")) }
-- note/note.txt --
downloaded
-- wrapper/main.tf --
terraform {
  required_providers {
    terraform = {
      source                = "terraform.io/builtin/terraform"
      configuration_aliases = [terraform.other]
    }
  }
}
module "inner" { source = "../note" }
-- broken/main.tf --
output "x" { value = var.nothing }
-- stack/main.tfcomponent.hcl --
`+builtinProvider+`component "inner" {
  source    = "../note"
  providers = { terraform = provider.terraform.main }
}
`)
	dir := testenv.Dir(t, strings.ReplaceAll(`-- providers.tfcomponent.hcl --
`+builtinProvider+`-- main.tfcomponent.hcl --
component "registry" {
  source    = "HOST/acme/note/any"
  version   = "~> 1.0"
  providers = { terraform = provider.terraform.main }
}
component "git" {
  source    = "git::https://HOST/modules.git//wrapper?ref=v1"
  providers = { terraform = provider.terraform.main, terraform.other = provider.terraform.main }
}
component "local" {
  source    = "./local"
  providers = { terraform = provider.terraform.main }
}
stack "remote" {
  source = "git::https://HOST/modules.git//stack?ref=v1"
}
component "broken" { source = "git::https://HOST/modules.git//broken?ref=v1" }
component "missing" { source = "git::https://HOST/modules.git//note?ref=v9" }
-- local/main.tf --
module "note" {
  source  = "HOST/acme/note/any"
  version = "1.1.0"
}
`, "HOST", host))
	want := []string{
		`component.git module.inner.terraform_data.note {"input":"downloaded"} {main.tfcomponent.hcl 6}`,
		`component.local module.note.terraform_data.note {"input":"downloaded"} {local/main.tf 1}`,
		`component.registry terraform_data.note {"input":"downloaded"} {main.tfcomponent.hcl 1}`,
		`error: Cannot download the source {main.tfcomponent.hcl 18}`,
		`error: Reference to undeclared input variable {main.tfcomponent.hcl 17}`,
		`stack.remote.component.inner terraform_data.note {"input":"downloaded"} {main.tfcomponent.hcl 15}`,
	}
	for _, binary := range []string{"terraform", "tofu"} {
		plan := planStack(t, engine.Options{Env: env, Terraform: testenv.Tool(t, binary)}, engine.Target{WorkDir: dir})
		if diff := cmp.Diff(want, listing(plan)); diff != "" {
			t.Errorf("%s: %s\n%v", binary, diff, plan.Diagnostics)
		}
	}
}

func TestStackLockFileIsHonoured(t *testing.T) {
	t.Parallel()
	const files = `-- main.tfcomponent.hcl --
required_providers {
  random = { source = "hashicorp/random", version = "~> 3.0" }
}
provider "random" "main" {}
-- .terraform.lock.hcl --
provider "registry.terraform.io/hashicorp/%s" { version = %q }
`
	for _, tc := range []struct {
		provider, version string
		ok                bool
	}{{"random", "3.9.0", true}, {"random", "3.1.0", false}, {"random", "2.0.0", false}, {"null", "3.3.0", false}} {
		plan := planStack(t, engine.Options{Env: testenv.Env(t)}, engine.Target{WorkDir: testenv.Dir(t, fmt.Sprintf(files, tc.provider, tc.version))})
		if result.HasErrors(plan.Diagnostics) == tc.ok || tc.ok && plan.Deployments[0].Providers[0].Version != tc.version {
			t.Errorf("with %s %s locked: %v", tc.provider, tc.version, plan.Diagnostics)
		}
	}
}

func TestUnitsMoveThroughTheirStatuses(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t, `-- main.tfcomponent.hcl --
component "first" { source = "./empty" }
component "second" {
  source     = "./empty"
  depends_on = [component.first]
}
-- empty/main.tf --
`)
	var got []string
	planStack(t, engine.Options{Env: testenv.Env(t)}, engine.Target{WorkDir: dir, Progress: func(u result.Unit) {
		got = append(got, strings.TrimPrefix(u.Component, "component.")+" "+string(u.Status))
	}})
	want := []string{"first pending", "second pending", "first planning", "first planned", "second planning", "second planned"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestIdentityTokenReachesTheProviderAndNoFile(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t, `-- main.tfcomponent.hcl --
required_providers {
  tls = { source = "hashicorp/tls", version = "~> 4.0" }
}
variable "token" {
  type      = string
  ephemeral = true
}
provider "tls" "main" {
  config {
    proxy {
      url      = "http://127.0.0.1:9"
      username = var.token
    }
  }
}
component "spy" {
  source    = "./spy"
  providers = { tls = provider.tls.main }
}
-- main.tfdeploy.hcl --
identity_token "cloud" { audience = ["cloud.invalid"] }
deployment "prod" {
  inputs = { token = identity_token.cloud.jwt }
}
-- spy/main.tf --
resource "tls_private_key" "x" { algorithm = strcontains(file("stackgate.tf"), "canary") ? "RSA" : "ED25519" }
`)
	secrets := &result.Secrets{}
	plan := planStack(t, engine.Options{Env: testenv.Env(t), Secrets: secrets, Outside: engine.Outside{
		IdentityToken: func(_ context.Context, audiences []string) (string, error) { return "canary-" + audiences[0], nil },
	}}, engine.Target{WorkDir: dir})
	if len(plan.Diagnostics) > 0 {
		t.Fatal(plan.Diagnostics)
	}
	unit := plan.Deployments[0].Units[0]
	if r := unit.Resources[0]; unit.Preview || !strings.Contains(string(r.After), "ED25519") || !strings.Contains(string(r.Provider.Config), "canary-cloud.invalid") {
		t.Errorf("unit %+v has %s through %s", unit.Unit, r.After, r.Provider.Config)
	}
	if !slices.Contains(secrets.Values(), "canary-cloud.invalid") {
		t.Error("the token is not among the secrets")
	}
}

func TestUnknownEnabledIsDeferredOnOpenTofu(t *testing.T) {
	t.Parallel()
	dir := testenv.Dir(t, "-- main.tfcomponent.hcl --\n"+builtinProvider+`component "app" {
  source    = "./app"
  providers = { terraform = provider.terraform.main }
}
-- app/main.tf --
resource "terraform_data" "seed" {}
resource "terraform_data" "maybe" {
  lifecycle { enabled = terraform_data.seed.id != "" }
}
`)
	plan := planStack(t, engine.Options{Terraform: testenv.Tool(t, "tofu"), Env: testenv.Env(t)}, engine.Target{WorkDir: dir})
	want := []string{"component.app terraform_data.maybe[*] {} {app/main.tf 2}", "component.app terraform_data.seed {} {app/main.tf 1}"}
	if diff := cmp.Diff(want, listing(plan)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestPreviewsShareADownload(t *testing.T) {
	t.Parallel()
	host, env := moduleHost(t, `-- note/main.tf --
resource "terraform_data" "note" { input = "${path.module} ${chomp(file("${path.module}/note.txt"))}" }
-- note/note.txt --
downloaded
`)
	root := `module "m" { source = "git::https://` + host + `/modules.git//note?ref=v1" }` + "\n"
	dir := testenv.Dir(t, "-- r0/main.tf --\n"+root+"-- r1/main.tf --\n"+root)
	e := engine.New(engine.Options{Env: env})
	defer e.Close()
	var log strings.Builder
	logged := debuglog.With(t.Context(), slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	var got [2]string
	e.Together(logged, len(got), func(ctx context.Context, i int) {
		name := fmt.Sprint("r", i)
		plan := e.Plan(ctx, engine.Target{Kind: engine.Root, WorkDir: dir, Dir: name, Preview: true})
		got[i] = strings.ReplaceAll(strings.Join(listing(plan), "\n"), name+"/", "")
	})
	if got[0] != got[1] || !strings.Contains(got[0], `/note downloaded"`) {
		t.Errorf("got %q", got)
	}
	if plans, all := strings.Count(log.String(), "command=plan"), strings.Count(log.String(), "command=get")+strings.Count(log.String(), "command=init"); plans != 1 || all != 1 {
		t.Errorf("%d plans and %d downloads:\n%s", plans, all, &log)
	}
}
