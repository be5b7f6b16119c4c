package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// Frame is a place in a module instance, with the names bound there: each,
// count, and the iterators of dynamic blocks and for expressions.
type Frame struct {
	scope *Scope
	bound map[string]binding
}

type binding struct {
	value func() cty.Value
	flow  func() *flow
}

func fixed(v cty.Value, f *flow) binding {
	return binding{func() cty.Value { return v }, func() *flow { return f }}
}

// Frame is the place outside any repeated block.
func (s *Scope) Frame() *Frame { return &Frame{scope: s} }

func (f *Frame) with(name string, b binding) *Frame {
	bound := make(map[string]binding, len(f.bound)+1)
	maps.Copy(bound, f.bound)
	bound[name] = b
	return &Frame{scope: f.scope, bound: bound}
}

// Value evaluates an expression.
func (f *Frame) Value(expr hcl.Expression) cty.Value {
	v, _ := f.attempt(expr)
	return v
}

func (f *Frame) attempt(expr hcl.Expression) (v cty.Value, ok bool) {
	v, diags := expr.Value(f.Context(expr))
	if diags.HasErrors() {
		return cty.DynamicVal, false
	}
	return v, true
}

// Context holds what the expressions refer to, and no more.
func (f *Frame) Context(exprs ...hcl.Expression) *hcl.EvalContext {
	root := &values.Namespace{}
	outputs := map[string][]string{}
	for _, expr := range exprs {
		f.scope.unit.provideFunctions(expr)
		for _, traversal := range expr.Variables() {
			names := Names(traversal)
			thing, rest := Reference(names)
			switch b, bound := f.bound[names[0]]; {
			case bound:
				root.Set(b.value(), names[:1]...)
			case thing == "":
				root.Set(cty.DynamicVal, names...)
			case names[0] == "module":
				outputs[names[1]] = append(outputs[names[1]], OutputName(f.scope.Tree.Calls[names[1]], rest))
			default:
				root.Set(f.scope.value(thing), names[:len(names)-len(rest)]...)
			}
		}
	}
	for call, wanted := range outputs {
		slices.Sort(wanted)
		root.Set(f.scope.module(call, slices.Compact(wanted)), "module", call)
	}
	return &hcl.EvalContext{Variables: root.Variables(), Functions: f.scope.unit.functions}
}

// Names returns the steps of a traversal as text.
func Names(traversal hcl.Traversal) []string {
	names := make([]string, len(traversal))
	for i, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names[i] = step.Name
		case hcl.TraverseAttr:
			names[i] = step.Name
		case hcl.TraverseIndex:
			names[i], _ = Text(step.Key)
		}
	}
	return names
}

// OutputName picks the output from what follows a module's name in a reference.
// It is empty for a reference to all of them.
func OutputName(call *config.Call, rest []string) string {
	if call != nil && len(rest) > 0 && repeated(call.Block) {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return ""
	}
	return rest[0]
}

// provideFunctions makes every function that we lack, such as a provider's,
// return unknown. As an error, try would swallow it and give a wrong answer.
func (u *Unit) provideFunctions(expr hcl.Expression) {
	if u.functions == nil {
		u.functions = funcs.Table(u.Functions)
	}
	node, native := expr.(hclsyntax.Node)
	if !native {
		return
	}
	_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			if _, have := u.functions[call.Name]; !have {
				u.functions[call.Name] = unknowable
			}
		}
		return nil
	})
}

var unknowable = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

// Instance is the place inside one instance of a named block.
func (s *Scope) Instance(name string, block *config.Block, key address.Key) *Frame {
	if key.IsNone() || key.IsUnknown() || s.widened(name) {
		return s.Frame() // where each and count are undeclared, and so unknown
	}
	if index, counted := key.Index(); counted {
		return s.Frame().with("count", fixed(cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(index))}), nil))
	}
	text, _ := key.Name()
	return s.Frame().with("each", binding{
		value: func() cty.Value {
			return pair(cty.StringVal(text), eachValue(s.meta(name, block, "for_each"), cty.StringVal(text)))
		},
		flow: func() *flow {
			return memo(s.flows, name+" for_each", nil, func() *flow {
				if attr := block.Attribute("for_each"); attr != nil {
					return s.Frame().trace(attr.Expr)
				}
				return nil
			}).iteration(text, true)
		},
	})
}

func pair(key, value cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
}

func eachValue(collection, key cty.Value) cty.Value {
	if ty := collection.Type(); ty.IsSetType() || ty.IsTupleType() { // a set from the plan is a tuple
		return key
	}
	v, diags := hcl.Index(collection, key, nil)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return v
}

func functionName(call *hclsyntax.FunctionCallExpr) string {
	return strings.TrimPrefix(call.Name, "core::")
}
