// Package workdir is the private place in which Terraform runs for one target:
// a mirror of the user's files, with the modules and providers that they need.
package workdir

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/download"
	"github.com/stackgate/stackgate/engine/internal/mirror"
	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Options says what a directory is made from.
type Options struct {
	Binary terraform.Binary
	Env    []string
	// Loader reads the target's checkout in Binary's dialect.
	Loader    *config.Loader
	Installer *providers.Installer
	PlanTime  time.Time
	// Subjects holds what all units share. Its BaseDir is the directory to mirror.
	Subjects subjects.Unit
	// Inputs give variables their values, from which the mirror works out the paths that a plan may write.
	Inputs []config.Input
	// Omit, if set, names the files of that directory to leave out.
	Omit func(name string) bool
	// Lazy leaves the mirror empty until something reads it. It is for a preview, which may never.
	Lazy bool
	// Preview says that no provider will be configured.
	Preview bool
	// Downloads are the run's. Only a preview uses them, since it writes to no module.
	Downloads *download.Shared
}

// Dir is a working directory. It serves one goroutine, and must be closed.
type Dir struct {
	batch.Planner
	Loader    *config.Loader
	Downloads *download.Store
	// LockFile is the absolute path of the dependency lock file, which need not exist.
	LockFile string

	installer *providers.Installer
	preview   bool
	// fill makes the mirror of the target's directory, once.
	fill func() error
}

// TempError says that there is no room for a directory at all.
type TempError struct{ error }

// New makes a directory below the system's temporary one.
func New(options Options) (*Dir, error) {
	temp, err := os.MkdirTemp("", "stackgate-")
	if err != nil {
		return nil, TempError{err}
	}
	d := &Dir{Loader: options.Loader, LockFile: filepath.Join(options.Subjects.BaseDir, config.LockFile), installer: options.Installer, preview: options.Preview}
	d.Runner, d.PlanTime, d.Subjects = terraform.Runner{Binary: options.Binary, Env: options.Env}, options.PlanTime, options.Subjects
	if err := d.mirrorInto(temp, options); err != nil {
		_ = os.RemoveAll(temp)
		return nil, err
	}
	if d.Downloads = download.NewStore(d.Runner, d.Loader); options.Preview {
		d.Downloads.Shared = options.Downloads
	}
	return d, nil
}

func (d *Dir) mirrorInto(temp string, options Options) (err error) {
	// Terraform reports some paths with their links resolved.
	if d.Runner.TempDir, err = filepath.EvalSymlinks(temp); err != nil {
		return err
	}
	d.Mirror, err = mirror.New(mirror.Options{
		Into: filepath.Join(d.Runner.TempDir, "tree"), Loader: d.Loader, Inputs: options.Inputs,
	})
	if err != nil {
		return err
	}
	d.fill = sync.OnceValue(func() (err error) {
		d.Runner.Dir, err = d.Mirror.Add(d.Subjects.BaseDir, options.Omit)
		return err
	})
	if d.Runner.Dir = d.Mirror.Path(d.Subjects.BaseDir); options.Lazy {
		return nil
	}
	return d.fill()
}

// Fetcher downloads modules into the mirror.
func (d *Dir) Fetcher(ctx context.Context) config.Download {
	fetch := d.Downloads.Fetcher(ctx)
	return func(source, version string, at hcl.Range) (config.Package, hcl.Diagnostics) {
		if err := d.fill(); err != nil {
			return nil, hclfile.Errorf(at, "Cannot make a working copy", "%v", err)
		}
		return fetch(source, version, at)
	}
}

// Close ends the providers that run in the directory, and removes it.
func (d *Dir) Close() {
	d.installer.Retire(d.Runner.Dir)
	d.installer.Retire(d.Runner.TempDir)
	d.Loader.Forget(d.Runner.TempDir) // the loader outlives the modules that were downloaded here
	_ = os.RemoveAll(d.Runner.TempDir)
}

// CopyModules puts a tree's own directories in the mirror, where path.module leads.
func (d *Dir) CopyModules(tree *config.Tree) error {
	if err := d.fill(); err != nil {
		return err
	}
	for module := range tree.All() {
		if !module.Downloaded && module.Dir != d.Subjects.BaseDir {
			if _, err := d.Mirror.Add(module.Dir, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// PlanBatch plans jobs that batch.Take gave, and fills in their results.
func (d *Dir) PlanBatch(ctx context.Context, jobs []*batch.Job) {
	began := time.Now()
	d.Plan(ctx, jobs)
	debuglog.From(ctx).Debug("batch planned", "size", len(jobs), "preview", jobs[0].StandIn, "duration", time.Since(began), "units", batch.Names(jobs))
}

// Preview plans a root's one job, with those of other targets if it can.
func (d *Dir) Preview(ctx context.Context, job *batch.Job) error {
	if batch.CanShare(ctx) {
		readsFiles, ok := shadow.Anchorable(d.Loader, job.Module, d.Subjects.Inputs)
		if ok && (!readsFiles || d.CopyModules(job.Module) == nil) && d.Share(ctx, job) {
			return nil
		}
	}
	err := d.CopyModules(job.Module)
	if err == nil {
		d.PlanBatch(ctx, []*batch.Job{job})
	}
	return err
}
