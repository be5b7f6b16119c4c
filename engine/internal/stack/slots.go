package stack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/internal/lang/config"
)

// Slot is a provider configuration that a component's module expects.
type Slot struct {
	// Name is the module's local name for the provider.
	Name, Alias string
	Source      string
}

// String is the slot's key in a providers argument.
func (s Slot) String() string { return config.ProviderRef{Name: s.Name, Alias: s.Alias}.Slot() }

// Slots lists the configurations that a module and those below it need from outside.
func Slots(root *config.Tree) []Slot {
	var slots []Slot
	for _, name := range names(root.Required) {
		for _, alias := range root.Required[name].Aliases {
			slots = append(slots, SlotOf(root, config.ProviderRef{Name: name, Alias: alias}))
		}
	}
	for module := range root.All() {
		for _, resource := range module.Resources {
			slots = append(slots, SlotOf(module, resource.Provider))
		}
		for _, call := range module.Calls {
			for _, passed := range call.Providers {
				slots = append(slots, SlotOf(module, passed))
			}
		}
	}
	slices.SortFunc(slots, func(a, b Slot) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Source, b.Source))
	})
	return slices.Compact(slots)
}

// SlotOf follows a provider configuration of any module up to the root of its tree.
func SlotOf(module *config.Tree, ref config.ProviderRef) Slot {
	source, alias := module.ProviderSource(ref.Name), ref.Alias
	for ; module.Parent != nil; module = module.Parent {
		for _, key := range names(module.Call.Providers) {
			if name, keyAlias, _ := strings.Cut(key, "."); keyAlias == alias && module.ProviderSource(name) == source {
				alias = module.Call.Providers[key].Alias
				break
			}
		}
	}
	for _, name := range names(module.Required) {
		if module.Required[name].Source == source {
			return Slot{Name: name, Alias: alias, Source: source}
		}
	}
	return Slot{Name: config.ProviderType(source), Alias: alias, Source: source}
}
