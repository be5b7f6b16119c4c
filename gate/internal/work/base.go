package work

import (
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/settings"
)

// presence says which commits have a target.
type presence struct {
	discover.Target
	inHead bool
	// base is nil unless the base has the target.
	base *checkout
	// isNew is set when there is a base, at which this was no target. mayBeMoved
	// is set if the change also removes a target, whose state this one may have.
	isNew, mayBeMoved bool
	// shared is set when other targets get the same variables.
	shared bool
}

// addBase tells which of the targets the base has, and adds those that only the base has.
func (s *Selection) addBase(ctx context.Context, r Request, base *checkout, paths []string, all []presence) (_ []presence, diags []result.Diagnostic) {
	s.BaseCommit = base.commit
	current := map[discover.Target]*presence{}
	var targets []discover.Target
	for i := range all {
		current[all[i].Target], all[i].isNew, targets = &all[i], true, append(targets, all[i].Target)
	}
	// What is a symbolic link now may be a target at the base.
	paths = slices.Clone(paths)
	for _, given := range r.Paths {
		if fspath.Within(r.Top(), r.Abs(given)) {
			paths = append(paths, r.Name(given))
		}
	}
	before := discover.New(discover.Options{
		WorkDir: base.workDir, Repository: base.top, Excluded: r.excluded(base.settings), VarFiles: varFilesIn(base.settings), Env: r.Env,
	})
	former, _ := before.Find(quietly(ctx), paths)
	modules, formerModules := s.tree.Modules(targets), before.Modules(former)
	var gone []presence
	for _, target := range former {
		switch p := current[target]; {
		case p != nil:
			p.isNew, p.base = false, base
		// A root with a backend that was called before as well has lost its state, which no caller took over.
		case !s.tree.Holds(target), modules[target.Dir] && formerModules[target.Dir]:
			gone = append(gone, presence{Target: target, base: base})
		case current[discover.Target{Kind: engine.Terragrunt, Dir: target.Dir}] != nil && target.Kind == engine.Root: // It is checked as that.
		case !modules[target.Dir] && current[discover.Target{Kind: engine.Stack, Dir: target.Dir}] == nil:
			diags = append(diags, noLongerChecked(target.Dir, "it is now ignored, excluded or called from somewhere that is not checked"))
		case s.tree.DeclaresResources(target):
			s.NowModules = append(s.NowModules, target.Dir)
		}
	}
	for i := range all {
		all[i].mayBeMoved = all[i].isNew && len(gone)+len(s.NowModules) > 0
	}
	all = append(all, gone...)
	slices.SortFunc(all, func(a, b presence) int { return discover.Compare(a.Target, b.Target) })
	return all, diags
}

// setBase describes the item at the base, with the settings that it has there. It reports whether all their files are there too.
func (item *Item) setBase(r Request, base *checkout, own settings.Target) (whole bool) {
	side := r.side(item.Target, own, item.Deployment, true)
	t := &side.Target
	if item.Head != nil {
		// Facts are about the world, not about a commit.
		t.Facts = item.Head.Target.Facts
		item.sameSettings = sameSettings(*t, item.Head.Target)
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
	item.Base = side
	item.OtherInputs = item.Head != nil && (!slices.Equal(loaded, varFiles(item.Head.Target)) || !slices.Equal(t.Env, item.Head.Target.Env))
	return len(t.Variables) == len(variables) && len(t.BackendConfig) == len(backendConfig)
}

// sameSettings compares all that the settings can give a target but its facts.
func sameSettings(a, b engine.Target) bool {
	sameFile := func(a, b engine.Variable) bool { return a.File == b.File }
	return slices.EqualFunc(a.Variables, b.Variables, sameFile) && slices.Equal(a.BackendConfig, b.BackendConfig) &&
		slices.Equal(a.Env, b.Env) && a.Workspace == b.Workspace && a.StateDir == b.StateDir
}
