package work

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// diff tells which items some changed files can affect.
type diff struct {
	r   Request
	all *discover.Changes
	// common leaves out the files that belong to whichever deployments name them, wherever they lie. It is nil if there are none.
	common *discover.Changes
	paths  []string
	loader *config.Loader
}

func (s *Selection) newDiff(r Request, paths []string) *diff {
	d := &diff{r: r, all: s.tree.Changes(paths), paths: paths, loader: &config.Loader{WorkDir: r.Dir, Repository: r.Top()}}
	named, divided := map[string]bool{}, false
	for _, item := range s.found {
		if item.Head != nil && item.Deployment != "" {
			divided = true
			for _, name := range ownFiles(item.Head.Target) {
				named[r.Abs(name)] = true
			}
		}
	}
	common := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		name := filepath.Base(path)
		return (named[path] || isVarFile(name)) && !config.IsVarFile(name) && !discover.IsConfig(name)
	})
	if divided && len(common) < len(paths) {
		d.common = s.tree.Changes(common)
	}
	return d
}

// isVarFile also holds for those that Terraform loads only when it is told to.
func isVarFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

// ownFiles names the files that flags and settings give a target.
func ownFiles(t engine.Target) []string {
	names := varFiles(t)
	for _, entry := range t.BackendConfig {
		if isFile(entry) {
			names = append(names, entry)
		}
	}
	for _, facts := range t.Facts {
		names = append(names, facts.Name)
	}
	return names
}

func (d *diff) affects(item *Item) bool {
	if item.Head == nil {
		return d.all.Touches(item.Dir)
	}
	t, changes := item.Head.Target, d.all
	if item.siblings != nil && d.common != nil {
		changes = d.common
	}
	return changes.Affects(item.Target, varFiles(t)) || t.StateDir != "" && d.all.Touches(t.StateDir) ||
		slices.ContainsFunc(ownFiles(t), d.all.Touches) || (changes != d.all || t.Env != nil) && len(d.paths) > 0 && d.isRead(t)
}

// isRead reports whether a changed file is one that the configuration itself opens, given the deployment's own values.
func (d *diff) isRead(t engine.Target) bool {
	dir, env := d.r.Abs(t.Dir), t.Env
	if env == nil {
		env = d.r.Env
	}
	inputs := config.EnvironmentInputs(env)
	for _, variable := range t.Variables {
		if variable.File == "" {
			inputs = append(inputs, config.Input{Name: variable.Name, Text: variable.Text})
			continue
		}
		more, _ := d.loader.ReadInputs(d.r.Abs(variable.File), true) // Planning reports what is wrong with it.
		inputs = append(inputs, more...)
	}
	defer d.loader.Forget(dir)
	return slices.ContainsFunc(automaticVarFiles(dir), d.all.Touches) ||
		slices.ContainsFunc(d.loader.Reads(dir, inputs), func(read config.Read) bool {
			return read.Path == "" || read.Use != config.Called && d.all.Touches(read.Path)
		}) || slices.ContainsFunc(d.loader.ComputedCalls(dir, inputs), d.all.Touches)
}

// automaticVarFiles lists the paths that Terraform loads by their names.
func automaticVarFiles(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if config.IsVarFile(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// Diff says how near the change since the base comes to an item. The zero value is the cautious one.
type Diff int

// From near to far.
const (
	// MayAffect is a change to something that the item is known to read, or a doubt.
	MayAffect Diff = iota
	// OtherFiles is a change only to files that its local configuration does not name.
	OtherFiles
	// OtherConfiguration is a change only to the configuration and var files of others.
	OtherConfiguration
)

// compareWithBase notes what differs from the base, and which items that leaves alone.
func (s *Selection) compareWithBase(ctx context.Context, r Request) {
	if s.BaseCommit == "" {
		return
	}
	defer debuglog.Stage(ctx, "compare-inputs")()
	changed, err := r.Repo.Changed(ctx, s.BaseCommit)
	if err != nil {
		return
	}
	s.changed = append(s.changed, r.inRepository(changed)...)
	candidates := slices.DeleteFunc(slices.Clone(s.Items), func(item *Item) bool {
		// The base has no .terraform to select a workspace.
		return !item.sameSettings || item.OtherInputs || r.Flags.Destroy || item.Kind != engine.Root && item.Kind != engine.Stack ||
			fspath.Exists(filepath.Join(r.Abs(item.Dir), ".terraform", "environment"))
	})
	if len(candidates) == 0 {
		return
	}
	unseen, err := r.Repo.Unseen(ctx)
	if err != nil {
		return
	}
	// Terraform's own folder is not read, and the base is given a copy of the automatic var files that git ignores.
	ignored := ignored(ctx, r.Repo)
	paths := append(r.inRepository(changed), slices.DeleteFunc(r.inRepository(unseen), func(path string) bool {
		info, err := os.Lstat(path)
		return filepath.Base(path) == ".terraform" || config.IsVarFile(filepath.Base(path)) && ignored(path) && err == nil && info.Mode().IsRegular()
	})...)
	distance := OtherConfiguration
	if slices.ContainsFunc(paths, func(path string) bool { return !discover.IsConfig(filepath.Base(path)) && !isVarFile(path) }) {
		distance = OtherFiles
	}
	diff := s.newDiff(r, paths)
	for _, item := range candidates {
		if !diff.affects(item) {
			item.Diff = distance
		}
	}
}
