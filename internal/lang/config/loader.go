package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// Loader reads each module once. It is safe for concurrent use.
type Loader struct {
	// WorkDir is the absolute directory that file names in ranges are relative to.
	WorkDir string
	// Repository, if set, is the directory that symbolic links and local
	// sources in it may not lead out of.
	Repository string
	// OpenTofu makes x.tofu count, in place of x.tf.
	OpenTofu bool

	modules sync.Map // directory → func() (*Module, hcl.Diagnostics)
}

// Name is what ranges and reports call an absolute path.
func (l *Loader) Name(path string) string { return fspath.Name(l.WorkDir, path) }

// Escapes reports whether a path in the repository leads out of it by a symbolic link.
func (l *Loader) Escapes(path string) bool {
	if l.Repository == "" || !fspath.Within(l.Repository, path) {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false // there is nothing to read, and reading will say so
	}
	top, err := filepath.EvalSymlinks(l.Repository)
	return err != nil || !fspath.Within(top, resolved)
}

// ReadDir parses the files of an absolute directory whose names are wanted, in order of name.
func (l *Loader) ReadDir(dir string, wanted func(name string) bool) ([]*File, hcl.Diagnostics) {
	if l.Escapes(dir) {
		return nil, l.escaped(dir)
	}
	entries, err := os.ReadDir(dir)
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, hclfile.Errorf(hcl.Range{Filename: l.Name(dir)}, "Cannot read directory", "%s: %v.", l.Name(dir), inner.Err)
	}
	var files []*File
	var diags hcl.Diagnostics
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() || Ignored(entry.Name()) || !wanted(entry.Name()) {
			continue
		}
		if !entry.Type().IsRegular() && l.Escapes(path) {
			diags = diags.Extend(l.escaped(path))
			continue
		}
		parsed, more := hclfile.Parse(path, l.Name(path))
		diags = diags.Extend(more)
		if parsed != nil {
			files = append(files, &File{File: parsed, Path: path, Name: l.Name(path)})
		}
	}
	return files, diags
}

func (l *Loader) escaped(path string) hcl.Diagnostics {
	return hclfile.Errorf(hcl.Range{Filename: l.Name(path)}, "Symbolic link leads outside the repository",
		"%s was not read. Put what it points at in the repository.", l.Name(path))
}

// Module loads the module in an absolute directory. With errors it holds what could be read.
func (l *Loader) Module(dir string) (*Module, hcl.Diagnostics) {
	load, _ := l.modules.LoadOrStore(dir, sync.OnceValues(func() (*Module, hcl.Diagnostics) { return l.load(dir) }))
	module, diags := load.(func() (*Module, hcl.Diagnostics))()
	return module, slices.Clip(diags)
}

func (l *Loader) load(dir string) (*Module, hcl.Diagnostics) {
	entries, _ := os.ReadDir(dir)
	hasTwin := func(name string) bool {
		other, _ := twin(name)
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == other })
	}
	files, diags := l.ReadDir(dir, func(name string) bool {
		if _, isTofu := twin(name); isTofu {
			return l.OpenTofu
		}
		return IsFile(name) && (!l.OpenTofu || !hasTwin(name))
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

var fileFunction = regexp.MustCompile(`^(core::)?(file(exists|set|base64|md5|sha\d+|base64sha\d+)?|templatefile)$`)

// ReadsFile reports whether a function's first argument is a path that it reads.
func ReadsFile(function string) bool { return fileFunction.MatchString(function) }
