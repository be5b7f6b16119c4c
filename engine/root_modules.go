package engine

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/text"
)

// recode rewrites the mirror's copies of files with a byte order mark as plain
// UTF-8, so that Terraform reads what we have read.
func (r *root) recode() error {
	paths := map[string]bool{}
	for _, path := range automaticVarFiles(r.tree.Dir) {
		paths[path] = !r.loader.Escapes(path)
	}
	for module := range r.tree.All() {
		for _, file := range module.Files {
			paths[file.Path] = true
		}
	}
	for path, readable := range paths {
		info, err := os.Stat(path)
		if err != nil || !readable {
			continue
		}
		// Dropping the mark, or decoding, changes the length.
		if decoded, err := text.ReadFile(path, hclfile.MaxSize); err == nil && int64(len(decoded)) != info.Size() {
			copied := filepath.Join(r.Mirror.Path(filepath.Dir(path)), filepath.Base(path))
			if err := os.Remove(copied); err != nil {
				return err
			}
			if err := os.WriteFile(copied, decoded, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// getModules has Terraform install the root's modules, and reads those that it downloaded.
func (r *root) getModules(ctx context.Context) bool {
	if len(r.tree.Calls) == 0 {
		return true
	}
	if !r.ran(r.Runner.Get(ctx)) {
		return false
	}
	installed := installedModules(r.Runner.Dir, r.Runner.DataDir)
	tree, diags := r.loader.Tree(r.tree.Dir, func(key string, call *config.Call) string {
		return r.Mirror.Original(installed(key, call))
	})
	r.tree = tree
	for _, d := range hclfile.Diagnostics(diags) {
		if diags.HasErrors() {
			r.add(r.inUsersTerms(d, r.target.path(d.File)))
		}
	}
	return !diags.HasErrors()
}

// installedModules finds downloaded modules by the list that Terraform keeps in
// the data directory of the root at dir. Without that list it finds none.
func installedModules(dir, dataDir string) config.Remote {
	var manifest struct{ Modules []struct{ Key, Dir string } }
	if content, err := text.ReadFile(filepath.Join(dataDir, "modules", "modules.json"), hclfile.MaxSize); err == nil {
		_ = json.Unmarshal(content, &manifest)
	}
	dirs := map[string]string{}
	for _, module := range manifest.Modules {
		dirs[module.Key] = fspath.Abs(dir, module.Dir)
	}
	return func(key string, _ *config.Call) string { return dirs[key] }
}
