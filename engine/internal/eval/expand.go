package eval

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Text returns a known primitive value as a string.
func Text(v cty.Value) (string, bool) {
	v, _ = v.Unmark()
	if !v.IsKnown() || v.IsNull() || !v.Type().IsPrimitiveType() {
		return "", false
	}
	text, err := convert.Convert(v, cty.String)
	if err != nil {
		return "", false
	}
	return text.AsString(), true
}

// Iterable reports whether the elements of an unmarked value can be listed.
func Iterable(v cty.Value) bool {
	return v.IsKnown() && !v.IsNull() && v.CanIterateElements() && (!v.Type().IsSetType() || v.IsWhollyKnown())
}

// Keyed reports whether a value is a map or an object.
func Keyed(v cty.Value) bool { return v.Type().IsObjectType() || v.Type().IsMapType() }

func counted(block *config.Block) bool { return block.Attribute("count") != nil }

func repeated(block *config.Block) bool {
	return counted(block) || block.Attribute("for_each") != nil
}

// meta evaluates a block's count or for_each.
func (s *Scope) meta(name string, block *config.Block, argument string) cty.Value {
	return memo(s.values, name+" "+argument, cty.DynamicVal, func() cty.Value {
		attr := block.Attribute(argument)
		if attr == nil || s.widened(name) {
			return cty.DynamicVal
		}
		v, _ := s.Frame().Value(attr.Expr).Unmark()
		return v
	})
}

// Keys lists the instances of a named block, if its count or for_each is known.
func (s *Scope) Keys(name string, block *config.Block) (keys []address.Key, known bool) {
	if !repeated(block) {
		return []address.Key{{}}, s.enabled(block)
	}
	if counted(block) {
		text, _ := Text(s.meta(name, block, "count"))
		count, err := strconv.Atoi(text)
		if err != nil || count > planjson.MaxInstances {
			return nil, false
		}
		for i := range count {
			keys = append(keys, address.IntKey(i))
		}
		return keys, true
	}
	collection := s.meta(name, block, "for_each")
	if !Iterable(collection) {
		return nil, false
	}
	for key, element := range collection.Elements() {
		if !Keyed(collection) {
			key = element
		}
		text, ok := Text(key)
		if !ok {
			return nil, false
		}
		keys = append(keys, address.StringKey(text))
	}
	return keys, true
}

// enabled reports whether OpenTofu's switch is certainly on.
func (s *Scope) enabled(block *config.Block) bool {
	for _, lifecycle := range block.Blocks("lifecycle") {
		if attr := lifecycle.Attribute("enabled"); attr != nil {
			text, _ := Text(s.Frame().Value(attr.Expr))
			return text == "true"
		}
	}
	return true
}

// Nested is one nested block, after dynamic blocks have been expanded.
type Nested struct {
	Frame *Frame
	Block *config.Block
}

// Blocks expands the nested blocks of a type. When their number is not known,
// the content of that dynamic block is listed once, with an unknown iterator.
func (f *Frame) Blocks(parent *config.Block, blockType string) (blocks []Nested, known bool) {
	blocks, known, _ = f.expandBlocks(parent, blockType)
	return blocks, known
}

func (f *Frame) expandBlocks(parent *config.Block, blockType string) (blocks []Nested, known bool, diags hcl.Diagnostics) {
	known = true
	for _, block := range parent.Blocks(blockType) {
		dynamic := block.Dynamic
		if dynamic == nil {
			blocks = append(blocks, Nested{f, block})
			continue
		}
		collection, more := f.Evaluate(dynamic.ForEach)
		collection, marks := collection.Unmark()
		if diags = diags.Extend(more); collection.IsKnown() && (collection.IsNull() || !collection.CanIterateElements()) {
			diags = diags.Extend(hclfile.Errorf(dynamic.ForEach.Range(), "Invalid dynamic for_each value", "It must be a list, set or map."))
		}
		forEach := f.Place(dynamic.ForEach)
		from := forEach.Flow
		iterate := func(key, v cty.Value, flow func() *Flow) {
			blocks = append(blocks, Nested{f.with(dynamic.Iterator, binding{at: &iterator{forEach, key}, value: func() cty.Value { return v }, flow: flow}), block})
		}
		if !Iterable(collection) {
			known = false
			// Every element is visited, whatever their number.
			iterate(cty.DynamicVal, cty.DynamicVal, func() *Flow {
				return from().by(&maker{explain: func(e *explanation) { e.expression(f, dynamic.ForEach) }})
			})
			continue
		}
		for key, element := range collection.Elements() {
			text, _ := Text(key)
			iterate(key, pair(key.WithMarks(marks), element.WithMarks(marks)), func() *Flow { return from().iteration(text, collection.Type().IsSetType()) })
		}
	}
	return blocks, known, diags
}

// Instance is the place inside one instance of a named block.
func (s *Scope) Instance(name string, block *config.Block, key address.Key) *Frame {
	frame := s.Frame()
	if key.IsUnknown() || s.widened(name) {
		placeholder := fixed(cty.DynamicVal, madeBy(func(e *explanation) { e.repetition(frame, block) }))
		placeholder.source = func([]string) *result.Source {
			if attr := block.Attribute("for_each"); attr != nil {
				return Made(frame.Source(attr.Expr, nil))
			}
			return nil
		}
		placeholder.anyOf = func(k *Knowledge) cty.Value { return s.anyInstance(k, name, block) }
		return frame.with("count", placeholder).with("each", placeholder)
	}
	if index, counted := key.Index(); counted {
		return frame.With("count", cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(index))}))
	}
	text, keyed := key.Name()
	if !keyed {
		return frame
	}
	forEach := memo(s.forEach, name, nil, func() *Placed {
		if attr := block.Attribute("for_each"); attr != nil {
			return frame.Place(attr.Expr)
		}
		return frame.Place(hcl.StaticExpr(cty.DynamicVal, hcl.Range{}))
	})
	return frame.with("each", binding{
		at: &iterator{forEach, cty.StringVal(text)},
		value: func() cty.Value {
			return pair(cty.StringVal(text), eachValue(s.meta(name, block, "for_each"), cty.StringVal(text)))
		},
		flow: func() *Flow { return forEach.Flow().iteration(text, true) },
	})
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

func keyText(key address.Key) string {
	if index, ok := key.Index(); ok {
		return strconv.Itoa(index)
	}
	name, _ := key.Name()
	return name
}

// gather puts the values of a block's instances together as expressions see them.
func gather(block *config.Block, instances map[address.Key]cty.Value) cty.Value {
	if !repeated(block) {
		if v, ok := instances[address.Key{}]; ok {
			return v
		}
		return cty.DynamicVal
	}
	list, byName := make([]cty.Value, len(instances)), map[string]cty.Value{}
	isList := counted(block)
	for key, v := range instances {
		if index, ok := key.Index(); ok && isList && index < len(list) {
			list[index] = v
		} else if name, ok := key.Name(); ok && !isList {
			byName[name] = v
		} else {
			return cty.DynamicVal
		}
	}
	if isList {
		return cty.TupleVal(list)
	}
	return cty.ObjectVal(byName)
}
