package subjects

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// modules lists each module call once, whatever its number of instances.
func (b *builder) modules() []*result.Module {
	return b.calls(nil, "", b.Tree, b.summary, b.At)
}

// calls takes the calls of one module from its files, and from the plan those
// of a module that was not downloaded.
func (b *builder) calls(found []*result.Module, prefix string, tree *config.Tree, summary *planjson.Module, at result.Locator) []*result.Module {
	calls := map[string]*result.Module{}
	var summaries map[string]*planjson.Call
	if summary != nil {
		summaries = summary.Calls
	}
	for name, call := range summaries {
		calls[name] = &result.Module{Source: call.Source, Version: call.Version, At: fixedLine(at)}
	}
	var children map[string]*config.Tree
	if tree != nil {
		children = tree.Children
		for name, call := range tree.Calls {
			module, planned := &result.Module{Source: call.Source, Version: call.Version, At: tree.Locator(call.Block, b.At)}, calls[name]
			// The plan knows a source that was worked out from variables, or that has been edited since.
			if planned != nil && (call.Source == "" || call.Version == "" && call.Attribute("version") != nil) {
				module.Source, module.Version = cmp.Or(call.Source, planned.Source), planned.Version
			}
			if planned != nil && b.Saved && planned.Source != "" {
				module.Source, module.Version = planned.Source, planned.Version
			}
			calls[name] = module
		}
	}
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		module := calls[name]
		module.Address, module.Context = prefix+"module."+name, b.Context
		var inner *planjson.Module
		if summaries[name] != nil {
			inner = &summaries[name].Module
		}
		found = b.calls(append(found, module), module.Address+".", children[name], inner, module.At)
	}
	return found
}
