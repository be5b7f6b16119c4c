package planjson

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

const stackFormat = "terraform_stack_change_description"

// Stack is HCP Terraform's description of the plan of one deployment.
type Stack struct {
	Components []*Component
}

// Component is a component instance. Its plan's addresses are relative to it.
type Component struct {
	Address  string
	Complete bool
	Plan     *Plan
}

// placeInStack makes the entry's addresses start with their components, which
// they may or may not do already.
func (e *entry) placeInStack() {
	inner := strings.TrimPrefix(e.Address, e.component+".")
	previous := cmp.Or(e.previousComponent, e.component)
	e.Previous = address.Join(previous, strings.TrimPrefix(cmp.Or(e.Previous, inner), previous+"."))
	e.Address = address.Join(e.component, inner)
}

// stack sorts the changes into components.
func (r *reader) stack() {
	components := map[string]*Component{}
	component := func(text string) *Component {
		if components[text] == nil {
			components[text] = &Component{Address: text, Complete: true, Plan: newPlan()}
		}
		return components[text]
	}
	for _, listed := range rawjson.Elements(r.plan.sections["components"]) {
		path, err := address.Parse(string(rawjson.Text(rawjson.Get(listed, "address"))))
		if err != nil || path.Last().Kind != address.Component {
			r.fail(malformed("one of its components has no address"))
		}
		component(path.String()).Complete = !isFalse(rawjson.Get(listed, "complete"))
	}
	for _, c := range r.plan.Changes {
		split := 1 + slices.IndexFunc(c.Path, func(s address.Step) bool { return s.Kind == address.Component })
		if split == 0 {
			r.fail(malformed("%s belongs to no component", c.Address))
		}
		in := component(c.Path[:split].String())
		c.Path = c.Path[split:]
		c.Address, c.Previous = c.Path.String(), strings.TrimPrefix(c.Previous, in.Address+".")
		in.Plan.Changes = append(in.Plan.Changes, c)
	}
	r.plan.Stack = &Stack{}
	for _, text := range slices.Sorted(maps.Keys(components)) {
		r.plan.Stack.Components = append(r.plan.Stack.Components, components[text])
	}
}

func (p *Plan) checkStack() error {
	components := p.Stack.Components
	idle := len(components) > 0 && !slices.ContainsFunc(components, func(c *Component) bool { return !c.Complete }) &&
		!slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Managed() && c.Action != result.NoOp })
	switch {
	case rawjson.IsTrue(p.sections["interim"]):
		return newError("The Stack plan is unfinished", "is an interim description. Fetch it again once HCP Terraform has finished planning.")
	case strings.HasPrefix(string(rawjson.Text(p.sections["plan_mode"])), "refresh"):
		return newError("The plan is refresh-only", "proposes no changes to judge. Give the description of a normal or destroy plan.")
	case isFalse(p.sections["applyable"]) && !idle:
		return newError("The plan is errored", "is not applyable, so it may be incomplete. Fix the error that HCP Terraform shows and plan again.")
	}
	return nil
}
