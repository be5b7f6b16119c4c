// Package discover finds the stacks, plain roots and Terragrunt units in a tree, and tells which
// of them a set of changed files can affect.
package discover

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// Target is a stack, a plain root or a Terragrunt unit.
type Target struct {
	Kind engine.Kind
	// Dir is relative to the working directory, with forward slashes.
	Dir string
}

// Options says where to look and what to leave out.
type Options struct {
	// WorkDir and Repository are absolute, and free of symbolic links.
	WorkDir, Repository string
	// Ignored, if set, reports whether git ignores an absolute path.
	Ignored func(path string) bool
	// Excluded, if set, reports whether the settings exclude a directory, by its name.
	Excluded func(dir string) bool
	// VarFiles, if set, gives the var files of each deployment of the target with a name. They may choose its modules.
	VarFiles func(dir string) [][]string
	// Variables and Env are the run's own. What they give a variable may be part of a path.
	Variables []engine.Variable
	Env       []string
}

// Tree reads each directory of a file tree at most once.
// It is not safe for concurrent use.
type Tree struct {
	options Options
	loader  *config.Loader
	dirs    map[string]*directory
	// These gather, by directory, what the Terragrunt units read so far say: the units,
	// their modules and templates, the templates alone, and who includes a terragrunt.hcl.
	units              map[string]*unit
	wrapped, templates map[string]bool
	includers          map[string][]string
	// log is that of the last Find.
	log *slog.Logger
}

// New returns a tree that has read nothing yet.
func New(options Options) *Tree {
	never := func(string) bool { return false }
	if options.Ignored == nil {
		options.Ignored = never
	}
	if options.Excluded == nil {
		options.Excluded = never
	}
	return &Tree{
		options: options,
		loader:  &config.Loader{WorkDir: options.WorkDir, Repository: options.Repository},
		dirs:    map[string]*directory{},
		units:   map[string]*unit{}, wrapped: map[string]bool{}, templates: map[string]bool{}, includers: map[string][]string{},
		log: slog.New(slog.DiscardHandler),
	}
}

// Find returns the targets at or below the paths, sorted. A path that does not
// exist has none.
func (t *Tree) Find(ctx context.Context, paths []string) ([]Target, []result.Diagnostic) {
	t.log = debuglog.From(ctx)
	scope := newWalk(t, t.skip)
	named := map[string]bool{}
	var within []string
	for _, path := range paths {
		dir := scope.start(ctx, stackOf(t.abs(path)))
		named[dir], within = true, append(within, filepath.Join(dir, strings.TrimPrefix(t.abs(path), stackOf(t.abs(path)))))
	}
	// Naming a directory overrules the settings, but "." is also what no name means.
	candidates := slices.DeleteFunc(scope.found, func(dir string) bool {
		excluded := (!named[dir] || dir == t.options.WorkDir) && t.options.Excluded(t.loader.Name(dir))
		if excluded {
			t.skip(dir, "excluded by the settings")
		}
		return excluded
	})
	t.read(ctx, candidates)
	roots := t.uncalled(candidates)

	diags := scope.diags
	if slices.ContainsFunc(roots, func(dir string) bool { return !named[dir] }) {
		var notes []result.Diagnostic
		roots, notes = t.withoutOthersModules(ctx, roots, candidates, named)
		diags = append(diags, notes...)
	}

	// A path may name some of the units that a stack generates, and so nothing else that the walk found there.
	wanted := func(dir string) bool {
		return !slices.ContainsFunc(within, func(path string) bool { return stackOf(path) != path && fspath.Within(stackOf(path), dir) }) ||
			slices.ContainsFunc(within, func(path string) bool { return fspath.Within(path, dir) })
	}
	var targets []Target
	for _, dir := range roots {
		units, problems := t.unitsOf(dir, named[dir], wanted)
		if targets, diags = append(targets, units...), append(diags, problems...); !wanted(dir) {
			continue
		}
		for _, kind := range t.kinds(dir) {
			targets = append(targets, Target{Kind: kind, Dir: t.loader.Name(dir)})
			t.log.Debug("target found", "dir", t.loader.Name(dir), "kind", kind, "reason", t.whyTarget(dir, named[dir]))
		}
	}
	slices.SortFunc(targets, Compare)
	return slices.Compact(targets), diags
}

func (t *Tree) whyTarget(dir string, named bool) string {
	switch {
	case t.dir(dir).Backend:
		return "it has a backend"
	case named:
		return "it was named, and no other target calls it"
	}
	return "it has configuration, and no other target calls it"
}

func (t *Tree) skip(dir, reason string) {
	t.log.Debug("not a target", "dir", t.loader.Name(dir), "reason", reason)
}

// Compare orders targets by name.
func Compare(a, b Target) int {
	return cmp.Or(strings.Compare(a.Dir, b.Dir), cmp.Compare(a.Kind, b.Kind))
}

// uncalled returns the directories that have a backend, or that no other of them leads to.
// Of those that only call each other it keeps one, so that the cycle is planned and fails.
func (t *Tree) uncalled(dirs []string) []string {
	called := t.calledBy(dirs)
	roots := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return called[dir] != "" && !t.standsAlone(dir) })
	covered := t.calledBy(roots)
	for _, dir := range dirs {
		switch {
		case called[dir] == "" || t.standsAlone(dir):
		case covered[dir] != "":
			t.skip(dir, "called as a module by "+t.loader.Name(covered[dir]))
		default:
			roots = append(roots, dir)
			maps.Copy(covered, t.calledBy([]string{dir}))
		}
	}
	return roots
}

// withoutOthersModules drops what is called from the rest of the working
// directory, or from a test. No checked target covers those, so it says so,
// and keeps any that has a backend.
func (t *Tree) withoutOthersModules(ctx context.Context, roots, candidates []string, named map[string]bool) ([]string, []result.Diagnostic) {
	everywhere := newWalk(t, func(string, string) {})
	everywhere.start(ctx, t.options.WorkDir)
	inScope := setOf(candidates)
	others := slices.DeleteFunc(everywhere.found, func(dir string) bool { return inScope[dir] })
	t.read(ctx, others)
	called := t.calledBy(others)
	for _, dir := range candidates {
		for _, helper := range t.testHelpers(dir) {
			called[helper] = dir
		}
	}

	var left []string
	roots = slices.DeleteFunc(roots, func(dir string) bool {
		if called[dir] != "" && !named[dir] && !t.standsAlone(dir) {
			t.skip(dir, "called as a module by "+t.loader.Name(called[dir])+", in a test or from outside what is checked")
			left = append(left, t.loader.Name(dir))
			return true
		}
		return false
	})
	if len(left) == 0 {
		return roots, nil
	}
	return roots, []result.Diagnostic{result.Notef(result.Position{}, "Some modules were not checked",
		"Only tests, excluded directories or those outside the given paths call these: %s. Name one as a PATH to plan it as a root.",
		strings.Join(left, ", "))}
}

// calledBy returns what the directories call, at any depth, each with one of its callers.
func (t *Tree) calledBy(dirs []string) map[string]string {
	called := map[string]string{}
	for queue := slices.Clone(dirs); len(queue) > 0; queue = queue[1:] {
		for _, callee := range t.callees(queue[0]) {
			if callee != queue[0] && called[callee] == "" {
				called[callee] = queue[0]
				queue = append(queue, callee)
			}
		}
	}
	return called
}

// Modules returns the names of the directories that the targets call, at any depth.
func (t *Tree) Modules(targets []Target) map[string]bool {
	var dirs []string
	for _, target := range targets {
		dirs = append(dirs, stackOf(t.abs(target.Dir)))
	}
	names := map[string]bool{}
	for dir := range t.calledBy(dirs) {
		names[t.loader.Name(dir)] = true
	}
	return names
}

// Holds reports whether the target's directory has files of the target's kind.
func (t *Tree) Holds(target Target) bool {
	if target.Kind == engine.Terragrunt {
		return terragrunt.Reader{Loader: t.loader, Env: t.options.Env}.Holds(t.abs(target.Dir))
	}
	d := t.dir(t.abs(target.Dir))
	return target.Kind == engine.Stack && d.Stack || target.Kind == engine.Root && d.Module
}

// DeclaresResources reports whether the target has resources, module calls or components, or is a Terragrunt unit.
func (t *Tree) DeclaresResources(target Target) bool {
	d := t.dir(t.abs(target.Dir))
	return d.Resources || d.Components || target.Kind == engine.Terragrunt
}

// MayDeclare reports whether the target has a root variable, or files that could not be read.
func (t *Tree) MayDeclare(target Target, variable string) bool {
	module := t.ModuleOf(target)
	if module == "" {
		return true
	}
	d := t.dir(module)
	return d.Opaque || slices.Contains(d.Variables, variable)
}

func (t *Tree) abs(name string) string { return fspath.Abs(t.options.WorkDir, name) }

func setOf(list []string) map[string]bool {
	set := make(map[string]bool, len(list))
	for _, item := range list {
		set[item] = true
	}
	return set
}
