package publish

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/report"
)

// Matrix always gives at least one shard. GitHub refuses an empty matrix, and it
// is a shard's result that carries "nothing is affected", or the error, to the merge.
func (p Place) Matrix(matrix gate.Matrix, r *result.Result) int {
	if len(matrix.Include) == 0 || r.Verdict != result.Pass {
		matrix.Include = []gate.Entry{{Shard: "1/1", Name: "all"}}
	}
	if err := p.Runner.SetOutput("matrix", encodeMatrix(matrix)); err != nil {
		r = gate.Amend(p.Options, r, gate.Amendment{Diagnostics: []result.Diagnostic{result.Errorf(result.Position{}, "The matrix could not be written", "%v", err)}})
	}
	_ = report.Diagnostics(p.Stdout, r.Diagnostics, report.Options{})
	for _, entry := range matrix.Include {
		_, _ = fmt.Fprintln(p.Stdout, report.Plain("shard "+entry.Shard+": "+entry.Name))
	}
	return r.Verdict.ExitCode()
}

// Merged is all that a run for a merged pull request does. Its checkout is the base branch, and what was posted must stay.
func (p Place) Merged(wantsMatrix bool) int {
	_, _ = fmt.Fprintln(p.Stdout, "The pull request is merged, so there is nothing to check.")
	if wantsMatrix {
		return p.Matrix(gate.Matrix{}, &result.Result{Verdict: result.Pass})
	}
	if err := p.Runner.SetOutput("matrix", encodeMatrix(checked(&result.Result{}))); err != nil {
		return result.Error.ExitCode()
	}
	return 0
}

// checked lists the targets and deployments of a result, for later jobs to work through.
func checked(r *result.Result) gate.Matrix {
	entries := []gate.Entry{}
	for _, u := range r.Units {
		entries = append(entries, gate.Entry{Name: report.UnitName(u.Target, u.Deployment, ""), Target: u.Target, Deployment: u.Deployment})
	}
	return gate.Matrix{Include: slices.CompactFunc(entries, func(a, b gate.Entry) bool { return a.Target == b.Target && a.Deployment == b.Deployment })}
}

func encodeMatrix(m gate.Matrix) string {
	encoded, _ := json.Marshal(m) // It holds only strings.
	return string(encoded)
}
