package plandoc

import "github.com/stackgate/stackgate/internal/plandoc/rawjson"

// removal turns an entry of resource_changes into one that deletes or forgets
// the object that it planned. One that leaves no object stays as it is.
func removal(entry []byte, action string) []byte {
	members := rawjson.Split(entry)
	change := rawjson.Split(members["change"])
	if rawjson.IsNull(change["after"]) {
		return entry
	}
	members["change"] = rawjson.Object{
		"actions": list([][]byte{text(action)}), "before": change["after"], "before_sensitive": change["after_sensitive"],
		"after": []byte("null"), "after_unknown": []byte("{}"), "after_sensitive": []byte("false"),
	}.Join()
	return members.Join()
}

// Destruction rewrites a plan as the one that deletes all that it plans.
func Destruction(document []byte) []byte {
	plan := rawjson.Split(document)
	var deletes [][]byte
	for _, entry := range rawjson.Elements(plan["resource_changes"]) {
		if textAt(entry, "mode") == "managed" {
			deletes = append(deletes, removal(entry, "delete"))
		}
	}
	plan["prior_state"] = rawjson.Object{"format_version": text("1.0"), "values": plan["planned_values"]}.Join()
	plan["resource_changes"], plan["planned_values"], plan["output_changes"] = list(deletes), []byte(noResources), nil
	return plan.Join()
}

// WithRemovals adds to the plan head the removal of objects that the plan base
// has. actions gives "delete" or "forget" by address. head is nil for a unit that is gone.
func WithRemovals[Action ~string](head, base []byte, actions map[string]Action) []byte {
	before, plan := rawjson.Split(base), rawjson.Split(head)
	if head == nil {
		plan = rawjson.Object{
			"format_version": before["format_version"], "terraform_version": before["terraform_version"],
			"planned_values": []byte(noResources), "configuration": []byte(noResources),
		}
	}
	changes := rawjson.List(plan["resource_changes"])
	for _, entry := range rawjson.Elements(before["resource_changes"]) {
		if action := actions[textAt(entry, "address")]; action != "" && textAt(entry, "deposed") == "" {
			changes = append(changes, removal(entry, string(action)))
		}
	}
	plan["resource_changes"] = list(changes)
	return plan.Join()
}
