package subjects

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

var providerMetaArguments = []string{"alias", "for_each", "version"}

// providerSet holds a unit's provider instances, and links resources to them.
type providerSet struct {
	*builder
	// listed holds the unit's own instances, by address.
	listed map[string]*result.Provider
	// declared holds the instances of each provider block, and summarised
	// those of the plan's configuration, by its keys.
	declared   map[*config.Provider]map[address.Key]*result.Provider
	summarised map[string]*result.Provider
	// undeclared holds those of the plan's provider blocks that the files at hand lack.
	undeclared []*result.Provider
	// guessed holds, by source, the answer for a resource that has no block.
	guessed map[string]*result.Provider
}

func (b *builder) newProviderSet() *providerSet {
	p := &providerSet{
		builder: b, listed: map[string]*result.Provider{}, declared: map[*config.Provider]map[address.Key]*result.Provider{},
		summarised: map[string]*result.Provider{}, guessed: map[string]*result.Provider{},
	}
	if p.inStack() {
		return p
	}
	if b.root != nil {
		p.evaluateModule(b.root)
	}
	if b.call == "" { // a batch has provider blocks of its own
		p.readSummaries()
	}
	return p
}

func (p *providerSet) inStack() bool { return p.Providers != nil }

func (p *providerSet) subjects() []*result.Provider {
	return slices.SortedFunc(maps.Values(p.listed), func(a, b *result.Provider) int { return cmp.Compare(a.Address, b.Address) })
}

// of returns the instance that a resource's block names. It is nil for the
// built-in provider, and for a resource that has no block.
func (p *providerSet) of(i *instance) *result.Provider {
	switch {
	case i.change.Provider == config.BuiltinProvider:
		return nil
	case i.module != nil:
		return p.resolve(i.module, i.block.declared.Provider, i.frame, i.block.at)
	case i.block.summary != nil && p.summarised[i.block.summary.ProviderKey] != nil:
		provider := p.summarised[i.block.summary.ProviderKey]
		p.listed[provider.Address] = cmp.Or(p.listed[provider.Address], provider)
		return p.listed[provider.Address]
	default:
		return nil
	}
}

// ofOrphan is for a resource that has left the configuration. Ask it last, when all instances are known.
func (p *providerSet) ofOrphan(i *instance) *result.Provider {
	source := i.change.Provider
	if source == "" || source == config.BuiltinProvider {
		return nil
	}
	// A module that remains, and takes one configuration of the provider, leaves no choice.
	if tree, remains := p.nearestModule(i.path.Parent()); remains && tree.Parent != nil && len(tree.Providers) == 0 {
		required := tree.Required[config.ProviderType(source)]
		if tree.ProviderSource(config.ProviderType(source)) == source && (required == nil || len(required.Aliases) == 0) {
			module := p.root.Find(i.path.Parent())
			return p.resolve(module, config.ProviderRef{Name: config.ProviderType(source)}, module.Frame, i.block.at)
		}
	}
	if p.guessed[source] == nil {
		p.guessed[source] = p.guess(source, i.block.at)
	}
	return p.guessed[source]
}

// guess goes by the source, which is all that a plan gives. Among several instances the answer is unknown.
func (p *providerSet) guess(source string, at result.Locator) *result.Provider {
	candidates := map[*result.Provider]bool{}
	for _, instances := range []map[string]*result.Provider{p.Providers, p.listed, p.summarised} {
		for _, provider := range instances {
			if provider != nil && provider.Source == source {
				candidates[provider] = true
			}
		}
	}
	if len(candidates) == 1 {
		only := slices.Collect(maps.Keys(candidates))[0]
		if !p.inStack() {
			p.listed[only.Address] = only
		}
		return only
	}
	if len(candidates) == 0 && !p.inStack() && (p.Tree != nil || p.summary != nil) {
		return p.implied(config.ProviderType(source), source, at)
	}
	provider := p.unknown(config.ProviderRef{Name: config.ProviderType(source)}, source)
	if len(candidates) == 0 && !p.inStack() {
		p.listed[provider.Address] = provider
	}
	return provider
}

// empty makes an instance with nothing configured.
func (p *providerSet) empty(module string, ref config.ProviderRef, source string) *result.Provider {
	source = planjson.ProviderSource(source)
	return &result.Provider{
		Address: module + "provider." + ref.Slot(), Type: config.ProviderType(source), Alias: ref.Alias, Source: source,
		Version: p.Versions[source], VersionUnknown: p.Versions[source] == "",
		Config: result.Object("{}"), Unknown: []result.Path{}, Literal: []result.Path{}, Context: p.Context, At: fixedLine(p.At),
	}
}

// unknown stands for an instance when it cannot be told which is meant.
func (p *providerSet) unknown(ref config.ProviderRef, source string) *result.Provider {
	provider := p.empty("", ref, source)
	provider.Unknown = []result.Path{{}}
	return provider
}

// implied is the default instance of a provider that has no block.
func (p *providerSet) implied(name, source string, at result.Locator) *result.Provider {
	provider := p.empty("", config.ProviderRef{Name: name}, source)
	if first := p.listed[provider.Address]; first != nil && first.Source != provider.Source {
		provider.Address += address.StringKey(provider.Source).String() // two modules give one name to different providers
	}
	if p.listed[provider.Address] == nil {
		provider.At, p.listed[provider.Address] = fixedLine(at), provider
	}
	return p.listed[provider.Address]
}

// evaluateModule evaluates the provider blocks in and below a module. Terraform
// allows none below a call with count or for_each.
func (p *providerSet) evaluateModule(module *eval.Scope) {
	for _, declared := range module.Tree.Providers {
		source := module.Tree.ProviderSource(declared.Name)
		if _, isProxy := passed(module.Tree, source, declared.Alias); !isProxy && source != config.BuiltinProvider {
			p.evaluate(module, declared, source)
		}
	}
	for name := range module.Tree.Children {
		p.evaluateModule(module.Find(address.Address{{Kind: address.Module, Name: name}}))
	}
}

func (p *providerSet) evaluate(module *eval.Scope, declared *config.Provider, source string) {
	var schema *tfjson.SchemaBlock
	if p.Schema != nil {
		schema = p.Schema(planjson.ProviderSource(source))
	}
	name := "provider." + declared.Slot()
	keys, known := module.Keys(name, declared.Block)
	if !known {
		keys = []address.Key{address.UnknownKey()}
	}
	p.declared[declared] = map[address.Key]*result.Provider{}
	for _, key := range keys {
		provider := p.empty(module.Tree.Prefix(), declared.ProviderRef, source)
		provider.Address += key.String()
		provider.Key, _ = key.Name()
		provider.KeyUnknown, provider.At = key.IsUnknown(), module.Tree.Locator(declared.Block, p.At)
		provider.Tracer = module.Tracer(name, declared.Block, key)
		body, _ := module.Instance(name, declared.Block, key).Body(declared.Block, schema, providerMetaArguments...) // what fails is unknown
		body.Describe(provider, p.Secrets)
		p.declared[declared][key], p.listed[provider.Address] = provider, provider
	}
}

// passed returns what a module's call passes for one of its slots. Providers
// match by source, since local names may differ.
func passed(tree *config.Tree, source, alias string) (config.ProviderRef, bool) {
	if tree.Parent != nil {
		for _, slot := range slices.Sorted(maps.Keys(tree.Call.Providers)) {
			if name, slotAlias, _ := strings.Cut(slot, "."); slotAlias == alias && tree.ProviderSource(name) == source {
				return tree.Call.Providers[slot], true
			}
		}
	}
	return config.ProviderRef{}, false
}

// resolve follows a reference up through providers arguments and inheritance.
// frame is where the reference is written, and at is the resource that started the search.
func (p *providerSet) resolve(module *eval.Scope, ref config.ProviderRef, frame func() *eval.Frame, at result.Locator) *result.Provider {
	source := module.Tree.ProviderSource(ref.Name)
	if source == config.BuiltinProvider {
		return nil
	}
	for ; module != nil; module = module.Parent {
		if outer, ok := passed(module.Tree, source, ref.Alias); ok {
			if outer.Key != nil {
				frame = module.Call
			}
			ref, source = outer, module.Parent.Tree.ProviderSource(outer.Name)
			continue
		}
		for _, declared := range module.Tree.Providers {
			if p.declared[declared] != nil && declared.Alias == ref.Alias && module.Tree.ProviderSource(declared.Name) == source {
				return p.pick(declared, ref, source, frame)
			}
		}
		for _, provider := range p.undeclared {
			if provider.Alias == ref.Alias && provider.Source == planjson.ProviderSource(source) && strings.HasPrefix(provider.Address, module.Tree.Prefix()+"provider.") {
				return provider
			}
		}
	}
	if p.inStack() {
		return p.slot(ref, source)
	}
	return p.implied(ref.Name, source, at)
}

// pick chooses among the instances of a block, which OpenTofu's for_each makes several.
func (p *providerSet) pick(declared *config.Provider, ref config.ProviderRef, source string, frame func() *eval.Frame) *result.Provider {
	var key address.Key
	if ref.Key != nil {
		key = address.UnknownKey()
		if text, known := eval.Text(frame().Value(ref.Key)); known {
			key = address.StringKey(text)
		}
	}
	if provider := cmp.Or(p.declared[declared][key], p.declared[declared][address.UnknownKey()]); provider != nil {
		return provider
	}
	provider := p.unknown(declared.ProviderRef, source)
	provider.Address, provider.KeyUnknown = provider.Address+address.UnknownKey().String(), true
	return provider
}

// slot returns what a stack assigned to one of a component's slots.
func (p *providerSet) slot(ref config.ProviderRef, source string) *result.Provider {
	source = planjson.ProviderSource(source)
	for _, slot := range slices.Sorted(maps.Keys(p.Providers)) {
		if _, alias, _ := strings.Cut(slot, "."); alias == ref.Alias && p.Providers[slot] != nil && p.Providers[slot].Source == source {
			return p.Providers[slot]
		}
	}
	if provider := p.Providers[ref.Slot()]; provider != nil {
		return provider
	}
	return p.unknown(ref, source)
}
