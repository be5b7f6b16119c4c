package terragrunt

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/source/root"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// withDependencies gives a unit that is planned by itself the states of the others.
func withDependencies(t *source.Target) *source.Target {
	if t.Dependencies != nil {
		return t
	}
	alone := *t
	alone.Dependencies = &source.Dependencies{Memo: &sync.Map{}, Find: func(dir string) (*source.Target, bool) {
		other := alone
		other.Dir, other.Variables, other.BackendConfig = dir, nil, nil
		return &other, false
	}}
	return &alone
}

// once does a piece of work one time for all the units of a run.
func once[T, U any](t *source.Target, key string, work func() (T, U)) (T, U) {
	first, _ := t.Dependencies.Memo.LoadOrStore(key, sync.OnceValues(work))
	return first.(func() (T, U))()
}

// outlineOf reads a unit without starting a program.
func outlineOf(t *source.Target, dir string) (*tg.Unit, source.Diagnostics) {
	u, diags := reader(t).Read(dir, tg.Host{})
	(&unit{Unit: u, target: t}).collectSecrets()
	return u, hclfile.Diagnostics(diags)
}

// members lists the units that a dependency stands for: those of a stack, or itself.
func members(t *source.Target, dir string) (units []tg.Member, isStack bool) {
	if !fspath.Exists(filepath.Join(dir, tg.StackFile)) || tg.HasUnitFile(dir) {
		return []tg.Member{{Dir: dir}}, false
	}
	units, _ = reader(t).Members(dir) // a stack with errors lacks outputs, and that is reported
	return units, true
}

// checkDependencies finds a cycle before any unit waits for another.
func checkDependencies(t *source.Target) source.Diagnostics {
	cleared := map[string]bool{}
	var follow func(path []string) source.Diagnostics
	follow = func(path []string) source.Diagnostics {
		dir := path[len(path)-1]
		dependencies, _ := once(t, "dependencies "+dir, func() ([]tg.Dependency, source.Diagnostics) {
			u, diags := outlineOf(t, dir)
			return u.Dependencies, diags
		})
		for _, on := range dependencies {
			units, _ := members(t, on.Dir)
			for _, member := range units {
				next := member.Dir
				if i := slices.Index(path, next); i >= 0 {
					return cycle(t, append(slices.Clone(path[i:]), next), on)
				}
				if cleared[next] {
					continue
				}
				if !reader(t).Holds(next) {
					return source.Diagnostics{result.Errorf(hclfile.Position(on.At), "Dependency not found",
						"%s is no Terragrunt unit. Correct the path, which starts at the unit's directory.", fspath.Name(t.WorkDir, next))}
				}
				if diags := follow(append(path, next)); diags != nil {
					return diags
				}
			}
		}
		cleared[dir] = true
		return nil
	}
	return follow([]string{t.Path(t.Dir)})
}

func cycle(t *source.Target, dirs []string, last tg.Dependency) source.Diagnostics {
	for i, dir := range dirs {
		dirs[i] = fspath.Name(t.WorkDir, dir)
	}
	return source.Diagnostics{result.Errorf(hclfile.Position(last.At), "Cycle of dependencies",
		"These units wait for one another: %s. Remove one of the dependencies.", strings.Join(dirs, " -> "))}
}

// planned is a unit's plan, until its own turn comes, and what its dependents need of it.
type planned struct {
	plan atomic.Pointer[result.Plan]
	// outputs is nil for a unit that has no state.
	outputs map[string]cty.Value
	failed  bool
}

func planOnce(ctx context.Context, t *source.Target) *planned {
	p, _ := once(t, "plan "+t.Dir, func() (*planned, error) {
		plan, outputs := planUnit(ctx, t)
		p := &planned{outputs: outputs, failed: result.HasErrors(plan.Diagnostics)}
		p.plan.Store(plan)
		return p, nil
	})
	return p
}

// outputsOf gives a dependency's outputs: those of a unit, or of each unit of a stack by its name. With a nested stack they are unknown.
func outputsOf(ctx context.Context, t *source.Target, on tg.Dependency) (cty.Value, source.Diagnostics) {
	units, isStack := members(t, on.Dir)
	byName := map[string]cty.Value{}
	for _, member := range units {
		dir := fspath.Name(t.WorkDir, member.Dir)
		outputs, diags := unitOutputs(ctx, t, dir)
		if i := slices.IndexFunc(diags, func(d result.Diagnostic) bool { return d.Severity == result.SeverityError }); i >= 0 {
			return cty.DynamicVal, source.Diagnostics{result.Errorf(hclfile.Position(on.At), "Cannot read a dependency's outputs",
				"In %s: %s. %s", dir, diags[i].Summary, diags[i].Detail)}
		}
		v := cty.DynamicVal
		if outputs != nil {
			v = cty.ObjectVal(outputs)
		}
		if !isStack {
			return v, nil
		}
		byName[member.Name] = v
	}
	if _, nested := byName[""]; nested {
		return cty.DynamicVal, nil
	}
	return cty.ObjectVal(byName), nil
}

func unitOutputs(ctx context.Context, t *source.Target, dir string) (map[string]cty.Value, source.Diagnostics) {
	other, isPlanned := t.Dependencies.Find(dir)
	other.Env, other.Installer = t.Env, t.Installer // these have the run's newest token
	if isPlanned = isPlanned && !t.Destroy && !t.Audit; isPlanned {
		if p := planOnce(ctx, other); !p.failed {
			return p.outputs, nil
		}
	}
	outputs, diags := once(t, "state "+dir, func() (map[string]cty.Value, source.Diagnostics) {
		outputs, lacking, diags := readState(ctx, other, false)
		if lacking {
			outputs, _, diags = readState(ctx, other, true)
		}
		return outputs, diags
	})
	if isPlanned {
		// Its plan failed, and says so. What that would have changed is not known.
		return nil, diags
	}
	return outputs, diags
}

// readState says whether it may have failed for lack of the outputs of the unit's own dependencies.
func readState(ctx context.Context, t *source.Target, withOutputs bool) (outputs map[string]cty.Value, lacking bool, diags source.Diagnostics) {
	u, diags := open(ctx, t, withOutputs)
	if u == nil {
		return nil, false, diags
	}
	defer u.close()
	if !diags.Failed() {
		diags = root.ReadOutputs(ctx, u.module)
		outputs = u.module.Wrapper.Outputs
	}
	return outputs, diags.Failed() && len(u.Dependencies) > 0, diags
}
