package standin

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// comparison decides whether a configuration asks for what the state already has.
type comparison struct {
	// legacy allows for the older provider SDK, whose state differs from the
	// configuration that made it: it has zeroes for nulls, defaults that the
	// schema does not declare, and JSON in its own layout.
	legacy bool
	// assumed leads to what the state has and the configuration does not explain.
	assumed [][]any
}

// usesLegacySDK goes by the optional, computed id that it adds to every resource.
func usesLegacySDK(block *tfjson.SchemaBlock) bool {
	id := block.Attributes["id"]
	return id != nil && id.Optional && id.Computed
}

func (c *comparison) block(block *tfjson.SchemaBlock, config, prior cty.Value, path []any) bool {
	if !config.IsKnown() || config.IsNull() || prior.IsNull() {
		return config.IsNull() && prior.IsNull()
	}
	for name, attribute := range block.Attributes {
		if !c.attribute(attribute, config.GetAttr(name), prior.GetAttr(name), append(slices.Clip(path), name)) {
			return false
		}
	}
	for name, nested := range block.NestedBlocks {
		switch config, prior := config.GetAttr(name), prior.GetAttr(name); {
		case !isSingle(nested.NestingMode) && isZero(config) && isZero(prior):
		case c.legacy && !isSingle(nested.NestingMode) && isZero(config):
			c.assumed = append(c.assumed, append(slices.Clip(path), name))
		case !c.nested(nested.Block, nested.NestingMode, config, prior, append(slices.Clip(path), name)):
			return false
		}
	}
	return true
}

func (c *comparison) attribute(attribute *tfjson.SchemaAttribute, config, prior cty.Value, path []any) bool {
	switch nested := attribute.AttributeNestedType; {
	case attribute.WriteOnly, attribute.Computed && config.IsNull():
		return true
	case nested != nil:
		return c.nested(&tfjson.SchemaBlock{Attributes: nested.Attributes}, nested.NestingMode, config, prior, path)
	case c.legacy && config.IsNull() && config.Type().IsPrimitiveType() && !isZero(prior):
		// Only a primitive can have a default there.
		c.assumed = append(c.assumed, path)
		return true
	default:
		return c.value(config, prior)
	}
}

func (c *comparison) nested(block *tfjson.SchemaBlock, mode tfjson.SchemaNestingMode, config, prior cty.Value, path []any) bool {
	if isSingle(mode) {
		return c.block(block, config, prior, path)
	}
	return sameElements(config, prior, func(config, prior cty.Value, step any) bool {
		before := len(c.assumed)
		matched := c.block(block, config, prior, append(slices.Clip(path), step))
		if !matched {
			c.assumed = c.assumed[:before]
		}
		return matched
	})
}

func (c *comparison) value(config, prior cty.Value) bool {
	switch {
	case config.RawEquals(prior), config.IsNull() && prior.IsNull():
		return true
	case !c.legacy || !config.IsKnown():
		return false
	case config.IsNull() || prior.IsNull():
		return isZero(config) && isZero(prior)
	case config.Type() == cty.String && prior.Type() == cty.String:
		return sameJSON(config.AsString(), prior.AsString())
	default:
		return config.CanIterateElements() && prior.CanIterateElements() &&
			sameElements(config, prior, func(config, prior cty.Value, _ any) bool { return c.value(config, prior) })
	}
}

// sameElements pairs the elements of two collections by key, or freely in sets.
// step is the key or index of the prior element.
func sameElements(config, prior cty.Value, same func(config, prior cty.Value, step any) bool) bool {
	if !config.IsKnown() || config.IsNull() || prior.IsNull() {
		return config.IsNull() && prior.IsNull()
	}
	if config.LengthInt() != prior.LengthInt() {
		return false
	}
	if config.Type().IsSetType() {
		return sameSets(config.AsValueSlice(), prior.AsValueSlice(), same)
	}
	for i, wanted, had := 0, config.ElementIterator(), prior.ElementIterator(); wanted.Next() && had.Next(); i++ {
		wantedKey, wantedValue := wanted.Element()
		hadKey, hadValue := had.Element()
		var step any = i
		if hadKey.Type() == cty.String {
			step = hadKey.AsString()
		}
		if !wantedKey.RawEquals(hadKey) || !same(wantedValue, hadValue, step) {
			return false
		}
	}
	return true
}

func sameSets(config, prior []cty.Value, same func(config, prior cty.Value, step any) bool) bool {
	paired := make([]bool, len(prior))
	for _, element := range config {
		i := 0
		for i < len(prior) && (paired[i] || !same(element, prior[i], i)) {
			i++
		}
		if i == len(prior) {
			return false
		}
		paired[i] = true
	}
	return true
}

func isZero(v cty.Value) bool {
	switch {
	case !v.IsKnown():
		return false
	case v.IsNull():
		return true
	case v.CanIterateElements():
		return v.LengthInt() == 0
	default:
		return v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.False) || v.RawEquals(cty.Zero)
	}
}

func sameJSON(a, b string) bool {
	parse := func(text string) (object map[string]any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&object) != nil || decoder.More() {
			return nil
		}
		return object
	}
	object := parse(a)
	return object != nil && reflect.DeepEqual(object, parse(b))
}
