package hclpolicy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/pieces"
)

// stopped is the summary of the error that ends a cancelled evaluation.
const stopped = "Policy stopped"

// isLimit reports an error that says nothing of the subject, and so must not be caught.
func isLimit(diags hcl.Diagnostics) bool {
	return slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool {
		call, ok := d.Extra.(hclsyntax.FunctionCallDiagExtra)
		return d.Summary == stopped || hclfile.IsLimit(d) || ok && funcs.IsLimit(call.FunctionCallError())
	})
}

// evaluated hands HCL an operand that is computed already, so that it can do the rest.
type evaluated struct {
	hclsyntax.Expression
	value cty.Value
	diags hcl.Diagnostics
}

func evaluate(x hclsyntax.Expression, ctx *hcl.EvalContext) evaluated {
	value, diags := x.Value(ctx)
	return evaluated{x, value, diags}
}

// Value implements hcl.Expression.
func (v evaluated) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return v.value, v.diags }

func (v evaluated) is(b bool) bool { return len(v.diags) == 0 && v.value == cty.BoolVal(b) }

func (v evaluated) undecided() bool { return !v.diags.HasErrors() && !v.value.IsKnown() }

func operator(node *hclsyntax.BinaryOpExpr) hclsyntax.Expression {
	switch node.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		return logic{node}
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		return equality{node}
	}
	return ordering{node}
}

func withOperands(node *hclsyntax.BinaryOpExpr, left, right evaluated) *hclsyntax.BinaryOpExpr {
	return &hclsyntax.BinaryOpExpr{LHS: left, Op: node.Op, RHS: right, SrcRange: node.SrcRange}
}

// logic is && or ||.
type logic struct{ *hclsyntax.BinaryOpExpr }

// Value implements hcl.Expression.
func (n logic) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	decisive := n.Op == hclsyntax.OpLogicalOr
	left := evaluate(n.LHS, ctx)
	if left.is(decisive) {
		return left.value, nil
	}
	right := evaluate(n.RHS, ctx)
	if left.is(!decisive) && (right.is(true) || right.is(false)) {
		return right.value, nil
	}
	value, diags := withOperands(n.BinaryOpExpr, left, right).Value(ctx)
	// The unknown may yet settle it, so a try around it must not take its default.
	if diags.HasErrors() && !isLimit(diags) && (left.undecided() || right.undecided()) {
		return cty.UnknownVal(cty.Bool).WithSameMarks(left.value, right.value), nil
	}
	return value, diags
}

// negation is !.
type negation struct{ *hclsyntax.UnaryOpExpr }

// Value implements hcl.Expression.
func (n negation) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	operand := evaluate(n.Val, ctx)
	if operand.is(true) || operand.is(false) {
		return cty.BoolVal(operand.is(false)), nil
	}
	node := *n.UnaryOpExpr
	node.Val = operand
	return node.Value(ctx)
}

// equality is == or !=.
type equality struct{ *hclsyntax.BinaryOpExpr }

// Value implements hcl.Expression.
func (n equality) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	left, right := evaluate(n.LHS, ctx), evaluate(n.RHS, ctx)
	if left.diags.HasErrors() || right.diags.HasErrors() {
		return cty.UnknownVal(cty.Bool), slices.Concat(left.diags, right.diags)
	}
	same := equal(left.value, right.value)
	if n.Op == hclsyntax.OpNotEqual {
		return same.Not(), nil
	}
	return same, nil
}

// equal also uses what is known of a text that has holes.
func equal(a, b cty.Value) cty.Value {
	if isText(a) && isText(b) {
		return cty.BoolVal(a.AsString() == b.AsString())
	}
	if a.Type() == cty.Bool && b.Type() == cty.Bool && isPlain(a) && isPlain(b) {
		return cty.BoolVal(a == b)
	}
	if (a.HasMark(absent{}) || b.HasMark(absent{})) && isBlank(a) && isBlank(b) {
		return cty.True
	}
	if answer, known := sameIdentity(a, b); known {
		return cty.BoolVal(answer)
	}
	if shapesMayDiffer(a, b) {
		return cty.UnknownVal(cty.Bool).WithSameMarks(unknownFrom(a), unknownFrom(b))
	}
	same := a.Equals(b)
	if same.IsKnown() {
		return same
	}
	if x, ok := piecesOf(a); ok {
		if y, ok := piecesOf(b); ok {
			if answer, known := pieces.Equal(x, y); known {
				return cty.BoolVal(answer)
			}
		}
	}
	return same
}

// absent marks an alias or a version that is not there. It equals both null and "":
// published policies test for either, and a filter with the other one would pass unchecked.
type absent struct{}

func isBlank(v cty.Value) bool {
	v, _ = v.Unmark()
	return v.IsNull() || isText(v) && v.AsString() == ""
}

func isPlain(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && !v.IsMarked() }

func isText(v cty.Value) bool { return v.Type() == cty.String && isPlain(v) }

// ordering is any other binary operator. Only comparisons of numbers are done here: of known ones for speed, and of
// the others because cty leaves it open if a bound is met exactly.
type ordering struct{ *hclsyntax.BinaryOpExpr }

// Value implements hcl.Expression.
func (n ordering) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	left, right := evaluate(n.LHS, ctx), evaluate(n.RHS, ctx)
	if a, b := left.value, right.value; len(left.diags)+len(right.diags) == 0 && a.Type() == cty.Number && b.Type() == cty.Number && isPlain(a) && isPlain(b) {
		switch n.Op {
		case hclsyntax.OpGreaterThan:
			return a.GreaterThan(b), nil
		case hclsyntax.OpLessThan:
			return a.LessThan(b), nil
		case hclsyntax.OpGreaterThanOrEqual:
			return a.GreaterThanOrEqualTo(b), nil
		case hclsyntax.OpLessThanOrEqual:
			return a.LessThanOrEqualTo(b), nil
		}
	}
	value, diags := withOperands(n.BinaryOpExpr, left, right).Value(ctx)
	if !value.IsKnown() && !diags.HasErrors() && value.Type() == cty.Bool {
		if holds, known := n.atBounds(left.value, right.value); known {
			return holds.WithSameMarks(value), diags
		}
	}
	return value, diags
}

// atBounds compares two numbers where they are furthest apart, in each direction.
func (n ordering) atBounds(a, b cty.Value) (cty.Value, bool) {
	var least, most [2]cty.Value
	for i, v := range []cty.Value{a, b} {
		if v, _ = v.Unmark(); v.Type() != cty.Number || !v.Range().DefinitelyNotNull() {
			return cty.NilVal, false
		}
		least[i], _ = v.Range().NumberLowerBound()
		most[i], _ = v.Range().NumberUpperBound()
	}
	one, err := n.Op.Impl.Call([]cty.Value{least[0], most[1]})
	other, otherErr := n.Op.Impl.Call([]cty.Value{most[0], least[1]})
	return one, err == nil && otherErr == nil && one.IsKnown() && one.RawEquals(other)
}

// conditional is a ? b : c. Values from a plan's JSON have lost the types that
// would make two results agree, so where they do not, the chosen one stands as it is.
type conditional struct{ *hclsyntax.ConditionalExpr }

// Value implements hcl.Expression.
func (n conditional) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition := evaluate(n.Condition, ctx)
	if condition.diags.HasErrors() {
		return cty.DynamicVal, condition.diags
	}
	bare, marks := condition.value.Unmark()
	bare, err := convert.Convert(bare, cty.Bool)
	switch {
	case err != nil || bare.IsNull():
		return cty.DynamicVal, hclfile.Errorf(n.Condition.Range(), "Invalid condition", "It is %s, and must be true or false.", describe(condition.value))
	case !bare.IsKnown():
		return n.either(ctx, condition)
	}
	chosen, other := n.TrueResult, n.FalseResult
	if bare.False() {
		chosen, other = other, chosen
	}
	value, diags := chosen.Value(ctx)
	if ty := value.Type(); ty != cty.String && ty != cty.DynamicPseudoType && !diags.HasErrors() {
		rival, _ := other.Value(ctx)
		value = unified(value, rival.Type())
	}
	if marks.Has(funcs.Sensitive) {
		value = value.Mark(funcs.Sensitive)
	}
	return value, diags
}

func unified(value cty.Value, other cty.Type) cty.Value {
	if other == cty.DynamicPseudoType || other.Equals(value.Type()) {
		return value
	}
	if ty, conversions := convert.UnifyUnsafe([]cty.Type{value.Type(), other}); ty != cty.NilType && conversions[0] != nil {
		if converted, err := conversions[0](value); err == nil {
			return converted
		}
	}
	return value
}

// either is the result of a condition that is not known.
func (n conditional) either(ctx *hcl.EvalContext, condition evaluated) (cty.Value, hcl.Diagnostics) {
	yes, no := evaluate(n.TrueResult, ctx), evaluate(n.FalseResult, ctx)
	if len(yes.diags)+len(no.diags) == 0 {
		if yes.value.IsWhollyKnown() && yes.value.RawEquals(no.value) {
			return yes.value, nil
		}
		node := hclsyntax.ConditionalExpr{Condition: condition, TrueResult: yes, FalseResult: no, SrcRange: n.SrcRange}
		if value, diags := node.Value(ctx); !diags.HasErrors() {
			return value, nil
		}
	}
	return unknownFrom(condition.value), nil
}

// describe names the type of a value, and never the value.
func describe(v cty.Value) string {
	if v.IsNull() {
		return "null"
	}
	return "of type " + v.Type().FriendlyName()
}
