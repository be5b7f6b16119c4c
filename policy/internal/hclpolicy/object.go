package hclpolicy

import (
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// mode says how a subject's unset attributes look.
type mode uint8

const (
	// withNulls follows the schema. withoutNulls is as a mock would be written.
	withNulls mode = iota
	withoutNulls
)

var null = cty.NullVal(cty.DynamicPseudoType)

// object is attrs or prior_attrs. Each attribute is converted when it is first read.
type object struct {
	root  part
	owner *owner
	// unlisted is the value of an attribute that root does not have. It is NilVal if
	// root has all that there are.
	unlisted cty.Value

	whole      [2]cty.Value
	attributes [2]map[string]cty.Value
}

// given is an object whose value is at hand.
func given(v cty.Value) *object { return &object{whole: [2]cty.Value{v, v}} }

func isSet(v cty.Value) bool { return v.Type() != cty.NilType }

func (o *object) value(m mode) cty.Value {
	if isSet(o.whole[m]) {
		return o.whole[m]
	}
	if o.whole[m] = o.convert(o.root, m); o.whole[m].IsNull() {
		o.whole[m] = cty.EmptyObjectVal
	}
	return o.whole[m]
}

func (o *object) attribute(name string, m mode) (cty.Value, bool) {
	value, done := o.attributes[m][name]
	if done {
		return value, isSet(value)
	}
	if isSet(o.whole[m]) || o.root.at(o.root.unknown) {
		whole, marks := o.value(m).Unmark()
		if !whole.IsKnown() {
			return o.value(m), true
		} else if whole.Type().HasAttribute(name) {
			return whole.GetAttr(name).WithMarks(marks), true
		}
	} else if p := o.root.field(name); p.exists() {
		value = o.convert(p, m)
	}
	if !isSet(value) {
		value = o.unlisted
	}
	if m == withoutNulls && isSet(value) && value.IsNull() {
		value = cty.NilVal
	}
	if o.attributes[m] == nil {
		o.attributes[m] = map[string]cty.Value{}
	}
	o.attributes[m][name] = value
	return value, isSet(value)
}

// without is the object as it would be if some of its arguments and blocks were not written.
func (o *object) without(names []string) *object {
	omitted := func(name string) bool { return slices.Contains(names, name) }
	rest, planned := &object{root: o.root, owner: o.owner, unlisted: o.unlisted}, rawjson.Object{}
	for name, value := range rawjson.Members(o.root.planned) {
		switch {
		case !omitted(string(name)):
		case rawjson.IsArray(value):
			value = []byte("[]")
		default:
			value = []byte("null")
		}
		planned[string(name)] = value
	}
	rest.root.value, rest.root.planned = rawjson.Without(o.root.value, omitted), planned.Join()
	return rest
}

// part is a place in a subject's values.
type part struct {
	// value is as native policies see it. planned is the same in the standard plan,
	// which adds the nulls, and later is its after_unknown, which adds what the provider fills in.
	value, planned, later []byte
	path                  result.Path
	// These hold the paths that lead to this place, or through it.
	unknown, sensitive, mayShrink, mayGrow []result.Path
}

func (p part) exists() bool {
	return p.value != nil || p.planned != nil || rawjson.IsTrue(p.later) || len(p.unknown) > 0
}

func (p part) at(paths []result.Path) bool {
	return slices.ContainsFunc(paths, func(path result.Path) bool { return len(path) <= len(p.path) })
}

func (p part) step(step any, value, planned, later []byte) part {
	through := func(paths []result.Path) (kept []result.Path) {
		for _, path := range paths {
			if len(path) > len(p.path) && path[len(p.path)] == step {
				kept = append(kept, path)
			}
		}
		return kept
	}
	next := part{value, planned, later, append(slices.Clip(p.path), step), through(p.unknown), through(p.sensitive), through(p.mayShrink), through(p.mayGrow)}
	if p.at(p.sensitive) {
		next.sensitive = []result.Path{{}}
	}
	return next
}

func (p part) field(name string) part {
	value := rawjson.Get(p.value, name)
	if value != nil && !rawjson.IsObject(value) && !rawjson.IsArray(value) {
		return p.step(name, value, nil, nil)
	}
	return p.step(name, value, rawjson.Get(p.planned, name), rawjson.Get(p.later, name))
}

func (o *object) convert(p part, m mode) cty.Value {
	value := o.convertBare(p, m)
	// A sensitive collection has the mark on each of its leaves, so that its size can be told.
	if p.at(p.sensitive) && !value.IsNull() && !value.CanIterateElements() {
		return value.Mark(funcs.Sensitive)
	}
	return value
}

func (o *object) convertBare(p part, m mode) cty.Value {
	shown := p.value
	if rawjson.IsNull(shown) {
		shown = p.planned
	}
	if list, ok := o.textList(p); ok {
		return list
	}
	switch absent := rawjson.IsNull(p.value); {
	case p.at(p.unknown):
		return (&hole{owner: o.owner, path: p.path}).value()
	case p.at(p.mayGrow):
		return cty.DynamicVal.Mark(&hole{owner: o.owner, path: p.path})
	case absent && rawjson.IsTrue(p.later):
		return (&hole{owner: o.owner, path: p.path, filledIn: true}).value()
	case rawjson.IsObject(shown):
		return o.convertObject(p, m)
	case rawjson.IsArray(shown):
		return o.convertList(p, m)
	case len(p.unknown) > 0 || absent && !rawjson.IsNull(shown):
		return cty.DynamicVal.Mark(&hole{owner: o.owner, path: p.path})
	}
	return primitive(p.value)
}

func (o *object) convertObject(p part, m mode) cty.Value {
	fields := map[string][3][]byte{}
	for i, source := range [][]byte{p.value, p.planned, p.later} {
		for name, value := range rawjson.Members(source) {
			field := fields[string(name)]
			field[i] = value
			fields[string(name)] = field
		}
	}
	for _, path := range p.unknown {
		if name, ok := path[len(p.path)].(string); ok && fields[name][0] == nil {
			fields[name] = [3][]byte{}
		}
	}
	attributes := make(map[string]cty.Value, len(fields))
	for name, field := range fields {
		if inner := p.step(name, field[0], field[1], field[2]); inner.exists() {
			attributes[name] = o.convert(inner, m)
		}
	}
	if m == withoutNulls {
		maps.DeleteFunc(attributes, func(_ string, v cty.Value) bool { return v.IsNull() })
	}
	return cty.ObjectVal(attributes)
}

func (o *object) convertList(p part, m mode) cty.Value {
	values, planned, later := rawjson.List(p.value), rawjson.List(p.planned), rawjson.List(p.later)
	size := len(values)
	if rawjson.IsNull(p.value) {
		size = len(planned)
	} else if len(planned) != size {
		planned, later = nil, nil
	}
	nth := func(list [][]byte, i int) []byte {
		if i < len(list) {
			return list[i]
		}
		return nil
	}
	elements := make([]cty.Value, size)
	for i := range elements {
		elements[i] = o.convert(p.step(i, nth(values, i), nth(planned, i), nth(later, i)), m)
	}
	if p.at(p.mayShrink) {
		return cty.TupleVal(elements).Mark(mayShrink{&hole{owner: o.owner, path: p.path, name: "the membership of " + pathText(p.path)}})
	}
	return cty.TupleVal(elements)
}

func primitive(v []byte) cty.Value {
	switch {
	case rawjson.IsNull(v):
		return null
	case rawjson.IsString(v):
		return cty.StringVal(string(rawjson.Text(v)))
	case v[0] == 't' || v[0] == 'f':
		return cty.BoolVal(v[0] == 't')
	}
	if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
		return cty.NumberIntVal(n)
	}
	if n, err := cty.ParseNumberVal(string(v)); err == nil {
		return n
	}
	return unknownNamed("a number that is too large")
}

// fromJSON converts a value that is wholly known.
func fromJSON(v []byte) cty.Value { return new(object).convert(part{value: v}, withNulls) }
