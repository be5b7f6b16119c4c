package source

import (
	"slices"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc"
)

// DestroyNote says what a destroy left out, and whether its deletes were assumed.
func DestroyNote(at result.Position, assumed bool) result.Diagnostic {
	if assumed {
		return result.Notef(at, "Deletes were assumed",
			"There is no state, so all that the configuration describes was assumed to exist and judged as deleted. The pre-destroy refresh was skipped.")
	}
	return result.Notef(at, "Pre-destroy refresh skipped by policies", "Only the deletes were judged and counted, not the refresh that comes before them.")
}

// keepOnlyDeletes makes a unit that is to go hold its deletes, and nothing else.
func keepOnlyDeletes(unit *result.PlannedUnit, job *batch.Job, stateless bool) {
	unit.Modules = nil
	switch {
	case stateless:
		unit.AssumeDeleted()
	case job.Fate == stack.Destroy && !job.Destroys():
		// It is not in state, and was planned only for its outputs.
		unit.Resources, unit.Changes = nil, result.Changes{}
		if unit.Document != nil {
			unit.Document = plandoc.New(nil)
		}
	}
	unit.Count()
}

// PreventedDeletes enforces prevent_destroy where Terraform was not shown the deletes with their configuration.
func PreventedDeletes(unit *result.PlannedUnit, tree *config.Tree) []result.Diagnostic {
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
