package engine

import (
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// collectWrittenSecrets records the constants that a tree gives to arguments that
// their schema calls sensitive. A plan marks them only if it succeeds and has that resource.
func (w *workshop) collectWrittenSecrets(tree *config.Tree) {
	for module := range tree.All() {
		for _, resource := range module.Resources {
			installed := w.Providers[module.ProviderSource(resource.Provider.Name)]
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
				w.collectConstants(resource.Block, schema.Block)
			}
		}
	}
}

func (w *workshop) collectConstants(block *config.Block, schema *tfjson.SchemaBlock) {
	for name, attr := range block.Attributes() {
		if declared := schema.Attributes[name]; declared != nil && (declared.Sensitive || declared.WriteOnly) {
			if constant, diags := attr.Expr.Value(nil); !diags.HasErrors() {
				values.CollectSecrets(w.options.Secrets, name, constant.Mark(funcs.Sensitive))
			}
		}
	}
	for name, nested := range schema.NestedBlocks {
		for _, inner := range block.Blocks(name) {
			w.collectConstants(inner, nested.Block)
		}
	}
}

// collectProviderSecrets evaluates the provider blocks when there is no plan to
// do it with, since a provider that is refused may quote its credentials.
func (r *root) collectProviderSecrets() {
	if nothing, err := planjson.Parse([]byte(`{"resource_changes": [], "errored": true}`), r.options.Secrets); err == nil {
		subjects.Build(nothing, r.describe(r.tree))
	}
}
