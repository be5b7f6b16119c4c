package stack

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/suggest"
)

// offerAttributes adds the names that exist to each error about one that does
// not, such as a misspelt output.
func offerAttributes(diags hcl.Diagnostics, expr hcl.Expression, ctx *hcl.EvalContext) {
	native, ok := expr.(hclsyntax.Expression)
	if !ok || !diags.HasErrors() {
		return
	}
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		for _, d := range diags {
			if d.Summary == "Unsupported attribute" && d.Subject != nil {
				d.Detail += attributeHint(node, *d.Subject, ctx)
			}
		}
		return nil
	})
}

// attributeHint is "" unless the node is the traversal with a step at that range.
func attributeHint(node hclsyntax.Node, at hcl.Range, ctx *hcl.EvalContext) string {
	var steps hcl.Traversal
	var upTo func(int) hcl.Expression
	switch node := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps = node.Traversal
		upTo = func(i int) hcl.Expression { return &hclsyntax.ScopeTraversalExpr{Traversal: steps[:i]} }
	case *hclsyntax.RelativeTraversalExpr:
		steps = node.Traversal
		upTo = func(i int) hcl.Expression {
			return &hclsyntax.RelativeTraversalExpr{Source: node.Source, Traversal: steps[:i]}
		}
	}
	i := slices.IndexFunc(steps, func(step hcl.Traverser) bool { return step.SourceRange() == at })
	if i < 0 {
		return ""
	}
	step, isAttribute := steps[i].(hcl.TraverseAttr)
	if !isAttribute {
		return ""
	}
	object, diags := upTo(i).Value(ctx)
	if diags.HasErrors() || !object.Type().IsObjectType() || values.IsSecret(object) {
		return ""
	}
	return " " + suggest.Hint(step.Name, names(object.Type().AttributeTypes()))
}
