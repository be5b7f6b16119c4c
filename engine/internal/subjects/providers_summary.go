package subjects

import (
	"bytes"
	"maps"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// readSummaries takes from the plan's configuration the instances and arguments
// that no file at hand declares. One that is merely required is listed once a resource uses it.
func (p *providerSet) readSummaries() {
	if p.plan.Config == nil {
		return
	}
	summaries := p.plan.Config.Providers
	made := maps.Clone(p.listed)
	// Blocks go first, so that a module that inherits one finds it.
	for _, key := range slices.Sorted(maps.Keys(summaries)) {
		if summary := summaries[key]; isBlock(summary) {
			p.summarised[key] = p.summarise(summary, made)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(summaries)) {
		if summary := summaries[key]; !isBlock(summary) {
			summary.Module = ""
			p.summarised[key] = p.summarise(summary, made)
		}
	}
	maps.DeleteFunc(p.summarised, func(_ string, provider *result.Provider) bool { return provider == nil })
}

func isBlock(summary planjson.Provider) bool {
	return summary.Alias != "" || summary.Expressions != nil
}

func (p *providerSet) summarise(summary planjson.Provider, made map[string]*result.Provider) *result.Provider {
	if summary.Source == "" {
		summary.Source = (&config.Module{}).ProviderSource(summary.Name)
	}
	module, prefix := address.Address(nil), ""
	if summary.Module != "" {
		module, _ = address.Parse(summary.Module)
		prefix = summary.Module + "."
	}
	provider := p.empty(prefix, config.ProviderRef{Name: summary.Name, Alias: summary.Alias}, summary.Source)
	tree, atHand := p.nearestModule(module)
	var declared *config.Provider
	if atHand {
		if n := slices.IndexFunc(tree.Providers, func(d *config.Provider) bool { return d.Name == summary.Name && d.Alias == summary.Alias }); n >= 0 {
			declared = tree.Providers[n]
		}
	}
	first := made[provider.Address]
	if summary.Source == config.BuiltinProvider || first != nil && declared == nil {
		return first
	}
	provider.Config = providerConfig{provider}.block(summary.Expressions, result.Path{})
	provider.Sensitive = values.Encode(values.MarkCredentials("", planjson.Value(provider.Config, nil, nil))).Sensitive
	if declared != nil {
		for name, expression := range rawjson.Members(summary.Expressions) {
			for _, evaluated := range p.declared[declared] {
				if name := string(name); p.Saved && (staleArgument(tree, declared.Block, name, expression) || !sameConstants(evaluated, provider, name, declared.Block)) {
					takeArgument(evaluated, provider, name)
				}
			}
		}
		return first
	}
	if made[provider.Address] = provider; isBlock(summary) {
		if p.listed[provider.Address] = provider; atHand {
			p.undeclared = append(p.undeclared, provider)
		}
	}
	return provider
}

// sameConstants reports whether the files give an argument the constants that the plan shows in it.
func sameConstants(evaluated, planned *result.Provider, name string, declared *config.Block) bool {
	if slices.ContainsFunc(declared.Blocks(name), func(b *config.Block) bool { return b.Dynamic != nil }) {
		return true // the plan numbers the other blocks without these
	}
	unquoted := func(object []byte, path result.Path) []byte { // a schema may turn a number into a string
		for _, step := range path {
			if key, isKey := step.(string); isKey {
				object = rawjson.Get(object, key)
			} else if blocks := rawjson.List(object); step.(int) < len(blocks) { // JSON syntax may write a block without its list
				object = blocks[step.(int)]
			}
		}
		return bytes.ReplaceAll(object, []byte(`"`), nil)
	}
	return !slices.ContainsFunc(planned.Literal, func(path result.Path) bool {
		return path[0] == name && !bytes.Equal(unquoted(evaluated.Config, path), unquoted(planned.Config, path))
	})
}

// takeArgument replaces what the files say of an argument with what the plan says.
func takeArgument(evaluated, planned *result.Provider, name string) {
	arguments := rawjson.Split(evaluated.Config)
	arguments[name] = rawjson.Get(planned.Config, name)
	about := func(path result.Path) bool { return startsWith(path, result.Path{name}) }
	merge := func(own, theirs []result.Path) []result.Path {
		return append(slices.DeleteFunc(own, about), slices.DeleteFunc(slices.Clone(theirs), func(path result.Path) bool { return !about(path) })...)
	}
	evaluated.Config, evaluated.Sensitive = arguments.Join(), append(evaluated.Sensitive, planned.Sensitive...)
	evaluated.Unknown, evaluated.Literal = merge(evaluated.Unknown, planned.Unknown), merge(evaluated.Literal, planned.Literal)
}

// providerConfig fills in a provider's paths as it reads its expressions.
type providerConfig struct{ *result.Provider }

// block keeps the constants. Of anything else the plan gives only what it
// refers to, which is the same for var.region as for "${var.region}-1".
func (p providerConfig) block(expressions []byte, at result.Path) []byte {
	arguments := rawjson.Split(expressions)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		path := append(slices.Clip(at), name)
		constant := constantOf(arguments[name])
		nested, isBlocks := nestedSummaries(arguments[name])
		switch arguments[name] = nil; {
		case isBlocks:
			for n := range nested {
				nested[n] = p.block(nested[n], append(path, n))
			}
			arguments[name] = rawjson.Array(nested)
		case constant == nil || bytes.Contains(constant, []byte("${")): // a template in JSON syntax
			p.Unknown = append(p.Unknown, path)
		case !rawjson.IsNull(constant):
			arguments[name], p.Literal = values.Encode(planjson.Value(constant, nil, nil)).Object, append(p.Literal, path)
		}
	}
	return arguments.Join()
}
