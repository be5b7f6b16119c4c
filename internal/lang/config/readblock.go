package config

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// ReadBlock reads a file at an absolute path as the body of a block, as a -backend-config file is.
func (l *Loader) ReadBlock(path string) (*Block, hcl.Diagnostics) {
	if l.Escapes(path) {
		return nil, l.escaped(path)
	}
	file, diags := hclfile.Parse(path, l.Name(path))
	if diags.HasErrors() {
		return nil, diags
	}
	return NewBlock(&hcl.Block{Body: file.Body}), diags
}
