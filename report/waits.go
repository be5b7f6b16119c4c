package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

var variable = regexp.MustCompile(`(?:^|\.)var\.([^.]+)$`)

// byCause gathers the findings that wait for the same things. Those that wait for nothing come first.
func byCause(all findings) []findings {
	groups := groupBy(all, func(f *result.Finding) string { return strings.Join(f.WaitsFor.List(), "\n") })
	slices.SortStableFunc(groups, func(a, b findings) int { return one(waits(a)) - one(waits(b)) })
	return groups
}

func waits(same findings) bool { return len(same[0].WaitsFor.List()) > 0 }

func describeWait(same findings, q quote) string {
	verb := " wait for "
	if len(same) == 1 {
		verb = " waits for "
	}
	return count(len(same), "check") + verb + firstOf(same[0].WaitsFor.List(), attributeLimit, q)
}

// settlement says what would decide the findings. Facts count only in a preview.
func settlement(r *result.Result, same findings, q quote) string {
	previewed := slices.ContainsFunc(r.Units, func(u result.Unit) bool { return u.Preview && u.Target == same[0].Target })
	var facts, variables []string
	applied := false
	for _, cause := range same[0].WaitsFor.List() {
		parsed, err := address.Parse(cause)
		if name := variable.FindStringSubmatch(cause); name != nil {
			variables = append(variables, name[1])
		} else if err == nil && parsed.Last().Kind == address.Data && previewed {
			facts = append(facts, cause)
		} else {
			applied = true
		}
	}
	var steps []string
	if variables != nil {
		steps = append(steps, "Give "+firstOf(variables, attributeLimit, q)+" a value, with "+q("--var")+" or a var file.")
	}
	if facts != nil {
		steps = append(steps, "Give "+q("--facts")+" a file with an "+q("override_data")+" block for "+firstOf(facts, attributeLimit, q)+".")
	}
	if applied && previewed {
		steps = append(steps, "What exists already is known to a real plan, and the rest to "+q("stackgate audit")+" after the apply.")
	} else if applied {
		steps = append(steps, "What is known only after the apply, "+q("stackgate audit")+" judges then.")
	}
	return join(" ", steps...)
}
