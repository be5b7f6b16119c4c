package compat

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
)

// ruleOutNamesakes settles whether an address at the root is only that, or is
// also the type and name of a resource in a module. It is only that if the
// message goes once the resource at the root is taken out of the plan.
func (e *evaluation) ruleOutNamesakes(ctx context.Context, g *group, surroundings ast.Object, found []finding) {
	// A message that lists several would go in any case.
	doubtful := where(found, func(f *finding) bool { return len(f.namesakes) > 0 && len(f.mentions) == 1 })
	if len(doubtful) == 0 {
		return
	}
	named := map[ast.Value]bool{}
	for _, f := range doubtful {
		for _, r := range f.mentions[0].Resources {
			named[ast.String(r.Address)] = true
		}
	}
	others := slices.DeleteFunc(elements(e.plan.changes()), func(entry *ast.Term) bool { return named[field(entry, "address").Value] })
	without := plan{with(e.plan.Object, map[string]*ast.Term{resourceChanges: ast.ArrayTerm(others...)})}
	still := e.askAgain(ctx, g, doubtful, without, surroundings)
	// One that counts or measures would go too, and leave another that names the namesake alone.
	repeated := map[*check]map[string]bool{}
	for c, members := range still {
		repeated[c] = map[string]bool{}
		for _, member := range members.Slice() {
			for _, text := range texts(member) {
				for _, m := range e.finder.In(text) {
					repeated[c][m.Address] = true
				}
			}
		}
	}
	for _, f := range doubtful {
		if names := repeated[f.check]; names != nil && !names[f.Address] {
			f.namesakes = nil
		}
	}
}

// merged makes one of the findings that would get the same id. It is existing
// if each of them is, and names what any of them does.
func merged(found []finding) []result.Finding {
	var findings []result.Finding
	place := map[result.Finding]int{}
	for _, f := range found {
		key := result.Finding{Rule: f.Rule, Address: f.Address, Message: f.Message, Level: f.Level}
		if _, seen := place[key]; !seen {
			place[key], findings = len(findings), append(findings, f.Finding)
		}
		first := &findings[place[key]]
		first.Existing = first.Existing && f.Existing
		names := first.AlsoNames.List()
		for _, m := range slices.Concat(f.mentions, f.namesakes) {
			if m.Address != f.Address {
				names = append(names, m.Address)
			}
		}
		if slices.Sort(names); len(names) > 0 {
			first.AlsoNames = new(result.Addresses(slices.Compact(names)))
		}
	}
	return findings
}
