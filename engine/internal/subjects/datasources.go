package subjects

import (
	"cmp"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// dataSources lists the instances of data blocks, if a policy reads them.
func (b *builder) dataSources() []*result.DataSource {
	if !b.Needs.DataSources {
		return nil
	}
	// One that is to be read again is in the prior state too.
	found := map[string]*result.DataSource{}
	for _, c := range b.changes {
		if c.Path.Last().Kind != address.Data {
			continue
		}
		i := &instance{change: c, path: c.Path[b.depth:]}
		if i.block = b.block(i.path); i.block.declared != nil && !i.block.stale {
			i.module = b.root.Find(i.path.Parent())
		}
		shown := slices.Clone(i.path)
		for step := range shown {
			if b.deferral.isPlaceholder(i.path[:step+1]) {
				shown[step].Key = address.UnknownKey()
			}
		}
		source := b.dataSource(i)
		source.Address, source.Type = shown.String(), shown.Last().Type
		if c.Raw != nil {
			source.Values, source.ValuesUnknown = c.Raw.After, c.Unknown.Paths()
		}
		found[source.Address] = source
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *result.DataSource) int { return cmp.Compare(a.Address, b.Address) })
}

func (b *builder) dataSource(i *instance) *result.DataSource {
	switch {
	case i.module != nil:
		declared := i.block.declared
		var schema *tfjson.SchemaBlock
		body, _ := i.frame().Body(declared.Block, schema, dataMetaArguments...) // what fails is unknown
		arguments := body.Value()
		values.CollectSecrets(b.Secrets, "", arguments)
		encoded := values.Encode(arguments)
		return &result.DataSource{
			Config: encoded.Object, Unknown: encoded.Unknown, Sensitive: append(encoded.Sensitive, i.change.AfterSensitive.Paths()...), Tracer: b.tracer(i),
		}
	case i.block.summary != nil:
		constants := providerConfig{&result.Provider{Unknown: []result.Path{}}}
		config := constants.block(i.block.summary.Expressions, result.Path{})
		named := values.Encode(values.MarkCredentials("", planjson.Value(config, nil, nil))).Sensitive
		return &result.DataSource{Config: config, Unknown: constants.Unknown, Sensitive: append(named, i.change.AfterSensitive.Paths()...)}
	default:
		return &result.DataSource{Config: result.Object("{}"), Unknown: []result.Path{{}}}
	}
}

var dataMetaArguments = []string{"count", "for_each", "depends_on", "provider", "lifecycle"}
