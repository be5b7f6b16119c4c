package engine

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// root is a plain root module in a workshop, which Terraform runs as it is written.
// Each step that returns false has reported why.
type root struct {
	*workshop
	tree  *config.Tree
	state state.Summary
}

// planRoot plans a plain root module against its own backend.
func (e *Engine) planRoot(ctx context.Context, target Target) *result.Plan {
	return e.inRoot(ctx, target, func(r *root) {
		if r.load() && r.setVariables(r.tree.Module) && r.getModules(ctx) && r.readState(ctx) && r.installProviders(ctx) {
			r.planChanges(ctx)
		}
	})
}

func (e *Engine) inRoot(ctx context.Context, target Target, work func(*root)) *result.Plan {
	return e.asOneUnit(ctx, target, func(w *workshop) {
		w.Runner.DataDir, w.Runner.RootInputs = filepath.Join(w.Runner.TempDir, "data"), true
		work(&root{workshop: w})
	})
}

// asOneUnit does work that should add the target's one unit. If it does not, that unit is errored.
func (e *Engine) asOneUnit(ctx context.Context, target Target, work func(*workshop)) *result.Plan {
	target.report(result.Unit{Target: target.Dir, Status: result.Planning})
	plan := e.inWorkshop(ctx, target, work)
	if len(plan.Deployments) == 0 {
		at := result.Position{File: target.Dir}
		plan.Deployments = []*result.Deployment{{
			Context: &result.Context{Target: target.Dir, Destroy: target.Destroy, PullRequest: e.options.PullRequest}, At: at,
			Units: []*result.PlannedUnit{{Unit: result.Unit{Target: target.Dir, Status: result.Errored}, At: at}},
		}}
	}
	unit := plan.Deployments[0].Units[0]
	if result.HasErrors(plan.Diagnostics) {
		unit.Status, unit.Reason = result.Errored, firstError(plan.Diagnostics)
	}
	target.report(unit.Unit)
	return plan
}

// load reads the user's files first: that gives better messages than Terraform's, and enforces the limits.
func (r *root) load() bool {
	tree, diags := r.loader.Tree(r.target.path(r.target.Dir), nil)
	r.tree, r.Subjects.At = tree, rootStart(tree.Module, r.target)
	if !r.clean(diags) {
		return false
	}
	return r.dropLockFile() && r.succeeded("Cannot make a working copy", r.copyModules(tree)) &&
		r.succeeded("Cannot make a working copy", r.recode())
}

func rootStart(module *config.Module, target Target) result.Position {
	if len(module.Files) == 0 {
		return result.Position{File: target.Dir}
	}
	main := slices.IndexFunc(module.Files, func(f *config.File) bool { return filepath.Base(f.Path) == "main.tf" })
	return result.Position{File: module.Files[max(main, 0)].Name, Line: 1}
}

func (r *root) setVariables(module *config.Module) bool {
	assigned, diags := r.rootVariables(r.target, module)
	if r.add(diags...); result.HasErrors(diags) {
		return false
	}
	r.Subjects.Variables = assigned
	r.Runner.VarFiles = []string{filepath.Join(r.Runner.TempDir, overridesFile)}
	return r.succeeded("Cannot pass the variables to Terraform", r.writeOverrides(r.Runner.VarFiles[0], r.target, module))
}

func (r *root) planChanges(ctx context.Context) {
	server, runner, ok := r.serve(ctx, true)
	if !ok {
		return
	}
	defer server.Close()

	r.collectWrittenSecrets(r.tree)
	// Destroying nothing would be an empty plan that passes.
	assumed := r.target.Destroy && r.state.Managed == 0
	file := filepath.Join(r.Runner.TempDir, "plan")
	if !r.ran(runner.Plan(ctx, terraform.PlanOptions{Out: file, Destroy: r.target.Destroy && !assumed})) {
		r.collectProviderSecrets()
		return
	}
	plan, ok := r.show(ctx, runner, file)
	if !ok {
		return
	}
	// A plan that OpenTofu encrypted cannot be opened. Without it, more is unknown.
	arguments, _ := server.Arguments(file)
	r.Subjects.Unset = batch.Unset(arguments)
	unit := r.build(plan, r.tree)
	if assumed {
		unit.AssumeDeleted()
		r.add(preventedDeletes(unit, r.tree)...)
	}
	if r.target.Destroy {
		r.add(destroyNote(r.Subjects.At.Locate(""), assumed))
	}
}

func (r *root) show(ctx context.Context, runner terraform.Runner, file string) (*planjson.Plan, bool) {
	plan, diags := r.Show(ctx, runner, file)
	return plan, r.ran(diags)
}

// build adds the root's deployment, and returns its unit.
func (r *root) build(plan *planjson.Plan, tree *config.Tree) *result.PlannedUnit {
	described := r.describe(tree)
	unit, configured := subjects.Build(plan, described)
	r.plan.Deployments = []*result.Deployment{{
		Context: described.Context, Units: []*result.PlannedUnit{unit}, Providers: configured, Schemas: r.schemas(),
		Variables: encodeVariables(described.Variables), At: described.At,
	}}
	return unit
}

func (r *root) describe(tree *config.Tree) subjects.Unit {
	unit := r.Shared()
	unit.Context, unit.Tree = r.context(""), tree
	return unit
}
