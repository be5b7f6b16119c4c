package engine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
)

func (t Target) path(name string) string { return filepath.Join(t.WorkDir, name) }

// rootTest plans the root in a repository's folder "root".
type rootTest struct {
	*testing.T
	options Options
	target  Target
}

func newRootTest(t *testing.T, archive string) *rootTest {
	t.Helper()
	dir := testenv.Dir(t, archive)
	return &rootTest{t, Options{Env: testenv.Env(t), Secrets: &result.Secrets{}}, Target{Kind: Root, WorkDir: dir, Repository: dir, Dir: "root"}}
}

func onEveryBinary(t *testing.T, archive string, test func(*rootTest)) {
	t.Parallel()
	for name, binary := range map[string]string{"terraform": "terraform", "tofu": "tofu", "oldest": testenv.OldestTerraform(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRootTest(t, archive)
			r.options.Terraform = binary
			test(r)
		})
	}
}

// shell runs a script in the root, where $tf is the binary under test.
func (r *rootTest) shell(script string) {
	r.Helper()
	cmd := exec.Command("bash", "-ec", "tf=${tf:-terraform}\n"+script)
	cmd.Dir, cmd.Env = r.target.path("root"), append(r.options.Env, "tf="+r.options.Terraform)
	if out, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// plan fails the test if the repository is written to.
func (r *rootTest) plan() *result.Plan {
	r.Helper()
	before := testenv.Snapshot(r, r.target.WorkDir)
	e := New(r.options)
	defer e.Close()
	plan := e.Plan(r.Context(), r.target)
	if diff := cmp.Diff(before, testenv.Snapshot(r, r.target.WorkDir)); diff != "" {
		r.Errorf("the repository changed:\n%s", diff)
	}
	return plan
}

// expect plans, and looks for each text in a description with a line for the
// unit, each subject and each diagnostic. Text after "!" must not be there.
func (r *rootTest) expect(texts ...string) {
	r.Helper()
	plan := r.plan()
	var b strings.Builder
	for _, d := range plan.Diagnostics {
		fmt.Fprintf(&b, "%s %s:%d %s: %s\n", d.Severity, d.File, d.Line, d.Summary, d.Detail)
	}
	for _, deployment := range plan.Deployments {
		fmt.Fprintf(&b, "unit %s\n", deployment.Units[0].Status)
		for _, p := range deployment.Providers {
			fmt.Fprintf(&b, "%s %s %s %v\n", p.Address, p.Version, p.Config, p.Unknown)
		}
		for _, s := range deployment.Units[0].Resources {
			fmt.Fprintf(&b, "%s %s at %v %s\n", s.Action, s.Address, s.At.Locate(""), s.After)
		}
	}
	for _, text := range append(texts, "!/tree/", "!/data/modules") {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(b.String(), text) == absent {
			r.Fatalf("%q is there: %t, in\n%s", text, absent, &b)
		}
	}
}

func (r *rootTest) expectSecrets(secrets ...string) {
	r.Helper()
	for _, secret := range secrets {
		if !slices.Contains(r.options.Secrets.Values(), secret) {
			r.Errorf("%q is not among the secrets %q", secret, r.options.Secrets.Values())
		}
	}
}

func TestRootFilesAsWindowsSavesThem(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, "-- root/sub dir é/keep --\n")
	for name, content := range map[string]string{
		"main.tf":          "variable \"x\" {}\r\nmodule \"m\" {\r\n source = \"./sub dir é\"\r\n x = var.x\r\n}\r\n",
		"sub dir é/a.tf":   "variable \"x\" {}\r\nresource \"terraform_data\" \"a\" { input = var.x }\r\n",
		"terraform.tfvars": "x = \"é\"\r\n",
	} {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(content))
		if err := os.WriteFile(r.target.path("root/"+name), encoded, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r.expect(`create module.m.terraform_data.a at {root/sub dir é/a.tf 2} {"input":"é"}`)
}

func TestRootProblemsHavePlaces(t *testing.T) {
	t.Parallel()
	for archive, want := range map[string][]string{
		"-- root/a.tf --\n-- root/terraform.tfstate --\n{\"vers":                               {"error root/terraform.tfstate:0 "},
		"-- root/a.tf --\n\nresource \"nope_x\" \"a\" {}":                                      {"error root/a.tf:2 Cannot install providers"},
		"-- root/a.tf --\n\nresource \"terraform_data\" \"a\" { count = length(timestamp()) }": {"error root/a.tf:2 ", "--preview"},
	} {
		newRootTest(t, archive).expect(append(want, "unit errored")...)
	}
}

func TestRootPathsAreTheUsers(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, `
-- root/main.tf --
resource "terraform_data" "a" { input = [abspath(path.module), trimspace(file("${path.module}/../${"shared"}/name"))] }
-- shared/name --
outside the root
`)
	dir, _ := filepath.EvalSymlinks(r.target.path("root"))
	r.expect(`["` + filepath.ToSlash(dir) + `","outside the root"]`)
}

func TestRootDestroy(t *testing.T) {
	onEveryBinary(t, `
-- root/main.tf --
resource "terraform_data" "db" { input = "gold" }
`, func(r *rootTest) {
		r.target.Destroy = true
		r.expect("delete terraform_data.db", "Deletes were assumed", "unit planned")
		r.shell(`printf 'resource "terraform_data" "kept" {\n lifecycle { prevent_destroy = true }\n}\n' >kept.tf`)
		r.expect("error root/kept.tf:2 Instance cannot be destroyed", "unit errored")
		r.shell(`$tf apply -auto-approve`)
		r.expect("error root/kept.tf:1 ", "unit errored")
		r.shell(`echo 'resource "terraform_data" "added" {}' >kept.tf`)
		r.expect("delete terraform_data.db", "delete terraform_data.kept", "Pre-destroy refresh", "!added", "!assumed")
	})
}

func TestRootDownloadedModules(t *testing.T) {
	onEveryBinary(t, `
-- library/main.tf --
variable "length" {}
module "inner" {
  source = "./inner"
  length = var.length
}
-- library/inner/main.tf --
variable "length" {}
resource "random_id" "a" { byte_length = var.length }
-- root/variables.tf --
variable "length" { default = "4" }
`, func(r *rootTest) {
		r.shell(`cd ../library; git init -q; git add .; git commit -qm first
			printf '\nmodule "lib" {\n source = "git::file://%s"\n length = var.length\n}\n' "$PWD" >../root/main.tf`)
		r.expect("create module.lib.module.inner.random_id.a at {root/main.tf 2}", "provider.random 3.9.0")
		r.target.Variables = []Variable{{Name: "length", Text: "many"}}
		r.expect("error root/main.tf:2 ", filepath.FromSlash("In .terraform/modules/lib/inner/main.tf, line 2."))
		r.shell("rm -rf ../library")
		r.expect("error root/main.tf:2 Failed to download module")
	})
}

func TestRootLockFileIsHonoured(t *testing.T) {
	onEveryBinary(t, `
-- root/main.tf --
resource "random_id" "a" { byte_length = 2 }
`, func(r *rootTest) {
		r.shell("$tf init; rm -r .terraform")
		r.expect("provider.random 3.9.0", "unit planned")
		r.shell(`sed -i.old 's/"h1:..../"h1:AAAA/' .terraform.lock.hcl`)
		r.expect("Cannot install providers", "checksums", "unit errored")
	})
}

func TestRootProviderWithUnknownConfiguration(t *testing.T) {
	t.Parallel()
	newRootTest(t, `
-- root/main.tf --
resource "terraform_data" "proxy" {}
provider "tls" {
  proxy { url = terraform_data.proxy.id }
}
resource "tls_private_key" "a" { algorithm = "ED25519" }
`).expect("create tls_private_key.a", "[[proxy 0 url]]", "unit planned")
}

func TestRootProviderThatRefusesItsCredentials(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, `
-- root/main.tf --
locals { suffix = "joined" }
provider "aws" {
  region     = "us-east-1"
  access_key = "dummy"
  secret_key = "secret-${local.suffix}"
}
resource "aws_sqs_queue" "a" {}
`)
	r.expect("error root/main.tf:2 ", "--preview", "unit errored")
	r.expectSecrets("secret-joined")
}

func TestRootBinaryPlan(t *testing.T) {
	onEveryBinary(t, `
-- root/main.tf --
variable "length" {}
resource "random_id" "a" { byte_length = var.length }
resource "terraform_data" "b" {}
-- root/terraform.tfstate --
`+stateWithSecret, func(r *rootTest) {
		r.shell(`$tf init; $tf plan -var length=7 -out ../whole; $tf plan -var length=7 -target random_id.a -out ../part
			head -c 300 ../whole >../cut; rm -r .terraform* terraform.tfstate`)
		r.target.Kind = SavedPlan
		for file, want := range map[string][]string{
			"whole": {`create random_id.a at {root/main.tf 2} {"byte_length":7}`, "delete null_resource.old", "unit planned"},
			"part":  {"error part:0 ", "targeted", "unit errored"},
			"cut":   {"error cut:0 ", "cut off"},
		} {
			r.target.PlanFile = file
			r.expect(want...)
		}
	})
}

func TestRootsInParallel(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, "-- shared/main.tf --\nresource \"random_id\" \"a\" { byte_length = 2 }\n")
	e := New(Options{Env: append(r.options.Env, "STACKGATE_CACHE="+t.TempDir())})
	defer e.Close()
	var all sync.WaitGroup
	for i := range 6 {
		target := r.target
		target.Dir = fmt.Sprint("root", i)
		err := errors.Join(os.Mkdir(target.path(target.Dir), 0o700),
			os.WriteFile(target.path(target.Dir+"/main.tf"), []byte(`module "m" { source = "../shared" }`), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		all.Go(func() {
			var statuses []result.Status
			target.Progress = func(unit result.Unit) { statuses = append(statuses, unit.Status) }
			plan := e.Plan(t.Context(), target)
			if plan.Deployments[0].Units[0].Changes.Add != 1 || !slices.Equal(statuses, []result.Status{result.Planning, result.Planned}) {
				t.Errorf("%s: %v, %v", target.Dir, statuses, plan.Diagnostics)
			}
		})
	}
	all.Wait()
}
