package gate

import (
	"cmp"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/policysource"
	"github.com/stackgate/stackgate/gate/internal/verdict"
)

// Setup is what a CI system must know of a gate before it runs it.
type Setup struct {
	// Files names what decides the verdict: the settings, the local policies and the data. Some may not exist.
	Files []string
	// Fetches is set when some policies come from elsewhere.
	Fetches bool
	// Users and Teams, which are written org/slug, may override findings.
	Users, Teams []string
	// FailForks is set when a fork's change is to fail, and not be previewed.
	FailForks bool
}

// ReadSetup reads the settings that a run with these options would use.
// Settings with errors count as empty, and are left for that run to report.
func ReadSetup(o Options) Setup {
	p, _ := resolve(o).project.WithSettings()
	return Setup{
		Files: p.Governing(), Fetches: slices.ContainsFunc(p.AllPolicies(), policysource.IsRemote),
		Users: p.Settings.Override.Users, Teams: p.Settings.Override.Teams, FailForks: p.Settings.FailForks,
	}
}

// Amendment is what a caller adds to a result.
type Amendment struct {
	// Diagnostics are the caller's own. An error among them makes the verdict error.
	Diagnostics []result.Diagnostic
	// Also is the result of other policies on the same plans. Its findings and errors are added.
	Also *result.Result
	// Override lifts the findings that Liftable lists.
	Override *result.Override
}

// Amend returns a result with the amendment, sorted and decided again. The
// new text loses the secrets that o.Secrets has gathered. A nil r stands for a
// run that could not start, whose verdict is error.
func Amend(o Options, r *result.Result, a Amendment) *result.Result {
	in := resolve(o)
	t, draft := terms(in), verdict.Problems(slices.Clone(a.Diagnostics)...)
	t.Override = a.Override
	if r == nil {
		if !draft.Failed() {
			draft.Note(result.Errorf(nowhere, "Nothing was checked", "The run did not start."))
		}
		return verdict.Seal(draft, t, in.redactor)
	}
	t.Commit, t.Shard, draft.Sealed = cmp.Or(t.Commit, r.Commit), r.Shard, []*result.Result{r}
	if other := a.Also; other != nil {
		// Where both have a finding, the first result has decided it.
		seen := map[string]bool{}
		for _, f := range r.Findings {
			seen[f.ID] = true
		}
		draft.Sealed = append(draft.Sealed, &result.Result{
			Rules:       other.Rules,
			Findings:    slices.DeleteFunc(slices.Clone(other.Findings), func(f result.Finding) bool { return seen[f.ID] }),
			Diagnostics: slices.DeleteFunc(slices.Clone(other.Diagnostics), func(d result.Diagnostic) bool { return d.Severity != result.SeverityError }),
		})
	}
	return verdict.Seal(draft, t, in.redactor)
}

// Liftable returns the blocking findings that an override can lift: neither mandatory denials nor policies that failed.
func Liftable(r *result.Result) []result.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f result.Finding) bool { return !verdict.Liftable(&f) })
}
