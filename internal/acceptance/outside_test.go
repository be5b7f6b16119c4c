package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/internal/testenv"
)

const outsideProgram = `package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/stackgate/stackgate/gate"
)

func main() {
	r, err := gate.Check(context.Background(), gate.Options{})
	if (err != nil) != (r.Verdict == "error") {
		log.Fatalf("the verdict %s came with the error %v", r.Verdict, err)
	}
	json.NewEncoder(os.Stdout).Encode(r)
	os.Exit(r.Verdict.ExitCode())
}
`

const outsideProject = `
-- main.tf --
variable "password" {
  sensitive = true
}
resource "terraform_data" "db" {
  input = var.password
}
resource "terraform_data" "scratch" {
  input = "plain"
}
-- policy/no_input.rego --
package stackgate.resource.no_input

deny contains sprintf("Remove %s.", [input.after.input]) if input.after.input
-- .stackgate.hcl --
waiver {
  rule    = "no_input"
  address = "terraform_data.scratch"
  reason  = "Holds nothing."
  expires = "2099-01-31"
}
`

// buildOutside builds a program in a module of its own, which can import nothing internal.
func buildOutside(t *testing.T, source string) string {
	const module = "github.com/stackgate/stackgate"
	root, err := filepath.Abs("../..")
	must(t, err)
	// With our own requirements it needs only what is already downloaded.
	mod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	must(t, err)
	sum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	must(t, err)
	dir := testenv.Dir(t, fmt.Sprintf("-- main.go --\n%s-- go.sum --\n%s-- go.mod --\n%srequire %s v0.0.0\nreplace %[4]s => %q\n",
		source, sum, strings.Replace(string(mod), module, "example.test/outside", 1), module, root))
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", "outside")
	build.Dir, build.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	return filepath.Join(dir, "outside")
}

func TestOutsideModuleGetsTheCommandsAnswer(t *testing.T) {
	t.Parallel()
	const secret = "Heron-Quarry-5183"
	program := buildOutside(t, outsideProgram)
	for name, c := range map[string]struct {
		env  []string
		want header
	}{
		"denial, waiver and secret": {[]string{"TF_VAR_password=" + secret}, header{Exit: 1, Findings: []object{
			{"address": "terraform_data.db", "blocking": true, "waived": false, "message": "Remove (sensitive)."},
			{"address": "terraform_data.scratch", "blocking": false, "waived": true, "message": "Remove plain."},
		}}},
		"variable without a value": {nil, header{Exit: 2, Findings: []object{}}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, outsideProject)
			s.env = append(s.env, c.env...)
			defer s.untouched()()
			outside := s.start(program)
			s.wait(outside, c.want.Exit)
			checkResult(t, c.want, outside.stdout.Bytes())
			if strings.Contains(outside.said(), secret) {
				t.Errorf("the secret is shown:\n%s", outside.said())
			}

			var want, got object
			must(t, json.Unmarshal(s.run(c.want.Exit, "check", "--format", "json").stdout.Bytes(), &want))
			must(t, json.Unmarshal(outside.stdout.Bytes(), &got))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-command +gate.Check:\n%s", diff)
			}
		})
	}
}
