package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// Query returns a root module as a query sees it: with the variables, locals and
// providers of its query files, and with their list blocks as its only resources.
func (l *Loader) Query(root *Module) (*Module, hcl.Diagnostics) {
	module := &Module{
		Dir: root.Dir, Required: root.Required, Settings: root.Settings, Backend: root.Backend, VarFiles: root.VarFiles,
		Variables: maps.Clone(root.Variables), Locals: maps.Clone(root.Locals), Providers: slices.Clone(root.Providers),
		Resources: map[string]*Resource{},
	}
	files, diags := l.ReadDir(root.Dir, IsQueryFile)
	for _, file := range files {
		content, _, more := file.Body.PartialContent(queryFile)
		diags = diags.Extend(more)
		for _, block := range content.Blocks {
			diags = diags.Extend(module.add(NewBlock(block)))
		}
	}
	if len(module.Resources) == 0 && !diags.HasErrors() {
		return module, hclfile.Errorf(hcl.Range{}, "Nothing to query",
			"%s has no list block. Write one in a file whose name ends in .tfquery.hcl.", l.Name(root.Dir))
	}
	return module, diags
}
