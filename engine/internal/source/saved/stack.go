package saved

import (
	"cmp"
	"slices"
	"time"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/suggest"
)

// describeStack makes a unit of each component instance in HCP Terraform's
// description, which does not say which deployment it is of.
func (s saved) describeStack() (*result.Deployment, source.Diagnostics) {
	diags := s.refusal(s.Check(nil))
	if diags.Failed() {
		return nil, diags
	}
	if len(s.target.Deployments) > 1 {
		return nil, append(diags, result.Errorf(s.at, "Too many deployments", "%s describes one deployment. Name that one with --deployment.", s.name))
	}
	base := s.describe(nil)
	d := &result.Deployment{Context: base.Context, At: s.at}
	if len(s.target.Deployments) == 1 {
		d.Context.Deployment = s.target.Deployments[0]
	}
	var written []*stack.Unit
	if s.target.Dir == "" {
		diags.Add(result.Notef(s.at, "Only the resources were judged",
			"%s holds neither provider values nor module sources. Give the stack's PATH too.", s.name))
	} else if written, diags = s.evaluateStack(d, base); diags.Failed() {
		return nil, diags
	}
	for _, component := range s.Stack.Components {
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
	d.StateKey = source.StateKey(false, "deployment", d.Context.Deployment)
	return d, diags
}

// evaluateStack adds the providers and components in the stack's files, with
// every output unknown, and returns its units.
func (s saved) evaluateStack(d *result.Deployment, base subjects.Unit) ([]*stack.Unit, source.Diagnostics) {
	loader := s.target.Loader(false)
	loaded, problems := stack.Load(loader, base.BaseDir, nil)
	overrides, more := s.target.Overrides()
	diags := append(source.Unread(loader, loaded.Trees()...), hclfile.Diagnostics(problems.Extend(more))...)
	if diags.Failed() {
		return nil, diags
	}
	names := loaded.Deployments()
	if len(names) == 1 {
		d.Context.Deployment = cmp.Or(d.Context.Deployment, names[0])
	}
	where := *d.Context
	if where.Deployment = cmp.Or(where.Deployment, names[0]); !slices.Contains(names, where.Deployment) {
		diags.Add(result.Errorf(s.at, "No such deployment", "The stack has no deployment %q. %s", where.Deployment, suggest.Hint(where.Deployment, names)))
		return nil, diags
	}
	installed := map[string]stack.Installed{}
	for name, version := range base.Versions {
		installed[name] = stack.Installed{Version: version}
	}
	run := loaded.Deploy(stack.Options{
		Context: &where, Secrets: s.target.Secrets, Functions: s.target.Functions(time.Time{}),
		Overrides: overrides, Providers: installed, AllowUnset: true, HasState: true,
	})
	run.FinishUnplanned()
	if d.Context.Deployment == "" {
		diags.Add(result.Notef(s.at, "Only the resources were judged",
			"%s does not say which deployment it is of. Name it with --deployment to have its providers and components judged too.", s.name))
		return run.Units, diags
	}
	diags.Add(slices.DeleteFunc(run.Diagnostics(), func(d result.Diagnostic) bool { return d.Severity == result.SeverityNote })...)
	d.At, d.Providers, d.Modules = run.At, run.Providers, run.Modules
	return run.Units, diags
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
