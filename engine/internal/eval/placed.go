package eval

import (
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
)

// Placed is an expression with the place where it is evaluated, such as a
// component's inputs or a block's for_each. Each answer is worked out once. A nil one is no expression.
type Placed struct {
	frame   *Frame
	expr    hcl.Expression
	value   func() cty.Value
	flow    func() *Flow
	partial cty.Value
	sources map[string]*result.Source
}

// Place puts an expression, which may be nil, in the frame.
func (f *Frame) Place(expr hcl.Expression) *Placed {
	if expr == nil {
		return nil
	}
	return &Placed{
		frame: f, expr: expr, sources: map[string]*result.Source{},
		value: sync.OnceValue(func() cty.Value { return f.Value(expr) }), flow: lazily(func() *Flow { return f.Trace(expr) }),
	}
}

// Flow is the expression's flow.
func (p *Placed) Flow() *Flow {
	if p == nil {
		return nil
	}
	return p.flow()
}

// Partial is what is known of the expression's value.
func (p *Placed) Partial(k *Knowledge) cty.Value {
	if p == nil {
		return cty.DynamicVal
	}
	if p.partial == cty.NilVal {
		p.partial = cty.DynamicVal // for whatever leads back here
		p.partial = k.Declared(p.frame, p.expr)
	}
	return p.partial
}

// Source is where a part of the expression's value is written.
func (p *Placed) Source(path []string) *result.Source {
	if p == nil {
		return nil
	}
	return memo(p.sources, pathKey(path), nil, func() *result.Source { return p.frame.Source(p.expr, path) })
}

// iterator says which element of which collection each, or a dynamic block's iterator, stands for.
type iterator struct {
	of  *Placed
	key cty.Value
}
