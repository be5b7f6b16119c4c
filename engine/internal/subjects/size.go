package subjects

import (
	"maps"
	"slices"
	"strconv"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Size counts a unit's resource instances before it is planned, and refuses more
// than a plan may hold, over which Terraform would take hours. A block whose
// count or for_each only the plan can tell counts as one.
func Size(unit Unit) (instances int, diags []result.Diagnostic) {
	b := &builder{Unit: unit, plan: &planjson.Plan{}, deferral: newDeferral(nil)}
	var s size
	if module, block := s.add(b.newScope()); block != nil {
		argument := "for_each"
		if block.Attribute("count") != nil {
			argument = "count"
		}
		// The number is not quoted, as it may come from a secret.
		diags = append(diags, result.Errorf(module.Locator(block, unit.At).Locate(argument), "Too many instances",
			"With this block, the configuration is past the limit of %d resource instances, or of as many module instances. "+
				"Check its count or for_each and those of the modules around it, or split the configuration.", planjson.MaxInstances))
	}
	return s.resources, diags
}

type size struct{ resources, modules int }

// add counts what is in a module instance, and returns the block that passes the limit, if any.
func (s *size) add(module *eval.Scope) (*config.Tree, *config.Block) {
	tree := module.Tree
	for _, name := range slices.Sorted(maps.Keys(tree.Resources)) {
		block := tree.Resources[name].Block
		if s.resources += instancesOf(module, name, block); s.resources > planjson.MaxInstances {
			return tree, block
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tree.Children)) {
		block := tree.Calls[name].Block
		if s.modules += instancesOf(module, "module."+name, block); s.modules > planjson.MaxInstances {
			return tree, block
		}
		keys, known := module.Keys("module."+name, block)
		if !known && block.Attribute("count") == nil && block.Attribute("for_each") == nil {
			continue // OpenTofu's enabled may be off
		} else if !known {
			keys = []address.Key{address.UnknownKey()}
		}
		for _, key := range keys {
			if in, past := s.add(module.Find(address.Address{{Kind: address.Module, Name: name, Key: key}})); past != nil {
				return in, past
			}
		}
	}
	return nil, nil
}

// instancesOf is at most one past the limit.
func instancesOf(module *eval.Scope, name string, block *config.Block) int {
	if count := block.Attribute("count"); count != nil {
		text, _ := eval.Text(module.Frame().Value(count.Expr))
		if number, err := strconv.ParseFloat(text, 64); err == nil && number >= 0 {
			return int(min(number, planjson.MaxInstances+1))
		}
	} else if keys, known := module.Keys(name, block); known {
		return len(keys)
	}
	return 1
}
