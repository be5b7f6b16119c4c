package engine

import (
	"testing"
)

func TestSavedPlanGetsTheSchemasOfInitialisedProviders(t *testing.T) {
	t.Parallel()
	r := newRootTest(t, `
-- root/main.tf --
resource "random_id" "a" { byte_length = 2 }
`)
	r.options.Env = append(r.options.Env, "STACKGATE_CACHE="+t.TempDir())
	r.shell(`$tf init; $tf plan -out=../plan.bin; $tf show -json ../plan.bin >../plan.json`)
	r.target.Kind = SavedPlan
	expectSchema := func(want bool, when string) {
		t.Helper()
		plan := r.plan()
		schemas := plan.Deployments[0].Schemas
		if got := len(schemas) == 1 && schemas[0].ResourceShape("random_id") != nil; got != want || (len(plan.Diagnostics) == 0) != want {
			t.Errorf("%s: schemas %v, diagnostics %+v", when, schemas, plan.Diagnostics)
		}
	}
	for _, r.target.PlanFile = range []string{"plan.bin", "plan.json"} {
		expectSchema(true, r.target.PlanFile+" with a link to the mirror")
	}
	r.shell(`cp -RL .terraform copy; rm -r .terraform; mv copy .terraform`)
	expectSchema(false, "a copy outside git")
	r.shell(`git init -q ..`)
	expectSchema(true, "a copy that git does not track")
	r.shell(`git add -f .terraform`)
	expectSchema(false, "a copy that git tracks")
	r.shell(`git rm -rq --cached .terraform; mv .terraform/providers vendored; git add -f vendored; ln -s ../vendored .terraform/providers`)
	expectSchema(false, "a link to a program that git tracks")
}
