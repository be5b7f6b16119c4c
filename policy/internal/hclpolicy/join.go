package hclpolicy

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// maxInDoubt bounds the resources that a join tries for one subject, and cannot rule out.
const maxInDoubt = 64

// join is the other way in which policies find a companion:
//
//	[for r in core::getresources("TYPE", {}) : r if core::try(r.attribute, "") == value && ...]
//
// It lets the loop go through only those that the index of getresources gives, and match by reference as that does.
type join struct {
	attribute string
	// fallback is the last argument of try, if there is one.
	fallback, value hclsyntax.Expression
}

// findJoin tells the collection of such a loop. Whether that lists a whole type is seen when it is evaluated.
func findJoin(node *hclsyntax.ForExpr) {
	if node.KeyVar != "" || node.CondExpr == nil {
		return
	}
	j := joinIn(node.CondExpr, node.ValVar)
	switch collection := hclfile.Written(node.CollExpr).(type) {
	case *reference:
		collection.join = j
	case *lookup:
		collection.join = j
	}
}

func joinIn(condition hclsyntax.Expression, variable string) *join {
	switch x := hclfile.Written(condition).(type) {
	case logic:
		if x.Op != hclsyntax.OpLogicalAnd {
			return nil
		} else if j := joinIn(x.LHS, variable); j != nil {
			return j
		}
		return joinIn(x.RHS, variable)
	case attempt:
		if otherwise, ok := x.Args[len(x.Args)-1].(*hclsyntax.LiteralValueExpr); ok && x.Name == tryName && len(x.Args) == 2 && otherwise.Val == cty.False {
			return joinIn(x.Args[0], variable)
		}
	case equality:
		if x.Op != hclsyntax.OpEqual {
			return nil
		} else if j := joinOn(x.LHS, x.RHS, variable); j != nil {
			return j
		}
		return joinOn(x.RHS, x.LHS, variable)
	}
	return nil
}

func joinOn(element, value hclsyntax.Expression, variable string) *join {
	j := &join{value: value}
	if try, ok := hclfile.Written(element).(attempt); ok && try.Name == tryName && len(try.Args) == 2 {
		element, j.fallback = try.Args[0], try.Args[1]
	}
	path, ok := hclfile.Written(element).(*hclsyntax.ScopeTraversalExpr)
	if !ok || mentions(value, variable) || j.fallback != nil && mentions(j.fallback, variable) {
		return nil
	}
	names := ref.LeadingNames(path.Traversal)
	if len(path.Traversal) != 2 || len(names) != 2 || names[0] != variable {
		return nil
	}
	j.attribute = names[1]
	return j
}

func mentions(x hclsyntax.Expression, variable string) bool {
	return slices.ContainsFunc(hclsyntax.Variables(x), func(t hcl.Traversal) bool { return t.RootName() == variable })
}

// pick lists the resources for which the comparison may not be false. It gives up unless the collection is a whole type.
func (j *join) pick(ctx *hcl.EvalContext, collection hclsyntax.Expression) (cty.Value, bool) {
	resourceType, ok := wholeType(collection)
	if !ok {
		return cty.NilVal, false
	}
	value, diags := j.value.Value(ctx)
	e := evaluatorOf(ctx)
	g, _ := e.open(resourceType)
	if diags.HasErrors() || g == nil {
		return cty.NilVal, false
	}
	w := e.want(j.attribute, value)
	picked, doubts := map[int]cty.Value{}, 0
	for _, list := range e.candidates(g, &w) {
		for _, i := range list {
			m := g.members[i]
			verdict, why := e.compare(m, w)
			if verdict == inDoubt {
				doubts++
			}
			switch {
			case verdict == differs:
			case m.anyNumber():
				return m.instances(), true
			case doubts > maxInDoubt:
				return unknownFrom(why), true
			case verdict == matches && !why.IsKnown():
				// The loop will compare them again, and must come to the same answer.
				attributes := m.attrs.value(e.mode).AsValueMap()
				attributes[j.attribute] = value
				picked[i] = cty.ObjectVal(attributes)
			default:
				picked[i] = m.attrs.value(e.mode)
			}
		}
	}
	if j.seesAbsent(ctx, value) {
		for _, i := range e.index(g, j.attribute).absent {
			picked[i] = g.members[i].attrs.value(e.mode)
		}
	}
	var values []cty.Value
	for _, i := range slices.Sorted(maps.Keys(picked)) {
		values = append(values, picked[i])
	}
	return cty.TupleVal(values), true
}

// seesAbsent reports whether a resource without the attribute makes the comparison fail, or may make it true.
func (j *join) seesAbsent(ctx *hcl.EvalContext, value cty.Value) bool {
	if j.fallback == nil {
		return true
	}
	fallback, diags := j.fallback.Value(ctx)
	same, _ := equal(fallback, value).Unmark()
	return diags.HasErrors() || same != cty.False
}

// wholeType matches getresources("TYPE", {}), also inside a try.
func wholeType(x hclsyntax.Expression) (string, bool) {
	if try, ok := hclfile.Written(x).(attempt); ok && try.Name == tryName {
		x = try.Args[0]
	}
	call, ok := hclfile.Written(x).(*lookup)
	if !ok || call.Name != resourcesName {
		return "", false
	}
	name, ok := call.Args[0].(*hclsyntax.LiteralValueExpr)
	if !ok || !isText(name.Val) {
		return "", false
	}
	resourceType := name.Val
	switch filter := call.Args[len(call.Args)-1].(type) {
	case *hclsyntax.ObjectConsExpr:
		return resourceType.AsString(), len(filter.Items) == 0
	case *hclsyntax.LiteralValueExpr:
		return resourceType.AsString(), filter.Val.IsNull()
	}
	return resourceType.AsString(), len(call.Args) == 1
}
