package root

import (
	"cmp"
	"context"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/workdir"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// preview plans a plain root as a component of its own: from nothing, with
// the stand-in, and with its unknown counts deferred.
func preview(ctx context.Context, t *source.Target, dir *workdir.Dir) (*result.Deployment, source.Diagnostics) {
	job, diags := previewJob(ctx, t, dir)
	if diags.Failed() {
		return nil, diags
	}
	dir.Subjects.Workspace = cmp.Or(workspace(t), defaultWorkspace)
	if err := dir.Preview(ctx, job); err != nil {
		return nil, append(diags, result.Errorf(job.At.Locate(""), "Cannot make a working copy", "%v", err))
	}
	unit, more := source.Concluded(job, true)
	if job.Planned != nil {
		more.Add(dir.UnusedFacts(job.Facts)...)
	}
	if diags.Add(more...); t.Destroy {
		diags.Add(source.DestroyNote(job.At.Locate(""), true))
	}
	described := dir.Subjects
	described.Tree, described.Variables = job.Module, job.Inputs
	return &result.Deployment{
		Context: job.Context, Units: []*result.PlannedUnit{unit}, Providers: job.Configured, Schemas: dir.Schemas(),
		Variables: source.EncodeVariables(job.Inputs), Stateless: true, At: job.At,
		StateKey: StateKey(t, dir.Loader.OpenTofu, described), Backend: Backend(t, dir.Loader.OpenTofu, described),
	}, diags
}

// previewJob readies the directory for a root, and gives the job that plans it.
func previewJob(ctx context.Context, t *source.Target, dir *workdir.Dir) (*batch.Job, source.Diagnostics) {
	tree, problems := dir.Loader.Download(config.Package{"": t.Path(t.Dir)}, false, dir.Fetcher(ctx))
	diags := append(source.Unread(dir.Loader, tree), hclfile.Diagnostics(problems)...)
	if diags.Failed() {
		return nil, diags
	}
	start := Start(t, tree.Module)
	inputs, more := variables(t, tree.Module)
	facts, unread := t.ReadFacts(t.Deployment)
	more.Add(unread...)
	dir.Subjects.Inputs, _ = inputsOf(t, tree.Module)
	if !diags.Add(more...) || !diags.Add(dir.Install(ctx, requirements(tree), false, start)...) {
		return nil, diags
	}
	dir.CollectWrittenSecrets(tree)
	unit := &stack.Unit{Module: tree, Inputs: inputs}
	if t.Destroy {
		unit.Fate = stack.Destroy
	}
	for _, slot := range stack.Slots(tree) {
		unit.Providers = append(unit.Providers, stack.Assignment{Slot: slot})
	}
	return &batch.Job{Unit: unit, Context: t.Context(""), At: start, StandIn: true, OwnProviders: true, Facts: facts}, diags
}
