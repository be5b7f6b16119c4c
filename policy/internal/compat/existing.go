package compat

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/policy/internal/compat/mention"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
)

// unrecorded lists the sections of a plan whose former content state does not
// show. The prior state is one: it holds the data sources as this plan read them.
var unrecorded = []string{configuration, priorState, "variables", "output_changes", "checks", "action_invocations", "terraform_version"}

// markExisting marks the denials that name only resources which the change
// leaves alone, and that the same rule gave before the change too. Whatever goes
// wrong on the way excuses nothing.
func (e *evaluation) markExisting(ctx context.Context, g *group, surroundings ast.Object, found []finding) {
	candidates := where(found, func(f *finding) bool {
		return f.Outcome == result.OutcomeDeny && e.untouched(f) && (e.unit.Prior != nil || e.stateShows(g, f.check))
	})
	for _, f := range e.givenBefore(ctx, g, surroundings, candidates) {
		f.Existing = true
	}
}

// givenBefore keeps the findings that their rules gave before the change too.
func (e *evaluation) givenBefore(ctx context.Context, g *group, surroundings ast.Object, found []*finding) []*finding {
	if len(found) == 0 {
		return nil
	}
	if e.earlier == nil {
		earlier, err := e.earlierPlan()
		if err != nil {
			return nil
		}
		e.earlier = &earlier
	}
	return e.givenFor(ctx, g, *e.earlier, surroundings, found)
}

// givenFor keeps the findings that their rules give for another plan too.
func (e *evaluation) givenFor(ctx context.Context, g *group, p plan, surroundings ast.Object, found []*finding) []*finding {
	given := e.askAgain(ctx, g, found, p, surroundings)
	return slices.DeleteFunc(slices.Clone(found), func(f *finding) bool { return given[f.check] == nil || !given[f.check].Contains(f.member) })
}

func where(found []finding, wanted func(*finding) bool) (chosen []*finding) {
	for i := range found {
		if wanted(&found[i]) {
			chosen = append(chosen, &found[i])
		}
	}
	return chosen
}

// askAgain puts another plan before the checks of some findings. One that fails has no answer.
func (e *evaluation) askAgain(ctx context.Context, g *group, found []*finding, p plan, surroundings ast.Object) map[*check]ast.Set {
	var checks []*check
	for _, f := range found {
		if !slices.Contains(checks, f.check) {
			checks = append(checks, f.check)
		}
	}
	members := map[*check]ast.Set{}
	answers, _ := e.ask(ctx, g, checks, p, surroundings)
	for _, a := range answers {
		if a.err == nil {
			members[a.check] = ast.NewSet(a.members...)
		}
	}
	return members
}

// untouched reports whether the change leaves alone what a finding names or may
// name. One that names nothing is about the whole unit.
func (e *evaluation) untouched(f *finding) bool {
	if base := e.unit.Prior; len(f.mentions) == 0 {
		return base != nil && len(base.Resources) == len(e.unit.Resources) && !slices.ContainsFunc(e.unit.Resources, e.touched)
	}
	return !f.mayName(e.touched)
}

func (e *evaluation) touched(r *result.Resource) bool {
	return r.Prior == nil || r.Prior.Address != r.Address || e.unit.Prior == nil && r.Action != result.NoOp
}

// mayName reports whether a finding names, or may name, such a resource.
func (f *finding) mayName(such func(*result.Resource) bool) bool {
	return slices.ContainsFunc(slices.Concat(f.mentions, f.namesakes), func(m mention.Mention) bool { return slices.ContainsFunc(m.Resources, such) })
}

// stateShows reports whether state shows all that a check reads as it was before the change.
func (e *evaluation) stateShows(g *group, c *check) bool {
	reads := func(section string) bool { return g.tool.shows(section) && c.shape.Field(section) != nil }
	// The prior state, which stands in for the planned values, has the new addresses already.
	return !slices.ContainsFunc(unrecorded, reads) && (e.unit.Changes.Move == 0 || !reads(plannedValues))
}

// earlierPlan is the plan of the base commit, or else the plan that would leave
// the prior state as it is.
func (e *evaluation) earlierPlan() (plan, error) {
	if e.unit.Prior != nil {
		return convert(e.unit.Prior.Document, e.shape)
	}
	replaced := map[string]*ast.Term{resourceChanges: unchanged(e.plan.changes())}
	if e.shape.Field(plannedValues) != nil {
		shape := &jsonast.Shape{}
		shape.Add([]string{priorState, "values"}, true)
		state, err := convert(e.unit.Document, shape)
		if err != nil {
			return plan{}, err
		}
		replaced[plannedValues] = field(ast.NewTerm(state.Object), priorState, "values")
	}
	return plan{with(e.plan.Object, replaced)}, nil
}

// unchanged turns the changes of resources that exist into no-ops at their old addresses, and drops the others.
func unchanged(changes *ast.Array) *ast.Term {
	noOp := ast.ArrayTerm(ast.StringTerm(string(result.NoOp)))
	var kept []*ast.Term
	changes.Foreach(func(entry *ast.Term) {
		change, before := field(entry, "change"), field(entry, "change", "before")
		switch {
		case isNull(before) || !isNull(field(change, "importing")):
		case field(change, "actions").Equal(noOp):
			kept = append(kept, unmoved(entry))
		default:
			still := with(change.Value.(ast.Object), map[string]*ast.Term{
				"actions": noOp, "after": before, "after_unknown": ast.InternedEmptyObject, "after_sensitive": field(change, "before_sensitive"),
			})
			kept = append(kept, unmoved(ast.NewTerm(with(entry.Value.(ast.Object), map[string]*ast.Term{"change": ast.NewTerm(still)}))))
		}
	})
	return ast.ArrayTerm(kept...)
}

func unmoved(entry *ast.Term) *ast.Term {
	previous, moved := field(entry, "previous_address").Value.(ast.String)
	if !moved {
		return entry
	}
	path, _ := address.Parse(string(previous))
	last := path.Last()
	fields := map[string]*ast.Term{
		"address": ast.NewTerm(previous), "type": ast.StringTerm(last.Type), "name": ast.StringTerm(last.Name),
		"previous_address": nil, "module_address": nil, "index": nil,
	}
	if len(path) > 1 {
		fields["module_address"] = ast.StringTerm(path.Parent().String())
	}
	if name, ok := last.Key.Name(); ok {
		fields["index"] = ast.StringTerm(name)
	} else if number, ok := last.Key.Index(); ok {
		fields["index"] = ast.IntNumberTerm(number)
	}
	return ast.NewTerm(with(entry.Value.(ast.Object), fields))
}

func isNull(t *ast.Term) bool { return t.Equal(ast.InternedNullTerm) }

// with is a shallow copy of an object with some fields set. Nil removes one.
func with(o ast.Object, fields map[string]*ast.Term) ast.Object {
	items := make([][2]*ast.Term, 0, o.Len())
	o.Foreach(func(key, value *ast.Term) {
		if _, set := fields[string(key.Value.(ast.String))]; !set {
			items = append(items, ast.Item(key, value))
		}
	})
	for name, value := range fields {
		if value != nil {
			items = append(items, ast.Item(ast.InternedTerm(name), value))
		}
	}
	return ast.NewObject(items...)
}
