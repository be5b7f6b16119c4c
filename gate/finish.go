package gate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// finish makes a result fit to leave the process: free of secrets, sorted and decided.
func (r *run) finish(outcome *result.Result) {
	slices.SortFunc(outcome.Findings, compareFindings)
	outcome.Findings = slices.Compact(outcome.Findings)
	if r.quotesSource {
		r.addExcerpts(outcome)
	}
	r.hideSecrets(outcome)
	// The order of the raw messages would say something about the secrets in them.
	Sort(outcome)
}

// Sort orders a result's lists, and derives its ids, totals and verdict from them.
func Sort(outcome *result.Result) {
	slices.SortStableFunc(outcome.Findings, compareFindings)
	identify(outcome.Findings)
	slices.SortFunc(outcome.Units, func(a, b result.Unit) int {
		return cmp.Or(strings.Compare(a.Target, b.Target), strings.Compare(a.Deployment, b.Deployment), strings.Compare(a.Component, b.Component))
	})
	slices.SortFunc(outcome.Diagnostics, compareDiagnostics)
	outcome.Diagnostics = slices.Compact(outcome.Diagnostics)
	slices.SortFunc(outcome.Rules, func(a, b result.Rule) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	outcome.Rules = slices.CompactFunc(outcome.Rules, func(a, b result.Rule) bool { return a.Name == b.Name })

	outcome.Changes = result.Changes{}
	for _, u := range outcome.Units {
		outcome.Changes = outcome.Changes.Plus(u.Changes)
	}
	if shard := outcome.Shard; shard != nil {
		shard.Units, shard.Findings = len(outcome.Units), len(outcome.Findings)
	}
	outcome.Verdict = outcome.Decide()
}

func (r *run) hideSecrets(outcome *result.Result) {
	wordings := r.wordings()
	for i := range outcome.Findings {
		f := &outcome.Findings[i]
		f.Attribute = r.redactor.Attribute(f.Attribute)
		f.Message = r.redactor.Message(f.Message, wordings[f.Rule], f.Address, f.Rule, f.Component, f.File, f.Target, f.Attribute)
		f.WaiverReason = r.redactor.Text(f.WaiverReason)
	}
	for i := range outcome.Diagnostics {
		d := &outcome.Diagnostics[i]
		d.Summary = r.redactor.Text(d.Summary, d.File, d.Target, d.Component)
		d.Detail = r.redactor.Text(d.Detail, d.File, d.Target, d.Component)
	}
	for i := range outcome.Units {
		u := &outcome.Units[i]
		u.Reason = r.redactor.Text(u.Reason, append([]string{u.Target, u.Component}, u.DependsOn...)...)
	}
}

func compareFindings(a, b result.Finding) int {
	if order := cmp.Or(strings.Compare(a.Target, b.Target), strings.Compare(a.Deployment, b.Deployment),
		strings.Compare(a.Component, b.Component), strings.Compare(a.Address, b.Address)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Deposed, b.Deposed), strings.Compare(a.Rule, b.Rule), strings.Compare(a.Message, b.Message),
		cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(b.Level, a.Level), strings.Compare(a.Attribute, b.Attribute),
		strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

func compareDiagnostics(a, b result.Diagnostic) int {
	return cmp.Or(strings.Compare(a.Target, b.Target), strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Severity, b.Severity), strings.Compare(a.Summary, b.Summary), strings.Compare(a.Detail, b.Detail),
		strings.Compare(a.Deployment, b.Deployment), strings.Compare(a.Component, b.Component))
}

// identify digests the message as it is shown, so that an id cannot be used to
// test guesses at a secret. Findings that then look alike are numbered.
func identify(findings []result.Finding) {
	seen := make(map[string]int, len(findings))
	for i := range findings {
		f := &findings[i]
		id := digest(f.Rule, f.Target, f.Deployment, f.Component, f.Address, f.Deposed, f.Message)
		if f.ID = id; seen[id] > 0 {
			f.ID = digest(id, strconv.Itoa(seen[id]))
		}
		seen[id]++
	}
}

func digest(fields ...string) string {
	var joined []byte
	for _, field := range fields {
		joined = strconv.AppendInt(joined, int64(len(field)), 10)
		joined = append(append(joined, ':'), field...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:16])
}
