package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/suggest"
)

// describeStack makes a unit of each component instance in HCP Terraform's
// description, which does not say which deployment it is of.
func (s *saved) describeStack() {
	if len(s.target.Deployments) > 1 {
		s.add(result.Errorf(s.at, "Too many deployments", "%s describes one deployment. Name that one with --deployment.", s.name))
		return
	}
	base := s.describe(nil)
	d := &result.Deployment{Context: base.Context, At: s.at}
	if len(s.target.Deployments) == 1 {
		d.Context.Deployment = s.target.Deployments[0]
	}
	var written []*stack.Unit
	if s.target.Dir == "" {
		s.add(result.Notef(s.at, "Only the resources were judged",
			"%s holds neither provider values nor module sources. Give the stack's PATH too.", s.name))
	} else if written = s.evaluateStack(d, base); result.HasErrors(s.plan.Diagnostics) {
		return
	}
	for _, component := range s.read.Stack.Components {
		planned, unknown := subjects.Build(component.Plan, describeComponent(base, component, written))
		if !component.Complete && planned.Status == result.Planned {
			planned.Status, planned.Reason = result.Deferred, "HCP Terraform has not planned all of it"
		}
		d.Units = append(d.Units, planned)
		for _, provider := range unknown {
			if provider.Context = d.Context; !slices.ContainsFunc(d.Providers, func(p *result.Provider) bool { return p.Source == provider.Source }) {
				d.Providers = append(d.Providers, provider)
			}
		}
	}
	s.plan.Deployments = []*result.Deployment{d}
}

// evaluateStack adds the providers and components in the stack's files, with
// every output unknown, and returns its units.
func (s *saved) evaluateStack(d *result.Deployment, base subjects.Unit) []*stack.Unit {
	loader := s.target.loader(false)
	loaded, diags := stack.Load(loader, base.BaseDir, nil)
	overrides, more := s.target.overrides(loader)
	if s.add(hclfile.Diagnostics(diags.Extend(more))...); result.HasErrors(s.plan.Diagnostics) {
		return nil
	}
	names := loaded.Deployments()
	if len(names) == 1 {
		d.Context.Deployment = cmp.Or(d.Context.Deployment, names[0])
	}
	where := *d.Context
	if where.Deployment = cmp.Or(where.Deployment, names[0]); !slices.Contains(names, where.Deployment) {
		s.add(result.Errorf(s.at, "No such deployment", "The stack has no deployment %q. %s", where.Deployment, suggest.Hint(where.Deployment, names)))
		return nil
	}
	installed := map[string]stack.Installed{}
	for source, version := range base.Versions {
		installed[source] = stack.Installed{Version: version}
	}
	run := loaded.Deploy(stack.Options{
		Context: &where, Secrets: s.options.Secrets, Functions: s.target.functions(time.Time{}),
		Overrides: overrides, Providers: installed, AllowUnset: true, HasState: true,
	})
	run.FinishUnplanned()
	if d.Context.Deployment == "" {
		s.add(result.Notef(s.at, "Only the resources were judged",
			"%s does not say which deployment it is of. Name it with --deployment to have its providers and components judged too.", s.name))
		return run.Units
	}
	s.add(slices.DeleteFunc(run.Diagnostics(), func(d result.Diagnostic) bool { return d.Severity == result.SeverityNote })...)
	d.At, d.Providers, d.Modules = run.At, run.Providers, run.Modules
	return run.Units
}

// describeComponent adds what the stack's files say of a component instance, if anything.
func describeComponent(unit subjects.Unit, component *planjson.Component, written []*stack.Unit) subjects.Unit {
	where := *unit.Context
	where.Component, unit.Context = component.Address, &where
	i := slices.IndexFunc(written, func(u *stack.Unit) bool { return u.Address.String() == component.Address })
	exact := i >= 0 && where.Deployment != ""
	if !exact {
		i = slices.IndexFunc(written, func(u *stack.Unit) bool { return u.Address.Static().String() == address.StripKeys(component.Address) })
	}
	if i < 0 {
		return unit
	}
	u := written[i]
	unit.Tree, unit.At = u.Module, u.Block
	if exact {
		unit.Variables, unit.Providers = u.Inputs, map[string]*result.Provider{}
		for _, assigned := range slices.Concat(u.Surplus, u.Providers) {
			if assigned.ProviderInstance != nil {
				unit.Providers[assigned.String()] = assigned.Subject
			}
		}
	} else {
		// The values of another instance or deployment say nothing about this one.
		unit.Providers = map[string]*result.Provider{}
	}
	return unit
}
