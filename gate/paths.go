package gate

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/suggest"
)

func (r *run) newTree(ctx context.Context) *discover.Tree {
	return discover.New(discover.Options{WorkDir: r.Dir, Repository: r.top(), Ignored: r.ignored(ctx), Excluded: r.settings.Excludes})
}

// ignored asks git only when the first question comes. If git cannot answer,
// nothing is ignored, and so more is checked.
func (r *run) ignored(ctx context.Context) func(string) bool {
	if r.repo == nil {
		return nil
	}
	all := sync.OnceValue(func() map[string]bool {
		paths, _ := r.repo.Ignored(ctx)
		set := map[string]bool{}
		for _, name := range paths {
			set[fspath.Abs(r.repo.Top, name)] = true
		}
		return set
	})
	return func(path string) bool { return all()[path] }
}

// resolvePaths names each PATH from the working directory.
func (r *run) resolvePaths() (names []string, ok bool) {
	if len(r.Paths) == 0 {
		return []string{"."}, true
	}
	loader := config.Loader{Repository: r.top()}
	for _, given := range r.Paths {
		dir := r.abs(given)
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			r.errorf("PATH is not a directory", "%s is a file. Name the directory that holds the configuration, or pass a saved plan with --plan.", given)
			return nil, false
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && !loader.Escapes(dir) {
			dir = resolved
		}
		names = append(names, r.name(dir))
	}
	return names, true
}

// everyPathHasTargets makes a misspelt PATH an error, even beside a good one.
func (r *run) everyPathHasTargets(s *selection, paths []string) bool {
	var targets []discover.Target
	for _, j := range s.jobs {
		targets = append(targets, j.Target)
	}
	if len(paths) == 1 && len(targets) > 0 {
		return true
	}
	covered := s.tree.Modules(targets)
	for _, target := range targets {
		covered[target.Dir] = true
	}
	above := map[string]bool{}
	for name := range covered {
		for dir := r.abs(name); !above[dir]; dir = filepath.Dir(dir) {
			above[dir] = true
		}
	}
	ok := true
	for _, name := range paths {
		switch {
		case above[r.abs(name)]:
			continue
		case !fspath.Exists(r.abs(name)):
			r.errorf("No such directory", "%s does not exist. %s", name, r.similarPath(name))
		default:
			r.errorf("Nothing to check", "There is no stack or root module at or below %s. Called modules, ignored files and "+
				"what the settings exclude do not count. Name a directory with .tf or .tfcomponent.hcl files, or pass --plan.", name)
		}
		ok = false
	}
	return ok
}

func (r *run) similarPath(name string) string {
	entries, _ := os.ReadDir(filepath.Dir(r.abs(name)))
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() && !config.Ignored(entry.Name()) {
			dirs = append(dirs, path.Join(path.Dir(name), entry.Name()))
		}
	}
	if len(dirs) == 0 {
		return "Check the PATH."
	}
	return suggest.Hint(name, dirs)
}
