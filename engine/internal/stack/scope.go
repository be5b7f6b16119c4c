package stack

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// scope is the root stack, or one instance of an embedded stack, in one deployment.
type scope struct {
	*Run
	*componentFiles
	address address.Address
	base    *hcl.EvalContext
	// inherited holds what the whole embedded stack follows, and waits why it is all deferred.
	inherited origin
	waits     string
	// destroy is set when all in it is to be destroyed.
	destroy bool

	resolved    map[reference]resolved
	groups      map[string]*group
	embeddings  map[string]*embedding
	outputValue resolved
	removing    bool
}

// origin says what a value was made from.
type origin struct {
	// pending is set while a component that it needs is not planned, and failed after an error.
	pending, failed bool
	after           []*group
	missing         []string
}

func (o origin) usable() bool { return !o.pending && !o.failed }

func (o origin) and(other origin) origin {
	return origin{o.pending || other.pending, o.failed || other.failed, union(o.after, other.after), union(o.missing, other.missing)}
}

func union[T comparable](list, more []T) []T {
	list = slices.Clip(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// cause finishes a sentence about an unknown value with where it may come from.
func (o origin) cause() string {
	sources := slices.Clone(o.missing)
	for _, g := range o.after {
		sources = append(sources, g.address.String())
	}
	if len(sources) == 0 {
		return "is not known until apply"
	}
	slices.Sort(sources)
	return "waits for " + strings.Join(sources, ", ")
}

// resolved is a declaration's value. A pending one holds only for its wave.
type resolved struct {
	origin
	value cty.Value
	wave  int
}

func (r *Run) newScope(c *componentFiles, at address.Address) *scope {
	s := &scope{
		Run: r, componentFiles: c, address: at, base: &hcl.EvalContext{Functions: maps.Clone(r.options.Functions)},
		resolved: map[reference]resolved{}, groups: map[string]*group{}, embeddings: map[string]*embedding{},
	}
	s.addProviderFunctions()
	r.scopes = append(r.scopes, s)
	return s
}

// advance evaluates all that can be, used or not, so that no error goes unseen.
func (s *scope) advance() {
	for _, ref := range s.declarations() {
		s.resolve(ref)
	}
	s.result()
}

func (s *scope) current(r resolved) bool {
	return r.value != cty.NilVal && (!r.pending || r.wave == s.wave)
}

func (s *scope) resolve(ref reference) resolved {
	r := s.resolved[ref]
	if s.current(r) {
		return r
	}
	switch ref.kind {
	case "local":
		r = s.evaluate(s.locals[ref.name].Expr)
		values.CollectSecrets(s.options.Secrets, ref.name, r.value)
	case "provider":
		r = s.provider(s.providers[ref.name])
	case "component":
		r = s.component(s.components[ref.name])
	case "stack":
		r = s.embed(s.stacks[ref.name])
	case "terraform":
		r = resolved{value: cty.False.Mark(funcs.Ephemeral)}
	}
	if r.wave = s.wave; !r.usable() {
		r.value = cty.DynamicVal
	}
	s.resolved[ref] = r
	return r
}

// context resolves what the traversals name.
func (s *scope) context(refs []hcl.Traversal) (*hcl.EvalContext, origin) {
	var from origin
	names := &values.Namespace{}
	for _, traversal := range refs {
		if ref := parseReference(traversal); ref.kind != "each" {
			r := s.resolve(ref)
			from = from.and(r.origin)
			names.Set(r.value, strings.Split(ref.String(), ".")...)
		}
	}
	ctx := s.base.NewChild()
	ctx.Variables, ctx.Functions = names.Variables(), s.base.Functions // HCL suggests names only from the innermost context
	return ctx, from
}

func (s *scope) evaluate(expr hcl.Expression) resolved {
	ctx, from := s.context(expr.Variables())
	if !from.usable() {
		return resolved{origin: from, value: cty.DynamicVal}
	}
	v, ok := s.compute(expr, ctx)
	from.failed = !ok
	return resolved{origin: from, value: v}
}

// compute evaluates an expression and reports its problems. It is unknown after an error.
func (r *Run) compute(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, bool) {
	v, diags := expr.Value(ctx)
	offerAttributes(diags, expr, ctx)
	if r.diags = r.diags.Extend(diags); diags.HasErrors() {
		return cty.DynamicVal, false
	}
	if err := values.CheckSize(v); err != nil {
		r.errorf(expr.Range(), "Value is too large", "%v.", err)
		return cty.DynamicVal, false
	}
	return v, true
}

// result is the object of the stack's outputs.
func (s *scope) result() resolved {
	if s.current(s.outputValue) {
		return s.outputValue
	}
	var refs []hcl.Traversal
	for _, o := range sorted(s.outputs) {
		refs = append(refs, o.value.Variables()...)
	}
	ctx, from := s.context(refs)
	object := map[string]cty.Value{}
	for _, name := range names(s.outputs) {
		if from.usable() {
			var ok bool
			object[name], ok = s.output(s.outputs[name], ctx)
			from.failed = !ok
		}
	}
	s.outputValue = resolved{origin: from, value: cty.ObjectVal(object), wave: s.wave}
	return s.outputValue
}

func (s *scope) output(o *output, ctx *hcl.EvalContext) (cty.Value, bool) {
	v, ok := s.compute(o.value, ctx)
	v, err := o.Convert(v)
	switch ephemeral := v.HasMarkDeep(funcs.Ephemeral); {
	case !ok:
	case err != nil:
		s.errorf(o.value.Range(), "Invalid output value", "The value of %q does not fit: %v.", o.Labels[0], err)
	case ephemeral && !o.ephemeral:
		s.errorf(o.value.Range(), "Ephemeral value in an output", "%q is not declared ephemeral, which only an embedded stack's outputs can be.", o.Labels[0])
	case o.ephemeral && !ephemeral && v.IsWhollyKnown():
		s.errorf(o.value.Range(), "Output is not ephemeral", "The value of %q is not ephemeral. Remove ephemeral = true.", o.Labels[0])
	default:
		return values.Marked(v, o.sensitive, o.ephemeral), true
	}
	return cty.DynamicVal, false
}
