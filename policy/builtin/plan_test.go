package builtin_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fakests"
	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/policy"
)

// judge plans the fixture with the real aws provider's schema, and applies the built-in rules.
func judge(t *testing.T, target engine.Target) []string {
	t.Helper()
	workDir, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	rules, diags := policy.Load(t.Context(), policy.Options{WorkDir: workDir, Builtin: true})
	if len(diags) > 0 {
		t.Fatalf("loading: %+v", diags)
	}
	planner := engine.New(engine.Options{
		Terraform: testenv.Tool(t, "terraform"), Env: append(testenv.Env(t), fakests.Env(t)...), Needs: rules.Needs(),
	})
	defer planner.Close()
	target.Kind, target.WorkDir, target.Dir = engine.Root, workDir, "aws_planned"
	plan := planner.Plan(t.Context(), target)
	if result.HasErrors(plan.Diagnostics) {
		t.Fatalf("planning: %+v", plan.Diagnostics)
	}
	findings, diags := rules.Evaluate(t.Context(), plan.Deployments[0])
	if len(diags) > 0 {
		t.Errorf("evaluating: %+v", diags)
	}
	var got []string
	for _, f := range findings {
		got = append(got, f.Address+" "+f.Rule+" "+string(f.Outcome))
	}
	slices.Sort(got)
	return slices.Compact(got)
}

// TestFixtures compares the preview with the comments.
func TestRealPlanAgreesWithPreview(t *testing.T) {
	if diff := cmp.Diff(judge(t, engine.Target{Preview: true}), judge(t, engine.Target{})); diff != "" {
		t.Errorf("findings (-preview +plan):\n%s", diff)
	}
}

func TestDestructionReportsOnlyWhatHoldsData(t *testing.T) {
	got := judge(t, engine.Target{Preview: true, Destroy: true})
	for _, address := range []string{"aws_s3_bucket.good", "aws_db_instance.good", "aws_kms_key.good"} {
		if !slices.Contains(got, address+" aws_data_not_deleted deny") {
			t.Errorf("deleting %s is not denied", address)
		}
	}
	for _, finding := range got {
		if !strings.Contains(finding, " aws_data_not_deleted ") || strings.HasPrefix(finding, "aws_vpc.") {
			t.Errorf("unexpected finding: %s", finding)
		}
	}
}
