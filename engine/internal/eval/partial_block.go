package eval

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// body is the object of a block's arguments and nested blocks. JSON syntax
// does not tell the two apart, so there blockTypes names the blocks.
func (k *Knowledge) body(f *Frame, block *config.Block, skip, blockTypes []string) cty.Value {
	object := map[string]cty.Value{}
	for _, name := range append(slices.Collect(maps.Keys(block.Attributes())), block.BlockTypes()...) {
		if !slices.Contains(skip, name) && (name != "dynamic" || !hclfile.IsJSON(block.Range.Filename)) {
			object[name] = k.argument(f, block, name, blockTypes)
		}
	}
	return cty.ObjectVal(object)
}

// argument is what a block gives one argument, or the list of its nested blocks of one type.
func (k *Knowledge) argument(f *Frame, block *config.Block, name string, blockTypes []string) cty.Value {
	attr, blocks := block.Attribute(name), block.Blocks(name)
	hasDynamic := slices.ContainsFunc(blocks, func(b *config.Block) bool { return b.Dynamic != nil || len(b.Iterators()) > 0 })
	switch {
	case attr != nil && (len(blocks) == 0 || !hasDynamic && !slices.Contains(blockTypes, name)):
		return k.Declared(f, attr.Expr)
	case len(blocks) == 0:
		return cty.NullVal(cty.DynamicPseudoType)
	case len(blocks[0].Labels) > 0:
		return cty.DynamicVal
	}
	var all []known.Item
	shape := result.Partial{Kind: result.List}
	for _, nested := range blocks {
		if nested.Dynamic == nil {
			all = append(all, known.Item{Value: k.body(f, nested, nil, blockTypes)})
			continue
		}
		items, order := k.Items(k.Declared(f, nested.Dynamic.ForEach))
		shape.Unordered, shape.WaitsFor = shape.Unordered || order.Unordered && len(items) > 1, known.Anything(&shape, &order).WaitsFor
		for _, item := range items {
			item.Value = k.body(f.with(nested.Dynamic.Iterator, partly(pair(item.Key, item.Value))), nested, nil, blockTypes)
			all = append(all, item)
		}
	}
	return k.Collection(all, shape)
}
