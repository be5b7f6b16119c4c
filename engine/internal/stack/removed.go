package stack

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// checkRemoved compares removed blocks with the blocks that remain.
func (c *componentFiles) checkRemoved() hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, r := range c.removed {
		diags = diags.Extend(c.checkRemoval(r))
	}
	return diags
}

func (c *componentFiles) checkRemoval(r *removed) hcl.Diagnostics {
	holder, last := c, r.from[len(r.from)-1]
	for i := 1; i < len(r.from)-1; i += 2 {
		block := holder.stacks[r.from[i].Name]
		if block == nil {
			return hclfile.Errorf(r.Range, "Removal inside a stack that is gone", "There is no stack %q. Remove that stack as a whole.", r.from[i].Name)
		}
		if holder = block.embedded; holder == nil {
			return nil
		}
	}
	remaining := holder.components[last.Name]
	if r.ofStack() {
		remaining = holder.stacks[last.Name]
	}
	switch {
	case remaining == nil:
	case last.Key == nil:
		return hclfile.Errorf(r.Range, "Removed block for something that remains",
			"%s %q is still declared at %s:%d. Delete that block, or name one of its instances.",
			remaining.Type, last.Name, remaining.Range.Filename, remaining.Range.Start.Line)
	case sourceOf(c, r.call) != sourceOf(holder, remaining):
		return hclfile.Errorf(r.Attribute("source").Range, "Removed block with another source",
			"%s %q still has the source %q. Use the same here.", remaining.Type, last.Name, remaining.source)
	}
	return nil
}

func sourceOf(c *componentFiles, block *call) string {
	if config.IsLocal(block.source) {
		return config.JoinSource(c.dir, block.source)
	}
	return path.Clean(block.source)
}

// startRemovals takes up the removed blocks that have not been, and reports
// whether there were any. They come last, since nothing depends on them and
// they may not claim what a component has.
func (r *Run) startRemovals() bool {
	started := false
	for _, s := range slices.Clone(r.scopes) {
		if !s.removing {
			s.removing = true
			for _, block := range s.removed {
				s.remove(block)
				started = true
			}
		}
	}
	return started
}

func (s *scope) remove(block *removed) {
	from := s.needs(traversals(append(block.keys(), block.body()...)...))
	e := s.expand(block.forEach, block.Range)
	if from = from.and(e.origin); from.failed {
		s.claims.excuse(s.target(block, nil))
		return
	}
	for _, i := range e.instances {
		target := s.target(block, e.inside(s.frame, i))
		s.Removals = append(s.Removals, result.Removal{
			From: target.String(), Forget: !block.destroy && !block.ofStack(), At: hclfile.Position(block.Range),
		})
		if !s.options.HasState {
			s.diags = s.diags.Extend(hclfile.Warningf(block.Range, "Removal was not checked",
				"Without state, what this removed block deletes or forgets was not checked. Give --state, or --base to compare with an earlier commit."))
		}
		for _, at := range s.claims.held(target) {
			s.removeInstance(at, target, block, e.inside(s.frame, i), from)
		}
	}
}

// target evaluates from. Without a frame, or after an error, a key is unknown.
func (s *scope) target(block *removed, frame *eval.Frame) address.Address {
	at := s.address
	for i := 0; i < len(block.from); i += 2 {
		var key address.Key
		if expr := block.from[i+1].Key; expr != nil {
			key = s.key(expr, frame)
		}
		at = child(at, address.Kind(block.from[i].Name), block.from[i+1].Name, key)
	}
	return at
}

func (s *scope) key(expr hcl.Expression, frame *eval.Frame) address.Key {
	if frame == nil {
		return address.UnknownKey()
	}
	v, _ := s.compute(expr, frame)
	v, err := convert.Convert(v, cty.String)
	if err != nil || v.IsNull() || values.IsSecret(v) {
		s.errorf(expr.Range(), "Invalid instance key", "The key must be a string that is neither null nor sensitive.")
	} else if v.IsKnown() {
		return address.StringKey(v.AsString())
	}
	return address.UnknownKey()
}

func (s *scope) removeInstance(at, target address.Address, block *removed, frame *eval.Frame, from origin) {
	waits := s.waits
	unsure := slices.ContainsFunc(target[len(s.address):], func(step address.Step) bool { return step.Key.IsUnknown() })
	if unsure {
		waits = "the instance that its removed block names " + from.cause()
	}
	switch taken := s.claims.taken(at); {
	case taken && unsure:
	case taken:
		s.errorf(block.Range, "Instance is claimed twice", "Another block also stands for %s. Take it out of one of them.", at)
	case block.ofStack() && block.embedded != nil:
		inner := s.enter(at, block.call, frame, from)
		inner.destroy, inner.waits = true, waits
	default:
		s.claims.claim(at)
		u := s.newUnit(at, block.call)
		u.Fate, u.Waits = Delete, waits
		if !block.destroy {
			u.Fate = Forget
		}
		s.prepare(u, block.call, frame, from)
	}
}
