package input

import (
	"cmp"
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// Input is the part of a subject's input that a shape reads.
type Input struct {
	// Term is as OPA sees it, with the unknown parts left out.
	Term *ast.Term
	Gaps []tristate.Gap
}

// Builder shares providers and contexts between inputs. Its zero value is
// ready, and it is not safe for concurrent use.
type Builder struct {
	converter jsonast.Converter
	shared    map[sharedKey]*ast.Term
	err       error
}

type sharedKey struct {
	value any
	shape *jsonast.Shape
}

// Resource builds the input of resource policies.
func (b *Builder) Resource(r *result.Resource, shape *jsonast.Shape) (Input, error) {
	var g gaps
	g.resource(nil, r, shape, "")
	return b.finish(b.resource(r, shape), g)
}

// Provider builds the input of provider policies.
func (b *Builder) Provider(p *result.Provider, shape *jsonast.Shape) (Input, error) {
	var g gaps
	g.provider(nil, p, shape, "")
	return b.finish(b.encoded(p, shape), g)
}

// Module builds the input of module policies.
func (b *Builder) Module(m *result.Module, shape *jsonast.Shape) (Input, error) {
	var g gaps
	g.keys(nil, shape, "address", m.Address, "")
	g.keys(nil, shape, "caller", m.Caller, "")
	g.context(nil, m.Context, shape)
	return b.finish(b.encoded(m, shape), g)
}

// Deployment builds the input of deployment policies.
func (b *Builder) Deployment(d *result.Deployment, shape *jsonast.Shape) (Input, error) {
	in := d.Input()
	var g gaps
	g.deployment(d, in, shape)
	o := fields{shape: shape}
	o.add("resources", func(s *jsonast.Shape) *ast.Term { return array(in.Resources, s, b.resource) })
	o.add("providers", func(s *jsonast.Shape) *ast.Term { return b.encoded(in.Providers, s) })
	o.add("changes", func(s *jsonast.Shape) *ast.Term { return b.encoded(in.Changes, s) })
	o.add("context", func(s *jsonast.Shape) *ast.Term { return b.encoded(in.Context, s) })
	o.add("data_sources", func(s *jsonast.Shape) *ast.Term { return b.encoded(in.DataSources, s) })
	if in.Backend != nil {
		o.add("backend", func(s *jsonast.Shape) *ast.Term { return b.encoded(in.Backend, s) })
	}
	return b.finish(ast.ObjectTerm(o.items...), g)
}

func (b *Builder) finish(term *ast.Term, g gaps) (Input, error) {
	err := b.err
	b.err = nil
	return Input{Term: term, Gaps: g}, err
}

// resource mirrors the JSON form of result.Resource, which would cost too much to encode and scan again.
func (b *Builder) resource(r *result.Resource, shape *jsonast.Shape) *ast.Term {
	o := fields{shape: shape, items: make([][2]*ast.Term, 0, 4)}
	o.text("address", r.Address)
	o.text("type", r.Type)
	o.text("name", r.Name)
	o.text("module", r.Module)
	o.text("action", string(r.Action))
	o.add("index", func(s *jsonast.Shape) *ast.Term { return b.raw(r.Index, s) })
	o.add("before", func(s *jsonast.Shape) *ast.Term { return b.raw(r.Before, withSets(s, r)) })
	o.add("after", func(s *jsonast.Shape) *ast.Term { return b.raw(r.After, withSets(s, r)) })
	o.add("unknown", func(s *jsonast.Shape) *ast.Term { return array(r.Unknown, s, path) })
	o.add("deferred", func(*jsonast.Shape) *ast.Term { return ast.InternedTerm(r.Deferred) })
	o.add("referrers", func(s *jsonast.Shape) *ast.Term { return array(r.Referrers, s, b.referrer) })
	if r.Provider != nil {
		o.add("provider", func(s *jsonast.Shape) *ast.Term { return b.once(r.Provider, s) })
	}
	o.add("context", func(s *jsonast.Shape) *ast.Term { return b.once(r.Context, s) })
	if r.Lifecycle != nil {
		o.add("lifecycle", func(s *jsonast.Shape) *ast.Term { return b.once(r.Lifecycle, s) })
	}
	if r.Provisioners != nil {
		o.add("provisioners", func(s *jsonast.Shape) *ast.Term { return b.encoded(r.Provisioners, s) })
	}
	if len(r.Secrets) > 0 {
		o.add("secrets", func(s *jsonast.Shape) *ast.Term { return b.encoded(r.Secrets, s) })
	}
	return ast.ObjectTerm(o.items...)
}

func (b *Builder) referrer(r result.Referrer, shape *jsonast.Shape) *ast.Term {
	o := fields{shape: shape}
	o.text("address", r.Address)
	o.text("type", r.Type)
	o.text("attribute", r.Attribute)
	o.add("after", func(s *jsonast.Shape) *ast.Term { return b.raw(r.After, withSets(s, r.Of)) })
	return ast.ObjectTerm(o.items...)
}

func path(p result.Path, shape *jsonast.Shape) *ast.Term {
	return array(p, shape, func(step any, _ *jsonast.Shape) *ast.Term {
		if name, ok := step.(string); ok {
			return ast.StringTerm(name)
		}
		index, _ := step.(int)
		return ast.InternedTerm(index)
	})
}

// raw returns nil for no JSON at all.
func (b *Builder) raw(src []byte, shape *jsonast.Shape) *ast.Term {
	if len(src) == 0 {
		return nil
	}
	term, err := b.converter.Convert(src, shape)
	b.err = cmp.Or(b.err, err)
	return term
}

func (b *Builder) encoded(value any, shape *jsonast.Shape) *ast.Term {
	src, err := json.Marshal(value)
	b.err = cmp.Or(b.err, err)
	return b.raw(src, shape)
}

// once converts what a pointer leads to only the first time.
func (b *Builder) once(pointer any, shape *jsonast.Shape) *ast.Term {
	key := sharedKey{pointer, shape}
	if b.shared[key] == nil {
		if b.shared == nil {
			b.shared = map[sharedKey]*ast.Term{}
		}
		b.shared[key] = b.encoded(pointer, shape)
	}
	return b.shared[key]
}

// fields gathers those fields of an object that its shape reads.
type fields struct {
	shape *jsonast.Shape
	items [][2]*ast.Term
}

func (o *fields) add(name string, build func(*jsonast.Shape) *ast.Term) {
	if s := o.shape.Field(name); s != nil {
		if value := build(s); value != nil {
			o.items = append(o.items, ast.Item(fieldNames[name], value))
		}
	}
}

func (o *fields) text(name, value string) {
	o.add(name, func(*jsonast.Shape) *ast.Term { return ast.StringTerm(value) })
}

var fieldNames = func() map[string]*ast.Term {
	terms := map[string]*ast.Term{}
	for _, f := range []*Field{&resourceField, resourceField.Field("referrers").Items, &deploymentField} {
		for _, name := range f.Names() {
			terms[name] = ast.StringTerm(name)
		}
	}
	return terms
}()

func array[T any](elements []T, shape *jsonast.Shape, build func(T, *jsonast.Shape) *ast.Term) *ast.Term {
	each := shape.Element()
	if each == nil {
		return ast.InternedEmptyArray
	}
	terms := make([]*ast.Term, len(elements))
	for i, e := range elements {
		terms[i] = build(e, each)
	}
	return ast.ArrayTerm(terms...)
}
