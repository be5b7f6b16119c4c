package discover

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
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
	// data is a changed file that is not configuration, if there is one.
	data string
	// reached remembers the answers of reach.
	reached map[string]string
}

// pathSet gives the changed file that put each path in it. It disregards case and the composition of accents, as macOS and Windows
// do: git may spell a path otherwise than the disk or a module's source does.
type pathSet map[string]string

func folded(path string) string { return strings.ToLower(norm.NFC.String(path)) }

func (s pathSet) add(path, file string)  { s[folded(path)] = file }
func (s pathSet) get(path string) string { return s[folded(path)] }

// Changes indexes the absolute paths that were added, changed or deleted.
func (t *Tree) Changes(paths []string) *Changes {
	c := &Changes{tree: t, paths: paths, changed: pathSet{}, above: pathSet{}, owners: pathSet{}, reached: map[string]string{}}
	climbed := map[string]bool{}
	for _, path := range paths {
		c.changed.add(path, path)
		for dir := filepath.Dir(path); c.above.get(dir) == ""; dir = filepath.Dir(dir) {
			c.above.add(dir, path)
		}
		c.owners.add(filepath.Dir(path), path)
		if IsConfig(filepath.Base(path)) {
			continue
		}
		c.data = path
		for dir := filepath.Dir(path); !climbed[dir]; dir = filepath.Dir(dir) {
			climbed[dir] = true
			c.owners.add(dir, path)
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
func (c *Changes) Touches(name string) bool { return c.reach(c.tree.abs(name)) != "" }

// reach returns a changed file that Touches means, or "".
func (c *Changes) reach(path string) string {
	file, known := c.reached[path]
	if !known {
		file = c.follow(path, map[string]bool{})
		c.reached[path] = file
	}
	return file
}

func (c *Changes) follow(path string, seen map[string]bool) string {
	var links []string
	real := resolve(path, &links)
	for _, step := range append(links, path, real) {
		if file := cmp.Or(c.above.get(step), c.replaced(step)); file != "" {
			return file
		}
	}
	if seen[real] {
		return ""
	}
	seen[real] = true
	return c.followLinks(real, seen, func(string) bool { return false })
}

// followLinks follows each symbolic link below a directory, except in the folders to skip.
func (c *Changes) followLinks(dir string, seen map[string]bool, skip func(string) bool) (file string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || path == dir:
		case entry.IsDir() && (slices.Contains(toolFolders, entry.Name()) || skip(path)):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0 && !c.tree.loader.Escapes(path):
			if file = c.follow(path, seen); file != "" {
				return fs.SkipAll
			}
		}
		return nil
	})
	return file
}

// resolve is realPath that also lists the links on the way, since any of them may be what changed.
func resolve(path string, links *[]string) string {
	const maxLinks = 64
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = resolve(parent, links)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || len(*links) == maxLinks {
		return path
	}
	*links = append(*links, path)
	return resolve(fspath.Abs(parent, target), links)
}

// replaced finds a change to the path itself, or to a submodule or link above it.
func (c *Changes) replaced(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if file := c.changed.get(path); file != "" {
			return file
		}
	}
	return ""
}

// Affects reports whether the diff can change the plan of a target that also
// takes the named var files. When in doubt, it can.
func (c *Changes) Affects(target Target, varFiles []string) bool {
	var file, how string
	if dir := c.tree.abs(target.Dir); target.Kind == engine.Terragrunt {
		file, how = c.unitCause(dir, varFiles)
	} else {
		file, how = c.cause(dir, varFiles, nil)
	}
	if file == "" {
		c.tree.log.Debug("no changed file is in the target or its modules, or read by them", "target", target.Dir)
		return false
	}
	c.tree.log.Debug("a change selects the target", "target", target.Dir, "file", c.tree.loader.Name(file), "how", how)
	return true
}

// cause returns a changed file that can affect the target, and how.
func (c *Changes) cause(root string, varFiles []string, inputs []config.Input) (file, how string) {
	if len(c.paths) == 0 {
		return "", ""
	}
	mayRead := c.tree.dir(root).Nested || len(varFiles) > 0
	for _, dir := range append([]string{root}, slices.Sorted(maps.Keys(c.tree.calledBy([]string{root})))...) {
		if file, how := c.causeIn(dir); file != "" {
			return file, how + " " + c.tree.loader.Name(dir)
		}
		mayRead = mayRead || c.tree.dir(dir).NamesPaths
	}
	for _, name := range varFiles {
		if file := c.reach(c.tree.abs(name)); file != "" {
			return file, "it is the var file " + name
		}
	}
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range versionFiles {
			if file := c.changed.get(filepath.Join(dir, name)); file != "" {
				return file, "it chooses the version of Terraform"
			}
		}
	}
	// Reads parses the root again, which most need not be.
	if given := append(c.tree.given(), inputs...); mayRead || len(given) > 0 {
		return c.causeInReads(root, varFiles, given)
	}
	return "", ""
}

func (c *Changes) causeIn(dir string) (file, how string) {
	d := c.tree.dir(dir)
	if file := cmp.Or(c.owners.get(dir), c.replaced(dir)); file != "" {
		return file, "it belongs to"
	}
	if d.Opaque {
		return c.paths[0], "any file may, since there is an error or a computed source in"
	}
	for i, call := range d.Calls {
		if call != d.callees[i] {
			file = cmp.Or(file, c.reach(call))
		}
	}
	if d.Nested && file == "" {
		file = c.followLinks(dir, map[string]bool{}, func(inner string) bool { return c.tree.options.Ignored(inner) || hasConfig(inner) })
	}
	return file, "a symbolic link leads to it from"
}

func (c *Changes) causeInReads(root string, varFiles []string, inputs []config.Input) (file, how string) {
	loader := c.tree.loader
	defer loader.Forget(root)
	for _, name := range varFiles {
		more, _ := loader.ReadInputs(c.tree.abs(name), true) // planning reports what is wrong with it
		inputs = append(inputs, more...)
	}
	for _, read := range loader.Reads(root, inputs) {
		switch {
		case read.Path == "":
			file, how = c.data, "any file may be read, since the path cannot be told at"
		case read.Use != config.Called:
			file, how = c.reach(read.Path), "it is read at"
		}
		if file != "" {
			return file, fmt.Sprintf("%s %s:%d", how, read.At.Filename, read.At.Start.Line)
		}
	}
	return "", ""
}

// given lists the values that the run gives to variables outside any file.
func (t *Tree) given() []config.Input {
	inputs := config.EnvironmentInputs(t.options.Env)
	for _, variable := range t.options.Variables {
		if variable.File == "" {
			inputs = append(inputs, config.Input{Name: variable.Name, Text: variable.Text})
		}
	}
	return inputs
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
