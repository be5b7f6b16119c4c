package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fakests"
)

func withExamples(t *testing.T) *sandbox {
	s := newSandbox(t, "")
	must(t, os.CopyFS(filepath.Join(s.dir, "examples"), os.DirFS("../../examples")))
	return s
}

func TestExamples(t *testing.T) {
	quickstart := []string{"examples/quickstart", "--policy", "examples/quickstart/policy"}
	mistakes := []string{"aws_admin_ports_closed", "aws_ebs_volume_encrypted", "aws_instance_imdsv2"}
	for name, example := range map[string]struct {
		args   []string
		signIn bool
		exit   int
		status result.Status
		rules  []string
	}{
		"quickstart":         {args: quickstart, status: "planned", rules: []string{"spare_replica"}},
		"quickstart failing": {args: append(quickstart, "--var", "backup_days=1"), exit: 1, status: "planned", rules: []string{"production_backups", "spare_replica"}},
		"stack":              {args: []string{"examples/aws-stack"}, status: "planned"},
		"stack failing":      {args: []string{"examples/aws-stack", "--var", "public_database=true"}, exit: 1, status: "planned", rules: []string{"aws_database_not_public"}},
		"stack signed in":    {args: []string{"examples/aws-stack", "--deployment", "staging", "--var", "identity_token=example-token"}, signIn: true, status: "planned"},
		"root preview":       {args: []string{"examples/aws-root", "--preview"}, exit: 1, status: "planned", rules: mistakes},
		"root signed in":     {args: []string{"examples/aws-root"}, signIn: true, exit: 1, status: "planned", rules: mistakes},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := withExamples(t)
			if example.signIn {
				s.env = append(s.env, fakests.Env(t)...)
			}
			var got result.Result
			out := s.run(example.exit, slices.Concat([]string{"check", "--format", "json"}, example.args)...)
			must(t, json.Unmarshal(out.stdout.Bytes(), &got))
			for _, unit := range got.Units {
				if unit.Status != example.status {
					t.Errorf("%s is %s, want %s", unit.Component, unit.Status, example.status)
				}
			}
			var rules []string
			for _, finding := range got.Findings {
				rules = append(rules, finding.Rule)
			}
			slices.Sort(rules)
			if diff := cmp.Diff(example.rules, slices.Compact(rules)); diff != "" {
				t.Errorf("rules with findings (-want +got):\n%s", diff)
			}
		})
	}
}

func TestQuickstartPolicyTestsPass(t *testing.T) {
	withExamples(t).run(0, "test", "examples/quickstart/policy")
}
