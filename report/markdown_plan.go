package report

import (
	"cmp"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// openPlanLimit is the most lines of a plan that is not folded away.
const openPlanLimit = 30

// destructions are never folded. Their values go before any of them does.
func (p page) destructions(all []destruction) *section {
	s := &section{noun: "deletion", open: "> [!CAUTION]\n> **This change destroys " + count(p.counts.Destroyed, "resource") + ".**\n"}
	for i, d := range all {
		s.add("> - "+d.sentence(code, func(word string) string { return "**" + word + "**" })+"\n", tierDestroyed, i, len(d.units))
		if values := bullets(">   - ", valueLines(d.change, code)); values != "" {
			s.add(values, tierAdvisory, i, 0)
		}
	}
	return s
}

func (p page) plan(plans []unitPlan) *section {
	s := &section{noun: "change"}
	lines := 0
	var counts [defers + 1]int
	for _, plan := range plans {
		heading, depth := "\n", 0
		if names := unitNames(plan.units, code); len(plan.units) > 1 {
			heading += "The same in " + names + "\n"
		} else if len(p.Units) > 1 || names != "" {
			heading += "In " + code(unitName(*plan.units[0])) + "\n"
		}
		add := func(text string, resources int) {
			// A long list of changes gives way to the findings and to the other units.
			rank := tierAdvisory
			if depth >= openLimit {
				rank = tierUnits
			}
			s.add(heading+text, rank, depth, resources)
			heading, depth, lines = "", depth+1, lines+strings.Count(text, "\n")
		}
		for _, step := range plan.steps {
			counts[verbOf(step[0])] += len(step) * len(plan.units)
			add("- "+verbOf(step[0]).icon()+" "+describeStep(step, code)+"\n"+bullets("  - ", valueLines(step[0], code)), len(step)*len(plan.units))
		}
		if len(plan.outputs) > 0 {
			add("- "+describeOutputs(plan.outputs, code)+"\n", 0)
		}
	}
	if lines <= openPlanLimit {
		return s
	}
	var summary []string
	for v, n := range counts {
		summary = append(summary, labelled(n, "to "+verb(v).String()))
	}
	return s.folded(cmp.Or(list(summary...), "Outputs"))
}

func (v verb) icon() string {
	return [...]string{"🔥", "🔥", "📤", "🟠", "📥", "🔀", "🟢", "⏳"}[v]
}

func bullets(mark string, lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(mark + line + "\n")
	}
	return b.String()
}

// nextStep tells a reviewer what the verdict asks of them.
func (p page) nextStep(blockers findings) string {
	var step, edits, destroys string
	mandatory, fixable := 0, 0
	for _, f := range blockers {
		mandatory += one(f.Outcome == result.OutcomeDeny && f.Level != result.Overridable)
		fixable += one(f.Fix != nil)
	}
	switch rest := len(blockers) - mandatory; {
	case p.Verdict == result.Error:
		step = "Mend the errors below and run it again: until then, a part is unchecked."
	case p.Verdict == result.Pass && p.counts.Unknown > 0:
		step = "Nothing blocks, but look over the undecided checks."
	case p.Verdict == result.Pass:
		step = "Nothing blocks."
	case rest == 0 || p.Audit:
		step = "Fix what is listed under Blocking."
	default:
		step = "Fix what is listed under Blocking; a review can lift " + labelled(rest, "of those findings") + " instead."
	}
	if fixable > 0 && !p.Audit {
		edits = code("stackgate fix") + " mends " + count(fixable, "finding") + "."
	}
	if p.counts.Destroyed > 0 {
		destroys = "Check that each delete or replacement is meant."
	}
	return join(" ", step, edits, destroys)
}
