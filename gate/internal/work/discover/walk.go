package discover

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// toolFolders hold other programs' copies of configuration.
var toolFolders = []string{".git", ".terraform", terragrunt.CacheDir, terragrunt.StackDir}

// IsConfig reports whether a file of this name makes its directory a stack, a module or a Terragrunt unit.
func IsConfig(name string) bool {
	return config.IsFile(name) || config.IsStackFile(name) || terragrunt.IsFile(name)
}

// walk lists the directories that hold configuration, by their real paths.
type walk struct {
	tree  *Tree
	seen  map[string]bool
	found []string
	// skip is told why a directory is no target.
	skip  func(dir, reason string)
	diags []result.Diagnostic
}

func newWalk(t *Tree, skip func(dir, reason string)) *walk {
	return &walk{tree: t, seen: map[string]bool{}, skip: skip}
}

// start walks from a path that the user named, and returns its real path.
func (w *walk) start(ctx context.Context, path string) string {
	if w.tree.loader.Escapes(path) {
		w.diags = append(w.diags, result.Errorf(result.Position{}, "Symbolic link leads outside the repository",
			"%s was not read. Put what it points at in the repository.", w.tree.loader.Name(path)))
		return path
	}
	dir := realPath(path)
	ignored := w.tree.options.Ignored
	if w.insideIgnored(dir) {
		// Generated configuration is often ignored, and naming it asks for it.
		ignored = func(string) bool { return false }
	}
	w.visit(ctx, dir, ignored)
	return dir
}

func (w *walk) insideIgnored(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if w.tree.options.Ignored(dir) {
			return true
		}
	}
	return false
}

func (w *walk) visit(ctx context.Context, dir string, ignored func(string) bool) {
	if w.seen[dir] || ctx.Err() != nil {
		return
	}
	w.seen[dir] = true
	entries, err := os.ReadDir(dir)
	if name := w.tree.loader.Name(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !w.tree.options.Excluded(name) {
		w.diags = append(w.diags, result.Errorf(result.Position{}, "Cannot read directory",
			"%s may hold targets: %v. Make it readable, or exclude it in the settings.", name, errors.Unwrap(err)))
	}
	isConfig := func(e fs.DirEntry) bool { return !e.IsDir() && IsConfig(e.Name()) }
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isConfig(e) && !ignored(filepath.Join(dir, e.Name())) }) {
		w.found = append(w.found, dir)
	} else if slices.ContainsFunc(entries, isConfig) {
		w.skip(dir, "git ignores its configuration")
	}
	for _, entry := range entries {
		path, link := filepath.Join(dir, entry.Name()), entry.Type()&fs.ModeSymlink != 0
		switch {
		case !entry.IsDir() && !link:
		case slices.Contains(toolFolders, entry.Name()):
			w.skip(path, "another program's folder")
		case ignored(path):
			w.skip(path, "ignored by git")
		case link:
			w.follow(ctx, path, ignored)
		default:
			w.visit(ctx, path, ignored)
		}
	}
}

// follow takes a link to a directory, unless it leads back up or out of the tree.
func (w *walk) follow(ctx context.Context, link string, ignored func(string) bool) {
	dir, options, name := realPath(link), w.tree.options, w.tree.loader.Name(link)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return
	}
	if fspath.Within(dir, link) || options.Excluded(name) {
		w.skip(link, "a link that is excluded by the settings, or leads back up")
		return
	}
	if fspath.Within(options.WorkDir, dir) || options.Repository != "" && fspath.Within(options.Repository, dir) {
		w.visit(ctx, dir, ignored)
		return
	}
	w.diags = append(w.diags, result.Warningf(result.Position{}, "Symbolic link was not followed",
		"%s leads out of the tree, so nothing in it was checked. Exclude it in the settings if that is as it should be.", name))
}

// realPath resolves symbolic links as far as the path exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
