package subjects

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// code implements result.Code.
type code struct {
	*builder
	instance *instance
}

func (c code) Sets(name string) bool {
	i := c.instance
	if i.change.Unknown.Field(name).All() {
		// Only the provider has seen whether an expression that we cannot evaluate was null.
		return c.received(i, result.Path{name}) == isSet && slices.ContainsFunc(i.Unknown, func(path result.Path) bool { return startsWith(path, result.Path{name}) })
	}
	if i.module == nil && i.block.summary == nil || rawjson.Get(i.change.After, name) == nil {
		return false
	}
	return !c.written(i).field(name, planned{value: i.change.After, unknown: i.change.Unknown}).absent()
}

func (c code) IsList(path result.Path) bool {
	return c.collectionAt(c.instance, c.written(c.instance), path).isList()
}

// drift describes what was changed or deleted outside Terraform.
func (b *builder) drift() (drifted []*result.Resource) {
	for _, c := range b.plan.Drift(b.call) {
		path := c.Path[b.depth:]
		drifted = append(drifted, &result.Resource{
			Address: b.relative(c.Address), Type: path.Last().Type, Name: path.Last().Name, Deposed: c.Deposed, Action: c.Action,
			Before: c.Before, After: c.After, Context: b.Context, At: b.block(path).at,
		})
	}
	return drifted
}
