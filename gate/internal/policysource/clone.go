package policysource

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/process"
)

// clone is a temporary bare repository. Nothing is checked out, so no hook or filter runs.
type clone struct {
	dir string
	git process.Command
}

func newClone(ctx context.Context, dir string, opts Options) (*clone, error) {
	env := append(git.WithoutLocation(opts.Env), "GIT_DIR="+dir, "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "LC_ALL=C")
	program, err := process.LookPath(opts.Env, "git")
	if err != nil {
		return nil, fmt.Errorf("git is needed for this source: %w", err)
	}
	c := &clone{dir: dir, git: process.Command{Path: program, Dir: opts.WorkDir, Env: env}}
	if _, err := c.output(ctx, "init", "--bare", "--quiet", "--template="); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, "info"), 0o700); err != nil {
		return nil, err
	}
	// The repository's own attributes could make `git archive` drop or rewrite a policy.
	attributes := "* -export-ignore -export-subst -filter -ident -text\n"
	return c, os.WriteFile(filepath.Join(dir, "info", "attributes"), []byte(attributes), 0o600)
}

// fetch watches the size of the clone, since git has no limit of its own.
func (c *clone) fetch(ctx context.Context, args ...string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for c.size() <= maxBytes {
			select {
			case <-ctx.Done():
				return
			case <-time.After(200 * time.Millisecond):
			}
		}
		stop(errTooLarge)
	}()
	_, err := c.output(ctx, append([]string{"fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules"}, args...)...)
	return cmp.Or(context.Cause(ctx), err)
}

func (c *clone) size() (total int64) {
	// Files come and go while git runs, so errors mean nothing.
	_ = filepath.WalkDir(c.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

func (c *clone) commit(ctx context.Context, ref string) (string, error) {
	out, err := c.output(ctx, "rev-parse", "--verify", ref+"^{commit}")
	return strings.TrimSpace(out), err
}

func (c *clone) output(ctx context.Context, args ...string) (string, error) {
	out, err := c.command(args...).Output(ctx)
	return string(out), err
}

func (c *clone) command(args ...string) process.Command {
	cmd := c.git
	cmd.Args = args
	return cmd
}
