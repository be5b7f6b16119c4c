package baseline

import (
	"encoding/json"
	"fmt"

	"github.com/stackgate/stackgate/engine/result"
)

type object = map[string]json.RawMessage

// withDeletes lists the deletes in a unit's plan document too, so that policies
// written for other tools see them. head is nil for a unit that is gone.
func withDeletes(head, base []byte, actions map[string]result.Action) []byte {
	before := decode[object](base)
	document := object{
		"format_version": before["format_version"], "terraform_version": before["terraform_version"],
		"planned_values": json.RawMessage(`{"root_module":{}}`), "configuration": json.RawMessage(`{"root_module":{}}`),
	}
	if head != nil {
		document = decode[object](head)
	}
	changes := append([]json.RawMessage{}, decode[[]json.RawMessage](document["resource_changes"])...)
	for _, entry := range decode[[]object](before["resource_changes"]) {
		action := actions[decode[string](entry["address"])]
		if action == "" || entry["deposed"] != nil {
			continue
		}
		change := decode[object](entry["change"])
		entry["change"] = encode(object{
			"actions": encode([]result.Action{action}), "before": change["after"], "before_sensitive": change["after_sensitive"],
			"after": nil, "after_unknown": encode(object{}), "after_sensitive": encode(false),
		})
		changes = append(changes, encode(entry))
	}
	document["resource_changes"] = encode(changes)
	return encode(document)
}

// decode and encode panic, because the engine wrote these documents: a failure
// is a bug, and going on would hide deletes.
func decode[T any](raw []byte) (value T) {
	if raw == nil {
		return value
	}
	if err := json.Unmarshal(raw, &value); err != nil {
		panic(fmt.Errorf("reading a plan document: %w", err))
	}
	return value
}

func encode(value any) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Errorf("writing a plan document: %w", err))
	}
	return raw
}
