package verdict

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// order sorts a result's lists, and derives its ids, totals and verdict from them.
func order(outcome *result.Result) {
	slices.SortStableFunc(outcome.Findings, compareFindings)
	identify(outcome.Findings)
	slices.SortFunc(outcome.Units, func(a, b result.Unit) int {
		return cmp.Or(strings.Compare(a.Target, b.Target), strings.Compare(a.Deployment, b.Deployment), strings.Compare(a.Component, b.Component))
	})
	slices.SortFunc(outcome.Diagnostics, compareDiagnostics)
	outcome.Diagnostics = slices.Compact(outcome.Diagnostics)
	outcome.Rules = oneOfEach(outcome.Rules)

	outcome.Changes = result.Changes{}
	for _, u := range outcome.Units {
		outcome.Changes = outcome.Changes.Plus(u.Changes)
	}
	if shard := outcome.Shard; shard != nil {
		shard.Units, shard.Findings = len(outcome.Units), len(outcome.Findings)
	}
	outcome.Verdict = outcome.Decide()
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
		id := Digest(f.Rule, f.Target, f.Deployment, f.Component, f.Address, f.Deposed, f.Message)
		if f.ID = id; seen[id] > 0 {
			f.ID = Digest(id, strconv.Itoa(seen[id]))
		}
		seen[id]++
	}
}

// Digest names a list of texts.
func Digest(fields ...string) string {
	var joined []byte
	for _, field := range fields {
		joined = strconv.AppendInt(joined, int64(len(field)), 10)
		joined = append(append(joined, ':'), field...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:16])
}

// distinct drops repeated findings. It compares contents, since a finding holds its lists by pointers.
func distinct(findings []result.Finding) []result.Finding {
	slices.SortFunc(findings, compareFindings)
	return slices.CompactFunc(findings, func(a, b result.Finding) bool { return compareFindings(a, b) == 0 && reflect.DeepEqual(a, b) })
}

// oneOfEach keeps a rule of each name. Where targets' rules differ, their
// contents choose, so that shards and a single run agree.
func oneOfEach(rules []result.Rule) []result.Rule {
	content := func(rule result.Rule) []byte {
		encoded, _ := json.Marshal(rule) // It holds only strings.
		return encoded
	}
	slices.SortFunc(rules, func(a, b result.Rule) int {
		if a.Name != b.Name || a == b {
			return strings.Compare(a.Name, b.Name)
		}
		return bytes.Compare(content(a), content(b))
	})
	return slices.CompactFunc(rules, func(a, b result.Rule) bool { return a.Name == b.Name })
}
