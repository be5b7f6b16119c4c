package eval

import (
	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/credential"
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
		p = k.At(known.Argument{Name: name, Written: k.Partial(t.argument(name))}, rest)
	}
	if p == nil {
		return nil
	}
	if k.Secrets != nil {
		credential.InArgument("", nil, name, known.Sketch(p), func(_ string, f credential.Found) { k.Secrets.Add(f.Text) })
	}
	return known.AsPlanned(p)
}
