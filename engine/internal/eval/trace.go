package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// splatItem binds the element that a splat is at. No variable can have this name.
const splatItem = "*"

// trace follows an expression back to the resources that its value is made of.
// What merely chooses, such as a key or a condition, is not among them.
func (f *Frame) trace(expr hcl.Expression) *flow {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return nil
	case *hclsyntax.ScopeTraversalExpr:
		return f.traceReference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return f.trace(e.Source).pick(Names(e.Traversal)...)
	case *hclsyntax.IndexExpr:
		return f.traceIndex(f.trace(e.Collection), e.Key)
	case *hclsyntax.SplatExpr:
		return f.traceSplat(e)
	case *hclsyntax.AnonSymbolExpr:
		return f.bound[splatItem].flow()
	case *hclsyntax.ConditionalExpr:
		return f.traceConditional(e)
	case *hclsyntax.ForExpr:
		return f.traceFor(e)
	case *hclsyntax.FunctionCallExpr:
		return f.traceCall(e)
	case *hclsyntax.ParenthesesExpr:
		return f.trace(e.Expression)
	case *hclsyntax.ObjectConsKeyExpr:
		if !e.ForceNonLiteral && hcl.ExprAsKeyword(e.Wrapped) != "" {
			return nil
		}
		return f.trace(e.Wrapped)
	case *hclsyntax.TemplateWrapExpr:
		return f.trace(e.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		return mix(f.trace(e.Tuple))
	case *hclsyntax.TemplateExpr:
		return mix(f.traceEach(e.Parts...)...)
	case *hclsyntax.BinaryOpExpr:
		return mix(f.traceEach(e.LHS, e.RHS)...)
	case *hclsyntax.UnaryOpExpr:
		return f.trace(e.Val)
	default:
		return f.traceLiteral(expr)
	}
}

func (f *Frame) traceEach(exprs ...hclsyntax.Expression) []*flow {
	flows := make([]*flow, len(exprs))
	for i, expr := range exprs {
		flows[i] = f.trace(expr)
	}
	return flows
}

// traceLiteral follows a list or an object in either syntax, or a string in JSON.
func (f *Frame) traceLiteral(expr hcl.Expression) *flow {
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		flows := make([]*flow, len(items))
		for i, item := range items {
			flows[i] = f.trace(item)
		}
		return listOf(flows)
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		var object objectFlow
		for _, pair := range pairs {
			object.add(f, pair.Key, f.trace(pair.Value))
		}
		return object.flow()
	}
	source, _ := expr.Value(nil) // without a context, a JSON string is its own source
	text, _ := Text(source)
	if template, diags := hclfile.ParseTemplate([]byte(text), ""); len(expr.Variables()) > 0 && !diags.HasErrors() {
		return f.trace(template)
	}
	return nil
}

func (f *Frame) traceReference(traversal hcl.Traversal) *flow {
	names := Names(traversal)
	if b, bound := f.bound[names[0]]; bound {
		return b.flow().pick(names[1:]...)
	}
	thing, rest := Reference(names)
	return f.scope.origin(thing).pick(rest...)
}

func (f *Frame) traceIndex(collection *flow, key hcl.Expression) *flow {
	if collection == nil {
		return nil
	}
	if name, known := Text(f.Value(key)); known {
		return collection.pick(name)
	}
	return collection.anyPart()
}

func (f *Frame) traceSplat(e *hclsyntax.SplatExpr) *flow {
	source := f.trace(e.Source)
	each := func(item *flow) *flow { return f.with(splatItem, fixed(cty.DynamicVal, item)).trace(e.Each) }
	switch {
	case source == nil || source.shape == uniform || source.shape == blurred:
		return source
	case source.shape == keyed:
		return listOf([]*flow{each(source)})
	}
	items := make([]*flow, len(source.names))
	for i, name := range source.names {
		items[i] = each(source.pick(name))
	}
	return listOf(items)
}

func (f *Frame) traceConditional(e *hclsyntax.ConditionalExpr) *flow {
	yes, no := f.trace(e.TrueResult), f.trace(e.FalseResult)
	if yes == nil && no == nil {
		return nil
	}
	switch condition, _ := Text(f.Value(e.Condition)); condition {
	case "true":
		return yes
	case "false":
		return no
	default:
		return oneOf(yes, no)
	}
}

func (f *Frame) traceFor(e *hclsyntax.ForExpr) *flow {
	if !slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool { return f.traceReference(t) != nil }) {
		return nil
	}
	collection := f.operand(e.CollExpr)
	elements, known := collection.elements()
	if !known {
		some := fixed(cty.DynamicVal, collection.flow.anyPart())
		return oneOf(f.with(e.KeyVar, some).with(e.ValVar, some).trace(e.ValExpr))
	}
	var items []*flow
	object := objectFlow{grouped: e.Group}
	for _, element := range elements {
		inner := f.with(e.KeyVar, fixed(element.key.value, element.key.flow)).with(e.ValVar, fixed(element.value, element.flow))
		condition := "true"
		if e.CondExpr != nil {
			condition, _ = Text(inner.Value(e.CondExpr))
		}
		switch {
		case condition == "false":
		case condition != "true":
			object.loose = append(object.loose, oneOf(inner.trace(e.ValExpr)))
		case e.KeyExpr != nil:
			object.add(inner, e.KeyExpr, inner.trace(e.ValExpr))
		default:
			items = append(items, inner.trace(e.ValExpr))
		}
	}
	switch {
	case e.KeyExpr != nil:
		return object.flow()
	case len(object.loose) > 0:
		return blur(append(items, object.loose...)...)
	default:
		return listOf(items)
	}
}

// blur is the flow of a collection of the others, in positions that are not known.
func blur(flows ...*flow) *flow { return mix(listOf(flows)) }

// objectFlow builds the flow of an object.
type objectFlow struct {
	known   *flow
	grouped bool
	// loose holds the values whose names are not known.
	loose []*flow
}

func (o *objectFlow) add(f *Frame, key hcl.Expression, value *flow) {
	from := f.trace(key)
	if from == nil && value == nil && !o.grouped {
		return
	}
	if name, known := Text(f.Value(key)); known {
		o.put(name, from, value)
	} else {
		o.loose = append(o.loose, from, value)
	}
}

func (o *objectFlow) put(name string, key, value *flow) {
	if o.known == nil {
		o.known = &flow{shape: keyed}
	}
	if o.grouped {
		value = blur(o.known.pick(name), value)
	}
	o.known.put(name, part{value: ready(value).value, key: key})
}

func (o *objectFlow) flow() *flow {
	if len(o.loose) > 0 {
		return blur(append(o.loose, o.known)...)
	}
	return o.known
}
