package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// Loader reads every kind of configuration, and parses each file once. It is safe for concurrent use.
type Loader struct {
	// WorkDir is the absolute directory that file names in ranges are relative to.
	WorkDir string
	// Repository, if set, is the directory that symbolic links and local
	// sources in it may not lead out of.
	Repository string
	// OpenTofu makes x.tofu count, in place of x.tf.
	OpenTofu bool
	// Overlay may be nil.
	Overlay *Overlay

	dirs sync.Map // directory → *sync.Map of what was loaded from it
	// ForRoot sets these.
	shared *sync.Map
	root   string
	inputs func() []Input
}

func (l *Loader) cache() *sync.Map { return cmp.Or(l.shared, &l.dirs) }

// once loads the named part of a directory the first time that it is asked for.
func once[T any](l *Loader, dir, part string, load func() (T, hcl.Diagnostics)) (T, hcl.Diagnostics) {
	parts, _ := l.cache().LoadOrStore(dir, &sync.Map{})
	first, _ := parts.(*sync.Map).LoadOrStore(part, sync.OnceValues(load))
	loaded, diags := first.(func() (T, hcl.Diagnostics))()
	return loaded, slices.Clip(diags)
}

// Forget frees what was loaded from a directory and those below it. Syntax trees are large, and a run may meet thousands.
func (l *Loader) Forget(dir string) {
	l.cache().Range(func(loaded, _ any) bool {
		if fspath.Within(dir, loaded.(string)) {
			l.cache().Delete(loaded)
		}
		return true
	})
}

// Name is what ranges and reports call an absolute path.
func (l *Loader) Name(path string) string {
	if file, found := l.Overlay.file(path); found && file.Name != "" {
		return file.Name
	}
	return fspath.Name(l.WorkDir, path)
}

// Escapes reports whether a path in the repository leads out of it by a symbolic link.
func (l *Loader) Escapes(path string) bool {
	if path = l.Content(path); l.Repository == "" || !fspath.Within(l.Repository, path) {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false // there is nothing to read, and reading will say so
	}
	top, err := filepath.EvalSymlinks(l.Repository)
	return err != nil || !fspath.Within(top, resolved)
}

func (l *Loader) list(dir string) ([]fs.DirEntry, hcl.Diagnostics) {
	return once(l, dir, "entries", func() ([]fs.DirEntry, hcl.Diagnostics) {
		if l.Escapes(dir) {
			return nil, l.escaped(dir)
		}
		entries, err := os.ReadDir(dir)
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, hclfile.Errorf(hcl.Range{Filename: l.Name(dir)}, "Cannot read directory", "%s: %v.", l.Name(dir), inner.Err)
		}
		return l.Overlay.entries(dir, entries), nil
	})
}

// ReadDir parses the files of an absolute directory whose names are wanted, in order of name.
func (l *Loader) ReadDir(dir string, wanted func(name string) bool) ([]*File, hcl.Diagnostics) {
	entries, diags := l.list(dir)
	var files []*File
	for _, entry := range entries {
		if entry.IsDir() || !wanted(entry.Name()) {
			continue
		}
		file, more := once(l, dir, "/"+entry.Name(), func() (*File, hcl.Diagnostics) { return l.parse(dir, entry) })
		if diags = diags.Extend(more); file != nil {
			files = append(files, file)
		}
	}
	return files, diags
}

func (l *Loader) parse(dir string, entry fs.DirEntry) (*File, hcl.Diagnostics) {
	path := filepath.Join(dir, entry.Name())
	if !entry.Type().IsRegular() && l.Escapes(path) {
		return nil, l.escaped(path)
	}
	name := l.Name(path)
	parsed, diags := hclfile.Parse(l.Content(path), name)
	if parsed == nil {
		return nil, diags
	}
	return &File{File: parsed, Path: path, Name: name}, diags
}

func (l *Loader) escaped(path string) hcl.Diagnostics {
	return hclfile.Errorf(hcl.Range{Filename: l.Name(path)}, "Symbolic link leads outside the repository",
		"%s was not read. Put what it points at in the repository.", l.Name(path))
}

// Module loads the module in an absolute directory. With errors it holds what could be read.
func (l *Loader) Module(dir string) (*Module, hcl.Diagnostics) { return l.module(dir, l.OpenTofu) }

func (l *Loader) module(dir string, openTofu bool) (*Module, hcl.Diagnostics) {
	return once(l, dir, "module "+strconv.FormatBool(openTofu), func() (*Module, hcl.Diagnostics) { return l.load(dir, openTofu) })
}

func (l *Loader) load(dir string, openTofu bool) (*Module, hcl.Diagnostics) {
	entries, _ := l.list(dir)
	hasTwin := func(name string) bool {
		other, _ := twin(name)
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == other })
	}
	files, diags := l.ReadDir(dir, func(name string) bool {
		if _, isTofu := twin(name); isTofu {
			return openTofu && IsFile(name)
		}
		return IsFile(name) && (!openTofu || !hasTwin(name))
	})
	module, more := decode(dir, files)
	var auto []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch _, isTofu := twin(name); {
		case isTofu && IsFile(name) && !entry.IsDir():
			module.TofuFiles = append(module.TofuFiles, TofuFile{Name: l.Name(path), Twin: hasTwin(name)})
		case !IsVarFile(name):
		case strings.Contains(name, ".auto."):
			auto = append(auto, path)
		default:
			module.VarFiles = append(module.VarFiles, path)
		}
	}
	module.VarFiles = append(module.VarFiles, auto...)
	return module, diags.Extend(more)
}
