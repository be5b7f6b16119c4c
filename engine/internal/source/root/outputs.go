package root

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/internal/workdir"
	"github.com/stackgate/stackgate/engine/result"
)

// ReadOutputs gives a wrapped root's wrapper the outputs in its state. It plans nothing, so variables may lack values.
func ReadOutputs(ctx context.Context, t *source.Target) source.Diagnostics {
	local, _ := t.Loader(false).Tree(t.Path(t.Dir), nil) // the chosen program's loader reports any errors
	return t.InWorkdir(ctx, source.Setup{TofuFile: source.TofuFile(local)}, func(dir *workdir.Dir) ([]*result.Deployment, source.Diagnostics) {
		d := In(t, dir)
		tree, diags := d.Load()
		if diags.Failed() {
			return nil, diags
		}
		_, _ = variables(t, tree.Module) // for their secrets
		if !diags.Add(d.passOverrides(tree.Module)...) {
			return nil, diags
		}
		if tree, diags = d.GetModules(ctx, tree); diags.Failed() {
			return nil, diags
		}
		_, diags = d.readState(ctx, tree, d.selectWorkspace(tree.Backend))
		return nil, diags
	}).Diagnostics
}

// keepOutputs tells a wrapper the outputs of the plan, or with none, of the state.
func (d Dir) keepOutputs(prior state.Summary, plan *planjson.Plan) {
	switch wrapper := d.target.Wrapper; {
	case wrapper == nil || prior.Managed == 0 && len(prior.Outputs) == 0:
	case plan != nil:
		wrapper.Outputs = plan.PlannedOutputs()
	case prior.Outputs == nil:
		wrapper.Outputs = map[string]cty.Value{}
	default:
		wrapper.Outputs = prior.Outputs
	}
}
