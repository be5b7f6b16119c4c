// Package query turns what `terraform query` finds into a plan that creates it,
// so that existing resources reach policies by the same way as planned ones.
package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "list", LabelNames: []string{"type", "name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "locals"},
}}

// IsFile reports whether Terraform reads list blocks from a file of this name.
func IsFile(name string) bool {
	return strings.HasSuffix(name, ".tfquery.hcl") || strings.HasSuffix(name, ".tfquery.json")
}

// Load returns a root module as a query sees it: with the variables, locals and
// providers of its query files, and with their list blocks as its only resources.
func Load(loader *config.Loader, root *config.Module) (*config.Module, hcl.Diagnostics) {
	module := &config.Module{
		Dir: root.Dir, Required: root.Required, Settings: root.Settings, Resources: map[string]*config.Resource{},
		Variables: maps.Clone(root.Variables), Locals: maps.Clone(root.Locals), Providers: slices.Clone(root.Providers),
	}
	files, diags := loader.ReadDir(root.Dir, IsFile)
	for _, file := range files {
		content, _, more := file.Body.PartialContent(fileSchema)
		diags = diags.Extend(more)
		for _, block := range content.Blocks {
			diags = diags.Extend(add(module, config.NewBlock(block)))
		}
	}
	if len(module.Resources) == 0 && !diags.HasErrors() {
		return module, hclfile.Errorf(hcl.Range{}, "Nothing to query",
			"%s has no list block. Write one in a file whose name ends in .tfquery.hcl.", loader.Name(root.Dir))
	}
	return module, diags
}

func add(module *config.Module, block *config.Block) hcl.Diagnostics {
	switch block.Type {
	case "locals":
		maps.Copy(module.Locals, block.Attributes())
	case "variable":
		variable, diags := config.DecodeVariable(block)
		module.Variables[variable.Name] = variable
		return diags
	case "provider":
		ref := config.ProviderRef{Name: block.Labels[0], Alias: block.String("alias")}
		module.Providers = append(module.Providers, &config.Provider{Block: block, ProviderRef: ref})
	case "list":
		list := &config.Resource{Block: block, Mode: config.Managed, Type: block.Labels[0], Name: block.Labels[1]}
		list.Provider.Name, _, _ = strings.Cut(list.Type, "_")
		if attr := block.Attribute("provider"); attr != nil {
			if ref, ok := config.ParseProviderRef(attr.Expr); ok {
				list.Provider = ref
			}
		}
		module.Resources[list.Address()] = list
	}
	return nil
}
