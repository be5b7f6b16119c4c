// Package root plans a plain root module: against its own backend, or as a preview.
// Its exported steps serve the other kinds of target that have a root module.
package root

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/internal/workdir"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/process"
)

// Source is the source of plain roots.
type Source struct{}

// Plan plans the root, or previews it.
func (Source) Plan(ctx context.Context, t *source.Target) *result.Plan {
	local, _ := t.Loader(false).Tree(t.Path(t.Dir), nil) // the chosen program's loader reports any errors
	setup := source.Setup{TofuFile: source.TofuFile(local), Batches: t.Preview, Lazy: t.Preview && batch.CanShare(ctx)}
	return t.AsOneUnit(ctx, setup, func(dir *workdir.Dir) (*result.Deployment, source.Diagnostics) {
		if t.Preview {
			return preview(ctx, t, dir)
		}
		d := In(t, dir)
		d.advisePreview = true
		tree, diags := d.Load()
		if diags.Failed() {
			return nil, diags
		}
		prepared, more := d.Prepare(ctx, tree, tree.Module)
		if !diags.Add(more...) {
			return nil, diags
		}
		deployment, more := d.PlanChanges(ctx, prepared)
		return deployment, append(diags, more...)
	})
}

// Validate reads the root and its local modules.
func (Source) Validate(t *source.Target) source.Diagnostics {
	tree, diags := t.Loader(true).Tree(t.Path(t.Dir), nil)
	return t.ValidateTwins(hclfile.Diagnostics(diags), tree)
}

// Dir is a working directory in which Terraform runs a root module as it is written.
// Its steps change only that directory, and how Terraform is run in it.
type Dir struct {
	*workdir.Dir
	target *source.Target
	// advisePreview is set where --preview could get round an error.
	advisePreview bool
}

// In readies a working directory for the target's own root module.
func In(t *source.Target, dir *workdir.Dir) Dir {
	dir.Runner.DataDir, dir.Runner.RootInputs = filepath.Join(dir.Runner.TempDir, "data"), true
	return Dir{Dir: dir, target: t}
}

// Prepared is what is known of a root before it is planned.
type Prepared struct {
	Tree      *config.Tree
	Variables map[string]cty.Value
	// Workspace is empty when it is not known.
	Workspace string
	State     state.Summary
}

// Load reads the user's files first: that gives better messages than Terraform's, and enforces the limits.
func (d Dir) Load() (*config.Tree, source.Diagnostics) {
	tree, problems := d.Loader.Tree(d.target.Path(d.target.Dir), nil)
	diags := append(source.Unread(d.Loader, tree), hclfile.Diagnostics(problems)...)
	if diags.Failed() {
		return nil, diags
	}
	err := cmp.Or(d.dropLockFile(), d.CopyModules(tree))
	if err == nil {
		err = d.recode(tree)
	}
	return tree, append(diags, d.Failure("Cannot make a working copy", err)...)
}

// Prepare does all that comes between Load and running the root. The variables,
// and any further providers, are those of inputs: the root's module, or one that extends it.
func (d Dir) Prepare(ctx context.Context, tree *config.Tree, inputs *config.Module) (p Prepared, diags source.Diagnostics) {
	if p.Variables, diags = variables(d.target, inputs); diags.Failed() || !diags.Add(d.passOverrides(inputs)...) {
		return p, diags
	}
	var more source.Diagnostics
	if p.Tree, more = d.GetModules(ctx, tree); !diags.Add(more...) {
		return p, diags
	}
	p.Workspace = d.selectWorkspace(tree.Backend)
	if p.State, more = d.readState(ctx, p.Tree, p.Workspace); !diags.Add(more...) {
		return p, diags
	}
	if !diags.Add(d.passUnknowns(tree.Module, p.Variables)...) {
		return p, diags
	}
	var further []*config.Requirement
	if inputs != tree.Module {
		further = requirements(&config.Tree{Module: inputs})
	}
	return p, append(diags, d.InstallProviders(ctx, p, further...)...)
}

// PlanChanges plans a prepared root with its real providers. In an audit, it only refreshes.
func (d Dir) PlanChanges(ctx context.Context, p Prepared) (*result.Deployment, source.Diagnostics) {
	described := d.Describe(p)
	if d.target.Audit && p.State.Managed == 0 {
		return nil, source.Diagnostics{source.NothingToAudit(described.At.Locate(""), "Check the backend, its configuration and the workspace.")}
	}
	if _, tooLarge := subjects.Size(described); len(tooLarge) > 0 {
		return nil, tooLarge
	}
	server, runner, diags := d.Serve(ctx, p, true)
	if diags.Failed() {
		return nil, diags
	}
	defer server.Close()
	if d.target.Audit && p.State.Managed <= batch.RoomyRefresh && process.Getenv(runner.Env, "GOGC") == "" {
		runner.ExtraEnv = append(slices.Clip(runner.ExtraEnv), "GOGC=400")
	}

	d.CollectWrittenSecrets(p.Tree)
	// Destroying nothing would be an empty plan that passes.
	assumed := d.target.Destroy && p.State.Managed == 0
	file := filepath.Join(d.Runner.TempDir, "plan")
	if !diags.Add(d.Explain(p.Tree, runner.Plan(ctx, terraform.PlanOptions{Out: file, Destroy: d.target.Destroy && !assumed, RefreshOnly: d.target.Audit}))...) {
		collectProviderSecrets(described)
		return nil, diags
	}
	plan, shown := d.Show(ctx, runner, file)
	if !diags.Add(d.Explain(p.Tree, shown)...) {
		return nil, diags
	}
	d.keepOutputs(p.State, plan)
	// A plan that OpenTofu encrypted cannot be opened. Without it, more is unknown.
	arguments, _ := server.Arguments(file)
	described.Unset = batch.Unset(arguments)
	deployment := d.Build(plan, described)
	if unit := deployment.Units[0]; assumed {
		unit.AssumeDeleted()
		diags.Add(source.PreventedDeletes(unit, p.Tree)...)
	}
	if d.target.Destroy {
		diags.Add(source.DestroyNote(described.At.Locate(""), assumed))
	}
	return deployment, diags
}

// collectProviderSecrets evaluates the provider blocks when there is no plan to
// do it with, since a provider that is refused may quote its credentials.
func collectProviderSecrets(described subjects.Unit) {
	if nothing, err := planjson.Parse([]byte(`{"resource_changes": [], "errored": true}`), described.Secrets); err == nil {
		subjects.Build(nothing, described)
	}
}

// Describe says what building the root's subjects takes, beside its plan.
func (d Dir) Describe(p Prepared) subjects.Unit {
	unit := d.Shared()
	unit.Context, unit.Tree, unit.At = d.target.Context(""), p.Tree, Start(d.target, p.Tree.Module)
	unit.Variables, unit.Workspace = p.Variables, p.Workspace
	unit.Inputs, _ = inputsOf(d.target, p.Tree.Module) // Prepare has reported any errors
	return unit
}

// Build makes the root's deployment, which has one unit.
func (d Dir) Build(plan *planjson.Plan, described subjects.Unit) *result.Deployment {
	unit, configured := subjects.Build(plan, described)
	return &result.Deployment{
		Context: described.Context, Units: []*result.PlannedUnit{unit}, Providers: configured, Schemas: d.Schemas(),
		Variables: source.EncodeVariables(described.Variables), At: described.At,
		StateKey: StateKey(d.target, d.Loader.OpenTofu, described), Backend: Backend(d.target, d.Loader.OpenTofu, described),
	}
}

// Start is where a root begins, for what has no better place.
func Start(t *source.Target, module *config.Module) result.Position {
	if len(module.Files) == 0 {
		return result.Position{File: t.Dir}
	}
	main := slices.IndexFunc(module.Files, func(f *config.File) bool { return filepath.Base(f.Path) == "main.tf" })
	return result.Position{File: module.Files[max(main, 0)].Name, Line: 1}
}
