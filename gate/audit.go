package gate

import (
	"context"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/changes"
	"github.com/stackgate/stackgate/gate/internal/verdict"
)

// Audit judges what exists: each resource in the targets' refreshed state, as a no-op. What was
// changed outside Terraform is a finding of the rule drift. It takes no lock, writes no state, and returns as Check does.
func Audit(ctx context.Context, o Options) (*result.Result, error) {
	// These tell old findings from new ones, and here none is excused.
	o.Base, o.CI.AddedDeployments = "", false
	return judged(ctx, o, func(ctx context.Context, in inputs) verdict.Draft {
		if diags := notForAudit(in.Options); diags != nil {
			return verdict.Problems(diags...)
		}
		in.audit, in.besides = true, func(plan *result.Plan) verdict.Draft { return judgeDrift(in, plan) }
		draft := check(ctx, in)
		for i := range draft.Findings {
			draft.Findings[i].Existing = false
		}
		draft.Audit = true
		return draft
	})
}

func notForAudit(o Options) (diags []result.Diagnostic) {
	for flag, given := range map[string]bool{"--preview": o.Preview, "--destroy": o.Destroy, "--plan": len(o.Plans) > 0, "--approved": len(o.Approved) > 0} {
		if given {
			diags = append(diags, result.Errorf(nowhere, "Invalid flag", "An audit reads the state and the cloud, and judges no change. Leave out %s, or run check.", flag))
		}
	}
	return diags
}

var drift = result.Rule{
	Name: verdict.Drift, Level: result.Advisory, Title: "Changed outside Terraform",
	Description: "What exists differs from what the state last recorded.",
	Fix:         "Apply the configuration to undo the change. To keep it, write it into the configuration, and apply that.",
}

func judgeDrift(in inputs, plan *result.Plan) (draft verdict.Draft) {
	for _, d := range plan.Deployments {
		for _, u := range d.Units {
			rule, _, on := configured(&in.project.Settings, drift, u.Target, u.Deployment)
			if !on {
				continue
			}
			for _, r := range u.Drift {
				attribute, message := "", "This resource was deleted outside Terraform."
				if r.Action != result.Delete {
					names := changes.Drifted(r)
					if len(names) == 0 {
						continue
					}
					attribute, message = names[0], "This resource was changed outside Terraform: "+strings.Join(names, ", ")+"."
				}
				at := r.At.Locate(attribute)
				draft.Rules = []verdict.Rule{{Rule: rule}}
				draft.Findings = append(draft.Findings, result.Finding{
					Rule: rule.Name, Level: rule.Level, Outcome: result.OutcomeDeny, Target: u.Target, Deployment: u.Deployment, Component: u.Component,
					Address: r.Address, Deposed: r.Deposed, Action: r.Action, Attribute: attribute, Message: message, File: at.File, Line: at.Line,
				})
			}
		}
	}
	return draft
}
