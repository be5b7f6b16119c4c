package standin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/plugin"
)

// upgrade reads an object from state. Converting an older layout takes the
// real provider, so the stand-in keeps what still fits and says what it lost.
func (s *standIn) upgrade(request plugin.Message) (plugin.Message, error) {
	const version, rawState, upgraded = 2, 3, 1
	schema, ty, err := s.resource(request.Text(typeName))
	if err != nil {
		return nil, err
	}
	value, misfits, err := fit(request.Get(rawState), ty)
	if err != nil {
		return nil, err
	}
	var response plugin.Message
	if stored := request.Int(version); stored != schema.Version {
		detail := fmt.Sprintf("The state has version %d of %s, and the provider has version %d. "+
			"Only the real provider can convert it, so its values were taken as they are.", stored, request.Text(typeName), schema.Version)
		if len(misfits) > 0 {
			detail += " These no longer fit, and were left out: " + strings.Join(misfits, ", ") + "."
		}
		response = plugin.UpgradeResourceState.Warn(response, "State was not upgraded", detail)
	} else if len(misfits) > 0 {
		return nil, refusal{"State does not fit the provider", fmt.Sprintf(
			"These values of %s have the wrong type: %s. Check that the state is whole, and was written with this provider.",
			request.Text(typeName), strings.Join(misfits, ", "))}
	}
	return response.WithValue(upgraded, value, ty)
}

func (s *standIn) upgradeIdentity(request plugin.Message) (plugin.Message, error) {
	const rawIdentity, upgraded, identityData = 3, 1, 1
	identity := s.schema.Identity(request.Text(typeName))
	if identity == nil {
		return nil, nil
	}
	types := map[string]cty.Type{}
	for name, attribute := range identity.Attributes {
		types[name] = attribute.IdentityType
	}
	value, _, err := fit(request.Get(rawIdentity), cty.Object(types))
	if err != nil {
		return nil, err
	}
	data, err := plugin.Message{}.WithValue(identityData, value, cty.Object(types))
	return plugin.Message{}.With(upgraded, data), err
}

// move carries over the values that have the same name and type in the new resource type.
func (s *standIn) move(request plugin.Message) (plugin.Message, error) {
	const sourceType, sourceState, targetType = 2, 4, 5
	const targetState, targetPrivate = 1, 3
	_, ty, err := s.resource(request.Text(targetType))
	if err != nil {
		return nil, err
	}
	value, _, err := fit(request.Get(sourceState), ty)
	if err != nil {
		return nil, err
	}
	response := plugin.MoveResourceState.Warn(plugin.Message{}.WithText(targetPrivate, unread), "Move between types was not checked", fmt.Sprintf(
		"Only the real provider can turn %s into %s, so the object is judged as an update to its configuration.",
		request.Text(sourceType), request.Text(targetType)))
	return response.WithValue(targetState, value, ty)
}

// importResource gives an object of which nothing is known.
func (s *standIn) importResource(request plugin.Message) (plugin.Message, error) {
	const requestIdentity, importedResources = 4, 1
	const state, private, identity = 2, 3, 4
	name := request.Text(typeName)
	_, ty, err := s.resource(name)
	if err != nil {
		return nil, err
	}
	imported := plugin.Message{}.WithText(typeName, name).WithText(private, unread).With(identity, request.Get(requestIdentity))
	if imported, err = imported.WithValue(state, cty.ObjectVal(nulls(ty)), ty); err != nil {
		return nil, err
	}
	return plugin.ImportResourceState.Warn(plugin.Message{}.With(importedResources, imported), "Imported object was not read", fmt.Sprintf(
		"Only the real provider can read an existing %s, so it is judged as an update to its configuration.", name)), nil
}

func nulls(ty cty.Type) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, attribute := range ty.AttributeTypes() {
		values[name] = cty.NullVal(attribute)
	}
	return values
}

// fit reads a RawState message as an object type. Values that the type lacks are
// dropped. Those of another type are null, and their names are returned.
func fit(rawState plugin.Message, ty cty.Type) (value cty.Value, misfits []string, err error) {
	const stateJSON = 1
	var stored map[string]any
	decoder := json.NewDecoder(bytes.NewReader(rawState.Get(stateJSON)))
	decoder.UseNumber()
	if decoder.Decode(&stored) != nil {
		return cty.NilVal, nil, refusal{"State cannot be read", "The object is not stored as JSON attributes, " +
			"which Terraform has written since 0.12. Refresh the state with the real provider first."}
	}
	values := nulls(ty)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		encoded, err := json.Marshal(prune(stored[name], ty.AttributeType(name)))
		if err != nil {
			return cty.NilVal, nil, err
		}
		if v, err := ctyjson.Unmarshal(encoded, ty.AttributeType(name)); err == nil {
			values[name] = v
		} else {
			misfits = append(misfits, name)
		}
	}
	return cty.ObjectVal(values), misfits, nil
}

// prune drops from JSON the attributes that ty does not have.
func prune(value any, ty cty.Type) any {
	switch value := value.(type) {
	case []any:
		for i := 0; i < len(value) && ty.IsCollectionType(); i++ {
			prune(value[i], ty.ElementType())
		}
	case map[string]any:
		for key, element := range value {
			switch {
			case ty.IsMapType():
				prune(element, ty.ElementType())
			case ty.IsObjectType() && ty.HasAttribute(key):
				prune(element, ty.AttributeType(key))
			case ty.IsObjectType():
				delete(value, key)
			}
		}
	}
	return value
}
