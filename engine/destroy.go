package engine

import (
	"slices"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

func destroyNote(at result.Position, assumed bool) result.Diagnostic {
	if assumed {
		return result.Notef(at, "Deletes were assumed",
			"There is no state, so all that the configuration describes was assumed to exist and judged as deleted. The pre-destroy refresh was skipped.")
	}
	return result.Notef(at, "Pre-destroy refresh skipped by policies", "Only the deletes were judged and counted, not the refresh that comes before them.")
}

// condemn makes a unit that is to go hold its deletes, and nothing else.
func condemn(unit *result.PlannedUnit, job *batch.Job, stateless bool) {
	unit.Modules = nil
	switch {
	case stateless:
		unit.AssumeDeleted()
	case job.Fate == stack.Destroy && !job.Destroys():
		// It is not in state, and was planned only for its outputs.
		unit.Resources, unit.Changes = nil, result.Changes{}
		if unit.Document != nil {
			unit.Document = []byte(`{"format_version":"1.2","planned_values":{"root_module":{}},"resource_changes":[]}`)
		}
	}
	unit.Count()
	if prevented := preventedDeletes(unit, job.Module); len(prevented) > 0 {
		job.Diagnostics = append(job.Diagnostics, prevented...)
		unit.Status, unit.Reason = result.Errored, prevented[0].Summary
	}
}

// preventedDeletes enforces prevent_destroy where Terraform was not shown the deletes with their configuration.
func preventedDeletes(unit *result.PlannedUnit, tree *config.Tree) []result.Diagnostic {
	var diags []result.Diagnostic
	for _, r := range unit.Resources {
		path, _ := address.Parse(r.Module)
		_, declared := tree.Resource(path, r.Type, r.Name)
		if r.Action != result.Delete || declared == nil {
			continue
		}
		if slices.ContainsFunc(declared.Blocks("lifecycle"), func(b *config.Block) bool { return b.Bool("prevent_destroy", false) }) {
			diags = append(diags, result.Errorf(r.At.Locate("lifecycle.prevent_destroy"), "Instance cannot be destroyed",
				"%s has lifecycle.prevent_destroy set. Keep it, or take that setting out first.", r.Address))
		}
	}
	return diags
}

// deferUpstream defers what a deferred unit depends on, since destruction goes downstream first.
// The units are in the order in which they were planned.
func deferUpstream(units []*result.PlannedUnit) {
	waiting := map[string]string{}
	for _, unit := range slices.Backward(units) {
		at, _ := address.Parse(unit.Component)
		block := at.Last()
		block.Key = address.Key{}
		if dependent := waiting[append(at.Parent(), block).String()]; dependent != "" && unit.Status == result.Planned {
			unit.Status, unit.Reason = result.Deferred, "it is destroyed after "+dependent+", which is deferred"
			for _, r := range unit.Resources {
				r.Deferred = true
			}
			unit.Count()
		}
		for _, upstream := range unit.DependsOn {
			if unit.Status == result.Deferred {
				waiting[upstream] = unit.Component
			}
		}
	}
}
