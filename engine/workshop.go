package engine

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/download"
	"github.com/stackgate/stackgate/engine/internal/mirror"
	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// workshop is the private place in which one target's batches are planned.
type workshop struct {
	*Engine
	batch.Planner
	target    Target
	loader    *config.Loader
	downloads *download.Store
	plan      *result.Plan
	// lockFile is the absolute path of the dependency lock file, which need not exist.
	lockFile string
	admitted map[*config.Tree]bool
}

// inWorkshop sets one up for the work, and leaves nothing of it behind.
func (e *Engine) inWorkshop(ctx context.Context, target Target, work func(*workshop)) *result.Plan {
	w := &workshop{Engine: e, target: target, plan: &result.Plan{Target: target.Dir}, admitted: map[*config.Tree]bool{}}
	temp, err := os.MkdirTemp("", "stackgate-")
	if err != nil {
		w.add(result.Errorf(result.Position{}, "Cannot write temporary files", "%v", err))
		return w.plan
	}
	defer os.RemoveAll(temp)
	if w.Runner.Binary, err = e.finder.Find(ctx, target.path(target.Dir)); err != nil {
		w.add(result.Errorf(result.Position{}, "Cannot find Terraform", "%v", err))
	} else if err := w.furnish(temp); err != nil {
		w.add(result.Errorf(result.Position{File: target.Dir}, "Cannot make a working copy", "%v", err))
	} else {
		defer e.installer.Retire(w.Runner.Dir)
		work(w)
	}
	return w.plan
}

func (w *workshop) furnish(temp string) (err error) {
	dir := w.target.path(w.target.Dir)
	// Terraform reports some paths with their links resolved.
	if temp, err = filepath.EvalSymlinks(temp); err != nil {
		return err
	}
	w.Mirror, err = mirror.New(mirror.Options{Into: filepath.Join(temp, "tree"), Top: w.target.Repository, WorkDir: w.target.WorkDir})
	if err != nil {
		return err
	}
	var omit func(string) bool
	if w.target.Kind == Stack || w.target.Kind == Root && w.target.Preview {
		omit = batch.Omitted
	}
	if w.Runner.Dir, err = w.Mirror.Add(dir, omit); err != nil {
		return err
	}
	w.Runner.TempDir, w.Runner.Env, w.PlanTime = temp, w.options.Env, w.started
	w.lockFile = filepath.Join(dir, config.LockFile)
	w.loader = w.target.loader(w.Runner.Binary.OpenTofu)
	w.downloads = download.NewStore(w.Runner, w.loader)
	w.Subjects = subjects.Unit{BaseDir: dir, Repository: w.target.Repository, Needs: w.options.Needs, Secrets: w.options.Secrets}
	return nil
}

func (w *workshop) add(diags ...result.Diagnostic) {
	for _, d := range diags {
		if w.downloads != nil {
			d = w.downloads.Explain(d)
		}
		d.Target = w.target.Dir
		w.plan.Diagnostics = append(w.plan.Diagnostics, d)
	}
}

// clean adds the diagnostics, and reports whether there is no error among them.
func (w *workshop) clean(diags hcl.Diagnostics) bool {
	w.add(hclfile.Diagnostics(diags)...)
	return !diags.HasErrors()
}

// install installs the providers. A problem with none of them in particular is reported at start.
func (w *workshop) install(ctx context.Context, required []*config.Requirement, start result.Position) bool {
	request := providers.Request{
		Binary: w.Runner.Binary, Dir: w.Runner.Dir,
		LockFile: w.lockFile, LockIsComplete: w.target.Kind == Stack,
	}
	w.Written = map[string]string{}
	for _, r := range required {
		if len(r.Written) > len(w.Written[r.Source]) {
			w.Written[r.Source] = r.Written
		}
		wanted := providers.Requirement{Source: r.Source, HostWritten: strings.Count(r.Written, "/") == 2}
		if r.Version != "" {
			wanted.Constraints = []string{r.Version}
		}
		request.Requirements = append(request.Requirements, wanted)
	}
	var err error
	if w.Providers, err = w.installer.Install(ctx, request); err == nil {
		return true
	}
	if failure, ok := errors.AsType[*providers.Error](err); ok {
		for _, r := range required {
			if r.Source == failure.Source && r.Attribute != nil {
				start = hclfile.Position(r.Attribute.Range)
			}
		}
	}
	w.add(result.Errorf(start, "Cannot install providers", "%v", err))
	return false
}

// copyModules puts a tree's own directories in the mirror, where path.module leads.
func (w *workshop) copyModules(tree *config.Tree) error {
	for module := range tree.All() {
		if !module.Downloaded && module.Dir != w.target.path(w.target.Dir) {
			if _, err := w.Mirror.Add(module.Dir, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *workshop) schemas() []result.Schema {
	var schemas []result.Schema
	for _, source := range slices.Sorted(maps.Keys(w.Providers)) {
		schemas = append(schemas, w.Providers[source].Schema)
	}
	return schemas
}

func (w *workshop) context(deployment string) *result.Context {
	return &result.Context{Target: w.target.Dir, Deployment: deployment, Destroy: w.target.Destroy, PullRequest: w.options.PullRequest}
}
