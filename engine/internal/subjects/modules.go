package subjects

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// modules lists each module call once, whatever its number of instances.
func (b *builder) modules() []*result.Module {
	return b.calls(nil, &result.Module{At: b.At}, b.Tree != nil && b.Tree.Downloaded, b.Tree, b.summary)
}

// calls takes the calls of one module from its files, and from the plan those
// of a module that was not downloaded. remote says that the caller is not among the user's files.
func (b *builder) calls(found []*result.Module, caller *result.Module, remote bool, tree *config.Tree, summary *planjson.Module) []*result.Module {
	calls := map[string]*result.Module{}
	var summaries map[string]*planjson.Call
	if summary != nil {
		summaries = summary.Calls
	}
	for name, call := range summaries {
		calls[name] = &result.Module{Source: call.Source, Version: call.Version, At: fixedLine(caller.At)}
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
		module.Address, module.Context = address.Join(caller.Address, "module."+name), b.Context
		module.Caller, module.CallerRemote = caller.Address, remote
		var inner *planjson.Module
		if summaries[name] != nil {
			inner = &summaries[name].Module
		}
		downloaded := module.Source != "" && !config.IsLocal(module.Source) || children[name] != nil && children[name].Downloaded
		found = b.calls(append(found, module), module, remote || downloaded, children[name], inner)
	}
	return found
}
