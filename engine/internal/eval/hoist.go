package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// hoisted holds the parts of expressions that all instances of a block have in common.
// Without it, element(aws_subnet.a[*].id, count.index) would cost the square of the count.
type hoisted struct {
	exprs  map[hclsyntax.Expression]hclsyntax.Expression
	flows  map[hclsyntax.Expression]*Flow
	splats map[*hclsyntax.SplatExpr]partlyKnown
}

// partlyKnown is a Knowledge's value, with the doubts that making it raised.
type partlyKnown struct {
	value  cty.Value
	doubts int
}

func newHoisted() *hoisted {
	return &hoisted{map[hclsyntax.Expression]hclsyntax.Expression{}, map[hclsyntax.Expression]*Flow{}, map[*hclsyntax.SplatExpr]partlyKnown{}}
}

// hoists reports whether an expression is one that the frame may evaluate many times, and at some cost.
func (f *Frame) hoists(expr hcl.Expression) (hclsyntax.Expression, bool) {
	switch expr.(type) {
	case *hclsyntax.SplatExpr, *hclsyntax.ForExpr, *hclsyntax.FunctionCallExpr, *hclsyntax.ConditionalExpr, *hclsyntax.IndexExpr, *hclsyntax.RelativeTraversalExpr,
		*hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.ParenthesesExpr, *hclsyntax.BinaryOpExpr:
		_, inSplat := f.bound[splatItem]
		node, _ := expr.(hclsyntax.Expression)
		return node, f.hoisted != nil && len(f.bound) > 0 && !inSplat && expr.Range().Filename != ""
	default:
		return nil, false
	}
}

func (f *Frame) varies(expr hcl.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool {
		_, bound := f.bound[t.RootName()]
		return bound || t.RootName() == "count" || t.RootName() == "each"
	})
}

// hoist returns an expression with the same value, in which each part that does not vary is a literal.
func (f *Frame) hoist(expr hclsyntax.Expression) hclsyntax.Expression {
	if _, ok := f.hoists(expr); !ok {
		return expr
	}
	if f.hoisted.exprs[expr] == nil {
		f.hoisted.exprs[expr] = expr // for whatever leads back here
		if f.varies(expr) {
			f.hoisted.exprs[expr] = f.hoistParts(expr)
		} else if v, diags := NewFrame(f.resolver).Evaluate(expr); !diags.HasErrors() {
			f.hoisted.exprs[expr] = &hclsyntax.LiteralValueExpr{Val: v, SrcRange: expr.Range()}
		}
	}
	return f.hoisted.exprs[expr]
}

func (f *Frame) hoistEach(exprs []hclsyntax.Expression) []hclsyntax.Expression {
	all := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		all[i] = f.hoist(expr)
	}
	return all
}

func (f *Frame) hoistParts(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.ConditionalExpr:
		return &hclsyntax.ConditionalExpr{Condition: f.hoist(e.Condition), TrueResult: f.hoist(e.TrueResult), FalseResult: f.hoist(e.FalseResult)}
	case *hclsyntax.IndexExpr:
		return &hclsyntax.IndexExpr{Collection: f.hoist(e.Collection), Key: f.hoist(e.Key)}
	case *hclsyntax.RelativeTraversalExpr:
		return &hclsyntax.RelativeTraversalExpr{Source: f.hoist(e.Source), Traversal: e.Traversal}
	case *hclsyntax.BinaryOpExpr:
		return &hclsyntax.BinaryOpExpr{Op: e.Op, LHS: f.hoist(e.LHS), RHS: f.hoist(e.RHS)}
	case *hclsyntax.TupleConsExpr:
		return &hclsyntax.TupleConsExpr{Exprs: f.hoistEach(e.Exprs)}
	case *hclsyntax.TemplateExpr:
		return &hclsyntax.TemplateExpr{Parts: f.hoistEach(e.Parts)}
	case *hclsyntax.TemplateWrapExpr:
		return f.hoist(e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return f.hoist(e.Expression)
	case *hclsyntax.ObjectConsExpr:
		items := slices.Clone(e.Items)
		for i := range items {
			items[i].ValueExpr = f.hoist(items[i].ValueExpr)
		}
		return &hclsyntax.ObjectConsExpr{Items: items}
	case *hclsyntax.FunctionCallExpr:
		call := &hclsyntax.FunctionCallExpr{Name: e.Name, Args: f.hoistEach(e.Args), ExpandFinal: e.ExpandFinal}
		if name := functionName(e); (name == "element" || name == "lookup") && len(e.Args) > 1 && !e.ExpandFinal && !f.varies(e.Args[0]) {
			if from, diags := f.Evaluate(e.Args[0]); !diags.HasErrors() && !from.IsMarked() && Iterable(from) && from.LengthInt() > 1 {
				return &picking{call, from, from.IsWhollyKnown()}
			}
		}
		return call
	default:
		return expr
	}
}

// picking is a call of element or lookup. A function looks through all of its
// arguments, so it is given a collection of only the element that it wants.
type picking struct {
	*hclsyntax.FunctionCallExpr
	from        cty.Value
	whollyKnown bool
}

// Value implements hcl.Expression.
func (p *picking) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	key, diags := p.Args[1].Value(ctx)
	name, known := Text(key)
	index, isIndex := operand{value: key}.integer()
	var from cty.Value
	switch isLookup, ty := functionName(p.FunctionCallExpr) == "lookup", p.from.Type(); {
	case diags.HasErrors() || !known || isLookup != Keyed(p.from) || ty.IsSetType() || !isLookup && (!isIndex || index < 0):
		return p.FunctionCallExpr.Value(ctx)
	case !isLookup:
		from = cty.TupleVal([]cty.Value{p.from.Index(cty.NumberIntVal(int64(index % p.from.LengthInt())))})
	case !p.whollyKnown:
		return cty.DynamicVal, nil // as lookup has it
	default:
		from = cty.EmptyObjectVal
		if element, missing := hcl.Index(p.from, cty.StringVal(name), nil); !missing.HasErrors() {
			from = cty.ObjectVal(map[string]cty.Value{name: element})
		} else if ty.IsMapType() {
			from = cty.MapValEmpty(ty.ElementType())
		}
	}
	return (&hclsyntax.FunctionCallExpr{Name: p.Name, Args: append(literals(from), p.Args[1:]...)}).Value(ctx)
}

// Trace follows an expression back to what its value is made of. What merely
// chooses, such as a key or a condition, is not among the flow's sources.
func (f *Frame) Trace(expr hcl.Expression) *Flow {
	node, ok := f.hoists(expr)
	if !ok {
		return f.trace(expr)
	}
	if _, isLiteral := f.hoist(node).(*hclsyntax.LiteralValueExpr); !isLiteral || f.varies(node) {
		return f.trace(expr)
	}
	if _, traced := f.hoisted.flows[node]; !traced {
		f.hoisted.flows[node] = NewFrame(f.resolver).trace(expr)
	}
	return f.hoisted.flows[node]
}
