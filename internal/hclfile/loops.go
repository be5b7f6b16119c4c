package hclfile

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// The bounds on one evaluation of a for expression, with those inside it. Three
// short lines can ask for a billion steps, and HCL cannot be interrupted.
const (
	maxSteps    = 500_000
	maxElements = 2_000_000
	// bytesPerElement weighs text against elements.
	bytesPerElement = 64
)

// nest is a for expression with those in its body.
type nest struct {
	outer *hclsyntax.ForExpr
	// costs holds a *cost for each context in which outer is evaluated.
	costs sync.Map
}

type cost struct{ steps, elements atomic.Int64 }

func (c *cost) exceeded() bool { return c.steps.Load() > maxSteps || c.elements.Load() > maxElements }

// metered stands in for a loop's collection or its result, and counts it.
type metered struct {
	*hclsyntax.ParenthesesExpr
	nest         *nest
	starts       bool
	isCollection bool
}

// boundLoops makes the loops below a node fail once they pass the bounds.
func boundLoops(node hclsyntax.Node, src []byte) {
	if !bytes.Contains(src, []byte("for")) {
		return
	}
	nests := map[*hclsyntax.ForExpr]*nest{}
	for _, outer := range loopsIn(node) {
		if nests[outer] == nil {
			nests[outer] = &nest{outer: outer}
			for _, inner := range loopsIn(outer.KeyExpr, outer.ValExpr, outer.CondExpr) {
				nests[inner] = nests[outer]
			}
		}
	}
	wrapped := func(expr hclsyntax.Expression) *hclsyntax.ParenthesesExpr {
		return &hclsyntax.ParenthesesExpr{Expression: expr, SrcRange: expr.Range()}
	}
	for loop, n := range nests {
		loop.CollExpr = metered{ParenthesesExpr: wrapped(loop.CollExpr), nest: n, starts: loop == n.outer, isCollection: true}
		if _, counted := loop.ValExpr.(*hclsyntax.ForExpr); !counted {
			loop.ValExpr = metered{ParenthesesExpr: wrapped(loop.ValExpr), nest: n}
		}
	}
}

// loopsIn lists each loop before those inside it.
func loopsIn(nodes ...hclsyntax.Node) []*hclsyntax.ForExpr {
	var loops []*hclsyntax.ForExpr
	for _, node := range nodes {
		if node == nil {
			continue
		}
		_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
			if loop, ok := node.(*hclsyntax.ForExpr); ok {
				loops = append(loops, loop)
			}
			return nil
		})
	}
	return loops
}

// Value implements hcl.Expression.
func (m metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if m.starts {
		m.nest.costs.Store(ctx, &cost{})
	}
	spent := m.nest.costIn(ctx)
	if !spent.exceeded() {
		value, diags := m.Expression.Value(ctx)
		if plain, _ := value.Unmark(); !m.isCollection {
			spent.weigh(plain)
		} else if hasElements(plain) {
			spent.steps.Add(int64(plain.LengthInt()))
		}
		if !spent.exceeded() {
			return value, diags
		}
	}
	return cty.DynamicVal, Errorf(m.nest.outer.SrcRange, loopTooLarge,
		"This for expression, with those in it, is past the limit of %d steps or %d elements made. "+
			"Go through smaller collections, or look values up in a map.", maxSteps, maxElements)
}

// UnwrapExpression lets hcl.UnwrapExpression reach what was written.
func (m metered) UnwrapExpression() hcl.Expression { return m.Expression }

func hasElements(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

func (c *cost) weigh(v cty.Value) {
	v, _ = v.Unmark()
	c.elements.Add(1)
	switch {
	case hasElements(v):
		for elements := v.ElementIterator(); !c.exceeded() && elements.Next(); {
			_, element := elements.Element()
			c.weigh(element)
		}
	case v.Type() == cty.String && v.IsKnown() && !v.IsNull():
		c.elements.Add(int64(len(v.AsString()) / bytesPerElement))
	}
}

func (n *nest) costIn(ctx *hcl.EvalContext) *cost {
	for ; ; ctx = ctx.Parent() {
		if spent, ok := n.costs.Load(ctx); ok {
			return spent.(*cost)
		}
		if ctx == nil {
			return &cost{} // A part of the loop is being evaluated by itself.
		}
	}
}
