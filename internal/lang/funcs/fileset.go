package funcs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

func (f files) glob(args []cty.Value) (cty.Value, error) {
	root, dir, err := f.enter(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	defer root.Close()
	pattern := path.Join(globEscaper.Replace(filepath.ToSlash(dir)), args[1].AsString())
	if !fs.ValidPath(pattern) {
		return cty.NilVal, function.NewArgErrorf(1, "the pattern leads outside the repository, where file functions may not read")
	}
	if alternatives(args[1].AsString()) > maxGlobAlternatives {
		return cty.NilVal, limitError(fmt.Sprintf("the pattern passes the limit of %d alternatives", maxGlobAlternatives))
	}
	tree := &boundedTree{root: root, left: maxGlobEntries}
	var names []cty.Value
	err = doublestar.GlobWalk(tree, pattern, func(match string, _ fs.DirEntry) error {
		info, err := root.Stat(match)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		name, err := filepath.Rel(dir, match)
		names = append(names, cty.StringVal(filepath.ToSlash(name)))
		return err
	}, doublestar.WithFailOnIOErrors())
	switch {
	case err != nil:
		return cty.NilVal, fmt.Errorf("cannot list %q in %q: %w", args[1].AsString(), args[0].AsString(), err)
	case len(names) == 0:
		return cty.SetValEmpty(cty.String), nil
	}
	return cty.SetVal(names), nil
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// alternatives is about how many patterns the braces in one stand for.
func alternatives(pattern string) float64 {
	product := 1.0
	for _, group := range strings.Split(pattern, "{")[1:] {
		product *= float64(1 + strings.Count(group, ","))
	}
	return product
}

// boundedTree ends a search that symbolic links lead round in circles.
type boundedTree struct {
	root *os.Root
	left int
}

func (t *boundedTree) Open(name string) (fs.File, error) { return t.root.FS().Open(name) }

func (t *boundedTree) Stat(name string) (fs.FileInfo, error) { return t.root.Stat(name) }

// ReadDir looks first, because opening a pipe would wait for ever.
func (t *boundedTree) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := t.root.Stat(name); err != nil || !info.IsDir() {
		return nil, err
	}
	entries, err := fs.ReadDir(t.root.FS(), name)
	if t.left -= len(entries); t.left < 0 {
		return nil, limitError(fmt.Sprintf("the search passes the limit of %d directory entries", maxGlobEntries))
	}
	return entries, err
}
