package workdir

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Install installs the providers. A problem with none of them in particular is reported at start.
// With lockIsComplete, a lock file that lacks one of them is an error.
func (d *Dir) Install(ctx context.Context, required []*config.Requirement, lockIsComplete bool, start result.Position) []result.Diagnostic {
	request := providers.Request{Binary: d.Runner.Binary, Dir: d.Runner.Dir, LockFile: d.Loader.Content(d.LockFile), LockIsComplete: lockIsComplete, Preview: d.preview}
	if !fspath.Exists(request.Dir) { // the mirror is not filled yet
		request.Dir = d.Runner.TempDir
	}
	request.Vendored = filepath.Join(d.Subjects.BaseDir, providers.VendorDir)
	d.Written = map[string]string{}
	for _, r := range required {
		if len(r.Written) > len(d.Written[r.Source]) {
			d.Written[r.Source] = r.Written
		}
		wanted := providers.Requirement{Source: r.Source, HostWritten: strings.Count(r.Written, "/") == 2}
		if r.Version != "" {
			wanted.Constraints = []string{r.Version}
		}
		request.Requirements = append(request.Requirements, wanted)
	}
	var err error
	if d.Providers, err = d.installer.Install(ctx, request); err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*providers.Error](err); ok {
		for _, r := range required {
			if r.Source == failure.Source && r.Attribute != nil {
				start = hclfile.Position(r.Attribute.Range)
			}
		}
	}
	return []result.Diagnostic{result.Errorf(start, "Cannot install providers", "%v", err)}
}

// Schemas are those of the installed providers.
func (d *Dir) Schemas() []result.Schema {
	var schemas []result.Schema
	for _, source := range slices.Sorted(maps.Keys(d.Providers)) {
		schemas = append(schemas, d.Providers[source].Schema)
	}
	return schemas
}
