package defaults

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// maxPaired bounds the pairing of a set's elements with the planned ones, which is quadratic.
const maxPaired = 200

// additions are what a provider added to an object. They are all that the cache holds.
type additions struct {
	Values map[string]json.RawMessage `json:"v,omitempty"`
	// Inner has an entry, which may be nil, for each of the objects below a name, in the configuration's order.
	Inner map[string][]*additions `json:"i,omitempty"`
}

// apply adds to a configuration. A computed argument of an object that exists may keep its value from state.
func (a *additions) apply(block *tfjson.SchemaBlock, config cty.Value, exists bool) cty.Value {
	if a == nil {
		return config
	}
	values := config.AsValueMap()
	for name, encoded := range a.Values {
		if unset, ok := values[name]; ok && unset.IsNull() && (!exists || !isComputed(block, name)) {
			if v, err := ctyjson.Unmarshal(encoded, unset.Type()); err == nil {
				values[name] = v
			}
		}
	}
	for name, each := range a.Inner {
		if v, ok := values[name]; ok && len(objects(v)) == len(each) {
			values[name] = mapObjects(v, func(i int, object cty.Value) cty.Value { return each[i].apply(inner(block, name), object, exists) })
		}
	}
	return cty.ObjectVal(values)
}

func isComputed(block *tfjson.SchemaBlock, name string) bool {
	return block != nil && block.Attributes[name] != nil && block.Attributes[name].Computed
}

// finder compares a configuration with its plan.
type finder struct {
	// arguments are the texts of the configuration.
	arguments []string
	// repeatsArgument is set once something that was added may have been made from one.
	repeatsArgument bool
}

func (f *finder) find(block *tfjson.SchemaBlock, config, planned cty.Value) *additions {
	if !hasAttributes(config) || !hasAttributes(planned) || !config.Type().Equals(planned.Type()) {
		return nil
	}
	a := &additions{Values: map[string]json.RawMessage{}, Inner: map[string][]*additions{}}
	for name, written := range config.AsValueMap() {
		if written.IsNull() {
			if encoded, ok := f.defaultOf(block, name, planned.GetAttr(name)); ok {
				a.Values[name] = encoded
			}
			continue
		}
		each := make([]*additions, len(objects(written)))
		for i, pair := range pairs(written, planned.GetAttr(name)) {
			each[i] = f.find(inner(block, name), pair[0], pair[1])
		}
		if slices.ContainsFunc(each, func(a *additions) bool { return a != nil }) {
			a.Inner[name] = each
		}
	}
	if len(a.Values)+len(a.Inner) == 0 {
		return nil
	}
	return a
}

// defaultOf encodes what was planned for an argument that is left out, if that is a default.
func (f *finder) defaultOf(block *tfjson.SchemaBlock, name string, v cty.Value) (json.RawMessage, bool) {
	if v.IsNull() || !v.IsWhollyKnown() || block != nil && (block.Attributes[name] == nil || !block.Attributes[name].Optional) {
		return nil, false
	}
	encoded, err := ctyjson.Marshal(v, v.Type())
	if err != nil || bytes.Contains(encoded, []byte(dummyName)) || bytes.Contains(encoded, []byte(dummyID)) {
		return nil, false
	}
	if !isComputed(block, name) {
		return encoded, true
	}
	// These come from the provider's own settings. So do the maps, such as tags_all.
	if name == "region" || name == "zone" || bytes.Contains(encoded, []byte(dummyRegion)) || v.Type().IsMapType() {
		return nil, false
	}
	for _, text := range textsIn(v) {
		f.repeatsArgument = f.repeatsArgument || slices.ContainsFunc(f.arguments, func(argument string) bool {
			const shortest = 4 // any less is found in a text by chance
			return text == argument || len(argument) >= shortest && strings.Contains(text, argument)
		})
	}
	return encoded, true
}

func textsIn(v cty.Value) (texts []string) {
	for _, part := range cty.DeepValues(v) {
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() && part.AsString() != "" {
			texts = append(texts, part.AsString())
		}
	}
	return texts
}

// pairs gives, by index, each written object with the planned one that it became.
// A set is planned in an order of its own, so there an object is left out unless only one fits.
func pairs(written, planned cty.Value) map[int][2]cty.Value {
	from, to, found := objects(written), objects(planned), map[int][2]cty.Value{}
	if len(from) != len(to) {
		return nil
	}
	if !written.Type().IsSetType() || len(from) == 1 {
		for i := range from {
			found[i] = [2]cty.Value{from[i], to[i]}
		}
		return found
	}
	if len(from) > maxPaired {
		return nil
	}
	fits := make([][]int, len(from))
	for i := range from {
		for j := range to {
			if extends(to[j], from[i]) {
				fits[i] = append(fits[i], j)
			}
		}
	}
	for {
		i := slices.IndexFunc(fits, func(candidates []int) bool { return len(candidates) == 1 })
		if i < 0 {
			return found
		}
		taken := fits[i][0]
		found[i] = [2]cty.Value{from[i], to[taken]}
		for other := range fits {
			fits[other] = slices.DeleteFunc(fits[other], func(j int) bool { return j == taken })
		}
	}
}

// extends reports whether a planned value has all that was written.
func extends(planned, written cty.Value) bool {
	switch ty := written.Type(); {
	case written.IsNull() || !written.IsKnown() || !planned.IsKnown():
		return true
	case planned.IsNull():
		return written.CanIterateElements() && written.LengthInt() == 0
	case ty.IsObjectType() && planned.Type().IsObjectType():
		for name := range ty.AttributeTypes() {
			if !planned.Type().HasAttribute(name) || !extends(planned.GetAttr(name), written.GetAttr(name)) {
				return false
			}
		}
		return true
	case len(objects(written)) > 0:
		to := objects(planned)
		return !slices.ContainsFunc(objects(written), func(w cty.Value) bool {
			return !slices.ContainsFunc(to, func(p cty.Value) bool { return extends(p, w) })
		})
	default:
		return !written.IsWhollyKnown() || planned.RawEquals(written)
	}
}
