package stack

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// embedding is the instances of one stack block.
type embedding struct {
	expansion
	scopes []*scope
}

func (s *scope) embed(block *call) resolved {
	e := s.embeddings[block.Labels[0]]
	if e == nil {
		if e = s.newEmbedding(block); e == nil {
			return resolved{origin: origin{pending: true}}
		}
		s.embeddings[block.Labels[0]] = e
	}
	if block.embedded == nil || e.failed {
		return resolved{origin: origin{failed: e.failed}, value: cty.DynamicVal}
	}
	from := e.origin
	var each []cty.Value
	for _, inner := range e.scopes {
		// Depending on a stack means depending on all of its components.
		for _, d := range inner.declarations() {
			if d.Kind == ref.Component || d.Kind == ref.Stack {
				from = from.and(inner.resolve(d).origin)
			}
		}
		outputs := inner.result()
		from, each = from.and(outputs.origin), append(each, outputs.value)
	}
	return resolved{origin: from, value: e.gather(each)}
}

// newEmbedding returns nil until all that the block needs is planned.
func (s *scope) newEmbedding(block *call) *embedding {
	from := s.needs(traversals(block.inputs))
	order := s.needs(block.dependsOn)
	if from.pending || order.pending {
		return nil
	}
	e := &embedding{expansion: s.expand(block.forEach, block.Range)}
	if e.pending {
		return nil
	}
	at := child(s.address, address.Stack, block.Labels[0], address.Key{})
	s.addModule(at, block)
	e.keepHeld(s.claims.held(at))
	if e.failed = e.failed || block.broken; e.failed {
		s.claims.excuse(at)
		s.prepare(s.newUnit(at, block), block, s.frame, e.origin)
	}
	if e.failed || block.embedded == nil {
		return e
	}
	for _, i := range e.instances {
		inner := s.enter(withKey(at, i.key), block, e.inside(s.frame, i), from.and(e.origin))
		inner.inherited = s.inherited.and(order).and(e.origin)
		inner.waits = cmp.Or(e.deferral(at), s.waits)
		if e.unknown {
			inner.placeholder = s.frame.Unexpanded(e.forEach, s.placeholder)
		}
		e.scopes = append(e.scopes, inner)
	}
	return e
}

// enter starts an instance of an embedded stack, and sets its variables.
func (s *scope) enter(at address.Address, block *call, frame *eval.Frame, from origin) *scope {
	inner := s.newScope(block.embedded, at)
	inner.destroy, inner.inputs, inner.placeholder = s.destroy, frame.Place(block.inputs), s.placeholder
	inner.around = s.instancesOf(block)
	s.claims.entered[at.String()] = inner
	given := inputs{failed: true}
	if !from.failed {
		given = s.inputsOf(block, frame)
	}
	for _, variable := range sorted(inner.variables) {
		from.failed = !s.require(variable, given)
		inner.setVariable(variable, given.get(variable.Name), given.rangeOf(variable.Name), from)
	}
	return inner
}
