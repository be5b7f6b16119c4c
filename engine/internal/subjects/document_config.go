package subjects

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// These start the names of what a shadow copy adds to a module.
const (
	addedOutputs   = "stackgate_import_"
	addedResources = "stackgate_unknown_"
)

// withoutAdded lists the entries of a JSON array that are not about an added resource.
func withoutAdded(array []byte) [][]byte {
	return slices.DeleteFunc(rawjson.List(array), func(entry []byte) bool {
		return strings.HasPrefix(string(rawjson.Text(rawjson.Get(entry, "name"))), addedResources)
	})
}

// variables lists the unit's inputs, as far as a plan could hold them.
func (b *builder) variables() []byte {
	if b.Tree == nil {
		return nil
	}
	listed := rawjson.Object{}
	for name, declared := range b.Tree.Variables {
		v, _ := b.root.Variable(name).UnmarkDeep()
		if declared.Ephemeral || !v.IsWhollyKnown() {
			continue
		}
		if encoded, err := (ctyjson.SimpleJSONValue{Value: v}).MarshalJSON(); err == nil {
			listed[name] = rawjson.Object{"value": encoded}.Join()
		}
	}
	return unlessEmpty(listed)
}

// configWriter restores what a batch changes in the plan's configuration:
// provider configurations, and the sources of module calls.
type configWriter struct {
	*builder
	keys    map[*result.Provider]string
	entries rawjson.Object
}

func (b *builder) configuration(module []byte) []byte {
	w := configWriter{builder: b, keys: map[*result.Provider]string{}, entries: rawjson.Object{}}
	for _, slot := range slices.Sorted(maps.Keys(b.Providers)) {
		w.declare(b.Providers[slot], slot)
	}
	for _, provider := range b.providers.subjects() {
		w.declare(provider, ownKey(provider))
	}
	root := w.module(module, b.root)
	return rawjson.Object{"provider_config": unlessEmpty(w.entries), "root_module": root}.Join()
}

// ownKey turns module.m.provider.aws.dr into module.m:aws.dr.
func ownKey(provider *result.Provider) string {
	path, _ := address.Parse(provider.Address)
	slot := config.ProviderRef{Name: cmp.Or(path.Last().Type, provider.Type), Alias: provider.Alias}.Slot()
	return strings.TrimPrefix(path.Parent().String()+":"+slot, ":")
}

func (w configWriter) declare(provider *result.Provider, key string) {
	if provider == nil {
		return
	}
	module, slot, inModule := strings.Cut(key, ":")
	if !inModule {
		module, slot = "", key
	}
	name, alias, _ := strings.Cut(slot, ".")
	entry := rawjson.Object{
		"name": rawjson.Quote(name), "full_name": rawjson.Quote(provider.Source),
		"alias": quoteUnlessEmpty(alias), "module_address": quoteUnlessEmpty(module),
		"expressions": unlessEmpty(providerExpressions(provider, provider.Config, result.Path{})),
	}
	if w.Tree != nil && w.Tree.Required[name] != nil {
		entry["version_constraint"] = quoteUnlessEmpty(w.Tree.Required[name].Version)
	}
	w.keys[provider], w.entries[key] = cmp.Or(w.keys[provider], key), entry.Join()
}

// providerExpressions gives each known argument as a constant. A secret that
// the code does not spell out is no constant, or it would look hard-coded.
func providerExpressions(provider *result.Provider, config []byte, at result.Path) rawjson.Object {
	expressions := rawjson.Split(config)
	for name, v := range expressions {
		path := append(slices.Clip(at), name)
		within := func(other result.Path) bool { return startsWith(other, path) }
		blocks := rawjson.List(v)
		switch {
		case len(blocks) > 0 && rawjson.IsObject(blocks[0]):
			for n := range blocks {
				blocks[n] = providerExpressions(provider, blocks[n], append(path, n)).Join()
			}
			expressions[name] = rawjson.Array(blocks)
		case slices.ContainsFunc(provider.Unknown, within),
			slices.ContainsFunc(provider.Sensitive, within) && !slices.ContainsFunc(provider.Literal, within):
			expressions[name] = []byte("{}")
		default:
			expressions[name] = rawjson.Object{"constant_value": v}.Join()
		}
	}
	for _, path := range provider.Unknown {
		if len(path) == len(at)+1 && startsWith(path, at) {
			name, _ := path[len(at)].(string)
			expressions[name] = []byte("{}")
		}
	}
	return expressions
}

func (w configWriter) module(raw []byte, in *eval.Scope) []byte {
	module := rawjson.Split(raw)
	if in == nil {
		return module.Join()
	}
	outputs := rawjson.Split(module["outputs"])
	maps.DeleteFunc(outputs, func(name string, _ []byte) bool { return strings.HasPrefix(name, addedOutputs) })
	resources := withoutAdded(module["resources"])
	for n := range resources {
		resources[n] = w.resource(rawjson.Split(resources[n]), in)
	}
	calls := rawjson.Split(module["module_calls"])
	for name, raw := range calls {
		call := rawjson.Split(raw)
		if written := in.Tree.Calls[name]; written != nil {
			call["source"], call["version_constraint"] = rawjson.Quote(written.Source), quoteUnlessEmpty(written.Version)
		}
		call["module"] = w.module(call["module"], in.Find(address.Address{{Kind: address.Module, Name: name}}))
		calls[name] = call.Join()
	}
	module["outputs"], module["resources"], module["module_calls"] = unlessEmpty(outputs), rawjson.Array(resources), unlessEmpty(calls)
	return module.Join()
}

func (w configWriter) resource(resource rawjson.Object, in *eval.Scope) []byte {
	declared := in.Tree.Resources[string(rawjson.Text(resource["address"]))]
	if declared == nil {
		return resource.Join()
	}
	key := declared.Provider.Slot()
	if provider := w.providers.resolve(in, declared.Provider, in.Frame, w.At); provider == nil {
		w.declare(&result.Provider{Source: config.BuiltinProvider}, key)
	} else {
		key = cmp.Or(w.keys[provider], key)
		w.declare(provider, key)
	}
	resource["provider_config_key"] = rawjson.Quote(key)
	return resource.Join()
}
