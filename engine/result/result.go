// Package result holds the words that every other package shares: the subjects
// that planning produces, and the findings and counts that a run reports.
// It imports nothing else of stackgate.
package result

// FormatVersion is the version of the result JSON.
const FormatVersion = 1

// Verdict is the answer of a whole run.
type Verdict string

// The verdicts. Error wins over Fail: something could not be checked.
const (
	Pass  Verdict = "pass"
	Fail  Verdict = "fail"
	Error Verdict = "error"
)

// ExitCode is the process exit code for the verdict. Anything unrecognised is 2.
func (v Verdict) ExitCode() int {
	switch v {
	case Pass:
		return 0
	case Fail:
		return 1
	default:
		return 2
	}
}

// Result is everything that a run reports. Its text is free of secrets.
type Result struct {
	FormatVersion int          `json:"format_version"`
	Verdict       Verdict      `json:"verdict"`
	Commit        string       `json:"commit,omitempty"`
	Evaluated     Evaluated    `json:"evaluated"`
	Changes       Changes      `json:"changes"`
	Units         []Unit       `json:"units"`
	Findings      []Finding    `json:"findings"`
	Diagnostics   []Diagnostic `json:"diagnostics"`
	// Rules describes the rules that have findings.
	Rules []Rule `json:"rules,omitempty"`
	// Audit is set when what exists was judged, in place of a change.
	Audit bool `json:"audit,omitempty"`
	// Shard is set when this is one runner's part of a result.
	Shard *Shard `json:"shard,omitempty"`
}

// Shard holds what is needed to tell that several results make one whole.
type Shard struct {
	// Index counts from 1 to Count.
	Index int `json:"index"`
	Count int `json:"count"`
	// Work is a digest of what all the shards set out to check, and how.
	Work string `json:"work"`
	// Units and Findings are the lengths of those lists.
	Units    int `json:"units"`
	Findings int `json:"findings"`
	// IfAllAgree holds diagnostics that are true of the whole only if every shard
	// has them, such as that a waiver is unused.
	IfAllAgree []Diagnostic `json:"if_all_agree,omitempty"`
}

// Evaluated counts the subjects that were put before the policies.
type Evaluated struct {
	Resources int `json:"resources"`
	Providers int `json:"providers"`
}

// Decide derives the verdict from the units, findings and diagnostics.
//
// A unit that never finished counts as an error: no policy saw its resources,
// so it would otherwise look like a clean result.
func (r *Result) Decide() Verdict {
	for _, u := range r.Units {
		if u.Status != Planned && u.Status != Deferred {
			return Error
		}
	}
	if HasErrors(r.Diagnostics) {
		return Error
	}
	verdict := Pass
	for _, f := range r.Findings {
		if f.Outcome == OutcomeError {
			return Error
		}
		if f.Blocking {
			verdict = Fail
		}
	}
	return verdict
}
