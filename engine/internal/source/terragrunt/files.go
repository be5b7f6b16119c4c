package terragrunt

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// filter says which files Terragrunt copies to the folder in which it runs Terraform.
type filter struct{ include, exclude []string }

// copies takes a path below the unit, or below the part of a source before //. A pattern that matches a folder takes all in it.
func (f filter) copies(name string) bool {
	matches := func(pattern string) bool {
		return doublestar.MatchUnvalidated(path.Join(pattern), name) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), name)
	}
	hidden := strings.Contains("/"+name, "/.") && path.Base(name) != config.LockFile
	return !slices.ContainsFunc(f.exclude, matches) && (!hidden || slices.ContainsFunc(f.include, matches))
}

// addOwnFiles lays the files beside the unit over its module, and hides the configuration that Terragrunt would not copy from a local one.
func (u *unit) addOwnFiles(overlay *config.Overlay) (diags source.Diagnostics) {
	if _, local := u.Module(u.Settings["source"]); local {
		entries, _ := os.ReadDir(overlay.Dir) // loading the module reports any error
		for _, entry := range entries {
			if name := entry.Name(); (config.IsFile(name) || config.IsVarFile(name)) && !u.copied.copies(path.Join(u.subdir(), name)) {
				overlay.Files[name] = config.OverlayFile{}
			}
		}
	}
	if u.Files == overlay.Dir {
		return nil
	}
	loader := u.target.Loader(false)
	err := filepath.WalkDir(u.Files+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if path = filepath.Clean(path); err != nil || path == u.Files {
			return err
		}
		name := fspath.Name(u.Files, path)
		unwanted := strings.HasPrefix(entry.Name(), ".") && u.copied.include == nil || slices.Contains([]string{".git", ".terraform", tg.CacheDir, tg.StackDir}, entry.Name())
		info, _ := os.Stat(path) // A link may lead nowhere.
		switch {
		case entry.IsDir() && (unwanted || fspath.Within(path, overlay.Dir) || tg.HasUnitFile(path)):
			return fs.SkipDir
		case !u.copied.copies(name) || info == nil || !info.Mode().IsRegular():
		case loader.Escapes(path):
			diags = errorf(hclfile.Start(loader.Name(path)), "Symbolic link leads outside the repository", "It was not read. Put what it points at in the repository.")
		default:
			overlay.Files[name] = config.OverlayFile{From: path, Name: loader.Name(path)}
		}
		return nil
	})
	if err != nil {
		return errorf(u.At, "Cannot read directory", "%v.", err)
	}
	return diags
}

// addNulls writes the var file through which Terragrunt passes null inputs, since the environment cannot hold one.
func (u *unit) addNulls(overlay *config.Overlay) source.Diagnostics {
	probe := &config.Loader{WorkDir: u.target.WorkDir, OpenTofu: true, Overlay: overlay}
	nulls := map[string]*struct{}{}
	for name, in := range u.Inputs.Named {
		if v, _ := in.Value.Unmark(); !v.IsNull() {
			continue
		}
		if module, _ := probe.Module(overlay.Dir); module.Variables[name] != nil { // planning reports any errors
			nulls[name] = nil
		}
	}
	if len(nulls) == 0 {
		return nil
	}
	text, _ := json.Marshal(nulls) // it holds only strings and nulls
	return u.writeGenerated(overlay, ".terragrunt-null-vars.auto.tfvars.json", string(text), u.At)
}
