package compat

import (
	"bytes"
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// excuseUpdates marks the old denials on updated resources, if their rules read nothing of
// those that has changed. Whatever goes wrong on the way excuses nothing.
func (e *evaluation) excuseUpdates(ctx context.Context, g *group, surroundings ast.Object, found []finding) {
	otherwiseTouched := func(r *result.Resource) bool { return e.touched(r) && !updated(r) }
	candidates := where(found, func(f *finding) bool {
		return f.Outcome == result.OutcomeDeny && len(f.mentions) > 0 && f.mayName(updated) && !f.mayName(otherwiseTouched) && e.stateShows(g, f.check)
	})
	if len(candidates) == 0 || g.tracked() == nil {
		return
	}
	old := e.givenBefore(ctx, g, surroundings, candidates)
	if len(old) < len(candidates) && e.earlier != nil {
		// Many rules look only at what a plan changes, and said nothing of a resource at rest.
		old = append(old, e.givenFor(ctx, g, asCreated(*e.earlier), surroundings, candidates)...)
	}
	for _, same := range groupBy(old, func(f *finding) *check { return f.check }) {
		e.excuseUnread(ctx, g, surroundings, same)
	}
}

func updated(r *result.Resource) bool {
	return r.Former != nil && r.Former.Address == r.Address && r.MovedFrom == ""
}

// asCreated is the plan that would create all that another plan keeps.
func asCreated(p plan) plan {
	fields := map[string]*ast.Term{"actions": ast.ArrayTerm(ast.StringTerm(string(result.Create))), "before": ast.InternedNullTerm}
	var created []*ast.Term
	p.changes().Foreach(func(entry *ast.Term) {
		if change, ok := field(entry, "change").Value.(ast.Object); ok && !isNull(field(entry, "change", "after")) {
			created = append(created, ast.NewTerm(with(entry.Value.(ast.Object), map[string]*ast.Term{"change": ast.NewTerm(with(change, fields))})))
		}
	})
	return plan{with(p.Object, map[string]*ast.Term{resourceChanges: ast.ArrayTerm(created...)})}
}

// excuseUnread takes the findings of one check. A check such as deny gathers many rules, so each of its definitions
// is asked alone. A finding is excused if one is sure to give it, and none that may give it reads a change of its resources.
func (e *evaluation) excuseUnread(ctx context.Context, g *group, surroundings ast.Object, found []*finding) {
	c := found[0].check
	definitions := g.tracked().Compiler.GetRulesExact(c.ref)
	if slices.ContainsFunc(definitions, func(r *ast.Rule) bool { return r.Head.RuleKind() != ast.MultiValue }) {
		definitions = definitions[:1] // They make one value together.
	}
	changes, err := e.changedParts(c.shape)
	if err != nil {
		return
	}
	sure, affected := map[*finding]bool{}, map[*finding]bool{}
	for i := range definitions {
		// Each definition gets an input of its own, since a gap reports only its first reader.
		var gaps []tristate.Gap
		for _, r := range e.unit.Resources {
			if change := changes[r]; change != nil {
				change.Read, gaps = false, append(gaps, change.Gaps...)
			}
		}
		got, followed := e.track(ctx, g, c, tristate.WithGaps(g.tool.input(e.plan, surroundings), g.tool.place(gaps)), func(t *tristate.Evaluator) {
			t.Exhaustive, t.Without = true, slices.Concat(definitions[:i], definitions[i+1:])
		})
		if !followed {
			return
		}
		surely, possibly := ast.NewSet(got.Sure...), ast.NewSet(got.Possible...)
		for _, f := range found {
			gives := surely.Contains(f.member)
			sure[f] = sure[f] || gives
			affected[f] = affected[f] || possibly.Contains(f.member) || gives && f.mayName(func(r *result.Resource) bool { return changes[r] != nil && changes[r].Read })
		}
	}
	for _, f := range found {
		f.Existing = sure[f] && !affected[f]
	}
}

// changedParts has a gap for each planned value that a shape reads and an update changes, or may.
func (e *evaluation) changedParts(shape *jsonast.Shape) (map[*result.Resource]*tristate.Change, error) {
	resources := map[string]*result.Resource{}
	for _, r := range e.unit.Resources {
		if updated(r) {
			resources[r.Address] = r
		}
	}
	var converter jsonast.Converter
	changes := map[*result.Resource]*tristate.Change{}
	for _, listed := range entries(rawjson.Split(bytes.TrimSpace(e.unit.Document)), shape) {
		r := resources[listed.address]
		if r == nil {
			continue
		}
		if changes[r] == nil {
			changes[r] = &tristate.Change{}
		}
		was, err := converter.Convert(r.Former.After, jsonast.Whole)
		if err != nil {
			return nil, err
		}
		is, err := converter.Convert(r.After, jsonast.Whole)
		if err != nil {
			return nil, err
		}
		var parts tristate.Change
		parts.Compare(nil, was, is)
		for _, path := range r.Unknown {
			if !slices.ContainsFunc(r.Former.Unknown, func(old result.Path) bool { return slices.Equal(old, path) }) {
				parts.Add(path)
			}
		}
		for _, part := range parts.Gaps {
			sides := [][]any{listed.values}
			if listed.at[0] == resourceChanges {
				sides = append(sides, slices.Concat(listed.at, []any{"change", "after_unknown"}))
			}
			for _, side := range sides {
				if path := slices.Concat(side, part.Path); shape.At(path) != nil {
					changes[r].Add(path)
				}
			}
		}
	}
	return changes, nil
}
