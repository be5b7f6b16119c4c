package terragrunt

import (
	"maps"
	"slices"
	"strings"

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
	Expr hclsyntax.Expression

	in *scope
	// own is set when Expr is written for this input alone: in the unit's own file, or in its block of a stack.
	own bool
}

// WaitsFor names the dependencies' outputs that an input refers to, or else all that the unit lacks.
func (u *Unit) WaitsFor(in Input) []string {
	var names []string
	if in = in.origin(); in.Expr != nil {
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
			all = s.entries(attr.Expr, s == m.own && len(m.mounts) == 0).under(all, m.strategy(s) == "deep")
		}
	}
	return all
}

type entriesKey struct {
	expr hclsyntax.Expression
	own  bool
}

// entries are those of a map. They are remembered, since locals that merge one another can lead to one in very many ways.
func (s *scope) entries(expr hclsyntax.Expression, own bool) Inputs {
	all, done := s.entered[entriesKey{expr, own}]
	if !done {
		all = s.findEntries(expr, own)
		s.entered[entriesKey{expr, own}] = all
	}
	return all
}

// findEntries looks into a call of merge, which would make all unknown for one unknown argument.
func (s *scope) findEntries(expr hclsyntax.Expression, own bool) Inputs {
	v := s.value(expr)
	if target := s.follow(expr, own); target.Expr != nil && !s.diags.HasErrors() { // after a cycle, following would not end
		return target.in.entries(target.Expr, target.own)
	}
	all := Inputs{Named: map[string]Input{}}
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && !call.ExpandFinal {
		for _, arg := range call.Args {
			all = all.under(s.entries(arg, own), false)
		}
		return all
	}
	all.Open = !v.IsKnown()
	for name, member := range Members(v) {
		all.Named[name] = Input{Value: member}
	}
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok && !all.Open {
		for _, item := range object.Items {
			if name, known := Text(s.value(item.KeyExpr)); known {
				all.Named[name] = Input{Value: all.Named[name].Value, Expr: item.ValueExpr, in: s, own: own}
			}
		}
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
