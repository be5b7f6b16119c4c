package acceptance

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
)

// TestLayoutExamples does what each example's README says.
func TestLayoutExamples(t *testing.T) {
	for name, example := range map[string]struct {
		folder, setup string
		args          []string
		exit          int
		want          []string
	}{
		"folders":      {folder: "folders", exit: 1, want: []string{"live/prod  modules/database/main.tf:7 true"}},
		"environments": {folder: "environments", want: []string{"app dev app/main.tf:16 false"}},
		"environments failing": {folder: "environments", setup: "echo 'backup_days = 1' > app/envs/prod.tfvars", exit: 1,
			want: []string{"app dev app/main.tf:16 false", "app prod app/main.tf:16 true"}},
		"saved plans": {folder: "saved-plans", setup: "sh plan.sh", args: []string{"--plan", "roots/**/plan.json", "."}, exit: 1,
			want: []string{"roots/shop  roots/shop/main.tf:3 true"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := withExamples(t)
			s.dir = filepath.Join(s.dir, "examples", example.folder)
			s.shell(example.setup)
			var r result.Result
			must(t, json.Unmarshal(s.run(example.exit, append([]string{"check", "--format", "json"}, example.args...)...).stdout.Bytes(), &r))
			var got []string
			for _, f := range r.Findings {
				got = append(got, fmt.Sprintf("%s %s %s:%d %t", f.Target, f.Deployment, f.File, f.Line, f.Blocking))
			}
			if diff := cmp.Diff(example.want, got); diff != "" || len(r.Units) != 2 {
				t.Errorf("%d units, and findings (-want +got):\n%s", len(r.Units), diff)
			}
		})
	}
}

// TestOnePlanServesAsItsOwnBase compares with planning twice, which a file in .terraform forces.
func TestOnePlanServesAsItsOwnBase(t *testing.T) {
	for _, target := range []string{"examples/aws-root", "examples/aws-stack"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			s := withExamples(t)
			s.shell("echo .terraform > .gitignore && git init -q && git add . && git commit -qm first")
			// The debug log names temporary folders, which s.run would refuse.
			run := func() *call {
				c := s.start(stackgate, "check", target, "--preview", "--base", "HEAD", "--format", "json", "--log-level", "debug")
				must(t, c.Wait())
				return c
			}
			once := run()
			s.shell("cd " + target + " && mkdir .terraform && printf default > .terraform/environment")
			twice := run()
			const skipped = "base not planned"
			if !strings.Contains(once.stderr.String(), skipped) || strings.Contains(twice.stderr.String(), skipped) {
				t.Errorf("only the first run should say %q", skipped)
			}
			if diff := cmp.Diff(twice.stdout.String(), once.stdout.String()); diff != "" {
				t.Errorf("-planned twice +once:\n%s", diff)
			}
		})
	}
}
