package engine

import (
	"cmp"
	"context"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// previewRoot plans a plain root as a component of its own: from nothing, with
// the stand-in, and with its unknown counts deferred.
func (e *Engine) previewRoot(ctx context.Context, target Target) *result.Plan {
	return e.asOneUnit(ctx, target, func(w *workshop) {
		job := w.previewJob(ctx)
		if job == nil {
			return
		}
		w.Planner.Plan(ctx, []*batch.Job{job})
		unit := concluded(job, true)
		w.add(job.Diagnostics...)
		if target.Destroy {
			w.add(destroyNote(job.At.Locate(""), true))
		}
		w.plan.Deployments = []*result.Deployment{{
			Context: job.Context, Units: []*result.PlannedUnit{unit}, Providers: job.Configured,
			Schemas: w.schemas(), Variables: encodeVariables(job.Inputs), Stateless: true, At: job.At,
		}}
	})
}

// previewJob is nil after an error.
func (w *workshop) previewJob(ctx context.Context) *batch.Job {
	tree, diags := w.loader.Download(config.Package{"": w.target.path(w.target.Dir)}, false, w.downloads.Fetcher(ctx))
	if !w.clean(diags) {
		return nil
	}
	start := rootStart(tree.Module, w.target)
	inputs, problems := w.rootVariables(w.target, tree.Module)
	if err := w.copyModules(tree); err != nil {
		problems = append(problems, result.Errorf(start, "Cannot make a working copy", "%v", err))
	}
	if w.add(problems...); result.HasErrors(problems) || !w.install(ctx, requirements(tree), start) {
		return nil
	}
	w.collectWrittenSecrets(tree)
	w.Subjects.Workspace = cmp.Or(w.workspace(w.target), defaultWorkspace)
	unit := &stack.Unit{Module: tree, Inputs: inputs}
	if w.target.Destroy {
		unit.Fate = stack.Destroy
	}
	for _, slot := range stack.Slots(tree) {
		unit.Providers = append(unit.Providers, stack.Assignment{Slot: slot})
	}
	return &batch.Job{Unit: unit, Context: w.context(""), At: start, StandIn: true, OwnProviders: true}
}
