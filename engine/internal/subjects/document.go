package subjects

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// document is the plan that Terraform would print for the unit as a root of its own.
func (b *builder) document() []byte {
	if b.call == "" && b.plan.Source != nil {
		return b.plan.Source
	}
	doc := rawjson.Object{"format_version": []byte(`"1.2"`), "resource_changes": b.resourceChanges()}
	if b.call == "" { // a component in HCP Terraform's description, which has only changes
		doc["planned_values"] = rawjson.Object{"root_module": plannedModule(b.changes, 0).Join()}.Join()
		return doc.Join()
	}
	for _, name := range []string{"format_version", "terraform_version", "timestamp", "applyable", "complete", "errored"} {
		doc[name] = b.plan.Section(name)
	}
	share := b.plan.Share(b.call)
	doc["planned_values"] = b.stateValues(share.Planned, share.Outputs.Planned)
	if share.Prior != nil || len(share.Outputs.Prior) > 0 {
		doc["prior_state"] = rawjson.Object{
			"format_version": []byte(`"1.0"`), "terraform_version": doc["terraform_version"], "values": b.stateValues(share.Prior, share.Outputs.Prior),
		}.Join()
	}
	for section, entries := range share.Lists {
		doc[section] = b.eachUnwrapped(entries)
	}
	doc["output_changes"], doc["variables"] = unlessEmpty(share.Outputs.Changes), b.variables()
	doc["configuration"] = b.configuration(share.Config)
	return doc.Join()
}

func unlessEmpty(o rawjson.Object) []byte {
	if len(o) == 0 {
		return nil
	}
	return o.Join()
}

func quoteUnlessEmpty(text string) []byte {
	if text == "" {
		return nil
	}
	return rawjson.Quote(text)
}

// heading holds the members that name a resource instance.
func heading(c *planjson.Change, path address.Address) rawjson.Object {
	last, mode := path.Last(), "managed"
	if !c.Managed() {
		mode = cmp.Or(string(last.Kind), "data")
	}
	return rawjson.Object{
		"address": rawjson.Quote(path.String()), "mode": rawjson.Quote(mode), "type": rawjson.Quote(last.Type),
		"name": rawjson.Quote(last.Name), "index": index(last.Key), "provider_name": rawjson.Get(c.Raw.Entry, "provider_name"),
	}
}

func (b *builder) resourceChanges() []byte {
	var entries [][]byte
	for _, c := range b.changes {
		if c.Raw == nil || c.Raw.Entry == nil {
			continue
		}
		path, raw := c.Path[b.depth:], rawjson.Split(c.Raw.Entry)
		entry := heading(c, path)
		entry["module_address"], entry["previous_address"] = quoteUnlessEmpty(path.Parent().String()), quoteUnlessEmpty(b.relative(c.Previous))
		entry["deposed"], entry["change"], entry["action_reason"] = raw["deposed"], raw["change"], raw["action_reason"]
		entries = append(entries, entry.Join())
	}
	return rawjson.Array(entries)
}

// plannedModule builds planned_values from the changes in and below a module at some depth.
func plannedModule(changes []*planjson.Change, depth int) rawjson.Object {
	var resources, modules [][]byte
	below := map[string][]*planjson.Change{}
	for _, c := range changes {
		switch {
		case c.After == nil || c.Raw == nil:
		case len(c.Path) > depth+1:
			module := c.Path[:depth+1].String()
			below[module] = append(below[module], c)
		default:
			resource := heading(c, c.Path)
			resource["values"], resource["sensitive_values"] = c.Raw.After, rawjson.Get(c.Raw.Entry, "change", "after_sensitive")
			resources = append(resources, resource.Join())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(below)) {
		module := plannedModule(below[name], depth+1)
		module["address"] = rawjson.Quote(name)
		modules = append(modules, module.Join())
	}
	return rawjson.Object{"resources": rawjson.Array(resources), "child_modules": rawjson.Array(modules)}
}

func (b *builder) stateValues(module []byte, outputs rawjson.Object) []byte {
	return rawjson.Object{"root_module": b.unwrapped(module), "outputs": unlessEmpty(outputs)}.Join()
}

// unwrapped takes the batch's module call off the addresses in an object. It
// follows only the plan's own structure, and never enters a resource's values.
func (b *builder) unwrapped(v []byte) []byte {
	object := rawjson.Split(v)
	for name, member := range object {
		switch name {
		case "address", "previous_address", "module_address", "module", "to_display", "resource", "triggering_resource_address":
			if rawjson.IsObject(member) {
				object[name] = b.unwrapped(member)
			} else {
				object[name] = b.unwrappedAddress(member)
			}
		case "lifecycle_action_trigger":
			object[name] = b.unwrapped(member)
		case "resources", "child_modules", "instances":
			object[name] = b.eachUnwrapped(withoutAdded(member))
		case "depends_on":
			var inside [][]byte
			for _, dependency := range rawjson.Elements(member) {
				if own := b.unwrappedAddress(dependency); own != nil {
					inside = append(inside, own)
				}
			}
			object[name] = rawjson.Array(inside)
		}
	}
	return object.Join()
}

func (b *builder) eachUnwrapped(objects [][]byte) []byte {
	unwrapped := make([][]byte, len(objects))
	for n, object := range objects {
		unwrapped[n] = b.unwrapped(object)
	}
	return rawjson.Array(unwrapped)
}

// unwrappedAddress is missing for the unit itself and for what lies outside it.
func (b *builder) unwrappedAddress(quoted []byte) []byte {
	text := string(rawjson.Text(quoted))
	if own := b.relative(text); own != text {
		return rawjson.Quote(own)
	}
	return nil
}

func index(key address.Key) []byte {
	if number, ok := key.Index(); ok {
		return strconv.AppendInt(nil, int64(number), 10)
	}
	if name, ok := key.Name(); ok {
		return rawjson.Quote(name)
	}
	return nil
}
