package terragrunt

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Inputs are what a unit gives to its module's variables.
type Inputs struct {
	Named map[string]Input
	// Open is set when a whole map of them is not known, so that any other variable may be set too.
	Open bool
}

// Input is one of them.
type Input struct {
	Value cty.Value
	// Expr is the entry's value as it is written. It is nil if the entry comes from a map that is computed.
	Expr hcl.Expression
	// Own is set when Expr is written for this unit alone: in its own file, or in its block of a stack.
	Own bool
}

// WaitsFor names the dependencies' outputs that an input refers to, or else all that the unit lacks.
func (u *Unit) WaitsFor(in Input) []string {
	var names []string
	if in.Expr != nil {
		for _, traversal := range in.Expr.Variables() {
			if path := steps(traversal); len(path) > 1 && slices.Contains(u.Waits, strings.Join(path[:2], ".")) {
				names = append(names, strings.Join(path[:min(4, len(path))], "."))
			}
		}
	}
	if names == nil {
		return u.Waits
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (in Inputs) object() cty.Value {
	if in.Open {
		return cty.DynamicVal
	}
	members := map[string]cty.Value{}
	for name, input := range in.Named {
		members[name] = input.Value
	}
	return cty.ObjectVal(members)
}

func (m *merged) inputs() Inputs {
	all := Inputs{Named: map[string]Input{}}
	for _, s := range slices.Backward(m.merging()) {
		if attr := s.body.Attributes["inputs"]; attr != nil {
			all = s.entries(attr.Expr).under(all, m.strategy(s) == "deep")
		}
	}
	return all
}

// entries looks into a call of merge, which would make all unknown for one unknown argument.
func (s *scope) entries(expr hclsyntax.Expression) Inputs {
	all := Inputs{Named: map[string]Input{}}
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && !call.ExpandFinal {
		for _, arg := range call.Args {
			all = all.under(s.entries(arg), false)
		}
		return all
	}
	v := s.value(expr)
	all.Open = !v.IsKnown()
	for name, member := range Members(v) {
		all.Named[name] = Input{Value: member}
	}
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok || all.Open {
		return all
	}
	for _, item := range object.Items {
		name, known := Text(s.value(item.KeyExpr))
		if !known {
			continue
		}
		in := Input{Value: all.Named[name].Value, Expr: item.ValueExpr, Own: s == s.own && len(s.mounts) == 0}
		if passed, ok := item.ValueExpr.(*hclsyntax.ScopeTraversalExpr); ok && len(passed.Traversal) == 2 && s.values != nil {
			if path := steps(passed.Traversal); len(path) == 2 && path[0] == "values" && s.values.written[path[1]].Expr != nil {
				in = s.values.written[path[1]]
			}
		}
		all.Named[name] = in
	}
	return all
}

// under lays stronger inputs over these.
func (in Inputs) under(upper Inputs, deep bool) Inputs {
	all := Inputs{Named: maps.Clone(in.Named), Open: in.Open || upper.Open}
	if upper.Open {
		clear(all.Named)
	}
	for name, input := range upper.Named {
		lower, both := in.Named[name]
		if !both {
			lower.Value = cty.DynamicVal
		}
		if deep && (both || in.Open) {
			input.Value = mergeDeep(lower.Value, input.Value)
		}
		all.Named[name] = input
	}
	return all
}

// mergeDeep joins maps by key, and lists end to end.
func mergeDeep(lower, upper cty.Value) cty.Value {
	if !upper.IsKnown() || upper.IsNull() || lower.IsNull() || upper.Type().IsPrimitiveType() || lower.Type().IsPrimitiveType() {
		return upper
	}
	below, above := Members(lower), Members(upper)
	switch {
	case !lower.IsKnown():
		return cty.DynamicVal
	case below == nil && above == nil:
		return cty.TupleVal(append(elements(lower), elements(upper)...)).WithSameMarks(lower, upper)
	case below == nil || above == nil:
		return upper
	}
	for name, v := range above {
		if old, both := below[name]; both {
			v = mergeDeep(old, v)
		}
		below[name] = v
	}
	return cty.ObjectVal(below)
}
