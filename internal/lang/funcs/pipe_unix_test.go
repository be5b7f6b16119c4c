//go:build unix

package funcs_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stackgate/stackgate/internal/lang/funcs"
)

func TestPipesAreNeverOpened(t *testing.T) {
	dir := t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	ctx := scope(funcs.Options{BaseDir: dir})
	wantError(t, ctx, `file("pipe")`, "not a regular file")
	wantError(t, ctx, `filemd5("pipe")`, "not a regular file")
	for _, source := range []string{`fileset("pipe", "*")`, `fileset(".", "**")`} {
		if got, diags := eval(t, ctx, source); diags.HasErrors() || got.LengthInt() != 0 {
			t.Errorf("%s = %#v, %v", source, got, diags)
		}
	}
}
