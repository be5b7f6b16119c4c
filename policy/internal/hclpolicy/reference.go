package hclpolicy

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// reference reads attrs, prior_attrs, meta, a local or an input.
type reference struct {
	*hclsyntax.ScopeTraversalExpr
	ref.Ref
	invalid hcl.Diagnostics
	local   *local
	input   *input
	// attribute is the first step into attrs or prior_attrs, if there is one.
	attribute string
	// join is set if a for expression picks from this collection by one attribute.
	join *join
}

// Value implements hcl.Expression.
func (r *reference) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	e := evaluatorOf(ctx)
	if e.watch != nil && e.watch.Cancelled() {
		return cty.DynamicVal, hclfile.Errorf(r.SrcRange, stopped, "The evaluation was stopped.")
	}
	if r.join != nil && r.local != nil && len(r.Rest) == 0 {
		if picked, ok := r.join.pick(ctx, r.local.compiled.Expression); ok {
			return picked, nil
		}
	}
	value, rest, diags := r.start(e)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	if value, diags = traverse(value, rest); !value.IsKnown() {
		e.touched = append(e.touched, holesIn(value)...)
	}
	return e.noteSecret(value), diags
}

// start gives the value at which the reference starts, and the steps that are left.
func (r *reference) start(e *evaluator) (cty.Value, hcl.Traversal, hcl.Diagnostics) {
	switch {
	case r.invalid != nil:
		return cty.DynamicVal, nil, r.invalid[:1:1]
	case r.local != nil:
		value, diags := e.local(r.local)
		return value, r.Rest, diags
	case r.input != nil:
		if value, set := e.inputs[r.input]; set {
			return value, r.Rest, nil
		}
		return cty.DynamicVal, nil, r.input.missing()
	}
	e.read |= readSubject
	if r.Kind == ref.Meta {
		return e.subject.meta(), r.Rest, nil
	}
	o := e.subject.attrs
	if r.Kind == ref.PriorAttrs {
		o = e.subject.prior
	}
	switch {
	case o == nil:
		return cty.DynamicVal, nil, hclfile.Errorf(r.SrcRange, "Invalid reference", "This subject has no %s.", r.Kind)
	case r.attribute == "":
		return o.value(e.mode), r.Rest, nil
	}
	value, found := o.attribute(r.attribute, e.mode)
	if !found {
		return cty.DynamicVal, nil, hcl.Diagnostics{{
			Severity: hcl.DiagError, Subject: &r.SrcRange, Summary: "Unsupported attribute", Detail: string(r.Kind) + " has no attribute named " + r.attribute + ".",
		}}
	}
	return value, r.Rest[1:], nil
}

type localKey struct {
	local *local
	mode  mode
}

// localValue holds for one subject, or for all if it did not read the subject.
type localValue struct {
	value   cty.Value
	diags   hcl.Diagnostics
	read    reads
	touched []*hole
	subject *subject
}

func (e *evaluator) local(l *local) (cty.Value, hcl.Diagnostics) {
	key := localKey{l, e.mode}
	known := e.locals[key]
	if known == nil {
		known = &localValue{read: readSubject}
		e.locals[key] = known
	} else if known.read&readSubject == 0 || known.subject == e.subject {
		e.read, e.touched = e.read|known.read, append(e.touched, known.touched...)
		return known.value, known.diags
	}
	read, touched := e.read, e.touched
	e.read, e.touched = 0, nil
	value, diags := l.compiled.Value(e.ctx)
	*known = localValue{value, diags[:len(diags):len(diags)], e.read, distinct(e.touched), e.subject}
	e.read, e.touched = read|known.read, append(touched, known.touched...)
	return known.value, known.diags
}
