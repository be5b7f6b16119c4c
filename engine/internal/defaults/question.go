package defaults

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
)

// plannedState is the field of a PlanResourceChange response that holds the object.
const plannedState plugin.Field = 1

// question is a resource to be planned as a new one.
type question struct {
	resourceType string
	block        *tfjson.SchemaBlock
	ty           cty.Type
	config       cty.Value
	// holdsSecret keeps the key, from which a short secret could be guessed, out of the cache.
	holdsSecret bool
	request     plugin.Message
	key         key
}

// encode makes a PlanResourceChange request. With no prior state, the proposed state is the configuration.
func (q *question) encode() (plugin.Message, error) {
	const typeName, priorState, proposedState, config = 1, 2, 3, 4
	request, err := plugin.Message{}.WithText(typeName, q.resourceType).WithValue(priorState, cty.NullVal(q.ty), q.ty)
	if err == nil {
		request, err = request.WithValue(config, q.config, q.ty)
	}
	return request.With(proposedState, request.Get(config)), err
}

// hideSecrets makes the texts that the schema calls sensitive unknown. Those in
// a set stay, since they decide the order by which an answer names its elements.
func (q *question) hideSecrets(block *tfjson.SchemaBlock, config cty.Value) cty.Value {
	if block == nil {
		return config
	}
	hidden := mapObjects(config, func(_ int, object cty.Value) cty.Value {
		values := object.AsValueMap()
		for name, v := range values {
			switch attribute := block.Attributes[name]; {
			case v.IsNull() || !v.IsKnown():
			case attribute != nil && (attribute.Sensitive || attribute.WriteOnly):
				values[name], q.holdsSecret = cty.UnknownVal(v.Type()), q.holdsSecret || config.Type().IsSetType()
			default:
				values[name] = q.hideSecrets(inner(block, name), v)
			}
		}
		return cty.ObjectVal(values)
	})
	if config.Type().IsSetType() {
		return config
	}
	return hidden
}

// inner is the schema of the objects below a name. It is nil where only their type is declared.
func inner(block *tfjson.SchemaBlock, name string) *tfjson.SchemaBlock {
	switch {
	case block == nil:
		return nil
	case block.NestedBlocks[name] != nil:
		return block.NestedBlocks[name].Block
	case block.Attributes[name] != nil && block.Attributes[name].AttributeNestedType != nil:
		return &tfjson.SchemaBlock{Attributes: block.Attributes[name].AttributeNestedType.Attributes}
	default:
		return nil
	}
}

// objects returns the value if it is an object, or the elements of a list or set of them. Some may be null or unknown.
func objects(v cty.Value) []cty.Value {
	switch ty := v.Type(); {
	case v.IsNull() || !v.IsKnown():
		return nil
	case ty.IsObjectType():
		return []cty.Value{v}
	case (ty.IsListType() || ty.IsSetType()) && ty.ElementType().IsObjectType():
		return v.AsValueSlice()
	default:
		return nil
	}
}

func hasAttributes(object cty.Value) bool {
	return object.IsKnown() && !object.IsNull() && object.LengthInt() > 0
}

// mapObjects replaces each of the value's objects that has attributes.
func mapObjects(v cty.Value, change func(index int, object cty.Value) cty.Value) cty.Value {
	all := objects(v)
	for i, object := range all {
		if hasAttributes(object) {
			all[i] = change(i, object)
		}
	}
	switch {
	case len(all) == 0:
		return v
	case v.Type().IsListType():
		return cty.ListVal(all)
	case v.Type().IsSetType():
		return cty.SetVal(all)
	default:
		return all[0]
	}
}
