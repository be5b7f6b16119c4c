// Package download fetches registry and git sources with Terraform itself, so
// that the user's credentials and CLI configuration hold.
package download

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Store holds the downloads of one target, each fetched once.
type Store struct {
	runner  terraform.Runner
	loader  *config.Loader
	fetched map[string]*fetched
	// Shared, if set, spares fetching what another target has. Nothing may then write to the files.
	Shared *Shared
}

type fetched struct {
	modules config.Package
	problem string
	// name begins the names of its files, and at is where it was first asked for.
	name string
	at   result.Position
}

// NewStore keeps downloads below the runner's directory, so that path.module
// is the same from run to run.
func NewStore(runner terraform.Runner, loader *config.Loader) *Store {
	return &Store{runner: runner, loader: loader, fetched: map[string]*fetched{}}
}

// Fetcher returns the function that loaders call.
func (s *Store) Fetcher(ctx context.Context) config.Download {
	return func(source, version string, at hcl.Range) (config.Package, hcl.Diagnostics) {
		dir := filepath.Join(s.runner.Dir, ".stackgate", fmt.Sprintf("%x", sha256.Sum256([]byte(source+"\n"+version)))[:12])
		f := s.fetched[dir]
		if f == nil {
			f = &fetched{name: s.loader.Name(dir) + "/", at: s.Locator(hclfile.Position(at)).Locate("")}
			f.modules, f.problem = s.fetchOrLink(ctx, dir, source, version)
			s.fetched[dir] = f
		}
		if f.problem != "" {
			return nil, hclfile.Errorf(at, "Cannot download the source", "%s", f.problem)
		}
		return f.modules, nil
	}
}

func (s *Store) fetch(ctx context.Context, dir, source, version string) (modules config.Package, problem string) {
	arguments := "source = " + values.Quote(source) + "\n"
	if version != "" {
		arguments += "version = " + values.Quote(version) + "\n"
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err.Error()
	}
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte("module \"source\" {\n"+arguments+"}\n"), 0o600); err != nil {
		return nil, err.Error()
	}
	runner := s.runner
	runner.Dir, runner.DataDir = dir, dir
	// Terraform also objects to what is fine in a component, such as an import
	// block. So its errors count only if the source did not arrive.
	dirs, diags := runner.Download(ctx)
	modules = config.Package{}
	for key, installed := range dirs {
		modules[strings.TrimPrefix(strings.TrimPrefix(key, "source"), ".")] = installed
	}
	if modules[""] != "" && ctx.Err() == nil {
		return modules, ""
	}
	reasons := []string{"Check the source, its version and your access to it."}
	for _, d := range diags {
		if d.IsError() {
			reasons = append(reasons, strings.NewReplacer(dir, "", ` "source" (main.tf:1)`, "").Replace(d.Summary+": "+d.Detail))
		}
	}
	return nil, strings.Join(reasons, "\n")
}

func (s *Store) holding(file string) *fetched {
	for _, f := range s.fetched {
		if strings.HasPrefix(file, f.name) {
			return f
		}
	}
	return nil
}

// Locator moves a place in a download to the source argument that asked for it.
func (s *Store) Locator(at result.Locator) result.Locator {
	if f := s.holding(at.Locate("").File); f != nil {
		return f.at
	}
	return at
}

// Explain does the same for a diagnostic, and says which downloaded file it is about.
func (s *Store) Explain(d result.Diagnostic) result.Diagnostic {
	for _, f := range s.fetched {
		d.Detail = strings.ReplaceAll(d.Detail, f.name+"modules/source/", "")
	}
	if f := s.holding(d.File); f != nil {
		d.Detail += fmt.Sprintf(" This is in the downloaded file %s:%d.", strings.TrimPrefix(d.File, f.name+"modules/source/"), d.Line)
		d.File, d.Line = f.at.File, f.at.Line
	}
	return d
}
