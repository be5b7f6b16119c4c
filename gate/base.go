package gate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
)

// checkout is the base commit in a temporary tree.
type checkout struct {
	commit       string
	top, workDir string
	settings     *settings.Settings
	// ignored tells which files of the work tree git ignores.
	ignored func(path string) bool
}

// addBase pairs each job with the same target at the base, and adds jobs for
// the targets that only the base has.
func (r *run) addBase(ctx context.Context, s *selection, paths []string) bool {
	ref := cmp.Or(r.Base, r.StatelessBase)
	if ref == "" {
		return true
	}
	base, err := r.checkOut(ctx, ref, paths)
	if err != nil {
		r.errorf("Cannot read the base commit", "--base %s: %v.", ref, err)
		return false
	}
	s.baseCommit = base.commit

	current := map[discover.Target]*job{}
	var targets []discover.Target
	for _, j := range s.jobs {
		current[j.Target], j.newTarget = j, true
		targets = append(targets, j.Target)
	}
	modules := s.tree.Modules(targets)
	former, _ := discover.New(discover.Options{WorkDir: base.workDir, Repository: base.top, Excluded: base.settings.Excludes}).Find(ctx, r.withUnresolved(paths))
	for _, target := range former {
		switch j := current[target]; {
		case j != nil:
			j.base, j.newTarget = r.baseSide(base, target), false
		case !s.tree.Holds(target):
			s.jobs = append(s.jobs, r.dropped(base, target)...)
		case !modules[target.Dir] && current[discover.Target{Kind: engine.Stack, Dir: target.Dir}] == nil:
			r.note(noLongerChecked(target.Dir, "it is now ignored, excluded or called from somewhere that is not checked"))
		case s.tree.DeclaresResources(target):
			r.nowModules = append(r.nowModules, target.Dir)
		}
	}
	slices.SortFunc(s.jobs, func(a, b *job) int { return discover.Compare(a.Target, b.Target) })
	return true
}

// withUnresolved adds each PATH as it was given. What is a symbolic link now
// may be a target at the base.
func (r *run) withUnresolved(paths []string) []string {
	paths = slices.Clone(paths)
	for _, given := range r.Paths {
		if fspath.Within(r.repo.Top, r.abs(given)) {
			paths = append(paths, r.name(r.abs(given)))
		}
	}
	return paths
}

func (r *run) dropped(base *checkout, target discover.Target) []*job {
	j := &job{Target: target, own: r.settings.For(target.Dir), base: r.baseSide(base, target)}
	if j.base == nil {
		warning := result.Warningf(nowhere, "A target was removed",
			"%s is gone, so nothing plans what its state holds. Pass --base to judge that as deletes.", target.Dir)
		warning.Target = target.Dir
		r.note(warning)
		return nil
	}
	return []*job{j}
}

func (r *run) checkOut(ctx context.Context, ref string, paths []string) (*checkout, error) {
	if r.repo == nil {
		return nil, errNoRepository
	}
	for _, name := range paths {
		if !fspath.Within(r.repo.Top, r.abs(name)) {
			return nil, fmt.Errorf("%s is outside the working directory's repository", name)
		}
	}
	commit, err := r.repo.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "stackgate-base-")
	if err != nil {
		return nil, err
	}
	r.later(func() error { return os.RemoveAll(scratch) })
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return nil, err
	}
	// The folder keeps its name, since configurations take names from basename(path.cwd).
	base := &checkout{commit: commit, top: filepath.Join(scratch, filepath.Base(r.repo.Top)), ignored: r.ignored(ctx)}
	base.workDir = filepath.Join(base.top, strings.TrimPrefix(r.Dir, r.repo.Top))
	if err := r.repo.Export(ctx, commit, base.top); err != nil {
		return nil, err
	}
	// Settings that the base lacks, or that do not load, exclude nothing.
	loaded, _ := settings.Load(r.counterpart(base.workDir, r.settingsFile()), r.settingsFile())
	base.settings = cmp.Or(loaded, &settings.Settings{})
	return base, nil
}

// baseSide describes a target at the base, or is nil if that is not to be planned.
func (r *run) baseSide(base *checkout, target discover.Target) *side {
	t := r.engineTarget(target, base.settings.For(target.Dir), true)
	if r.Base == "" && (t.Kind != engine.Stack || t.StateDir != "") {
		return nil
	}
	// The base shows what exists, so it is never destroyed. State is the present's.
	t.WorkDir, t.Repository, t.Destroy, t.Progress = base.workDir, base.top, false, nil
	if t.StateDir != "" {
		t.StateDir = r.abs(t.StateDir)
	}
	committedOrLocal := func(name string) string {
		if path := r.counterpart(base.workDir, name); fspath.Exists(path) {
			return path
		}
		return r.abs(name)
	}
	for i, variable := range t.Variables {
		if variable.File != "" {
			t.Variables[i].File = committedOrLocal(variable.File)
		}
	}
	for i, entry := range t.BackendConfig {
		if !strings.Contains(entry, "=") {
			t.BackendConfig[i] = committedOrLocal(entry)
		}
	}
	r.lendIgnoredVarFiles(base, target.Dir)
	return &side{target: t}
}

// lendIgnoredVarFiles gives the base the values that belong to this machine
// rather than to a commit. If that fails the base fails to plan, and says so.
func (r *run) lendIgnoredVarFiles(base *checkout, dir string) {
	entries, _ := os.ReadDir(r.abs(dir))
	for _, entry := range entries {
		from, to := filepath.Join(r.abs(dir), entry.Name()), filepath.Join(fspath.Abs(base.workDir, dir), entry.Name())
		if config.IsVarFile(entry.Name()) && entry.Type().IsRegular() && base.ignored(from) && !fspath.Exists(to) {
			if content, err := os.ReadFile(from); err == nil {
				_ = os.WriteFile(to, content, 0o600)
			}
		}
	}
}
