package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/engine/result"
)

// Knowledge goes on where a Frame's value is unknown, and gives what will hold
// of it after the apply. Its values carry the markers and boxes of known.Holes.
type Knowledge struct {
	known.Holes
	steps int
	// doubts counts the operations that may yet fail, which try and can would catch.
	doubts int
}

// Declared evaluates the expression of a local, an output or the like, whose errors no try catches.
func (k *Knowledge) Declared(f *Frame, expr hcl.Expression) cty.Value {
	defer func(doubts int) { k.doubts = doubts }(k.doubts)
	return k.value(f, expr)
}

func (k *Knowledge) value(f *Frame, expr hcl.Expression) cty.Value {
	v, _ := k.evaluate(f, expr)
	return v
}

func (k *Knowledge) values(f *Frame, exprs ...hclsyntax.Expression) []cty.Value {
	all := make([]cty.Value, len(exprs))
	for i, expr := range exprs {
		all[i] = k.value(f, expr)
	}
	return all
}

// evaluate leaves it to the frame to say that an expression fails, or that all of it is known.
func (k *Knowledge) evaluate(f *Frame, expr hcl.Expression) (v cty.Value, fails bool) {
	v, diags := f.Evaluate(expr)
	if !diags.HasErrors() && v.IsWhollyKnown() {
		return v, false
	}
	if k.steps++; diags.HasErrors() || k.steps > maxSteps {
		k.doubts++
		return v, diags.HasErrors()
	}
	return k.operation(f, expr), false
}

// doubt is the result of an operation that may fail.
func (k *Knowledge) doubt(operands ...cty.Value) cty.Value {
	k.doubts++
	return k.Unknown(operands...)
}

func (k *Knowledge) operation(f *Frame, expr hcl.Expression) cty.Value {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return k.reference(f, e)
	case *hclsyntax.RelativeTraversalExpr:
		return k.traverse(k.value(f, e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return k.index(k.value(f, e.Collection), k.value(f, e.Key))
	case *hclsyntax.SplatExpr:
		return k.sharedSplat(f, e)
	case *hclsyntax.AnonSymbolExpr:
		return k.bound(f.bound[splatItem])
	case *hclsyntax.ConditionalExpr:
		return k.conditional(f, e)
	case *hclsyntax.ForExpr:
		return k.loop(f, e)
	case *hclsyntax.FunctionCallExpr:
		return k.call(f, e)
	case *hclsyntax.ObjectConsKeyExpr:
		return k.value(f, e.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		return k.Value(k.Join(k.Partial(cty.StringVal("")), k.Partial(k.value(f, e.Tuple))))
	case *hclsyntax.TemplateExpr:
		return k.template(k.values(f, e.Parts...))
	case *hclsyntax.BinaryOpExpr:
		return k.operator(e.Op, k.values(f, e.LHS, e.RHS))
	case *hclsyntax.UnaryOpExpr:
		return k.operator(e.Op, k.values(f, e.Val))
	}
	if inner := unwrap(expr); inner != nil {
		return k.value(f, inner)
	}
	return k.literal(f, expr)
}

// literal is a list or an object in either syntax.
func (k *Knowledge) literal(f *Frame, expr hcl.Expression) cty.Value {
	if exprs, diags := hcl.ExprList(expr); !diags.HasErrors() {
		items := make([]cty.Value, len(exprs))
		for i, item := range exprs {
			items[i] = k.value(f, item)
		}
		return cty.TupleVal(items)
	}
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		return k.doubt()
	}
	items := make([]known.Item, len(pairs))
	for i, pair := range pairs {
		items[i] = known.Item{Key: k.value(f, pair.Key), Value: k.value(f, pair.Value)}
	}
	return k.Collection(items, result.Partial{Kind: result.Map})
}

func (k *Knowledge) reference(f *Frame, e *hclsyntax.ScopeTraversalExpr) cty.Value {
	if b, bound := f.bound[e.Traversal.RootName()]; bound {
		return k.traverse(k.bound(b), e.Traversal[1:])
	}
	r, _ := f.resolver.Language().Parse(e.Traversal)
	if v, ok := f.resolver.Partial(k, r); ok {
		return k.traverse(v, r.Rest)
	}
	k.doubts += len(r.Rest)
	return waiting(f.Value(e), f.Trace(e))
}

// waiting marks a value of which no more is known with what its flow rests on.
func waiting(v cty.Value, from *Flow) cty.Value {
	return known.Waiting(v, (&inquiry{}).explain(func(e *explanation) { e.flow(from) }).origin().WaitsFor...)
}

func (k *Knowledge) bound(b binding) cty.Value {
	switch {
	case b.partial != cty.NilVal:
		return b.partial
	case b.anyOf != nil:
		if v := b.anyOf(k); v != cty.NilVal {
			return v
		}
	case b.at != nil && known.Exact(b.at.key):
		if v, certain := k.Index(b.at.of.Partial(k), b.at.key); certain {
			return pair(b.at.key, v)
		}
	}
	return waiting(b.value(), b.flow())
}

// partly binds a name to a value that the frame itself sees only the exact parts of.
func partly(v cty.Value) binding {
	b := fixed(known.Blank(v), nil)
	b.partial = v
	return b
}

func (k *Knowledge) traverse(v cty.Value, steps hcl.Traversal) cty.Value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = k.index(v, cty.StringVal(step.Name))
		case hcl.TraverseIndex:
			v = k.index(v, step.Key)
		default:
			return k.doubt(v)
		}
	}
	return v
}

func (k *Knowledge) index(collection, key cty.Value) cty.Value {
	v, _ := k.Each([]cty.Value{collection}, func(operands []cty.Value) (cty.Value, bool) {
		v, certain := k.Index(operands[0], key)
		if !certain {
			k.doubts++
		}
		return v, certain || !operands[0].IsKnown() || known.Boxed(operands[0]) || !known.Exact(key)
	})
	return v
}

// sharedSplat works out a splat of a reference once for all the instances of a block.
func (k *Knowledge) sharedSplat(f *Frame, e *hclsyntax.SplatExpr) cty.Value {
	_, isReference := e.Source.(*hclsyntax.ScopeTraversalExpr)
	if _, ok := f.hoists(e); !ok || !isReference || f.varies(e) {
		return k.splat(f, e)
	}
	shared, done := f.hoisted.splats[e]
	if !done {
		before := k.doubts
		shared.value = k.splat(f, e)
		shared.doubts, k.doubts = k.doubts-before, before
		f.hoisted.splats[e] = shared
	}
	k.doubts += shared.doubts
	return shared.value
}

func (k *Knowledge) splat(f *Frame, e *hclsyntax.SplatExpr) cty.Value {
	v, _ := k.Each([]cty.Value{k.value(f, e.Source)}, func(operands []cty.Value) (cty.Value, bool) {
		source := operands[0]
		switch ty := source.Type(); {
		case source.IsNull():
			source = cty.EmptyTupleVal
		case !source.IsKnown():
			return k.doubt(source), true
		case ty.IsPrimitiveType() || Keyed(source) || known.Boxed(source) && k.Partial(source).Kind == result.Map:
			source = cty.TupleVal([]cty.Value{source})
		}
		items, shape := k.Items(source)
		for i, item := range items {
			items[i].Value = k.value(f.with(splatItem, partly(item.Value)), e.Each)
		}
		return k.Collection(items, shape), true
	})
	return v
}

func (k *Knowledge) conditional(f *Frame, e *hclsyntax.ConditionalExpr) cty.Value {
	condition := k.value(f, e.Condition)
	branch := func(taken, other hclsyntax.Expression) (cty.Value, bool) {
		v, fails := k.evaluate(f, taken)
		return k.Branch(v, k.Declared(f, other), func(v, other cty.Value) (cty.Value, bool) {
			parts := literals(cty.True, v, other)
			unified, diags := (&hclsyntax.ConditionalExpr{Condition: parts[0], TrueResult: parts[1], FalseResult: parts[2]}).Value(nil)
			return unified, !diags.HasErrors()
		}), fails
	}
	var options []cty.Value
	chosen, _ := Text(known.Blank(condition))
	for _, side := range [][2]hclsyntax.Expression{{e.TrueResult, e.FalseResult}, {e.FalseResult, e.TrueResult}} {
		if isTrue := side[0] == e.TrueResult; isTrue && chosen != "false" || !isTrue && chosen != "true" {
			if v, fails := branch(side[0], side[1]); !fails {
				options = append(options, v)
			}
		}
	}
	if len(options) == 1 {
		return options[0]
	}
	if !condition.IsKnown() && condition.Type() != cty.Bool {
		k.doubts++
	}
	return k.Either(condition, options...)
}

func literals(values ...cty.Value) []hclsyntax.Expression {
	exprs := make([]hclsyntax.Expression, len(values))
	for i, v := range values {
		exprs[i] = &hclsyntax.LiteralValueExpr{Val: v}
	}
	return exprs
}

func (k *Knowledge) loop(f *Frame, e *hclsyntax.ForExpr) cty.Value {
	collection := k.value(f, e.CollExpr)
	if !collection.IsKnown() || known.Boxed(collection) && k.Partial(collection).Kind == result.Choice {
		k.doubts++
	}
	items, shape := k.Items(collection)
	var made []known.Item
	for _, item := range items {
		inner := f.with(e.KeyVar, partly(item.Key)).with(e.ValVar, partly(item.Value))
		if e.CondExpr != nil {
			condition := k.value(inner, e.CondExpr)
			switch text, _ := Text(known.Blank(condition)); text {
			case "false":
				continue
			case "true":
			default:
				item.Repeats, shape.WaitsFor = true, known.Anything(&shape, k.Partial(condition)).WaitsFor
			}
		}
		if item.Value = k.value(inner, e.ValExpr); e.KeyExpr != nil {
			item.Key = k.value(inner, e.KeyExpr)
		}
		made = append(made, item)
	}
	if e.KeyExpr != nil {
		shape.Kind = result.Map
	}
	if e.Group {
		return k.grouped(made, shape)
	}
	return k.Collection(made, shape)
}

// grouped gathers values by their keys, if all of those are certain.
func (k *Knowledge) grouped(items []known.Item, shape result.Partial) cty.Value {
	groups := map[string][]known.Item{}
	for _, item := range items {
		key, isText := Text(known.Blank(item.Key))
		if groups[key] = append(groups[key], item); !isText || item.Repeats {
			return k.doubt(k.Collection(items, shape))
		}
	}
	object := map[string]cty.Value{}
	for key, members := range groups {
		shape.Kind = result.List
		object[key] = k.Collection(members, shape)
	}
	return cty.ObjectVal(object)
}

func (k *Knowledge) template(values []cty.Value) cty.Value {
	parts := make([]*result.Partial, len(values))
	for i, v := range values {
		if parts[i] = k.Partial(v); parts[i].Kind != result.Text && (parts[i].Kind != result.Primitive || v.IsNull()) {
			k.doubts++
		}
	}
	return k.Value(k.Template(parts))
}

func (k *Knowledge) operator(op *hclsyntax.Operation, operands []cty.Value) cty.Value {
	compares := op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual
	if compares && known.Inexact(operands...) {
		if equal, certain := known.Equal(k.Partial(operands[0]), k.Partial(operands[1])); certain {
			return cty.BoolVal(equal == (op == hclsyntax.OpEqual))
		}
	}
	blank := make([]cty.Value, len(operands))
	for i, operand := range operands {
		blank[i] = known.Blank(operand)
	}
	exprs := literals(blank...)
	var expr hclsyntax.Expression = &hclsyntax.UnaryOpExpr{Op: op, Val: exprs[0]}
	if len(exprs) == 2 {
		expr = &hclsyntax.BinaryOpExpr{Op: op, LHS: exprs[0], RHS: exprs[1]}
	}
	v, diags := expr.Value(nil)
	switch {
	case diags.HasErrors():
		return k.doubt(operands...)
	case v.IsKnown():
		return v
	case !compares:
		k.doubts++
	}
	return v.WithSameMarks(k.Unknown(operands...))
}
