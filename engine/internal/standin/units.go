package standin

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
)

// A provider is not told which module a resource is in, but it is given that module's provider_meta block.
// Where Config.Units is set, that has one argument, which names the unit.

// UnitArgument is that argument.
const UnitArgument = "unit"

var (
	unitType   = cty.Object(map[string]cty.Type{UnitArgument: cty.String})
	unitSchema = func() plugin.Message {
		const block, attributes = 2, 2
		const name, typeJSON, optional = 1, 2, 5
		argument := plugin.Message{}.WithText(name, UnitArgument).WithText(typeJSON, `"string"`).WithBool(optional, true)
		return plugin.Message{}.With(block, plugin.Message{}.With(attributes, argument))
	}()
)

// readsByUnit has the key "" where units are not told apart.
func readsByUnit(config Config) map[string]reads {
	found := map[string]reads{"": findReads(config.Modules)}
	for name, modules := range config.Units {
		found[name] = findReads(modules)
	}
	return found
}

// readsOf returns what is read from the resources of a PlanResourceChange request's unit and type.
func (s *standIn) readsOf(request plugin.Message) reads {
	unit := ""
	if len(s.reads) > 1 {
		if meta, err := request.Value(planProviderMeta, unitType); err == nil && !meta.IsNull() {
			unit = meta.GetAttr(UnitArgument).AsString()
		}
	}
	return s.reads[unit][request.Text(typeName)]
}
