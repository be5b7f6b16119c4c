package trust

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/action/internal/checkout"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
)

// trees is the checkout beside a copy of the base commit. A name starts at the
// working directory, as the inputs do, and a file at the top of the repository.
type trees struct {
	*checkout.Checkout
	baseTop, baseCommit string
	// tracked has the files of the checkout's commit, and changed those that the pull request touches.
	tracked map[string]bool
	changed []string
}

// beside writes the base commit into an empty directory.
func beside(ctx context.Context, c *checkout.Checkout, base base, dir string) (t *trees, err error) {
	t = &trees{Checkout: c, baseTop: dir, baseCommit: base.trusted}
	if err := c.Export(ctx, base.trusted, dir); err != nil {
		return nil, fmt.Errorf("the base commit %.7s cannot be read: %w", base.trusted, err)
	}
	if t.tracked, err = c.Files(ctx); err != nil {
		return nil, err
	}
	changed, err := c.Changed(ctx, base.parting)
	// A file that is here without being in the commit is an earlier step's doing.
	t.changed = slices.DeleteFunc(changed, func(file string) bool {
		info, err := os.Lstat(filepath.Join(c.Top, file))
		return err == nil && !info.IsDir() && !t.tracked[file] && !fspath.Exists(filepath.Join(dir, file))
	})
	return t, err
}

func (t *trees) inCheckout(name string) string { return filepath.Join(t.Top, t.Path(name)) }
func (t *trees) atBase(name string) string     { return filepath.Join(t.baseTop, t.Path(name)) }

// baseHas is also true of what exists outside the repository, which no pull request can change.
func (t *trees) baseHas(name string) bool {
	if !filepath.IsLocal(t.Path(name)) {
		return fspath.Exists(t.inCheckout(name))
	}
	return fspath.Exists(t.atBase(name))
}

// changedIn lists the changed files at or below the names, or behind the base's links there.
func (t *trees) changedIn(names []string) []string {
	var dirs []string
	for _, name := range names {
		dirs = append(dirs, t.Path(name), resolvedIn(t.baseTop, t.atBase(name)))
	}
	return slices.DeleteFunc(slices.Clone(t.changed), func(file string) bool {
		return !slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, file) })
	})
}

// committed reports whether the checkout's commit supplies a file: itself, or by a link or submodule above it.
func (t *trees) committed(file string) bool {
	return t.tracked[file] || path.Dir(file) != file && t.committed(path.Dir(file))
}

// made lists the files at or below a name that an earlier step has made.
func (t *trees) made(name string) (files []string, err error) {
	if !fspath.Exists(t.inCheckout(name)) {
		return nil, nil
	}
	err = filepath.WalkDir(t.inCheckout(name), func(place string, entry fs.DirEntry, err error) error {
		switch file := t.Path(place); {
		case err != nil:
			return err
		case entry.Name() == ".git" || t.committed(file):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case !entry.IsDir():
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

func (t *trees) lendToBase(files []string) error {
	for _, file := range files {
		if err := copyPath(filepath.Join(t.Top, file), filepath.Join(t.baseTop, file)); err != nil {
			return err
		}
	}
	return nil
}

// baseRunsGate looks in every workflow, since the pull request may have renamed the gate's.
func (t *trees) baseRunsGate() bool {
	dir := filepath.Join(t.baseTop, ".github", "workflows")
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		return strings.Contains(strings.ToLower(string(content)), "stackgate")
	})
}

// fillSubmodules fetches the base's submodules that hold a part of the gate.
// One that the pull request moves on or removes would otherwise be an empty folder.
func (t *trees) fillSubmodules(ctx context.Context, governing []string) error {
	if !fspath.Exists(filepath.Join(t.baseTop, ".gitmodules")) {
		return nil
	}
	entries, err := t.Run(ctx, "ls-tree", "-r", "-z", t.baseCommit)
	for entry := range strings.SplitSeq(entries, "\x00") {
		about, isSubmodule := strings.CutPrefix(entry, "160000 commit ")
		commit, dir, _ := strings.Cut(about, "\t")
		overlaps := func(name string) bool { return within(t.Path(name), dir) || within(dir, t.Path(name)) }
		if !isSubmodule || !slices.ContainsFunc(governing, overlaps) {
			continue
		}
		if err := t.fillSubmodule(ctx, dir, commit); err != nil {
			return fmt.Errorf("the base branch keeps a part of the gate in the submodule %s, which cannot be read at %.7s: %w", dir, commit, err)
		}
	}
	return err
}

func (t *trees) fillSubmodule(ctx context.Context, dir, commit string) error {
	top := filepath.Join(t.Top, dir)
	sub := &checkout.Checkout{Repo: git.Find(top, t.Env)}
	if sub.Top != top {
		return errors.New("it is not checked out. Give actions/checkout submodules: true. If this pull request removes it, an administrator has to merge that")
	}
	if err := sub.Need(ctx, commit); err != nil {
		return err
	}
	return sub.Export(ctx, commit, filepath.Join(t.baseTop, dir))
}

// resolvedIn follows a place's links, and names where they lead from top. It is empty if that is nowhere.
func resolvedIn(top, place string) string {
	top, _ = filepath.EvalSymlinks(top)
	resolved, err := filepath.EvalSymlinks(place)
	if rel, _ := filepath.Rel(top, resolved); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return resolved
}

func within(dir, file string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}

func copyPath(from, to string) error {
	if info, err := os.Stat(from); err != nil || !info.Mode().IsRegular() {
		return os.CopyFS(to, os.DirFS(from))
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, 0o600))
}
