package plandoc

import (
	"bytes"
	"maps"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Existing rewrites the sections of a plan as those of one that leaves its refreshed state as it is.
func Existing(sections rawjson.Object) []byte {
	plan := maps.Clone(sections)
	values := rawjson.Get(plan["prior_state"], "values")
	if values == nil {
		values = []byte(noResources)
	}
	plan["planned_values"], plan["resource_changes"] = values, list(appendNoOps(nil, rawjson.Get(values, "root_module")))
	plan["output_changes"], plan["deferred_changes"], plan["action_invocations"] = nil, nil, nil
	maps.DeleteFunc(plan, func(_ string, value []byte) bool { return len(bytes.TrimSpace(value)) == 0 })
	return plan.Join()
}

// appendNoOps adds an entry of resource_changes for each managed resource in a module of a state.
func appendNoOps(changes [][]byte, module []byte) [][]byte {
	parts := rawjson.Split(module)
	for _, resource := range rawjson.Elements(parts["resources"]) {
		r := rawjson.Split(resource)
		if string(rawjson.Text(r["mode"])) != "managed" {
			continue
		}
		changes = append(changes, rawjson.Object{
			"address": r["address"], "module_address": parts["address"], "mode": r["mode"], "type": r["type"], "name": r["name"],
			"index": r["index"], "provider_name": r["provider_name"], "deposed": r["deposed_key"],
			"change": rawjson.Object{
				"actions": []byte(`["no-op"]`), "before": r["values"], "after": r["values"], "after_unknown": []byte("{}"),
				"before_sensitive": r["sensitive_values"], "after_sensitive": r["sensitive_values"],
			}.Join(),
		}.Join())
	}
	for _, child := range rawjson.Elements(parts["child_modules"]) {
		changes = appendNoOps(changes, child)
	}
	return changes
}
