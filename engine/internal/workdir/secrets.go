package workdir

import (
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// CollectWrittenSecrets records the constants that a tree gives to arguments that
// their schema calls sensitive. A plan marks them only if it succeeds and has that resource.
func (d *Dir) CollectWrittenSecrets(tree *config.Tree) {
	for module := range tree.All() {
		for _, resource := range module.Resources {
			installed := d.Providers[module.ProviderSource(resource.Provider.Name)]
			if installed == nil {
				continue
			}
			lookup := installed.Schema.Resource
			switch resource.Mode {
			case config.Data:
				lookup = installed.Schema.DataSource
			case config.Ephemeral:
				lookup = installed.Schema.Ephemeral
			}
			if schema := lookup(resource.Type); schema != nil {
				d.collectConstants(resource.Block, schema.Block)
			}
		}
	}
}

func (d *Dir) collectConstants(block *config.Block, schema *tfjson.SchemaBlock) {
	for name, attr := range block.Attributes() {
		if declared := schema.Attributes[name]; declared != nil && (declared.Sensitive || declared.WriteOnly) {
			if constant, diags := attr.Expr.Value(nil); !diags.HasErrors() {
				values.CollectSecrets(d.Subjects.Secrets, name, constant.Mark(funcs.Sensitive))
			}
		}
	}
	for name, nested := range schema.NestedBlocks {
		for _, inner := range block.Blocks(name) {
			d.collectConstants(inner, nested.Block)
		}
	}
}
