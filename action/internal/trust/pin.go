package trust

import (
	"errors"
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

// pinFiles takes from the base the committed files that inputs name and a pull request must not
// write: a program could print any plan, and a reviewed result could bring any override.
func (g *Gate) pinFiles(t *trees) error {
	o := &g.Options
	var errs []error
	for input, name := range map[string]*string{"terraform": &o.Terraform, "terragrunt": &o.Terragrunt} {
		// A bare name is looked up on PATH.
		if *name != filepath.Base(*name) {
			errs = append(errs, t.pin(input, name))
		}
	}
	o.Approved = slices.Clone(o.Approved)
	for i := range o.Approved {
		errs = append(errs, t.pin("approved", &o.Approved[i]))
	}
	return errors.Join(errs...)
}

func (t *trees) pin(input string, name *string) error {
	if *name == "" || !filepath.IsLocal(t.Path(*name)) {
		return nil
	}
	switch info, err := os.Stat(t.atBase(*name)); {
	case err == nil && !info.IsDir():
		*name = t.atBase(*name)
	case t.committed(t.Path(*name)):
		return fmt.Errorf("the input %s names %s, which the base branch lacks. A pull request cannot bring what plans or approves it: merge that first", input, *name)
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
