package source

import (
	"github.com/stackgate/stackgate/engine/internal/datasource"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// ReadFacts reads the facts that a deployment gets.
func (t *Target) ReadFacts(deployment string) (facts datasource.Facts, diags Diagnostics) {
	for _, file := range t.FactsFor(deployment) {
		diags.Add(hclfile.Diagnostics(facts.Add(file.Path, file.Name, t.Functions(t.Started)))...)
	}
	return facts, diags
}

// ValidateFacts reads the files of every deployment. Whether their values fit takes a provider's schema to tell.
func (t *Target) ValidateFacts() (diags Diagnostics) {
	read := map[string]bool{}
	for _, file := range t.Facts {
		if !read[file.Path] {
			read[file.Path] = true
			diags.Add(hclfile.Diagnostics(new(datasource.Facts).Add(file.Path, file.Name, t.Functions(t.Started)))...)
		}
	}
	return diags
}
