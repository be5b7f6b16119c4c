package work

import (
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
)

// addBase pairs each item with the same target at the base, and adds items for
// the targets that only the base has.
func (s *Selection) addBase(ctx context.Context, r Request, base *checkout, paths []string) (diags []result.Diagnostic) {
	s.BaseCommit = base.commit
	current := map[discover.Target]*Item{}
	for _, item := range s.Items {
		current[item.Target], item.isNew = item, true
	}
	// What is a symbolic link now may be a target at the base.
	paths = slices.Clone(paths)
	for _, given := range r.Paths {
		if fspath.Within(r.Top(), r.Abs(given)) {
			paths = append(paths, r.Name(given))
		}
	}
	before := discover.New(discover.Options{WorkDir: base.workDir, Repository: base.top, Excluded: base.settings.Excludes})
	former, _ := before.Find(quietly(ctx), paths)
	modules, formerModules := s.tree.Modules(s.targets()), before.Modules(former)
	for _, target := range former {
		switch item := current[target]; {
		case item != nil:
			item.isNew = false
			item.setBase(r, base)
		// A root with a backend that was called before as well has lost its state, which no caller took over.
		case !s.tree.Holds(target), modules[target.Dir] && formerModules[target.Dir]:
			item = &Item{Target: target, Policies: r.Settings.For(target.Dir).Policies}
			if item.setBase(r, base); item.Base != nil {
				s.Items = append(s.Items, item)
				continue
			}
			warning := result.Warningf(nowhere, "A target was removed",
				"%s is gone, so nothing plans what its state holds. Pass --base to judge that as deletes.", target.Dir)
			warning.Target = target.Dir
			diags = append(diags, warning)
		case !modules[target.Dir] && current[discover.Target{Kind: engine.Stack, Dir: target.Dir}] == nil:
			diags = append(diags, noLongerChecked(target.Dir, "it is now ignored, excluded or called from somewhere that is not checked"))
		case s.tree.DeclaresResources(target):
			s.NowModules = append(s.NowModules, target.Dir)
		}
	}
	slices.SortFunc(s.Items, func(a, b *Item) int { return discover.Compare(a.Target, b.Target) })
	return diags
}

// setBase describes the target at the base, unless that is not to be planned.
func (item *Item) setBase(r Request, base *checkout) {
	t := r.engineTarget(item.Target, base.settings.For(item.Dir), true)
	if r.Base == "" && (t.Kind != engine.Stack || t.StateDir != "") {
		return
	}
	// The base shows what exists, so it is never destroyed. State is the present's.
	t.WorkDir, t.Repository, t.Destroy, t.Progress = base.workDir, base.top, false, nil
	if t.StateDir != "" {
		t.StateDir = r.Abs(t.StateDir)
	}
	variables, backendConfig := t.Variables, t.BackendConfig
	t.Variables, t.BackendConfig = nil, nil
	var loaded []string
	for _, variable := range variables {
		if name := variable.File; name != "" {
			var ok bool
			if variable.File, ok = base.file(r, name); !ok {
				continue
			}
			loaded = append(loaded, name)
		}
		t.Variables = append(t.Variables, variable)
	}
	for _, entry := range backendConfig {
		ok := true
		if isFile(entry) {
			entry, ok = base.file(r, entry)
		}
		if ok {
			t.BackendConfig = append(t.BackendConfig, entry)
		}
	}
	base.copyIgnoredVarFiles(r, item.Dir)
	item.Base, item.OtherVarFiles = &Side{Target: t}, item.Head != nil && !slices.Equal(loaded, varFiles(item.Head.Target))
}
