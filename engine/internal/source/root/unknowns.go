package root

import (
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// passUnknowns gives Terraform the variables that no var file can hold, as they have unknown parts.
func (d Dir) passUnknowns(module *config.Module, variables map[string]cty.Value) source.Diagnostics {
	unknown := maps.Clone(variables)
	maps.DeleteFunc(unknown, func(_ string, v cty.Value) bool { return v.IsWhollyKnown() })
	if len(unknown) == 0 {
		return nil
	}
	var err error
	for name, content := range shadow.VariablesAsLocals(module, unknown) {
		err = errors.Join(err, replaceFile(filepath.Join(d.Runner.Dir, name), content))
	}
	return d.Failure("Cannot pass the variables to Terraform", err)
}

// replaceFile removes a file of the mirror before it writes, since that may be a link to the user's.
func replaceFile(path string, content []byte) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
