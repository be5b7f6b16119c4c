package standin

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// planBlock is the configuration, with unknowns wherever the provider may fill
// something in, and without the write-only values, which no plan may hold.
// What is in read may be filled in even though the schema does not say so.
func planBlock(block *tfjson.SchemaBlock, config cty.Value, read reads) cty.Value {
	if config.IsNull() || !config.IsKnown() || config.LengthInt() == 0 {
		return config
	}
	values := config.AsValueMap()
	for name, attribute := range block.Attributes {
		values[name] = planAttribute(attribute, values[name], read[name] != nil)
	}
	for name, nested := range block.NestedBlocks {
		if read[name] != nil && !isSingle(nested.NestingMode) && isZero(values[name]) {
			values[name] = cty.UnknownVal(values[name].Type())
		}
		values[name] = planNested(nested.Block, nested.NestingMode, values[name], read[name])
	}
	return cty.ObjectVal(values)
}

func planAttribute(attribute *tfjson.SchemaAttribute, config cty.Value, isRead bool) cty.Value {
	switch nested := attribute.AttributeNestedType; {
	case attribute.WriteOnly:
		return cty.NullVal(config.Type())
	case attribute.Computed && config.IsNull() && attribute.AttributeType == cty.DynamicPseudoType:
		return cty.DynamicVal
	case config.IsNull() && (attribute.Computed || isRead && config.Type().IsPrimitiveType()):
		return cty.UnknownVal(config.Type())
	case nested != nil:
		return planNested(&tfjson.SchemaBlock{Attributes: nested.Attributes}, nested.NestingMode, config, nil)
	default:
		return config
	}
}

func planNested(block *tfjson.SchemaBlock, mode tfjson.SchemaNestingMode, config cty.Value, read reads) cty.Value {
	if isSingle(mode) {
		return planBlock(block, config, read)
	}
	if config.IsNull() || !config.IsKnown() || config.LengthInt() == 0 {
		return config
	}
	if mode == tfjson.SchemaNestingModeMap {
		elements := config.AsValueMap()
		for key, element := range elements {
			elements[key] = planBlock(block, element, read)
		}
		if config.Type().IsObjectType() {
			return cty.ObjectVal(elements)
		}
		return cty.MapVal(elements)
	}
	elements := config.AsValueSlice()
	for i, element := range elements {
		elements[i] = planBlock(block, element, read)
	}
	switch {
	case config.Type().IsTupleType():
		return cty.TupleVal(elements)
	case config.Type().IsSetType():
		return cty.SetVal(elements)
	default:
		return cty.ListVal(elements)
	}
}

func isSingle(mode tfjson.SchemaNestingMode) bool {
	return mode == tfjson.SchemaNestingModeSingle || mode == tfjson.SchemaNestingModeGroup
}
