package config

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Overlay lays files over a root module's directory, as Terragrunt does with a
// unit's own files and those that it generates. The directory itself is never changed.
type Overlay struct {
	// Dir is absolute.
	Dir string
	// Files is keyed by path below Dir, with forward slashes.
	Files map[string]OverlayFile
}

// OverlayFile is one file of an overlay.
type OverlayFile struct {
	// From is the absolute path of its content. Without one, the directory's own file is hidden.
	From string
	// Name is what ranges call it.
	Name string
}

func (o *Overlay) file(path string) (OverlayFile, bool) {
	if o == nil {
		return OverlayFile{}, false
	}
	rel, err := filepath.Rel(o.Dir, path)
	file, found := o.Files[filepath.ToSlash(rel)]
	return file, found && err == nil
}

// entries lays the overlay's files over those of a directory.
func (o *Overlay) entries(dir string, own []fs.DirEntry) []fs.DirEntry {
	if o == nil || dir != o.Dir {
		return own
	}
	byName := map[string]fs.DirEntry{}
	for _, entry := range own {
		byName[entry.Name()] = entry
	}
	for name, file := range o.Files {
		delete(byName, name)
		if info, err := os.Stat(file.From); err == nil && !strings.Contains(name, "/") {
			byName[name] = fs.FileInfoToDirEntry(renamed{info, name})
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }

// Content is where to read the file at an absolute path: there, unless an overlay covers it.
func (l *Loader) Content(path string) string {
	if file, found := l.Overlay.file(path); found {
		return file.From
	}
	return path
}
