package hclpolicy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
)

const (
	tryName = "core::try"
	canName = "core::can"
	// maxRemembered bounds the results of calls that an evaluator keeps.
	maxRemembered = 4096
)

// attempt is try or can. Unlike HCL's, it keeps the known parts of a value that it
// only looked up, and catches no limit.
type attempt struct{ *hclsyntax.FunctionCallExpr }

// Value implements hcl.Expression.
func (n attempt) Value(ctx *hcl.EvalContext) (value cty.Value, diags hcl.Diagnostics) {
	for _, arg := range n.Args {
		if value, diags = arg.Value(ctx); diags.HasErrors() {
			if isLimit(diags) {
				return cty.DynamicVal, diags
			}
			continue
		}
		switch {
		case mayYetFail(arg, value):
			return unknownFrom(value), nil
		case n.Name == canName:
			return cty.True, nil
		}
		return value, nil
	}
	if n.Name == canName {
		return cty.False, nil
	}
	return cty.DynamicVal, diags
}

// mayYetFail reports whether the value of an expression may give way to an error, once the unknowns are known.
func mayYetFail(x hclsyntax.Expression, value cty.Value) bool {
	bare, marks := value.Unmark()
	if _, counted := markOf[bounds](marks); counted {
		return true
	} else if bare.IsKnown() {
		return !onlyLooksUp(x) && !bare.IsWhollyKnown()
	}
	// What has an element is not null.
	if size, ok := hclfile.Written(x).(call); ok && size.Name == "core::length" && bare.Type() == cty.Number {
		inner, isCall := hclfile.Written(size.Args[0]).(call)
		return bare.GreaterThan(cty.Zero) != cty.True || !onlyLooksUp(size.Args[0]) && (!isCall || inner.Name != "core::regexall")
	}
	return exactly(value) == nil
}

// onlyLooksUp reports whether an expression hands on parts of other values, and computes nothing from them.
func onlyLooksUp(x hclsyntax.Expression) bool {
	switch x := hclfile.Written(x).(type) {
	case *reference, *hclsyntax.ScopeTraversalExpr, *hclsyntax.LiteralValueExpr, *lookup, attempt:
		return true
	case indexing:
		return onlyLooksUp(x.Expression)
	case *hclsyntax.RelativeTraversalExpr:
		return onlyLooksUp(x.Source)
	case *hclsyntax.IndexExpr:
		return onlyLooksUp(x.Collection)
	case call:
		return x.Name == "core::jsondecode" || x.Name == "core::flatten" && onlyLooksUp(x.Args[0])
	case *hclsyntax.TupleConsExpr:
		return !slices.ContainsFunc(x.Exprs, func(element hclsyntax.Expression) bool { return !onlyLooksUp(element) })
	case loop:
		element, ok := hclfile.Written(x.ValExpr).(*hclsyntax.ScopeTraversalExpr)
		return ok && len(element.Traversal) == 1 && x.KeyExpr == nil && onlyLooksUp(x.CollExpr)
	}
	return false
}

// call is one of a function of the table.
type call struct{ *hclsyntax.FunctionCallExpr }

// textCall is a call with at most two arguments, which are known strings.
type textCall struct {
	name  string
	count int
	args  [2]string
}

// Value implements hcl.Expression.
func (n call) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	var buffer [2]evaluated
	args, key, allText := buffer[:0], textCall{name: n.Name, count: len(n.Args)}, len(n.Args) <= len(buffer)
	for i, arg := range n.Args {
		if args = append(args, evaluate(arg, ctx)); args[i].diags.HasErrors() {
			return cty.DynamicVal, args[i].diags
		}
		if allText = allText && isText(args[i].value); allText {
			key.args[i] = args[i].value.AsString()
		}
	}
	e := evaluatorOf(ctx)
	if value, ok := shortcut(n.Name, args); ok {
		return e.noteSecret(value), nil
	}
	for _, arg := range args {
		if !arg.value.Type().IsPrimitiveType() && !slices.Contains(ignoresOrder, n.Name) && within(arg.value, hasNoOrder) {
			return unknownFrom(arg.value), nil
		}
	}
	// Many policies decode one document, or try one pattern on one text.
	if value, ok := e.calls[key]; ok && allText {
		return value, nil
	}
	// No text is a list, and cty says so only of a known one.
	if first := &args[0].value; n.Name == "core::contains" && first.Type() == cty.String && !first.IsKnown() {
		*first = cty.StringVal("")
	}
	node := *n.FunctionCallExpr
	node.Args = make([]hclsyntax.Expression, len(args))
	for i, arg := range args {
		node.Args[i] = arg
	}
	value, diags := node.Value(ctx)
	// A splat would make a list of it, with one element for each member.
	if value.Type().IsSetType() && value.IsKnown() && !value.IsWhollyKnown() {
		value = value.Mark(mayShrink{&hole{name: "the membership of a set"}})
	}
	if allText && len(diags) == 0 {
		if len(e.calls) == maxRemembered {
			clear(e.calls)
		}
		e.calls[key] = value
	}
	return e.noteSecret(value), diags
}

// shortcut answers the commonest calls without the cost of cty's checks, and those
// for which more is known here than the function could tell.
func shortcut(name string, args []evaluated) (cty.Value, bool) {
	switch first := args[0].value; {
	case (name == "core::length" || name == "core::keys" || name == "core::values") && mayLack(first):
		return unknownFrom(first), true
	case name == "core::length" && len(args) == 1:
		return length(args[0])
	case name == "core::contains" && len(args) == 2:
		return contains(first, args[1].value)
	case name == "core::flatten" && len(args) == 1 && mayNest(first):
		return unknownFrom(first), true
	case name == "core::jsondecode" && len(args) == 1:
		if h := exactly(first); h != nil && h.partial.Document != nil {
			return h.fromPartial(h.partial.Document).WithSameMarks(sensitivity(first)), true
		}
	case (name == "core::alltrue" || name == "core::anytrue") && len(args) == 1:
		// One element settles it, wherever the unknowns stand.
		decisive := cty.BoolVal(name == "core::anytrue")
		if isList(first) && slices.ContainsFunc(first.AsValueSlice(), func(v cty.Value) bool { return v == decisive }) {
			return decisive, true
		}
	case len(args) == 2:
		return search(name, first, args[1].value)
	}
	return cty.NilVal, false
}

func isList(v cty.Value) bool { return isPlain(v) && (v.Type().IsTupleType() || v.Type().IsListType()) }

// mayNest reports an unknown, among lists within lists, that may be one more list.
// If it has a mark, as ours do, cty's flatten takes it for one element.
func mayNest(v cty.Value) bool {
	if v, _ = v.Unmark(); !v.IsKnown() {
		return v.Type() == cty.DynamicPseudoType
	}
	return (isList(v) || isPlain(v) && v.Type().IsSetType()) && slices.ContainsFunc(v.AsValueSlice(), mayNest)
}

func length(of evaluated) (cty.Value, bool) {
	bare, marks := of.value.Unmark()
	if !bare.IsKnown() {
		if b, bounded := boundsOf(of.Expression, of.value); bounded {
			return between(b.least, b.most).WithMarks(marks), true
		}
	}
	if !isList(bare) {
		return cty.NilVal, false
	}
	n := bare.LengthInt()
	if set, shrinks := markOf[mayShrink](marks); shrinks && n > 1 {
		return between(1, n).Mark(set.hole), true
	}
	return cty.NumberIntVal(int64(n)).WithSameMarks(sensitivity(of.value)), true
}

// contains also takes a null that has no type, for which cty's answer is unknown.
func contains(list, wanted cty.Value) (cty.Value, bool) {
	bare, marks := list.Unmark()
	if !isList(bare) && (!isPlain(bare) || !bare.Type().IsSetType()) {
		return cty.NilVal, false
	}
	answer := containsElement(bare.AsValueSlice(), wanted)
	if answer.IsKnown() {
		return answer.WithSameMarks(sensitivity(list)), true
	}
	return answer.WithMarks(marks), true
}

func containsElement(list []cty.Value, wanted cty.Value) cty.Value {
	answer := cty.False
	for _, element := range list {
		switch same := equal(element, wanted); same {
		case cty.False:
		case cty.True:
			return same
		default:
			answer = answer.Or(same)
		}
	}
	return answer
}
