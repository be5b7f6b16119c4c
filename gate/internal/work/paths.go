package work

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/internal/suggest"
)

func newTree(ctx context.Context, r Request) *discover.Tree {
	return discover.New(discover.Options{
		WorkDir: r.Dir, Repository: r.Top(), Ignored: ignored(ctx, r.Repo), Excluded: r.excluded(&r.Settings), Variables: r.Flags.Variables, Env: r.Env,
		VarFiles: varFilesIn(&r.Settings),
	})
}

// varFilesIn lists a target's var files, once for each deployment.
func varFilesIn(s *settings.Settings) func(dir string) [][]string {
	return func(dir string) (lists [][]string) {
		own := s.For(dir)
		for _, name := range own.Names() {
			lists = append(lists, own.In(name).VarFiles)
		}
		if lists == nil {
			lists = append(lists, own.VarFiles)
		}
		return lists
	}
}

// excluded tells the directories that hold no target: those that the settings
// exclude, and the fixtures of a policy folder, unless a PATH lies among them.
func (r Request) excluded(s *settings.Settings) func(name string) bool {
	var folders []string
	for _, source := range r.AllPolicies() {
		if project.IsLocal(source) {
			folders = append(folders, r.Abs(source))
		}
	}
	isFixture := func(name string) bool {
		return strings.Contains(r.Abs(name), fixtureFolder) && slices.ContainsFunc(folders, func(folder string) bool {
			return fspath.Within(folder, r.Abs(name)) && slices.Contains(strings.Split(fspath.Name(folder, r.Abs(name)), "/"), fixtureFolder)
		})
	}
	asked := slices.ContainsFunc(r.Paths, isFixture)
	return func(name string) bool { return s.Excludes(name) || !asked && isFixture(name) }
}

const fixtureFolder = "testdata"

// ignored asks git only when the first question comes. If git cannot answer,
// nothing is ignored, and so more is checked.
func ignored(ctx context.Context, repo *git.Repo) func(string) bool {
	if repo == nil {
		return nil
	}
	all := sync.OnceValue(func() map[string]bool {
		paths, _ := repo.Ignored(ctx)
		set := map[string]bool{}
		for _, name := range paths {
			set[fspath.Abs(repo.Top, name)] = true
		}
		return set
	})
	return func(path string) bool { return all()[path] }
}

// resolvePaths names each PATH from the working directory.
func resolvePaths(p *project.Project, paths []string) (names []string, diags []result.Diagnostic) {
	if len(paths) == 0 {
		return []string{"."}, nil
	}
	loader := config.Loader{Repository: p.Top()}
	for _, given := range paths {
		dir := p.Abs(given)
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			return nil, problem("PATH is not a directory", "%s is a file. Name the directory that holds the configuration, or pass a saved plan with --plan.", given)
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && !loader.Escapes(dir) {
			dir = resolved
		}
		names = append(names, p.Name(dir))
	}
	return names, nil
}

// emptyPaths makes a misspelt PATH an error, even beside a good one.
func (s *Selection) emptyPaths(p *project.Project, paths []string) (diags []result.Diagnostic) {
	targets := s.targets()
	if len(paths) == 1 && len(targets) > 0 {
		return nil
	}
	covered := s.tree.Modules(targets)
	for _, target := range targets {
		covered[target.Dir] = true
	}
	above := map[string]bool{}
	for name := range covered {
		for dir := p.Abs(name); !above[dir]; dir = filepath.Dir(dir) {
			above[dir] = true
		}
	}
	for _, name := range paths {
		switch {
		case above[p.Abs(name)]:
		case !fspath.Exists(p.Abs(name)):
			diags = append(diags, result.Errorf(nowhere, "No such directory", "%s does not exist. %s", name, similarPath(p, name)))
		default:
			diags = append(diags, result.Errorf(nowhere, "Nothing to check", "There is no stack or root module at or below %s. Called modules, ignored files and "+
				"what the settings exclude do not count. Name a directory with .tf or .tfcomponent.hcl files, or pass --plan.", name))
		}
	}
	return diags
}

func similarPath(p *project.Project, name string) string {
	entries, _ := os.ReadDir(filepath.Dir(p.Abs(name)))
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
