package hclpolicy

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// unordered marks a list whose members are known from the code, and whose order only the apply decides.
type unordered struct{ hole *hole }

func hasNoOrder(v cty.Value) bool {
	bare, marks := v.Unmark()
	_, marked := markOf[unordered](marks)
	return marked && isList(bare) && bare.LengthInt() > 1
}

// ignoresOrder lists the functions whose result has the same members in any order of their lists.
var ignoresOrder = strings.Fields(`core::alltrue core::anytrue core::compact core::concat core::contains core::distinct core::flatten core::keys
	core::length core::merge core::setintersection core::setsubtract core::setunion core::sort core::toset core::values`)

// indexing is a look-up by position, other than in a reference.
type indexing struct{ *hclsyntax.ParenthesesExpr }

// byPosition wraps an expression that may be one.
func byPosition(x hclsyntax.Expression) hclsyntax.Expression {
	var steps hcl.Traversal
	switch x := x.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps = x.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		steps = x.Traversal
	}
	if _, computed := x.(*hclsyntax.IndexExpr); !computed && !slices.ContainsFunc(steps, isPosition) {
		return x
	}
	return indexing{&hclsyntax.ParenthesesExpr{Expression: x, SrcRange: x.Range()}}
}

func isPosition(step hcl.Traverser) bool {
	index, ok := step.(hcl.TraverseIndex)
	return ok && index.Key.Type() == cty.Number
}

// Value implements hcl.Expression.
func (n indexing) Value(ctx *hcl.EvalContext) (value cty.Value, diags hcl.Diagnostics) {
	var steps hcl.Traversal
	switch x := n.Expression.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		value, diags = x.Traversal[:1].TraverseAbs(ctx)
		steps = x.Traversal[1:]
	case *hclsyntax.RelativeTraversalExpr:
		value, diags = x.Source.Value(ctx)
		steps = x.Traversal
	case *hclsyntax.IndexExpr:
		collection, node := evaluate(x.Collection, ctx), *x
		if hasNoOrder(collection.value) {
			return unknownFrom(collection.value), collection.diags
		}
		node.Collection = collection
		return node.Value(ctx)
	}
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	return traverse(value, steps)
}

func traverse(value cty.Value, steps hcl.Traversal) (_ cty.Value, diags hcl.Diagnostics) {
	for _, step := range steps {
		if isPosition(step) && hasNoOrder(value) {
			return unknownFrom(value), nil
		}
		if value, diags = step.TraversalStep(value); diags.HasErrors() {
			return cty.DynamicVal, diags
		}
	}
	return value, nil
}
