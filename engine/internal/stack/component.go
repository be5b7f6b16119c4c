package stack

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// group is the instances of one component block. Dependencies attach to all of them.
type group struct {
	expansion
	address  address.Address
	units    []*Unit
	prepared bool
}

// holdsUp says why what follows the group is deferred, or is "".
func (g *group) holdsUp() string {
	for _, u := range g.units {
		if u.incomplete != "" {
			return "it follows " + u.Address.String() + ", which " + u.incomplete
		}
	}
	return ""
}

// component takes a block as far as it can go: expanded, handed out to be planned, and done.
func (s *scope) component(block *call) resolved {
	pending := resolved{origin: origin{pending: true}}
	g := s.groups[block.Labels[0]]
	if g == nil {
		e := s.expand(block.forEach, block.Range)
		if e.pending {
			return pending
		}
		g = s.newGroup(block, e)
	}
	if !g.prepared {
		from := s.needs(append(traversals(block.body()...), block.dependsOn...))
		if from.pending {
			return pending
		}
		g.prepared = true
		for i, u := range g.units {
			s.prepare(u, block, g.inside(s.frame, g.instance(i)), from.and(g.origin))
		}
	}
	outputs := make([]cty.Value, len(g.units))
	for i, u := range g.units {
		if !u.finished {
			return pending
		}
		outputs[i] = u.outputs
		values.CollectSecrets(s.options.Secrets, "", u.outputs)
	}
	return resolved{origin: origin{after: []*group{g}}, value: g.gather(outputs)}
}

// instance is that of the group's i-th unit. A group that failed to expand has one unit and no instance.
func (g *group) instance(i int) instance {
	if g.failed {
		return instance{}
	}
	return g.instances[i]
}

func (s *scope) newGroup(block *call, e expansion) *group {
	g := &group{expansion: e, address: child(s.address, address.Component, block.Labels[0], address.Key{})}
	s.groups[block.Labels[0]] = g
	s.addModule(g.address, block)
	g.keepHeld(s.claims.held(g.address))
	if g.failed {
		s.claims.excuse(g.address)
		g.units = []*Unit{s.newUnit(g.address, block)}
	}
	for _, i := range g.instances {
		u := s.newUnit(withKey(g.address, i.key), block)
		u.Waits = cmp.Or(g.deferral(g.address), s.waits)
		if g.unknown {
			u.Link.Placeholder = s.frame.Unexpanded(g.forEach, s.placeholder)
		}
		s.claims.claim(u.Address)
		g.units = append(g.units, u)
	}
	return g
}

// addModule makes a block a subject of module policies, which destruction does not put before them.
func (s *scope) addModule(at address.Address, block *call) {
	if !s.destroy {
		s.Modules = append(s.Modules, &result.Module{
			Address: at.String(), Source: block.source, Version: block.version, Context: s.options.Context, At: block.Block,
			Caller: s.address.String(), CallerRemote: s.downloaded,
		})
	}
}

func (s *scope) newUnit(at address.Address, block *call) *Unit {
	u := &Unit{Address: at, Block: block.Block, Module: block.module, Link: &eval.Link{Tracing: &s.tracing, Component: at.String(), Placeholder: s.placeholder}}
	if u.Link.Instances = s.instancesOf(block); s.destroy {
		u.Fate = Destroy
	}
	s.Units = append(s.Units, u)
	if s.options.Found != nil {
		s.options.Found(u)
	}
	return u
}

// prepare evaluates what a unit is given, and hands it out.
func (s *scope) prepare(u *Unit, block *call, frame *eval.Frame, from origin) {
	s.ready, u.Link.Inputs = append(s.ready, u), frame.Place(block.inputs)
	from = from.and(s.inherited)
	if u.Failed = from.failed || block.broken; !u.Failed && u.Module != nil {
		assigned := s.assign(u, block, frame)
		u.Failed = u.Fate < Delete && !s.giveInputs(u, s.inputsOf(block, frame)) || !assigned
	}
	if i := slices.IndexFunc(u.Providers, func(a Assignment) bool { return a.Waits != "" }); i >= 0 && u.Waits == "" {
		u.Waits = u.Providers[i].Waits
	}
	u.follow(from)
}

func (s *scope) giveInputs(u *Unit, given inputs) bool {
	before := len(s.diags)
	u.Inputs = map[string]cty.Value{}
	for _, variable := range sorted(u.Module.Variables) {
		v := given.get(variable.Name)
		if s.require(variable, given) && (!v.IsNull() || !variable.HasDefault()) {
			u.Inputs[variable.Name] = s.moduleInput(variable, v, given.rangeOf(variable.Name))
		}
	}
	return !given.failed && !s.diags[before:].HasErrors()
}

func (s *scope) moduleInput(variable *config.Variable, v cty.Value, at hcl.Range) cty.Value {
	if holdsProvider(v.Type()) {
		s.errorf(at, "Provider in an input", "A provider instance cannot be an input. Pass it in providers.")
		return cty.DynamicVal
	}
	v, _ = s.fit(variable, v, at)
	return v
}

func holdsProvider(ty cty.Type) bool {
	switch {
	case ty.IsCollectionType():
		return holdsProvider(ty.ElementType())
	case ty.IsObjectType():
		return slices.ContainsFunc(sorted(ty.AttributeTypes()), holdsProvider)
	case ty.IsTupleType():
		return slices.ContainsFunc(ty.TupleElementTypes(), holdsProvider)
	default:
		return ty.IsCapsuleType()
	}
}
