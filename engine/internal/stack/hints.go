package stack

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/suggest"
)

// attributeHint offers the names that exist for an error about one that does
// not, such as a misspelt output. For any other it is "".
func attributeHint(d *hcl.Diagnostic) string {
	if d.Summary != "Unsupported attribute" || d.Subject == nil {
		return ""
	}
	var steps hcl.Traversal
	var upTo func(int) hcl.Expression
	switch node := d.Expression.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps = node.Traversal
		upTo = func(i int) hcl.Expression { return &hclsyntax.ScopeTraversalExpr{Traversal: steps[:i]} }
	case *hclsyntax.RelativeTraversalExpr:
		steps = node.Traversal
		upTo = func(i int) hcl.Expression {
			return &hclsyntax.RelativeTraversalExpr{Source: node.Source, Traversal: steps[:i]}
		}
	}
	i := slices.IndexFunc(steps, func(step hcl.Traverser) bool { return step.SourceRange() == *d.Subject })
	if i < 0 {
		return ""
	}
	step, isAttribute := steps[i].(hcl.TraverseAttr)
	if !isAttribute {
		return ""
	}
	object, diags := upTo(i).Value(d.EvalContext)
	if diags.HasErrors() || !object.Type().IsObjectType() || values.IsSecret(object) {
		return ""
	}
	return " " + suggest.Hint(step.Name, names(object.Type().AttributeTypes()))
}
