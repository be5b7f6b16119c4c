package report

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
)

// diffLimit is how many lines of each side a fix's diff shows.
const diffLimit = 20

// FixWarning is what to know before taking a fix. It is empty for most.
func FixWarning(fix *result.Fix) string {
	if !fix.MayReplace {
		return ""
	}
	return "The resource exists, so this edit may replace it: read the next plan before you apply."
}

// fixesOf gives each of the findings' edits once.
func fixesOf(all findings) (fixes []*result.Fix) {
	with := slices.DeleteFunc(slices.Clone(all), func(f *result.Finding) bool { return f.Fix == nil })
	for _, same := range groupBy(with, editOf) {
		fixes = append(fixes, sharedFix(same))
	}
	return fixes
}

func editOf(f *result.Finding) result.Fix {
	return result.Fix{File: f.Fix.File, StartLine: f.Fix.StartLine, EndLine: f.Fix.EndLine, Text: f.Fix.Text}
}

// sharedFix may replace a resource if it may for any of the findings.
func sharedFix(same findings) *result.Fix {
	fix := *same[0].Fix
	fix.MayReplace = slices.ContainsFunc(same, func(f *result.Finding) bool { return f.Fix.MayReplace })
	return &fix
}

// diffLines shows a line that the fix only repeats as context.
func diffLines(fix *result.Fix) []string {
	var old []string
	if fix.Old != "" {
		old = strings.Split(fix.Old, "\n")
	}
	now := strings.Split(fix.Text, "\n")
	head, tail := 0, 0
	for head < min(len(old), len(now)) && old[head] == now[head] {
		head++
	}
	for head+tail < min(len(old), len(now)) && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	return slices.Concat(signed(" ", now[:head]), signed("-", old[head:len(old)-tail]), signed("+", now[head:len(now)-tail]), signed(" ", now[len(now)-tail:]))
}

func signed(sign string, lines []string) (out []string) {
	for i, line := range lines {
		if i == diffLimit {
			return append(out, sign+andMore(len(lines)-i))
		}
		out = append(out, sign+Plain(text.Clip(line, textExcerptLimit)))
	}
	return out
}

// Suggestion is an edit, with the words to offer it in.
type Suggestion struct {
	Fix *result.Fix
	// Findings are those that it mends.
	Findings []*result.Finding
	// Markdown says why, and what to beware of.
	Markdown string
}

// Suggestions gives each edit once, with those that mend what blocks first.
func Suggestions(r *result.Result) (all []Suggestion) {
	by, p := byStanding(r), page{rules: rulesByName(r)}
	open := slices.DeleteFunc(slices.Concat(by[blocking], by[advisory]), func(f *result.Finding) bool { return f.Fix == nil })
	for _, same := range groupBy(open, editOf) {
		s := Suggestion{Fix: sharedFix(same), Findings: same}
		rules := byRule(same)
		for _, ofRule := range rules[:min(len(rules), inlineLimit)] {
			s.Markdown += p.ruleHeading(ofRule) + "\n" + messageLines(byMessage(ofRule)[0]) + "\n"
		}
		if warning := FixWarning(s.Fix); warning != "" {
			s.Markdown += "\n> [!WARNING]\n> " + warning + "\n"
		}
		all = append(all, s)
	}
	return all
}
