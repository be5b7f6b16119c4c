package saved

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/source/root"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/internal/workdir"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// planBinary judges a plan in Terraform's own format, made in the target's root.
// Showing it takes the providers' schemas, but no backend and no credentials.
func (s saved) planBinary(ctx context.Context) *result.Plan {
	t, file := s.target, s.target.Path(s.target.PlanFile)
	var setup source.Setup
	if holdsTofuFile(file) {
		setup.TofuFile = s.name
	}
	return t.AsOneUnit(ctx, setup, func(dir *workdir.Dir) (*result.Deployment, source.Diagnostics) {
		d := root.In(t, dir)
		tree, diags := d.Load()
		if diags.Failed() {
			return nil, diags
		}
		// Only the versions that wrote the plan can read it.
		d.LockFile = filepath.Join(d.Runner.TempDir, config.LockFile)
		summary, err := unpack(file, d.LockFile, t.Secrets)
		if err != nil {
			return nil, append(diags, result.Errorf(s.at, "Cannot read the plan",
				"%s is cut off, or is not a plan that terraform plan -out wrote: %s.", s.name, d.WithoutTemp(err.Error())))
		}
		tree, more := d.GetModules(ctx, tree)
		prepared := root.Prepared{Tree: tree, State: summary}
		if !diags.Add(more...) || !diags.Add(d.InstallProviders(ctx, prepared)...) {
			return nil, diags
		}
		deployment, more := s.show(ctx, d, prepared, file)
		return deployment, append(diags, more...)
	})
}

// holdsTofuFile tells a plan that only OpenTofu can have made, by its copy of the configuration.
func holdsTofuFile(file string) bool {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return false // unpack will say why
	}
	defer archive.Close()
	return slices.ContainsFunc(archive.File, func(member *zip.File) bool {
		return strings.HasSuffix(strings.TrimSuffix(member.Name, ".json"), ".tofu")
	})
}

// unpack sums up a plan's states, and writes its lock file to a path.
func unpack(file, lockFile string, secrets *result.Secrets) (summary state.Summary, err error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return summary, err
	}
	defer archive.Close()
	addState := func(content io.Reader) error { return summary.Add(content, secrets) }
	err = errors.Join(readMember(archive, "tfstate", addState), readMember(archive, "tfstate-prev", addState),
		readMember(archive, config.LockFile, func(lock io.Reader) error {
			content, err := io.ReadAll(io.LimitReader(lock, hclfile.MaxSize))
			return errors.Join(err, os.WriteFile(lockFile, content, 0o600))
		}))
	return summary, err
}

func readMember(archive fs.FS, name string, read func(io.Reader) error) error {
	member, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer member.Close()
	return read(member)
}

func (s saved) show(ctx context.Context, d root.Dir, prepared root.Prepared, file string) (*result.Deployment, source.Diagnostics) {
	server, runner, diags := d.Serve(ctx, prepared, false)
	if diags.Failed() {
		return nil, diags
	}
	defer server.Close()
	d.CollectWrittenSecrets(prepared.Tree)
	plan, output := d.Show(ctx, runner, file)
	if !diags.Add(d.Explain(prepared.Tree, output)...) || !diags.Add(s.refusal(plan.Check(prepared.Tree))...) {
		return nil, diags
	}
	described := d.Describe(prepared)
	described.Saved, described.Context.Destroy = true, described.Context.Destroy || plan.Destroys(prepared.Tree)
	return d.Build(plan, described), diags
}
