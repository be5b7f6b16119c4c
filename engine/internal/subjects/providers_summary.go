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

// readSummaries takes from the plan's configuration the instances that no file
// at hand declares. One that is merely required is listed once a resource uses it.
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
	if first := made[provider.Address]; first != nil {
		return first
	}
	if _, atHand := p.nearestModule(module); atHand || summary.Source == config.BuiltinProvider {
		return nil
	}
	arguments := providerConfig{provider}.block(summary.Expressions, result.Path{})
	provider.Config = arguments
	provider.Sensitive = values.Encode(values.MarkCredentials("", planjson.Value(arguments, nil, nil))).Sensitive
	if made[provider.Address] = provider; isBlock(summary) {
		p.listed[provider.Address] = provider
	}
	return provider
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
