// Package plandoc writes plan JSON, for the policies that read a whole plan,
// wherever Terraform printed none that is about the unit alone.
//
// All JSON that it is given has been read before, and so is valid.
package plandoc

import (
	"maps"
	"slices"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

const noResources = `{"root_module":{}}`

// Change is an entry of resource_changes.
type Change struct {
	Address, Mode, Type, Name, Provider string
	// Modules holds the address of each module instance around it, the outermost first.
	Modules                   []string
	Previous, Deposed, Reason string
	// Index is the instance's key, and Body the entry's "change". Both are JSON.
	Index, Body []byte
}

// Create is the Body that creates an object whose values are all known.
func Create(after, sensitive []byte) []byte {
	return rawjson.Object{"actions": []byte(`["create"]`), "before": []byte("null"), "after": after, "after_sensitive": sensitive}.Join()
}

// New writes a plan of which only the changes are known. There may be none.
func New(changes []Change) []byte {
	entries := make([][]byte, len(changes))
	for n, c := range changes {
		entry := c.heading()
		if len(c.Modules) > 0 {
			entry["module_address"] = text(c.Modules[len(c.Modules)-1])
		}
		entry["previous_address"], entry["deposed"], entry["action_reason"], entry["change"] = text(c.Previous), text(c.Deposed), text(c.Reason), c.Body
		entries[n] = entry.Join()
	}
	return rawjson.Object{
		"format_version": text("1.2"), "resource_changes": list(entries),
		"planned_values": rawjson.Object{"root_module": plannedModule(changes, 0).Join()}.Join(),
	}.Join()
}

func (c Change) heading() rawjson.Object {
	return rawjson.Object{
		"address": text(c.Address), "mode": text(c.Mode), "type": text(c.Type), "name": text(c.Name), "index": c.Index, "provider_name": text(c.Provider),
	}
}

// plannedModule builds planned_values from the changes in and below a module at some depth.
func plannedModule(changes []Change, depth int) rawjson.Object {
	var resources, modules [][]byte
	below := map[string][]Change{}
	for _, c := range changes {
		if len(c.Modules) > depth {
			below[c.Modules[depth]] = append(below[c.Modules[depth]], c)
		} else if body := rawjson.Split(c.Body); !rawjson.IsNull(body["after"]) {
			resource := c.heading()
			resource["values"], resource["sensitive_values"] = body["after"], body["after_sensitive"]
			resources = append(resources, resource.Join())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(below)) {
		if module := plannedModule(below[name], depth+1); module["resources"] != nil || module["child_modules"] != nil {
			module["address"] = text(name)
			modules = append(modules, module.Join())
		}
	}
	return rawjson.Object{"resources": rawjson.Array(resources), "child_modules": rawjson.Array(modules)}
}

// text and object are missing when they are empty, as in Terraform's own output.
func text(s string) []byte {
	if s == "" {
		return nil
	}
	return rawjson.Quote(s)
}

func object(o rawjson.Object) []byte {
	if joined := o.Join(); string(joined) != "{}" {
		return joined
	}
	return nil
}

// list is never missing, so that a policy can count it.
func list(elements [][]byte) []byte {
	if len(elements) == 0 {
		return []byte("[]")
	}
	return rawjson.Array(elements)
}

func textAt(v []byte, names ...string) string { return string(rawjson.Text(rawjson.Get(v, names...))) }
