package root

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/text"
)

// recode rewrites the mirror's copies of files with a byte order mark as plain
// UTF-8, so that Terraform reads what we have read.
func (d Dir) recode(tree *config.Tree) error {
	paths := map[string]bool{}
	for _, path := range tree.VarFiles {
		paths[path] = !d.Loader.Escapes(path)
	}
	for module := range tree.All() {
		for _, file := range module.Files {
			paths[file.Path] = true
		}
	}
	for path, readable := range paths {
		info, err := os.Stat(d.Loader.Content(path))
		if err != nil || !readable {
			continue
		}
		// Dropping the mark, or decoding, changes the length.
		if decoded, err := text.ReadFile(d.Loader.Content(path), hclfile.MaxSize); err == nil && int64(len(decoded)) != info.Size() {
			copied := filepath.Join(d.Mirror.Path(filepath.Dir(path)), filepath.Base(path))
			if err := replaceFile(copied, decoded); err != nil {
				return err
			}
		}
	}
	return nil
}

// GetModules has Terraform install the root's modules, and returns the tree with those that it downloaded.
func (d Dir) GetModules(ctx context.Context, local *config.Tree) (*config.Tree, source.Diagnostics) {
	if len(local.Calls) == 0 {
		return local, nil
	}
	diags := d.Explain(local, d.Runner.Get(ctx))
	if diags.Failed() {
		return nil, diags
	}
	installed := InstalledModules(d.Runner.Dir, d.Runner.DataDir)
	tree, problems := d.Loader.Tree(local.Dir, func(key string, call *config.Call) string {
		return d.Mirror.Original(installed(key, call))
	})
	if problems.HasErrors() {
		for _, problem := range hclfile.Diagnostics(problems) {
			diags.Add(d.inUsersTerms(tree, problem, d.target.Path(problem.File)))
		}
	}
	return tree, append(diags, source.Unread(d.Loader, tree)...)
}

// InstalledModules finds downloaded modules by the list that Terraform keeps in
// the data directory of the root at dir. Without that list it finds none.
func InstalledModules(dir, dataDir string) config.Remote {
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
