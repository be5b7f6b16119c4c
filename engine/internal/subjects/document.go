package subjects

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// document is the plan that Terraform would print for the unit as a root of its own.
func (b *builder) document() []byte {
	switch {
	case b.call != "":
		return b.plan.Batch().Document(b.asWritten())
	case b.plan.Source != nil:
		return b.plan.Source
	}
	// A component in HCP Terraform's description has only changes.
	var changes []plandoc.Change
	for _, c := range b.changes {
		if c.Raw != nil && c.Raw.Entry != nil {
			changes = append(changes, documented(c))
		}
	}
	return plandoc.New(changes)
}

func documented(c *planjson.Change) plandoc.Change {
	last, entry := c.Path.Last(), rawjson.Split(c.Raw.Entry)
	change := plandoc.Change{
		Address: c.Address, Mode: "managed", Type: last.Type, Name: last.Name, Index: index(last.Key), Previous: c.Previous, Deposed: c.Deposed,
		Provider: string(rawjson.Text(entry["provider_name"])), Reason: string(rawjson.Text(entry["action_reason"])), Body: entry["change"],
	}
	if !c.Managed() {
		change.Mode = cmp.Or(string(last.Kind), "data")
	}
	for depth := 1; depth < len(c.Path); depth++ {
		change.Modules = append(change.Modules, c.Path[:depth].String())
	}
	return change
}

// asWritten gathers what a batch changes: inputs, provider configurations and the sources of module calls.
func (b *builder) asWritten() plandoc.Unit {
	r := restorer{b, map[*result.Provider]string{}, map[string]plandoc.Provider{}}
	unit := plandoc.Unit{Call: b.call, Added: b.Added, Providers: r.configurations, Variables: rawjson.Object{}}
	for _, slot := range slices.Sorted(maps.Keys(b.Providers)) {
		r.declare(b.Providers[slot], slot)
	}
	for _, provider := range b.providers.subjects() {
		r.declare(provider, ownKey(provider))
	}
	if b.Tree == nil {
		return unit
	}
	if b.summary != nil {
		unit.Root = r.module(b.root)
	}
	for name, declared := range b.Tree.Variables {
		// A plan could hold no others.
		if v, _ := b.root.Variable(name).UnmarkDeep(); !declared.Ephemeral && v.IsWhollyKnown() {
			if encoded, err := (ctyjson.SimpleJSONValue{Value: v}).MarshalJSON(); err == nil {
				unit.Variables[name] = encoded
			}
		}
	}
	return unit
}

// restorer gives each provider instance a key in the plan's configuration.
type restorer struct {
	*builder
	keys           map[*result.Provider]string
	configurations map[string]plandoc.Provider
}

// ownKey turns module.m.provider.aws.dr into module.m:aws.dr.
func ownKey(provider *result.Provider) string {
	path, _ := address.Parse(provider.Address)
	slot := config.ProviderRef{Name: cmp.Or(path.Last().Type, provider.Type), Alias: provider.Alias}.Slot()
	return strings.TrimPrefix(path.Parent().String()+":"+slot, ":")
}

func (r restorer) declare(provider *result.Provider, key string) {
	if provider == nil {
		return
	}
	// A secret that the code does not spell out is no constant, or it would look hard-coded.
	declared := plandoc.Provider{Source: provider.Source, Config: provider.Config, Constant: func(path []any) bool {
		within := func(other result.Path) bool { return startsWith(other, path) }
		return !slices.ContainsFunc(provider.Unknown, within) && (!slices.ContainsFunc(provider.Sensitive, within) || slices.ContainsFunc(provider.Literal, within))
	}}
	for _, path := range provider.Unknown {
		declared.Unknown = append(declared.Unknown, path)
	}
	if name, _, _ := strings.Cut(key[strings.Index(key, ":")+1:], "."); r.Tree != nil && r.Tree.Required[name] != nil {
		declared.Constraint = r.Tree.Required[name].Version
	}
	r.keys[provider], r.configurations[key] = cmp.Or(r.keys[provider], key), declared
}

func (r restorer) module(in *eval.Scope) plandoc.Module {
	module := plandoc.Module{ProviderKeys: map[string]string{}, Calls: map[string]plandoc.Module{}}
	if call := in.Tree.Call; call != nil {
		module.Source, module.Version = call.Source, call.Version
	}
	for _, name := range slices.Sorted(maps.Keys(in.Tree.Resources)) {
		used := in.Tree.Resources[name].Provider
		provider := cmp.Or(r.providers.resolve(in, used, in.Frame, r.At), &result.Provider{Source: config.BuiltinProvider})
		module.ProviderKeys[name] = cmp.Or(r.keys[provider], used.Slot())
		r.declare(provider, module.ProviderKeys[name])
	}
	for _, name := range slices.Sorted(maps.Keys(in.Tree.Children)) {
		module.Calls[name] = r.module(in.Find(address.Address{{Kind: address.Module, Name: name}}))
	}
	return module
}
