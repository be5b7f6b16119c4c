// Package source reads policy folders: Rego in either version, and data files.
package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
)

// The limits on what a folder may hold.
const (
	maxRegoBytes = 4 << 20
	maxDataBytes = 32 << 20
	maxFiles     = 20_000
	maxNesting   = 200
)

// Dir is a folder, or a single file, of policies or data.
type Dir struct {
	// Path is where it is on disk, and Name what messages call it.
	Path, Name string
}

// Folder is a Dir with the Rego files in and below it, in the order of their paths.
type Folder struct {
	Dir
	Files []*File
	// HCL lists its .policy.hcl and .policytest.hcl files, which are not read here.
	HCL []Dir
}

// File is a parsed Rego file. Its locations carry Name.
type File struct {
	// Path is where it is on disk, and Name what messages call it.
	Path, Name string
	Module     *ast.Module
}

// Read parses every Rego file in and below dir. A policy that cannot run is an
// error, unless it is excluded. excluded may be nil.
func Read(dir Dir, excluded func(name string) bool) (Folder, []result.Diagnostic) {
	folder := Folder{Dir: dir}
	entries, diags := dir.list(".rego", ".hcl", ".sentinel")
	for _, e := range entries {
		name := dir.nameOf(e)
		if file := (Dir{Path: e.path, Name: name}); file.IsPolicyHCL() || file.IsPolicyTest() {
			folder.HCL = append(folder.HCL, file)
			continue
		} else if !hasSuffix(e.path, ".rego") {
			if excluded == nil || !excluded(name) {
				diags = append(diags, file.cannotRun()...)
			}
			continue
		}
		src, err := text.ReadFile(e.path, maxRegoBytes)
		if err != nil {
			diags = append(diags, unreadable(name, err))
			continue
		}
		file, problems := Parse(name, src)
		diags = append(diags, problems...)
		if file != nil {
			file.Path = e.path
			folder.Files = append(folder.Files, file)
		}
	}
	return folder, diags
}

// entry is a file, with its slash-separated path below the Dir. That path is
// empty when the Dir is the file itself.
type entry struct {
	path, rel string
}

func (d Dir) nameOf(e entry) string { return path.Join(filepath.ToSlash(d.Name), e.rel) }

// list finds the files with one of the extensions. It follows symbolic links,
// since a linked folder that was passed over would be rules that never ran.
func (d Dir) list(extensions ...string) ([]entry, []result.Diagnostic) {
	w := walker{dir: d, extensions: extensions, seen: map[string]bool{}}
	w.visit(entry{path: d.Path})
	if len(w.found) > maxFiles {
		return nil, []result.Diagnostic{result.Errorf(result.Position{File: d.Name}, "Too many files",
			"%s holds more than %d policy or data files. Name the folder that holds only those that you need.", d.Name, maxFiles)}
	}
	return w.found, w.diags
}

type walker struct {
	dir        Dir
	extensions []string
	seen       map[string]bool
	found      []entry
	diags      []result.Diagnostic
}

func (w *walker) wants(name string) bool {
	for _, ext := range w.extensions {
		if strings.EqualFold(filepath.Ext(name), ext) {
			return true
		}
	}
	return false
}

func (w *walker) visit(e entry) {
	info, err := os.Stat(e.path)
	switch {
	case err != nil:
		w.diags = append(w.diags, unreadable(w.dir.nameOf(e), err))
	case info.IsDir():
		if err := w.descend(e); err != nil {
			w.diags = append(w.diags, unreadable(w.dir.nameOf(e), err))
		}
	case w.wants(e.path):
		w.found = append(w.found, e)
	}
}

func (w *walker) descend(e entry) error {
	resolved, err := filepath.EvalSymlinks(e.path)
	if err != nil || w.seen[resolved] {
		return err
	}
	w.seen[resolved] = true
	children, err := os.ReadDir(e.path)
	for _, c := range children {
		// Hidden names are .git, .terraform, editors' lock files and macOS's ._ copies.
		if strings.HasPrefix(c.Name(), ".") || len(w.found) > maxFiles {
			continue
		}
		child := entry{path: filepath.Join(e.path, c.Name()), rel: path.Join(e.rel, c.Name())}
		if c.Type().IsRegular() {
			if w.wants(c.Name()) {
				w.found = append(w.found, child)
			}
			continue
		}
		w.visit(child)
	}
	return err
}

func unreadable(name string, err error) result.Diagnostic {
	// The path in the error may be that of a temporary checkout.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return result.Errorf(result.Position{File: name}, "Cannot read policies or data", "%s: %v.", name, err)
}
