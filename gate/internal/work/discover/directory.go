package discover

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// directory is all that discovery keeps of a directory's files.
type directory struct {
	*config.Outline
	// callees holds the real paths of its Calls, and then its wraps.
	callees []string
	// chosen is set once callees also has the modules that the settings and the units' inputs choose.
	chosen bool
	// units are the Terragrunt unit in it and those of its stack, and wraps their modules and templates.
	units []*unit
	wraps []string
	// generates is set when it has a stack of such units, and problems says what is wrong with that.
	generates bool
	problems  []result.Diagnostic
}

// kinds leaves out Terragrunt's units, of which a directory may have many.
func (t *Tree) kinds(path string) []engine.Kind {
	switch d := t.dir(path); {
	case terragrunt.HasUnitFile(path) && d.Stack:
		return []engine.Kind{engine.Stack}
	case terragrunt.HasUnitFile(path), d.generates && !d.Module && !d.Stack:
		return nil
	case !d.Stack:
		return []engine.Kind{engine.Root}
	case d.Backend || d.Resources && !slices.Contains(d.callees, path):
		return []engine.Kind{engine.Root, engine.Stack}
	default:
		return []engine.Kind{engine.Stack}
	}
}

func (t *Tree) dir(path string) *directory {
	if t.dirs[path] == nil {
		t.dirs[path] = t.load(path)
		t.adopt(t.dirs[path])
	}
	return t.dirs[path]
}

// read loads many directories at once, since parsing is most of discovery's cost.
func (t *Tree) read(ctx context.Context, paths []string) {
	loaded := make([]*directory, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		if loaded[i] = t.dirs[path]; loaded[i] != nil {
			continue
		}
		group.Go(func() error {
			// If ctx has ended or the parser panics, planning will report it.
			loaded[i] = &directory{Outline: &config.Outline{Opaque: true}}
			if terragrunt.HasUnitFile(path) {
				loaded[i].units = []*unit{{dir: path, opaque: true}}
			}
			defer func() { _ = recover() }()
			if ctx.Err() == nil {
				loaded[i] = t.load(path)
			}
			return nil
		})
	}
	_ = group.Wait()
	for i, path := range paths {
		if t.dirs[path] == nil {
			t.dirs[path] = loaded[i]
			t.adopt(loaded[i])
		}
	}
}

// load uses a loader of its own, so that the syntax trees are freed.
func (t *Tree) load(path string) *directory {
	loader := &config.Loader{WorkDir: t.options.WorkDir, Repository: t.options.Repository}
	d := &directory{Outline: loader.Outline(path)}
	for _, call := range d.Calls {
		d.callees = append(d.callees, realPath(call))
	}
	t.loadUnits(loader, path, d)
	return d
}

// callees adds, to what a directory's files call, the computed sources as its deployments or its units give them.
func (t *Tree) callees(path string) []string {
	d := t.dir(path)
	if d.chosen {
		return d.callees
	}
	d.chosen = true
	choose := func(module string, inputs []config.Input, varFiles []string) {
		for _, file := range varFiles {
			read, _ := t.loader.ReadInputs(fspath.Abs(path, file), true) // planning reports what is wrong with it
			inputs = append(slices.Clip(inputs), read...)
		}
		for _, call := range t.loader.ComputedCalls(module, inputs) {
			d.callees = append(d.callees, realPath(call))
		}
	}
	for _, u := range d.units {
		if u.module != "" && t.dir(u.module).Opaque {
			choose(u.module, u.inputs, u.varFiles)
		}
	}
	if d.Opaque && d.Module && d.units == nil && t.options.VarFiles != nil {
		for _, varFiles := range t.options.VarFiles(t.loader.Name(path)) {
			choose(path, nil, varFiles)
		}
	}
	return d.callees
}

// testHelpers returns the modules that exist for terraform test to run.
// A test may also run an example or a real root, which stay targets.
func (t *Tree) testHelpers(path string) []string {
	var helpers []string
	for _, tested := range t.dir(path).Tested {
		if tested = realPath(tested); fspath.Within(filepath.Join(path, "tests"), tested) {
			helpers = append(helpers, tested)
		}
	}
	return helpers
}
