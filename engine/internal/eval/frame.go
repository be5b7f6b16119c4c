// Package eval evaluates expressions, and tells where their values come from.
//
// A Frame does both for any language, given a Resolver of its names. Scope is
// the resolver of modules, and package stack has those of a stack's files.
// Only a Tracer is safe for concurrent use.
package eval

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// Resolver knows what the references of one place in the configuration name.
type Resolver interface {
	Language() ref.Language
	// Define sets the values of one expression's references.
	Define(refs []ref.Ref, into *Namespace) hcl.Diagnostics
	// Trace is the flow of a declaration's value.
	Trace(ref.Declaration) *Flow
	// Partial is what is known of a declaration's value, if that is more than Define gives.
	Partial(*Knowledge, ref.Ref) (v cty.Value, ok bool)
	// Source is where a part of a declaration's value is written.
	Source(d ref.Declaration, path []string) *result.Source
	// Downloaded reports whether the place is outside the user's files.
	Downloaded() bool
	// Functions has at least those that the expression may call.
	Functions(hcl.Expression) map[string]function.Function
}

// Frame is a place in the configuration, with the names bound there: each,
// count, and the iterators of dynamic blocks and for expressions.
type Frame struct {
	resolver Resolver
	bound    map[string]binding
	// hoisted is nil in a stack, whose values change while it is planned.
	hoisted  *hoisted
	followed *followed
}

type binding struct {
	value func() cty.Value
	flow  func() *Flow
	// at is set for an iterator. Others may have a partial value, or a source.
	at      *iterator
	partial cty.Value
	source  func(path []string) *result.Source
	// anyOf is set for the count or each of a placeholder, which stands for any instance. It may give cty.NilVal.
	anyOf func(*Knowledge) cty.Value
}

func fixed(v cty.Value, f *Flow) binding {
	return binding{value: func() cty.Value { return v }, flow: func() *Flow { return f }}
}

// NewFrame is the place outside any repeated block.
func NewFrame(resolver Resolver) *Frame { return &Frame{resolver: resolver, followed: &followed{}} }

func (f *Frame) with(name string, b binding) *Frame {
	bound := make(map[string]binding, len(f.bound)+1)
	maps.Copy(bound, f.bound)
	bound[name] = b
	return &Frame{resolver: f.resolver, bound: bound, hoisted: f.hoisted, followed: f.followed}
}

// With binds a name to a value that is not traced.
func (f *Frame) With(name string, v cty.Value) *Frame { return f.with(name, fixed(v, nil)) }

// Each is the place inside one instance of a block, given its for_each and the flow of that.
// The key is unknown for a placeholder, whose collection is Unexpanded.
func (f *Frame) Each(key, value cty.Value, forEach *Placed, collection func() *Flow) *Frame {
	return f.with("each", binding{at: &iterator{forEach, key}, value: func() cty.Value { return pair(key, value) }, flow: func() *Flow {
		if name, known := Text(key); known {
			return collection().iteration(name, true)
		}
		return collection()
	}})
}

func pair(key, value cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
}

// Value evaluates an expression. Whatever cannot be evaluated is unknown.
func (f *Frame) Value(expr hcl.Expression) cty.Value {
	v, _ := f.Evaluate(expr)
	return v
}

// Evaluate is Value with the reasons for an error.
func (f *Frame) Evaluate(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	if node, ok := f.hoists(expr); ok {
		expr = f.hoist(node)
	}
	if literal, ok := expr.(*hclsyntax.LiteralValueExpr); ok {
		return literal.Val, nil
	}
	ctx, diags := f.context(expr)
	if !diags.HasErrors() {
		v, more := expr.Value(ctx)
		if diags = diags.Extend(more); !diags.HasErrors() {
			return v, diags
		}
	}
	return cty.DynamicVal, diags
}

// context holds what the expression refers to, and no more.
func (f *Frame) context(expr hcl.Expression) (*hcl.EvalContext, hcl.Diagnostics) {
	var names Namespace
	var refs []ref.Ref
	var diags hcl.Diagnostics
	for _, traversal := range expr.Variables() {
		if b, bound := f.bound[traversal.RootName()]; bound {
			names.Set(b.value(), traversal.RootName())
		} else if r, more := f.resolver.Language().Parse(traversal); more.HasErrors() {
			diags = diags.Extend(more)
		} else {
			refs = append(refs, r)
		}
	}
	diags = diags.Extend(f.resolver.Define(refs, &names))
	return &hcl.EvalContext{Variables: names.variables(), Functions: f.resolver.Functions(expr)}, diags
}

// Unknowable stands for a function that is not at hand, such as a provider's.
// As an error, try would swallow it and give a wrong answer.
var Unknowable = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})
