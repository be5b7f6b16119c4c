package eval

import (
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Tracing is what the tracers of one deployment share. They take turns, since
// a value may lead through any of its units.
type Tracing struct {
	mu  sync.Mutex
	top string

	knowledge Knowledge
}

// Link joins a unit's module to the stack around it.
type Link struct {
	*Tracing
	// Component is the unit's address in its deployment.
	Component string
	// Inputs is the object that the stack gives it.
	Inputs *Placed
	// Instances is the source of the for_each of its block, and of the stacks around it.
	Instances func() *result.Source
	// Placeholder is the flow of the for_each, if that is not known.
	Placeholder *Flow
	root        *Scope
}

// Outputs is the flow of the unit's outputs. It is lost until the unit is planned.
func (l *Link) Outputs() *Flow {
	if l.root == nil {
		return &Flow{}
	}
	return l.root.outputFlows()
}

// Unexpanded is the flow of a block whose for_each is not known, given
// that of a placeholder for its instances. Without one it is that of the for_each.
func (f *Frame) Unexpanded(forEach hcl.Expression, placeholder *Flow) *Flow {
	return madeBy(func(e *explanation) {
		e.expression(f, forEach)
		if placeholder != nil {
			e.flow(placeholder)
		}
	})
}

// Supplied is the flow of what a block asks of the world outside the stack.
func (f *Frame) Supplied(name string, block *config.Block) *Flow {
	return madeBy(func(e *explanation) {
		e.write(name)
		e.waitFor(name)
		f.eachArgument(block, nil, e.argument)
	})
}

// tracer follows the arguments of one instance of a block.
type tracer struct {
	*Tracing
	frame func() *Frame
	block *config.Block
	// module and name place the block. The module is nil for a stack's own.
	module *Scope
	name   string
	// change is set for a managed resource.
	change *planjson.Change
}

// Tracer follows a block of a stack.
func (t *Tracing) Tracer(f *Frame, block *config.Block) result.Tracer {
	return &tracer{Tracing: t, frame: func() *Frame { return f }, block: block}
}

// Tracer follows one instance of a named block.
func (s *Scope) Tracer(name string, block *config.Block, key address.Key) result.Tracer {
	return &tracer{s.unit.Link.Tracing, func() *Frame { return s.Instance(name, block, key) }, block, s, name, nil}
}

// ResourceTracer follows the block of a planned resource.
func (s *Scope) ResourceTracer(resource *config.Resource, c *planjson.Change) result.Tracer {
	name := resource.Address()
	return &tracer{s.unit.Link.Tracing, func() *Frame { return s.Instance(name, resource.Block, c.Path.Last().Key) }, resource.Block, s, name, c}
}

// Origin implements result.Tracer.
func (t *tracer) Origin(path result.Path) result.Origin {
	t.mu.Lock()
	defer t.mu.Unlock()
	return (&inquiry{top: t.top}).explain(func(e *explanation) {
		switch {
		case slices.Equal(path, result.Expansion):
			t.expansion(e)
		case slices.Equal(path, result.Triggers):
			e.triggers(t.frame(), t.block)
		case slices.Equal(path, result.Ignored):
			e.ignored(t.block)
		default:
			e.path(t.frame(), t.block, path, t.meta())
		}
	}).origin()
}

func (e *explanation) origin() result.Origin {
	origin := result.Origin{Digest: string(e.sum), External: e.external, Complete: !e.incomplete}
	for _, c := range e.resources {
		origin.Resources = append(origin.Resources, c.Subject)
		e.waitFor(address.Join(c.Subject.Context.Component, c.Subject.Address))
	}
	origin.WaitsFor = slices.Sorted(maps.Keys(e.waits))
	return origin
}

// meta lists what the block has beside its values. In a stack that is outside the config block.
func (t *tracer) meta() []string {
	if t.module == nil {
		return nil
	}
	return metaArguments
}

func (t *tracer) expansion(e *explanation) {
	name, block := t.name, t.block
	for s := t.module; s != nil; s = s.Parent {
		if _, known := s.Keys(name, block); !known {
			e.repetition(s.Frame(), block)
		}
		if s.Parent != nil {
			name, block = "module."+s.Tree.Call.Name, s.Tree.Call.Block
		} else if each := s.unit.Link.Placeholder; each != nil {
			e.flow(each)
		}
	}
}
