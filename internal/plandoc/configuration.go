package plandoc

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Module holds what a batch changes in a module's configuration, as it is written.
type Module struct {
	// Source and Version are those of its call.
	Source, Version string
	// ProviderKeys gives each resource's key in Unit.Providers, by its address.
	ProviderKeys map[string]string
	Calls        map[string]Module
}

// Provider is a provider's configuration.
type Provider struct {
	Source, Constraint string
	// Config holds its known arguments, and Unknown leads to the others.
	Config  []byte
	Unknown [][]any
	// Constant reports whether the known argument at a path is to be shown as one.
	Constant func(path []any) bool
}

func (u Unit) variables() []byte {
	listed := rawjson.Object{}
	for name, value := range u.Variables {
		listed[name] = rawjson.Object{"value": value}.Join()
	}
	return object(listed)
}

func (u Unit) configuration(root []byte) []byte {
	entries := rawjson.Object{}
	for key, p := range u.Providers {
		module, slot, inModule := strings.Cut(key, ":")
		if !inModule {
			module, slot = "", key
		}
		name, alias, _ := strings.Cut(slot, ".")
		entries[key] = rawjson.Object{
			"name": text(name), "full_name": text(p.Source), "alias": text(alias), "module_address": text(module),
			"version_constraint": text(p.Constraint), "expressions": object(p.expressions(p.Config, nil)),
		}.Join()
	}
	return rawjson.Object{"provider_config": object(entries), "root_module": u.Root.restore(root)}.Join()
}

func (p Provider) expressions(block []byte, at []any) rawjson.Object {
	expressions := rawjson.Split(block)
	for name, v := range expressions {
		path := append(slices.Clip(at), name)
		switch blocks := rawjson.List(v); {
		case len(blocks) > 0 && rawjson.IsObject(blocks[0]):
			for n := range blocks {
				blocks[n] = p.expressions(blocks[n], append(path, n)).Join()
			}
			expressions[name] = rawjson.Array(blocks)
		case p.Constant(path):
			expressions[name] = rawjson.Object{"constant_value": v}.Join()
		default:
			expressions[name] = []byte("{}")
		}
	}
	for _, path := range p.Unknown {
		if len(path) == len(at)+1 && slices.Equal(path[:len(at)], at) {
			name, _ := path[len(at)].(string)
			expressions[name] = []byte("{}")
		}
	}
	return expressions
}

func (m Module) restore(planned []byte) []byte {
	module := rawjson.Split(planned)
	module["resources"] = kept(rawjson.List(module["resources"]), func(v []byte) []byte {
		resource := rawjson.Split(v)
		if key, written := m.ProviderKeys[textAt(v, "address")]; written {
			resource["provider_config_key"] = text(key)
		}
		return resource.Join()
	})
	calls := rawjson.Split(module["module_calls"])
	for name, v := range calls {
		if called, written := m.Calls[name]; written {
			call := rawjson.Split(v)
			call["source"], call["version_constraint"], call["module"] = rawjson.Quote(called.Source), text(called.Version), called.restore(call["module"])
			calls[name] = call.Join()
		}
	}
	module["module_calls"] = object(calls)
	return module.Join()
}
