package eval

import (
	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/engine/result"
)

// Known implements result.Tracer.
func (t *tracer) Known(path result.Path) *result.Partial {
	name, rest := cut(path)
	if name == "" {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	k := &t.knowledge
	k.steps = 0
	var p *result.Partial
	if t.change != nil {
		p = t.module.stored(k, t.module.Tree.Resources[t.name], t.change, path)
	} else {
		p = k.At(known.Argument{Name: name, Written: k.Partial(k.argument(t.frame(), t.block, name, nil))}, rest)
	}
	if p == nil {
		return nil
	}
	return known.AsPlanned(p)
}
