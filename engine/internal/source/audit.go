package source

import (
	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// NothingToAudit refuses an empty state, which would pass every policy.
func NothingToAudit(at result.Position, advice string) result.Diagnostic {
	return result.Errorf(at, "No state to audit", "There is no state, or it holds no resource, so nothing could be judged. %s", advice)
}

// Audited fails a unit of which some state was not refreshed. Otherwise it takes
// back the unit's deferral, since what exists waits for nothing.
func Audited(unit *result.PlannedUnit, job *batch.Job) Diagnostics {
	if unit.Status == result.Errored {
		return nil
	}
	if len(job.State) > 0 && (job.StandIn || job.Withheld()) {
		problem := result.Errorf(job.At.Locate(""), "State was not refreshed",
			"Not all that %s holds could be read, as %s. Apply the changes that it waits for, or audit the commit that was last applied.",
			address.StripKeys(unit.Component), unit.Reason)
		unit.Status, unit.Reason = result.Errored, problem.Summary
		return Diagnostics{problem}
	}
	unit.Status, unit.Reason, unit.Preview = result.Planned, "", false
	for _, r := range unit.Resources {
		r.Deferred = false
	}
	unit.Count()
	return nil
}
