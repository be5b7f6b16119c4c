package stack

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// claims tracks which modules of the state some block stands for.
type claims struct {
	modules []address.Address
	// units holds the claimed modules, and entered the instances of embedded stacks.
	units   map[string]bool
	entered map[string]*scope
	// excused are blocks that failed, whose instances are therefore not known.
	excused []address.Address
}

func newClaims(modules []address.Address) claims {
	return claims{modules: modules, units: map[string]bool{}, entered: map[string]*scope{}}
}

// asModule is an address as a state file has it.
func asModule(at address.Address) address.Address {
	module := slices.Clone(at)
	for i := range module {
		module[i].Kind = address.Module
	}
	return module
}

// matches reports whether a module is, or is inside, what the pattern names.
// A missing or unknown key stands for any.
func matches(pattern, module address.Address) bool {
	return len(module) >= len(pattern) && slices.EqualFunc(pattern, module[:len(pattern)], func(p, m address.Step) bool {
		return p.Name == m.Name && (p.Key == m.Key || p.Key.IsNone() || p.Key.IsUnknown())
	})
}

// held lists the instances in state that a pattern names.
func (c *claims) held(pattern address.Address) []address.Address {
	found := map[string]address.Address{}
	for _, module := range c.modules {
		if matches(pattern, module) {
			at := slices.Clone(pattern)
			for i := range at {
				at[i].Key = module[i].Key
			}
			found[at.String()] = at
		}
	}
	return sorted(found)
}

func (c *claims) claim(at address.Address)  { c.units[asModule(at).String()] = true }
func (c *claims) excuse(at address.Address) { c.excused = append(c.excused, at) }

func (c *claims) taken(at address.Address) bool {
	return c.units[asModule(at).String()] || c.entered[at.String()] != nil
}

// unclaimed reports what is in state and in no block. Terraform does not take that for a deletion.
func (r *Run) unclaimed() hcl.Diagnostics {
	var diags hcl.Diagnostics
	reported := map[string]bool{}
	for _, module := range r.claims.modules {
		if slices.ContainsFunc(r.claims.excused, func(at address.Address) bool { return matches(at, module) }) {
			continue
		}
		if s, at := r.orphan(module); s != nil && !reported[at.String()] {
			reported[at.String()] = true
			diags = diags.Extend(s.reportOrphan(at))
		}
	}
	return diags
}

// orphan finds the stack in which a module's claim is missing, if it is.
func (r *Run) orphan(module address.Address) (*scope, address.Address) {
	s := r.scopes[0]
	for i, step := range module {
		if r.claims.units[module[:i+1].String()] {
			return nil, nil
		}
		at := child(s.address, address.Stack, step.Name, step.Key)
		if inner := r.claims.entered[at.String()]; inner != nil && i < len(module)-1 {
			s = inner
			continue
		}
		if s.stacks[step.Name] == nil {
			at = child(s.address, address.Component, step.Name, step.Key)
		}
		return s, at
	}
	return nil, nil
}

func (s *scope) reportOrphan(at address.Address) hcl.Diagnostics {
	last := at.Last()
	where, source, argument := s.first, `"..." # the source that it had`, "providers = { ... } # the providers that it had"
	block := s.components[last.Name]
	if last.Kind == address.Stack {
		block, argument = s.stacks[last.Name], "inputs    = { ... } # the inputs that it had"
	}
	if block != nil {
		where, source = block.Range, fmt.Sprintf("%q", block.source)
	}
	return hclfile.Errorf(where, "Instance in state that no block claims",
		"%s holds resources, and no block stands for it. Declare it again, or add this to delete them:\n\n"+
			"removed {\n  from      = %s\n  source    = %s\n  %s\n}", at, address.Address{last}, source, argument)
}
