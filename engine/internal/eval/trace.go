package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// splatItem binds the element that a splat is at. No variable can have this name.
const splatItem = "*"

func (f *Frame) trace(expr hcl.Expression) *Flow {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return nil
	case *hclsyntax.ScopeTraversalExpr:
		return f.traceReference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return f.Trace(e.Source).Pick(ref.Names(e.Traversal)...)
	case *hclsyntax.IndexExpr:
		return f.traceIndex(e)
	case *hclsyntax.SplatExpr:
		return f.built(e, f.traceSplat(e))
	case *hclsyntax.AnonSymbolExpr:
		return f.bound[splatItem].flow()
	case *hclsyntax.ConditionalExpr:
		return f.traceConditional(e)
	case *hclsyntax.ForExpr:
		return f.built(e, f.traceFor(e))
	case *hclsyntax.FunctionCallExpr:
		return f.traceCall(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if !e.ForceNonLiteral && hcl.ExprAsKeyword(e.Wrapped) != "" {
			return nil
		}
		return f.Trace(e.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		return f.built(e, mix(f.Trace(e.Tuple)))
	case *hclsyntax.TemplateExpr:
		return f.built(e, mix(f.traceEach(e.Parts...)...))
	case *hclsyntax.BinaryOpExpr:
		return f.built(e, mix(f.traceEach(e.LHS, e.RHS)...))
	case *hclsyntax.UnaryOpExpr:
		return f.built(e, mix(f.Trace(e.Val)))
	}
	if inner := unwrap(expr); inner != nil {
		return f.Trace(inner)
	}
	return f.built(expr, f.traceLiteral(expr))
}

// unwrap returns the expression inside one that only passes its value on, or nil.
func unwrap(expr hcl.Expression) hcl.Expression {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return e.Expression
	case *hclsyntax.TemplateWrapExpr:
		return e.Wrapped
	case interface{ UnwrapExpression() hcl.Expression }:
		return e.UnwrapExpression()
	case hclsyntax.Expression:
		return nil
	}
	source, _ := expr.Value(nil) // without a context, a JSON string is its own source
	if text, _ := Text(source); strings.ContainsAny(text, "$%") {
		if template, diags := hclfile.ParseTemplate([]byte(text), expr.Range().Filename); !diags.HasErrors() {
			return template
		}
	}
	return nil
}

// computing is the maker of an expression's value.
func (f *Frame) computing(expr hcl.Expression) *maker {
	return &maker{explain: func(e *explanation) { e.operation(f, expr) }}
}

// built makes an expression the maker of a flow that has just been put together.
func (f *Frame) built(expr hcl.Expression, flow *Flow) *Flow {
	if flow != nil && flow.maker == nil {
		flow.maker = f.computing(expr)
	}
	return flow
}

func (f *Frame) traceEach(exprs ...hclsyntax.Expression) []*Flow {
	flows := make([]*Flow, len(exprs))
	for i, expr := range exprs {
		flows[i] = f.Trace(expr)
	}
	return flows
}

// traceLiteral follows a list or an object in either syntax.
func (f *Frame) traceLiteral(expr hcl.Expression) *Flow {
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		flows := make([]*Flow, len(items))
		for i, item := range items {
			flows[i] = f.Trace(item)
		}
		return listOf(flows)
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		var object objectFlow
		for _, pair := range pairs {
			object.add(f, pair.Key, f.Trace(pair.Value))
		}
		return object.flow()
	}
	return nil
}

func (f *Frame) traceReference(traversal hcl.Traversal) *Flow {
	if b, bound := f.bound[traversal.RootName()]; bound {
		return b.flow().Pick(ref.Names(traversal[1:])...)
	}
	r, _ := f.resolver.Language().Parse(traversal) // evaluation has the error
	return f.resolver.Trace(r.Declaration).Pick(ref.Names(r.Rest)...)
}

func (f *Frame) traceIndex(e *hclsyntax.IndexExpr) *Flow {
	collection := f.Trace(e.Collection)
	if collection == nil && f.Trace(e.Key) == nil {
		return nil
	}
	if name, known := Text(f.Value(e.Key)); known {
		return collection.Pick(name)
	}
	return collection.anyPart().by(f.computing(e))
}

func (f *Frame) traceSplat(e *hclsyntax.SplatExpr) *Flow {
	source := f.Trace(e.Source)
	each := func(item *Flow) *Flow { return f.with(splatItem, fixed(cty.DynamicVal, item)).Trace(e.Each) }
	switch {
	case source == nil:
		return nil
	case source.shape == uniform || source.shape == blurred:
		return source.by(f.computing(e))
	case source.shape == keyed:
		return listOf([]*Flow{each(source)})
	}
	items := make([]*Flow, len(source.names))
	for i, name := range source.names {
		items[i] = each(source.Pick(name))
	}
	if source.loose {
		return listOf(items).by(f.computing(e))
	}
	return listOf(items)
}

func (f *Frame) traceConditional(e *hclsyntax.ConditionalExpr) *Flow {
	yes, no := f.Trace(e.TrueResult), f.Trace(e.FalseResult)
	if yes == nil && no == nil && f.Trace(e.Condition) == nil {
		return nil
	}
	switch condition, _ := Text(f.Value(e.Condition)); condition {
	case "true":
		return yes
	case "false":
		return no
	default:
		return oneOf(yes, no).by(f.computing(e))
	}
}

func (f *Frame) traceFor(e *hclsyntax.ForExpr) *Flow {
	if !slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool { return f.traceReference(t) != nil }) && !callsImpure(e) {
		return nil
	}
	collection := f.operand(e.CollExpr)
	elements, known := collection.elements()
	if !known {
		some := fixed(cty.DynamicVal, collection.flow.anyPart())
		return oneOf(f.with(e.KeyVar, some).with(e.ValVar, some).Trace(e.ValExpr), &Flow{})
	}
	var items []*Flow
	object := objectFlow{grouped: e.Group}
	for _, element := range elements {
		inner := f.iterating(e, element)
		condition := "true"
		if e.CondExpr != nil {
			condition, _ = Text(inner.Value(e.CondExpr))
		}
		switch {
		case condition == "false":
		case condition != "true":
			object.loose = append(object.loose, oneOf(inner.Trace(e.ValExpr), &Flow{}))
		case e.KeyExpr != nil:
			object.add(inner, e.KeyExpr, inner.Trace(e.ValExpr))
		default:
			items = append(items, inner.Trace(e.ValExpr))
		}
	}
	switch {
	case e.Group:
		return object.flow().by(f.computing(e))
	case e.KeyExpr != nil:
		return object.flow()
	case len(object.loose) > 0:
		return blur(append(items, object.loose...)...)
	default:
		return listOf(items)
	}
}

func (f *Frame) iterating(loop *hclsyntax.ForExpr, at element) *Frame {
	return f.with(loop.KeyVar, fixed(at.key.value, at.key.flow)).with(loop.ValVar, fixed(at.value, at.flow))
}

// blur is the flow of a collection of the others, in positions that are not known.
func blur(flows ...*Flow) *Flow { return mix(listOf(flows)) }

// objectFlow builds the flow of an object.
type objectFlow struct {
	known   *Flow
	grouped bool
	// loose holds the values whose names are not known.
	loose []*Flow
}

func (o *objectFlow) add(f *Frame, key hcl.Expression, value *Flow) {
	from := f.Trace(key)
	if from == nil && value == nil && !o.grouped {
		return
	}
	if name, known := Text(f.Value(key)); known {
		o.put(name, from, value)
	} else {
		o.loose = append(o.loose, from, value)
	}
}

func (o *objectFlow) put(name string, key, value *Flow) {
	if o.known == nil {
		o.known = &Flow{shape: keyed}
	}
	if o.grouped {
		value = blur(o.known.Pick(name), value)
	}
	o.known.put(name, part{value: ready(value).value, key: key})
}

func (o *objectFlow) flow() *Flow {
	if len(o.loose) > 0 {
		return blur(append(o.loose, o.known)...)
	}
	return o.known
}
