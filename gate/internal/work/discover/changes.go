package discover

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// versionFiles choose the Terraform binary for every directory below them.
var versionFiles = []string{".terraform-version", ".opentofu-version"}

// Changes is a diff, indexed so that asking about a target does not depend on its size.
type Changes struct {
	tree  *Tree
	paths []string
	// changed holds the absolute paths in the diff, and above every directory over them.
	changed, above pathSet
	// owners holds the directories that a changed file belongs to: those from
	// the file up to the nearest one with configuration.
	owners pathSet
	// data is set when a file that is not configuration has changed.
	data bool
}

// pathSet disregards case and the composition of accents, as macOS and Windows
// do: git may spell a path otherwise than the disk or a module's source does.
type pathSet map[string]bool

func folded(path string) string { return strings.ToLower(norm.NFC.String(path)) }

func (s pathSet) add(path string)      { s[folded(path)] = true }
func (s pathSet) has(path string) bool { return s[folded(path)] }

// Changes indexes the absolute paths that were added, changed or deleted.
func (t *Tree) Changes(paths []string) *Changes {
	c := &Changes{tree: t, paths: paths, changed: pathSet{}, above: pathSet{}, owners: pathSet{}}
	climbed := map[string]bool{}
	for _, path := range paths {
		c.changed.add(path)
		for dir := filepath.Dir(path); !c.above.has(dir); dir = filepath.Dir(dir) {
			c.above.add(dir)
		}
		c.owners.add(filepath.Dir(path))
		if IsConfig(filepath.Base(path)) {
			continue
		}
		c.data = true
		for dir := filepath.Dir(path); !climbed[dir]; dir = filepath.Dir(dir) {
			climbed[dir] = true
			c.owners.add(dir)
			if hasConfig(dir) {
				break
			}
		}
	}
	return c
}

func hasConfig(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return IsConfig(e.Name()) })
}

// Touches reports whether the diff has a path, anything below it, or anything
// that a symbolic link there leads to.
func (c *Changes) Touches(name string) bool {
	return c.touchesTree(c.tree.abs(name), map[string]bool{})
}

func (c *Changes) touchesTree(path string, seen map[string]bool) bool {
	real := realPath(path)
	if c.touches(path) || c.touches(real) {
		return true
	}
	if seen[real] {
		return false
	}
	seen[real] = true
	touched := false
	_ = filepath.WalkDir(real, func(inner string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil: // Nothing is there to have changed.
		case slices.Contains(toolFolders, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0 && !c.tree.loader.Escapes(inner):
			touched = touched || c.touchesTree(inner, seen)
		}
		return nil
	})
	return touched
}

func (c *Changes) touches(path string) bool { return c.above.has(path) || c.replaced(path) }

// replaced also finds a changed submodule or link above the path.
func (c *Changes) replaced(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if c.changed.has(path) {
			return true
		}
	}
	return false
}

// Affects reports whether the diff can change the plan of a target that also
// takes the named var files. When in doubt, it can.
func (c *Changes) Affects(target Target, varFiles []string) bool {
	if len(c.changed) == 0 {
		return false
	}
	root := c.tree.abs(target.Dir)
	dirs := slices.AppendSeq([]string{root}, maps.Keys(c.tree.calledBy([]string{root})))
	for _, dir := range dirs {
		d := c.tree.dir(dir)
		if d.opaque || c.owners.has(dir) || c.replaced(dir) || c.reaches(d.reads, dir, root) || c.linksToChange(dir) {
			return true
		}
	}
	for _, name := range varFiles {
		var mentioned reads
		if file, _ := hclfile.Parse(c.tree.abs(name), name); file != nil {
			mentioned.scan(file, c.tree.abs(name))
		}
		if c.Touches(name) || c.reaches(mentioned, root) {
			return true
		}
	}
	return c.changesVersion(root)
}

func (c *Changes) reaches(r reads, starts ...string) bool {
	if r.anything && c.data || slices.ContainsFunc(r.absolute, c.touches) {
		return true
	}
	for _, start := range starts {
		for _, relative := range r.relative {
			if path := filepath.Join(start, relative); c.touches(path) || c.touches(realPath(path)) {
				return true
			}
		}
	}
	return false
}

// linksToChange covers a lock file or a folder of templates that is shared by a link.
func (c *Changes) linksToChange(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Type()&fs.ModeSymlink != 0 && c.touches(realPath(filepath.Join(dir, e.Name())))
	})
}

func (c *Changes) changesVersion(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(versionFiles, func(name string) bool { return c.changed.has(filepath.Join(dir, name)) }) {
			return true
		}
	}
	return false
}

// Emptied returns the names of the directories whose last configuration file the diff deletes.
func (c *Changes) Emptied() []string {
	emptied := map[string]bool{}
	for _, path := range c.paths {
		if dir := filepath.Dir(path); IsConfig(filepath.Base(path)) && !hasConfig(dir) {
			emptied[c.tree.loader.Name(dir)] = true
		}
	}
	return slices.Sorted(maps.Keys(emptied))
}
