package policy_test

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/report"
)

func TestAProgramThatChainsTheStagesFailsADenialAndHidesTheSecret(t *testing.T) {
	f := one("resource", `deny contains sprintf("Do not use %s.", [input.after.input.word])`)
	f["main.tf"] = `resource "terraform_data" "a" { input = { word = sensitive("correct-horse") } }`
	options := f.options(t)
	set := load(t, options)
	planner := engine.New(engine.Options{Env: testenv.Env(t), Needs: set.Needs()})
	plan := planner.Plan(t.Context(), engine.Target{Kind: engine.Root, WorkDir: options.WorkDir, Dir: "."})
	if err := planner.Close(); err != nil || len(plan.Deployments) != 1 {
		t.Fatal(err, describe(plan.Diagnostics))
	}
	r := &result.Result{Findings: evaluate(t, set, plan.Deployments[0])}
	if r.Verdict = r.Decide(); r.Verdict != result.Fail {
		t.Errorf("the verdict is %s", r.Verdict)
	}
	var out strings.Builder
	if err := report.Write(&out, report.JSON, r, report.Options{}); err != nil {
		t.Fatal(err)
	}
	mustContain(t, out.String(), "Do not use (sensitive).")
}
