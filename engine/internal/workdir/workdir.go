// Package workdir is the private place in which Terraform runs for one target:
// a mirror of the user's files, with the modules and providers that they need.
package workdir

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/download"
	"github.com/stackgate/stackgate/engine/internal/mirror"
	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/debuglog"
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
}

// Dir is a working directory. It serves one goroutine, and must be closed.
type Dir struct {
	batch.Planner
	Loader    *config.Loader
	Downloads *download.Store
	// LockFile is the absolute path of the dependency lock file, which need not exist.
	LockFile string

	installer *providers.Installer
}

// TempError says that there is no room for a directory at all.
type TempError struct{ error }

// New makes a directory below the system's temporary one.
func New(options Options) (*Dir, error) {
	temp, err := os.MkdirTemp("", "stackgate-")
	if err != nil {
		return nil, TempError{err}
	}
	d := &Dir{Loader: options.Loader, LockFile: filepath.Join(options.Subjects.BaseDir, config.LockFile), installer: options.Installer}
	d.Runner, d.PlanTime, d.Subjects = terraform.Runner{Binary: options.Binary, Env: options.Env}, options.PlanTime, options.Subjects
	if err := d.mirrorInto(temp, options); err != nil {
		_ = os.RemoveAll(temp)
		return nil, err
	}
	d.Downloads = download.NewStore(d.Runner, d.Loader)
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
	if err == nil {
		d.Runner.Dir, err = d.Mirror.Add(d.Subjects.BaseDir, options.Omit)
	}
	return err
}

// Close ends the providers that run in the directory, and removes it.
func (d *Dir) Close() {
	d.installer.Retire(d.Runner.Dir)
	d.Loader.Forget(d.Runner.TempDir) // the loader outlives the modules that were downloaded here
	_ = os.RemoveAll(d.Runner.TempDir)
}

// CopyModules puts a tree's own directories in the mirror, where path.module leads.
func (d *Dir) CopyModules(tree *config.Tree) error {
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
	var units []string
	for _, job := range jobs {
		units = append(units, path.Join(job.Context.Target, job.Context.Deployment, job.Context.Component))
	}
	debuglog.From(ctx).Debug("batch planned", "size", len(jobs), "preview", jobs[0].StandIn, "duration", time.Since(began), "units", units)
}
