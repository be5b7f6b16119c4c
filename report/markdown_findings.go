package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/markdown"
	"github.com/stackgate/stackgate/internal/text"
)

// messagesPerEntry is how many different messages one line's entry shows.
const messagesPerEntry = 5

// findings lists findings by what they wait for and by rule, with one entry for each line.
func (p page) findings(all findings, t tier) *section {
	s := &section{noun: "finding"}
	for _, same := range byCause(all) {
		var heading string
		if waits(same) {
			heading = "\n#### ⏳ " + describeWait(same, code) + "\n\n" + settlement(p.Result, same, code) + "\n"
		}
		rules := byRule(same)
		slices.SortStableFunc(rules, func(a, b findings) int { return weight(b[0]) - weight(a[0]) })
		for _, ofRule := range rules {
			heading += p.ruleHeading(ofRule)
			for depth, entry := range entries(ofRule) {
				s.add(heading+p.entry(entry)+p.fixes(entry), t, depth, len(entry))
				heading = ""
			}
		}
	}
	return s
}

// weight puts mandatory rules first, and then the more severe.
func weight(f *result.Finding) int {
	severities := []result.RuleSeverity{"", result.Low, result.Medium, result.High, result.Critical}
	return one(f.Level == result.Mandatory)*len(severities) + slices.Index(severities, f.Severity)
}

// fixes shows an entry's edits as diffs, inside its list item.
func (p page) fixes(entry findings) string {
	var b strings.Builder
	all := fixesOf(entry)
	for _, fix := range all[:min(len(all), messagesPerEntry)] {
		b.WriteString("\n  " + join(" ", "Fix in "+p.place(fix.File, fix.StartLine)+".", FixWarning(fix)) + "\n")
		b.WriteString(indented("  ", markdown.FenceAs("diff", strings.Join(diffLines(fix), "\n"))))
	}
	if left := len(all) - messagesPerEntry; left > 0 && p.Audit {
		b.WriteString("\n  " + andMore(left) + "\n")
	} else if left > 0 {
		b.WriteString("\n  " + code("stackgate fix") + " makes these edits and " + labelled(left, "more") + ".\n")
	}
	return b.String()
}

// entries splits findings that have no line by their message instead.
func entries(ofRule findings) []findings {
	var all []findings
	for _, entry := range byLine(ofRule) {
		if entry[0].Line > 0 {
			all = append(all, entry)
		} else {
			all = append(all, byMessage(entry)...)
		}
	}
	return all
}

func (p page) ruleHeading(ofRule findings) string {
	f := ofRule[0]
	rule := p.rules[f.Rule]
	heading := "**" + code(f.Rule) + "**"
	if title := prose(rule.Title, nameLimit); title != "" {
		heading = "**" + title + "** · " + code(f.Rule)
	}
	if f.Blocking {
		heading = join(" · ", heading, prose(string(f.Level), nameLimit))
	}
	heading = join(" · ", heading, prose(severityWords(f), nameLimit))
	if fix := fixFor(rule, ofRule); fix != "" {
		heading += "<br>Fix: " + markdown.TextWithCode(Plain(text.Clip(fix, messageLimit)))
	}
	return "\n" + heading + "\n"
}

func (p page) entry(entry findings) string {
	first, messages := entry[0], byMessage(entry)
	lead := p.place(first.File, first.Line)
	if first.Outcome == result.OutcomeUnknown && standingOf(first) != undecided {
		lead = join(" ", lead, "_undecided:_")
	}
	if len(messages) == 1 {
		return "- " + join(" ", lead, messageLines(entry)) + "\n" + blockToPaste("  ", first)
	}
	var b strings.Builder
	b.WriteString("- " + join(" ", lead, count(len(entry), "finding")) + "\n")
	left := len(entry)
	for _, same := range messages[:min(len(messages), messagesPerEntry)] {
		b.WriteString("  - " + messageLines(same) + "\n" + blockToPaste("    ", same[0]))
		left -= len(same)
	}
	if left > 0 {
		b.WriteString("  - and " + labelled(left, "more on this line") + "\n")
	}
	return b.String()
}

// messageLines gives a message, and below it the instances that got it.
func messageLines(same findings) string {
	var lead string
	if len(same) > 1 {
		lead = count(len(same), "instance") + ": "
	}
	words, _ := splitMessage(same[0])
	return prose(words, messageLimit) + "<br><sub>" + lead + instances(same) + "</sub>"
}

// splitMessage parts a message from the settings that it offers. A policy's message is all words.
func splitMessage(f *result.Finding) (words, block string) {
	if f.Rule != "unchecked_var_file" {
		return f.Message, ""
	}
	return splitDetail(f.Message)
}

func blockToPaste(indent string, f *result.Finding) string {
	if _, block := splitMessage(f); block != "" {
		return indented(indent, markdown.FenceAs("hcl", block))
	}
	return ""
}

func indented(indent, block string) string {
	return bullets(indent, strings.Split(strings.TrimSuffix(block, "\n"), "\n"))
}

// instances says once what they all share: the address, or the unit.
func instances(same findings) string {
	first := same[0]
	what := func(f *result.Finding) string { return code(findingAddress(f)) }
	where := func(f *result.Finding) string { return code(scope(f.Target, f.Deployment, f.Component)) }
	why := func(f *result.Finding) string {
		if text := remark(f); text != "" {
			return "(" + prose(text, nameLimit) + ")"
		}
		return ""
	}
	shared := func(part func(*result.Finding) string) bool {
		return !slices.ContainsFunc(same[1:], func(f *result.Finding) bool { return part(f) != part(first) })
	}
	switch {
	case shared(where):
		names := inline(same, func(f *result.Finding) string { return join(" ", what(f), why(f)) })
		return cmp.Or(join(" in ", names, where(first)), code(first.Target))
	case shared(what) && shared(why):
		return join(" in ", join(" ", what(first), why(first)), inline(same, where))
	default:
		return inline(same, func(f *result.Finding) string { return join(" in ", join(" ", what(f), why(f)), where(f)) })
	}
}
