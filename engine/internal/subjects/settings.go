package subjects

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Settings reads a unit's provider configurations before it is previewed.
// Whatever they take from a resource or a data source is unknown. It serves one goroutine.
type Settings struct{ b *builder }

// NewSettings evaluates the unit's provider blocks.
func NewSettings(unit Unit) Settings {
	unit.Preview, unit.Link = true, nil
	b := &builder{Unit: unit, plan: &planjson.Plan{}, deferral: newDeferral(nil)}
	b.root = b.newScope()
	b.providers = b.newProviderSet()
	return Settings{b}
}

// Of returns the region and default tags of the provider that a block uses. The region is empty unless it is known.
func (s Settings) Of(tree *config.Tree, block *config.Resource) (region string, defaultTags cty.Value) {
	var path address.Address
	for _, call := range tree.Path() {
		path = append(path, address.Step{Kind: address.Module, Name: call})
	}
	module := s.b.root.Find(path)
	provider := s.b.providers.resolve(module, block.Provider, module.Frame, s.b.At)
	if provider != nil {
		region = string(rawjson.Text(rawjson.Get(provider.Config, "region")))
	}
	return region, s.tags(provider)
}

func (s Settings) tags(provider *result.Provider) cty.Value {
	tags, known := s.b.defaultTagsOf(provider)
	if !known {
		return cty.UnknownVal(cty.Map(cty.String))
	}
	values := map[string]cty.Value{}
	for key, tag := range tags {
		switch {
		case strings.HasPrefix(key, "aws:") || ignoresTag(provider, key):
		case tag.text == nil:
			values[key] = cty.UnknownVal(cty.String)
		default:
			values[key] = cty.StringVal(string(rawjson.Text(tag.text)))
		}
	}
	if len(values) == 0 {
		return cty.MapValEmpty(cty.String)
	}
	return cty.MapVal(values)
}
