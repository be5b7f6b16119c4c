package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/markdown"
	"github.com/stackgate/stackgate/internal/text"
)

const (
	// The most bytes of one name, message and diagnostic, so that no single one fills a comment.
	nameLimit    = 300
	messageLimit = 1000
	detailLimit  = 3000
	// inlineLimit is how many instances an entry names.
	inlineLimit = 3
	// openLimit is the longest list of notes, instances or units that is not folded away.
	openLimit = 12
)

// page renders one result as Markdown.
type page struct {
	*result.Result
	Options
	counts Counts
	rules  map[string]result.Rule
}

func renderMarkdown(r *result.Result, opts Options) []byte {
	p := page{Result: r, Options: opts, counts: Count(r), rules: rulesByName(r)}
	by := byStanding(r)
	notes, moreNotes := p.notes()
	destroyed, plans := planOf(r)
	caution := []*section{p.destructions(destroyed)}
	reasons := slices.Concat(
		titled("Could not be checked", p.errors().leading(), p.findings(by[failed], tierVerdict).leading()),
		titled("Blocking", p.findings(by[blocking], tierVerdict).leading()))
	top := slices.Concat(caution, reasons)
	// A list that cannot be folded must not bury the verdict's reasons.
	if len(destroyed) > openPlanLimit {
		top = slices.Concat(reasons, caution)
	}
	return fit(p.head(by[blocking]), slices.Concat(
		top,
		titled("Notes", notes, moreNotes),
		titled("Plan", p.plan(plans)),
		titled("Not blocking",
			p.findings(by[undecided], tierUndecided).folded("❔ "+count(len(by[undecided]), "undecided check")+": the answer rests on a value that is not known yet"),
			p.findings(by[advisory], tierAdvisory).folded("⚠️ "+count(len(by[advisory]), "warning")),
			p.findings(by[overridden], tierLifted).folded("🔓 "+labelled(len(by[overridden]), "overridden by a review")),
			p.findings(by[waived], tierLifted).folded("📝 "+labelled(len(by[waived]), "waived")),
			p.findings(by[existing], tierExisting).folded("🕰️ "+labelled(len(by[existing]), "existing before this change"))),
		titled("Units", p.units(), p.graph()),
	), opts.Limit)
}

// titled puts a heading before the first of the sections that has anything in it.
func titled(title string, sections ...*section) []*section {
	if i := slices.IndexFunc(sections, func(s *section) bool { return len(s.parts) > 0 }); i >= 0 {
		sections[i].open = join("\n", "### "+title+"\n", sections[i].open)
	}
	return sections
}

func (p page) head(blockers findings) string {
	icon := "🛑"
	switch p.Verdict {
	case result.Pass:
		icon = "✅"
	case result.Fail:
		icon = "❌"
	case result.Error:
	}
	var commit, run, plan string
	if p.Commit != "" {
		commit = "Commit " + code(p.Commit[:min(len(p.Commit), 7)])
	}
	if !p.Audit && len(p.Units) > p.counts.Unplanned {
		plan = "Plan: " + describeChanges(p.Changes)
	}
	if p.RunURL != "" {
		run = markdown.Link("Log", p.RunURL)
	}
	return fmt.Sprintf("## %s %s: %s\n\n**%s.**<br>%s\n\n%s\n", icon, prose(cmp.Or(p.Title, "stackgate"), nameLimit), verdictWords(p.Verdict),
		capitalised(p.counts.summary()), p.nextStep(blockers), join("<br>", join(" · ", commit, coverage(p.Result, p.counts), run), plan))
}

func capitalised(s string) string {
	return strings.ToUpper(s[:1]) + s[1:]
}

func (p page) errors() *section {
	s := &section{noun: "error"}
	for i, same := range sameProblems(p.Diagnostics, result.SeverityError) {
		s.add(p.problem("🛑", same), tierVerdict, i, len(same))
	}
	return s
}

func (p page) notes() (first, rest *section) {
	first, rest = &section{noun: "note"}, &section{noun: "note"}
	for _, kind := range []struct {
		severity result.Severity
		icon     string
	}{{result.SeverityWarning, "⚠️"}, {result.SeverityNote, "ℹ️"}} {
		// Many notes of one kind must not hide the only one of another.
		open, alike := 0, map[string]int{}
		for i, same := range sameProblems(p.Diagnostics, kind.severity) {
			if alike[same[0].Summary]++; open < openLimit/2 && alike[same[0].Summary] <= inlineLimit {
				first.add(p.problem(kind.icon, same), tierVerdict, open, len(same))
				open++
			} else {
				rest.add(p.problem(kind.icon, same), tierNotes, i, len(same))
			}
		}
	}
	return first, rest.folded(count(len(rest.parts), "more note"))
}

func (p page) problem(icon string, same []result.Diagnostic) string {
	d := same[0]
	where := join(" in ", p.place(d.File, d.Line), inline(scopesOf(same), code))
	heading := "\n" + join(" · ", icon+" **"+prose(cmp.Or(strings.TrimSpace(d.Summary), "Problem"), messageLimit)+"**", where)
	lead, block := splitDetail(d.Detail)
	heading = join("<br>", heading, markdown.Text(lead)) + "\n"
	if block == "" {
		return heading
	}
	return heading + "\n" + markdown.Fence(block)
}

// splitDetail parts a first line of prose from what follows, which is often code to copy.
func splitDetail(detail string) (lead, block string) {
	lead, block, _ = strings.Cut(plainBlock(text.Clip(detail, detailLimit)), "\n")
	return strings.TrimSpace(lead), strings.TrimLeft(block, "\n")
}

func (p page) place(file string, line int) string {
	if file == "" || p.Link == nil {
		return code(position(file, line))
	}
	return markdown.Link(code(position(file, line)), p.Link(file, line))
}

func inline[T any](items []T, describe func(T) string) string {
	return firstOf(items, inlineLimit, describe)
}

func firstOf[T any](items []T, limit int, describe func(T) string) string {
	var names []string
	for _, item := range items[:min(len(items), limit)] {
		names = append(names, describe(item))
	}
	return join(" and ", list(names...), labelled(len(items)-len(names), "more"))
}

func prose(s string, limit int) string {
	return markdown.Text(Plain(text.Clip(s, limit)))
}

func code(s string) string {
	return markdown.Code(Plain(text.Clip(s, nameLimit)))
}
