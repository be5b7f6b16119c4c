package planjson

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Value decodes JSON from a plan, with its unknown and sensitive parts. JSON has
// lost the types, so a set or list is a tuple and a map is an object.
func Value(v []byte, unknown, sensitive *Mask) cty.Value {
	if sensitive.All() {
		return Value(v, unknown, nil).Mark(funcs.Sensitive)
	}
	switch {
	case unknown.All():
		return cty.DynamicVal
	case rawjson.IsNull(v):
		return cty.NullVal(cty.DynamicPseudoType)
	case rawjson.IsString(v):
		return cty.StringVal(string(rawjson.Text(v)))
	case rawjson.IsObject(v):
		return objectValue(v, unknown, sensitive)
	case rawjson.IsArray(v):
		var elements []cty.Value
		for i, element := range rawjson.Elements(v) {
			elements = append(elements, Value(element, unknown.Item(i), sensitive.Item(i)))
		}
		return cty.TupleVal(elements)
	case rawjson.IsTrue(v) || isFalse(v):
		return cty.BoolVal(rawjson.IsTrue(v))
	}
	number, err := cty.ParseNumberVal(string(v))
	if err != nil {
		return cty.UnknownVal(cty.Number)
	}
	return number
}

func objectValue(v []byte, unknown, sensitive *Mask) cty.Value {
	members := rawjson.Split(v)
	for _, name := range unknown.Fields() {
		if _, written := members[name]; !written {
			members[name] = nil
		}
	}
	attrs := make(map[string]cty.Value, len(members))
	for name, member := range members {
		attrs[cty.NormalizeString(name)] = Value(member, unknown.Field(name), sensitive.Field(name))
	}
	return cty.ObjectVal(attrs)
}

// Value is what other expressions see of the resource: its planned object, or
// its last one when it leaves. It is unknown unless Parse read the plan.
func (c *Change) Value() cty.Value {
	switch {
	case c.Raw == nil:
		return cty.DynamicVal
	case c.After != nil:
		return Value(c.Raw.After, c.Unknown, c.AfterSensitive)
	case c.Before != nil && !c.Unknown.Any():
		return Value(c.Raw.Before, nil, c.BeforeSensitive)
	default:
		return cty.DynamicVal
	}
}

// Variable returns the value that a root variable was given.
func (p *Plan) Variable(name string) (cty.Value, bool) {
	v := rawjson.Get(p.sections["variables"], name, "value")
	return Value(v, nil, nil), v != nil
}
