package engine

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// planBinary judges a plan in Terraform's own format, made in the target's root.
// Showing it takes the providers' schemas, but no backend and no credentials.
func (e *Engine) planBinary(ctx context.Context, target Target) *result.Plan {
	return e.inRoot(ctx, target, func(r *root) {
		file := target.path(target.PlanFile)
		if r.load() && r.readBinary(file) && r.getModules(ctx) && r.installProviders(ctx) {
			r.showBinary(ctx, file)
		}
	})
}

func (r *root) readBinary(file string) bool {
	if err := r.unpack(file); err != nil {
		name := r.loader.Name(file)
		r.add(result.Errorf(result.Position{File: name}, "Cannot read the plan",
			"%s is cut off, or is not a plan that terraform plan -out wrote: %s.", name, r.withoutTemp(err.Error())))
		return false
	}
	return true
}

// unpack takes from a plan its states and its lock file, since only the versions that wrote it can read it.
func (r *root) unpack(file string) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	addState := func(state io.Reader) error { return r.state.Add(state, r.options.Secrets) }
	return errors.Join(readMember(archive, "tfstate", addState), readMember(archive, "tfstate-prev", addState),
		readMember(archive, config.LockFile, func(lock io.Reader) error {
			content, err := io.ReadAll(io.LimitReader(lock, hclfile.MaxSize))
			r.lockFile = filepath.Join(r.Runner.TempDir, config.LockFile)
			return errors.Join(err, os.WriteFile(r.lockFile, content, 0o600))
		}))
}

func readMember(archive fs.FS, name string, read func(io.Reader) error) error {
	member, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer member.Close()
	return read(member)
}

func (r *root) showBinary(ctx context.Context, file string) {
	server, runner, ok := r.serve(ctx, false)
	if !ok {
		return
	}
	defer server.Close()
	r.collectWrittenSecrets(r.tree)
	plan, ok := r.show(ctx, runner, file)
	if !ok {
		return
	}
	if incomplete, ok := errors.AsType[*planjson.Error](plan.Check(r.tree)); ok {
		name := r.loader.Name(file)
		r.add(incomplete.Diagnostic(name, result.Position{File: name}))
		return
	}
	r.target.Destroy = r.target.Destroy || plan.Destroys(r.tree)
	r.build(plan, r.tree)
}
