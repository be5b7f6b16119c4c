package gate

import (
	"context"
	"path"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/approval"
	"github.com/stackgate/stackgate/gate/internal/verdict"
)

// withApproval holds the plans that the stages make to the results in Options.Approved, if there are any.
func withApproval(stages func(context.Context, inputs) verdict.Draft) func(context.Context, inputs) verdict.Draft {
	return func(ctx context.Context, in inputs) verdict.Draft {
		if len(in.Approved) == 0 {
			return stages(ctx, in)
		}
		reviewed, diags := readApproved(in)
		if diags != nil {
			return verdict.Problems(diags...)
		}
		in.besides = func(plan *result.Plan) (draft verdict.Draft) {
			if draft.Findings, draft.Diagnostics = reviewed.Judge(plan); draft.Findings != nil {
				draft.Rules = []verdict.Rule{{Rule: approval.Rule}}
			}
			return draft
		}
		draft := stages(ctx, in)
		draft.Carried = reviewed.Override
		return draft
	}
}

func readApproved(in inputs) (_ *approval.Set, diags []result.Diagnostic) {
	if in.Preview {
		return nil, []result.Diagnostic{result.Errorf(nowhere, "Invalid flag", "--approved judges the plan that is about to be applied, and a preview is not that. Leave out --preview.")}
	}
	reviewed := &approval.Set{}
	if len(in.Plans) > 0 && len(in.Paths) == 0 {
		reviewed.Folder = path.Dir // Such a plan's target is the name of its file.
	}
	for _, name := range in.Approved {
		r, err := readShard(in.project.Abs(name))
		if err == nil {
			err = reviewed.Add(r)
		}
		if err != nil {
			diags = append(diags, result.Errorf(result.Position{File: in.project.Name(name)}, "The result approves nothing",
				"%s: %v. Give --approved the JSON result of a check that passed, made with a real plan by this version.", name, err))
		}
	}
	return reviewed, diags
}
