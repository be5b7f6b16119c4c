package eval

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// operation explains an expression by its operands.
func (e *explanation) operation(f *Frame, expr hcl.Expression) {
	apply := func(operator string, operands ...hclsyntax.Expression) {
		e.write(operator, strconv.Itoa(len(operands)))
		for _, operand := range operands {
			e.expression(f, operand)
		}
	}
	switch x := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		e.failedReference(f, x)
	case *hclsyntax.RelativeTraversalExpr:
		apply(fmt.Sprintf("%q", ref.Names(x.Traversal)), x.Source)
	case *hclsyntax.IndexExpr:
		apply("[]", x.Collection, x.Key)
	case *hclsyntax.SplatExpr:
		apply("[*]", x.Source)
		e.expression(f.with(splatItem, fixed(cty.DynamicVal, opaque)), x.Each)
	case *hclsyntax.ConditionalExpr:
		apply("?:", x.Condition, x.TrueResult, x.FalseResult)
	case *hclsyntax.ForExpr:
		apply(fmt.Sprint("for", x.Group), x.CollExpr)
		e.loop(f, x)
	case *hclsyntax.FunctionCallExpr:
		apply(fmt.Sprint(functionName(x), x.ExpandFinal), x.Args...)
		e.call(f, x)
	case *hclsyntax.TemplateJoinExpr:
		apply("%{}", x.Tuple)
	case *hclsyntax.TemplateExpr:
		apply("${}", x.Parts...)
	case *hclsyntax.BinaryOpExpr:
		apply(fmt.Sprintf("%p", x.Op), x.LHS, x.RHS) // digests are compared within one process
	case *hclsyntax.UnaryOpExpr:
		apply(fmt.Sprintf("%p", x.Op), x.Val)
	default:
		e.literal(f, expr)
	}
}

func (e *explanation) literal(f *Frame, expr hcl.Expression) {
	if inner := unwrap(expr); inner != nil {
		e.expression(f, inner)
	} else if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		e.write("list", strconv.Itoa(len(items)))
		for _, item := range items {
			e.expression(f, item)
		}
	} else if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		e.write("object", strconv.Itoa(len(pairs)))
		for _, pair := range pairs {
			e.expression(f, pair.Key)
			e.expression(f, pair.Value)
		}
	} else {
		e.incomplete = true
	}
}

// failedReference explains what try passes over, such as an index into an empty list.
func (e *explanation) failedReference(f *Frame, x *hclsyntax.ScopeTraversalExpr) {
	last := len(x.Traversal) - 1
	if last == 0 {
		e.incomplete = true
		return
	}
	e.write(ref.Names(x.Traversal)[last])
	e.expression(f, &hclsyntax.ScopeTraversalExpr{Traversal: x.Traversal[:last], SrcRange: x.SrcRange})
}

func (e *explanation) loop(f *Frame, x *hclsyntax.ForExpr) {
	elements, known := f.operand(x.CollExpr).elements()
	if !known {
		key := madeBy(func(e *explanation) { e.write("key", x.KeyVar) })
		value := madeBy(func(e *explanation) { e.write("value", x.ValVar) })
		elements = []element{{operand{cty.DynamicVal, value}, operand{cty.DynamicVal, key}}}
	}
	for _, element := range elements {
		inner := f.iterating(x, element)
		for i, expr := range []hclsyntax.Expression{x.CondExpr, x.KeyExpr, x.ValExpr} {
			if expr == nil {
				continue
			}
			e.write(strconv.Itoa(i))
			e.expression(inner, expr)
			if condition, _ := Text(inner.Value(expr)); i == 0 && condition == "false" {
				break
			}
		}
	}
}

// call adds what a function takes from elsewhere than its arguments.
func (e *explanation) call(f *Frame, call *hclsyntax.FunctionCallExpr) {
	switch name := functionName(call); {
	case name == "templatefile" || name == "templatestring":
		if inner, template := f.template(call); template != nil {
			e.expression(inner, template)
		} else {
			e.incomplete = true
		}
	case config.ReadsFile(name):
		e.incomplete = true // Its result would be known, had the file been read.
	case impure(name):
		e.external = true
	}
}

// template gives what a template function renders, and the place inside it.
// The expression is nil if the template or the names of its variables are not known.
func (f *Frame) template(call *hclsyntax.FunctionCallExpr) (*Frame, hcl.Expression) {
	template := f.templateOf(call)
	if template == nil {
		return nil, nil
	}
	variables, listed := f.operand(call.Args[1]).elements()
	if !listed {
		return nil, nil
	}
	inner := &Frame{resolver: f.resolver, bound: map[string]binding{}, followed: f.followed}
	for _, variable := range variables {
		name, _ := Text(variable.key.value)
		inner.bound[name] = fixed(variable.value, variable.flow)
	}
	return inner, template
}

// templateOf parses what a template function renders. It is nil if that is not known.
func (f *Frame) templateOf(call *hclsyntax.FunctionCallExpr) hcl.Expression {
	if len(call.Args) != 2 {
		return nil
	}
	source := call.Args[0]
	if functionName(call) == "templatefile" {
		source = &hclsyntax.FunctionCallExpr{Name: "file", Args: call.Args[:1]}
	}
	text, known := Text(f.Value(source))
	template, diags := hclfile.ParseTemplate([]byte(text), "")
	if !known || diags.HasErrors() {
		return nil
	}
	return template
}
