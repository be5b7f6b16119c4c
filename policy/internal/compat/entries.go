package compat

import (
	"slices"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
)

// entry is a place where a plan lists a resource instance.
type entry struct {
	// at leads to the entry, and values to its planned values.
	at, values []any
	address    string
	// change is from resource_changes. data is set for the change of a data source.
	change []byte
	data   bool
}

// entries lists resource_changes, and as much of planned_values as a shape reads.
func entries(sections rawjson.Object, shape *jsonast.Shape) (all []entry) {
	changes := map[string][]byte{}
	for i, listed := range rawjson.Elements(sections[resourceChanges]) {
		e := entry{
			at: []any{resourceChanges, i}, values: []any{resourceChanges, i, "change", "after"},
			address: textOf(listed, "address"), change: rawjson.Get(listed, "change"), data: textOf(listed, "mode") == "data",
		}
		all, changes[e.address] = append(all, e), e.change
	}
	var walk func(at []any, module []byte)
	walk = func(at []any, module []byte) {
		if shape.At(at) == nil {
			return
		}
		for i, listed := range rawjson.Elements(rawjson.Get(module, "resources")) {
			name, at := textOf(listed, "address"), slices.Concat(at, []any{"resources", i})
			all = append(all, entry{at: at, values: slices.Concat(at, []any{"values"}), address: name, change: changes[name]})
		}
		for i, child := range rawjson.Elements(rawjson.Get(module, "child_modules")) {
			walk(slices.Concat(at, []any{"child_modules", i}), child)
		}
	}
	walk([]any{plannedValues, "root_module"}, rawjson.Get(sections[plannedValues], "root_module"))
	return all
}

func textOf(object []byte, name string) string {
	return string(rawjson.Text(rawjson.Get(object, name)))
}
