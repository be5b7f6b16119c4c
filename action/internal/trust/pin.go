package trust

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/internal/fspath"
)

// pinPaths refuses a pull request that points a checked directory at another:
// what the old one held would never be judged as deleted.
func (t *trees) pinPaths(paths []string) error {
	for _, name := range append([]string{"."}, paths...) {
		was, is := resolvedIn(t.baseTop, t.atBase(name)), resolvedIn(t.Top, t.inCheckout(name))
		if filepath.IsLocal(t.Path(name)) && was != "" && is != "" && was != is {
			return fmt.Errorf("this pull request changes where %s leads, from %s to %s, with a symbolic link. "+
				"Undo that, and name the new directory in the workflow", t.Path(name), was, is)
		}
	}
	return nil
}

// pinTerraform takes a committed program from the base, since it could print any plan.
func (g *Gate) pinTerraform(t *trees) error {
	name := g.Options.Terraform
	if name == "" || name == filepath.Base(name) || !filepath.IsLocal(t.Path(name)) {
		return nil
	}
	switch info, err := os.Stat(t.atBase(name)); {
	case err == nil && !info.IsDir():
		g.Options.Terraform = t.atBase(name)
	case t.committed(t.Path(name)):
		return fmt.Errorf("the input terraform names %s, which the base branch lacks. A pull request cannot bring the program that plans it: "+
			"merge that first", name)
	}
	return nil
}

// pinState deals with state that is committed. A pull request that adds a
// resource to it would make a finding existing, and one that takes it out would hide a delete.
func (g *Gate) pinState(t *trees) {
	states := slices.DeleteFunc(slices.Clone(t.changed), func(file string) bool { return path.Ext(file) != ".tfstate" })
	if len(states) == 0 {
		return
	}
	g.Options.BlockExisting = true
	g.warn("This pull request changes state", "It changes %s, so no finding is excused as existing. A stack is planned against the base branch's state.", fileList(states))
	// The gate follows the links above the checkout.
	top, _ := filepath.EvalSymlinks(t.Top)
	g.Options.CI.StateFrom = func(dir string) string {
		for _, file := range states {
			if atBase := filepath.Join(t.baseTop, file); filepath.Join(top, path.Dir(file)) == dir && fspath.Exists(atBase) {
				return filepath.Dir(atBase)
			}
		}
		return ""
	}
}
