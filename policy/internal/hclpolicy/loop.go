package hclpolicy

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// loop is a for expression. One undecided element makes its result unknown, but
// policies mostly ask whether that is empty, which the other elements may settle.
type loop struct{ *hclsyntax.ForExpr }

// bounds marks the unknown result of a loop with how many elements it has.
type bounds struct {
	of          *hclsyntax.ForExpr
	least, most int
}

// Value implements hcl.Expression.
func (n loop) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	collection := evaluate(n.CollExpr, ctx)
	if !collection.diags.HasErrors() && (mayLack(collection.value) || n.KeyVar != "" && hasNoOrder(collection.value)) {
		return unknownFrom(collection.value), nil
	}
	node := *n.ForExpr
	if node.CollExpr = collection; n.CondExpr == nil || n.KeyExpr != nil {
		return node.Value(ctx)
	}
	count := &tally{Expression: n.CondExpr, variable: n.ValVar}
	node.CondExpr = count
	value, diags := node.Value(ctx)
	elements, marks := collection.value.Unmark()
	if value.IsKnown() || diags.HasErrors() || !elements.IsKnown() {
		return value, diags
	}
	if _, shrinks := markOf[mayShrink](marks); shrinks {
		count.kept = min(count.kept, 1)
	}
	return value.Mark(bounds{n.ForExpr, count.kept, elements.LengthInt() - count.dropped}), diags
}

// tally is a loop's condition, and counts the elements that it decides.
type tally struct {
	hclsyntax.Expression
	variable      string
	kept, dropped int
}

// Value implements hcl.Expression.
func (t *tally) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := t.Expression.Value(ctx)
	switch bare, _ := value.Unmark(); {
	case ctx.Variables[t.variable].Type() == cty.DynamicPseudoType && !ctx.Variables[t.variable].IsKnown():
		// HCL first tries the condition on a placeholder, which is no element.
	case bare == cty.True:
		t.kept++
	case bare == cty.False:
		t.dropped++
	}
	return value, diags
}

// boundsOf needs the expression too, since whatever is computed from a loop's result has its mark.
func boundsOf(x hclsyntax.Expression, value cty.Value) (bounds, bool) {
	switch x := hclfile.Written(x).(type) {
	case *reference:
		if x.local != nil && len(x.Rest) == 0 {
			return boundsOf(x.local.compiled.Expression, value)
		}
	case loop:
		for mark := range value.Marks() {
			if b, ok := mark.(bounds); ok && b.of == x.ForExpr {
				return b, true
			}
		}
	}
	return bounds{}, false
}

func between(least, most int) cty.Value {
	return cty.UnknownVal(cty.Number).Refine().NotNull().NumberRangeInclusive(cty.NumberIntVal(int64(least)), cty.NumberIntVal(int64(most))).NewValue()
}
