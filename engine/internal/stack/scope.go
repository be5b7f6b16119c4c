package stack

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// scope is the root stack, or one instance of an embedded stack, in one deployment.
type scope struct {
	*Run
	*componentFiles
	address   address.Address
	frame     *eval.Frame
	functions map[string]function.Function
	// inherited holds what the whole embedded stack follows, and waits why it is all deferred.
	inherited origin
	waits     string
	// destroy is set when all in it is to be destroyed.
	destroy bool

	// inputs sets its variables. placeholder is the flow of the unknown for_each that it stands for, if any.
	inputs      *eval.Placed
	placeholder *eval.Flow
	// overridden holds what takes the place of a deployment's inputs.
	overridden []config.Input
	// around is the source of the for_each of the stack blocks that lead to it.
	around func() *result.Source

	resolved    map[ref.Declaration]resolved
	flows       map[ref.Declaration]*eval.Flow
	partials    map[ref.Declaration]cty.Value
	sources     map[string]*result.Source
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
		Run: r, componentFiles: c, address: at, functions: maps.Clone(r.options.Functions), around: func() *result.Source { return nil },
		partials: map[ref.Declaration]cty.Value{}, sources: map[string]*result.Source{},
		resolved: map[ref.Declaration]resolved{}, flows: map[ref.Declaration]*eval.Flow{},
		groups: map[string]*group{}, embeddings: map[string]*embedding{},
	}
	s.frame = eval.NewFrame(s)
	s.addProviderFunctions()
	r.scopes = append(r.scopes, s)
	return s
}

// advance evaluates all that can be, used or not, so that no error goes unseen.
func (s *scope) advance() {
	for _, d := range s.declarations() {
		s.resolve(d)
	}
	s.result()
}

func (s *scope) current(r resolved) bool {
	return r.value != cty.NilVal && (!r.pending || r.wave == s.wave)
}

func (s *scope) resolve(d ref.Declaration) resolved {
	r := s.resolved[d]
	if s.current(r) {
		return r
	}
	switch d.Kind {
	case ref.Local:
		r = s.evaluate(s.locals[d.Name].Expr)
		values.CollectSecrets(s.options.Secrets, d.Name, r.value)
	case ref.Provider:
		r = s.provider(s.providers[d.Type+"."+d.Name])
	case ref.Component:
		r = s.component(s.components[d.Name])
	case ref.Stack:
		r = s.embed(s.stacks[d.Name])
	case ref.Terraform:
		r = resolved{value: cty.False.Mark(funcs.Ephemeral)}
	default:
		r = resolved{value: cty.DynamicVal} // each, which a frame binds
	}
	if r.wave = s.wave; !r.usable() {
		r.value = cty.DynamicVal
	}
	s.resolved[d] = r
	return r
}

// needs resolves what the traversals name, and says whether that can be used yet.
func (s *scope) needs(traversals []hcl.Traversal) (from origin) {
	for _, traversal := range traversals {
		from = from.and(s.resolve(declaration(traversal)).origin)
	}
	return from
}

// Language implements eval.Resolver.
func (*scope) Language() ref.Language { return ref.InStack }

// Functions implements eval.Resolver.
func (s *scope) Functions(hcl.Expression) map[string]function.Function { return s.functions }

// Define implements eval.Resolver.
func (s *scope) Define(refs []ref.Ref, into *eval.Namespace) hcl.Diagnostics {
	for _, r := range refs {
		into.Declare(r, s.resolve(r.Declaration).value)
	}
	return nil
}

func (s *scope) evaluate(expr hcl.Expression) resolved {
	from := s.needs(expr.Variables())
	if !from.usable() {
		return resolved{origin: from, value: cty.DynamicVal}
	}
	v, ok := s.compute(expr, s.frame)
	from.failed = !ok
	return resolved{origin: from, value: v}
}

// compute evaluates an expression and reports its problems. It is unknown after an error.
func (r *Run) compute(expr hcl.Expression, frame *eval.Frame) (cty.Value, bool) {
	v, diags := frame.Evaluate(expr)
	for _, d := range diags {
		d.Detail += attributeHint(d)
	}
	if r.diags = r.diags.Extend(diags); diags.HasErrors() {
		return v, false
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
	from := s.needs(refs)
	object := map[string]cty.Value{}
	for _, name := range names(s.outputs) {
		if from.usable() {
			var ok bool
			object[name], ok = s.output(s.outputs[name])
			from.failed = !ok
		}
	}
	s.outputValue = resolved{origin: from, value: cty.ObjectVal(object), wave: s.wave}
	return s.outputValue
}

func (s *scope) output(o *output) (cty.Value, bool) {
	v, ok := s.compute(o.value, s.frame)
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
