package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/policy"
)

// job is one target to plan.
type job struct {
	discover.Target
	own settings.Target
	// head is nil for a target that only the base has, and base is nil unless it is to be planned.
	head, base *side
	// deployments are those to check, on either side. It is nil for a plain
	// root, and for a stack whose deployments cannot be read.
	deployments []string
	policies    *policy.Set
	// newTarget is set when there is a base, at which this was no target.
	newTarget bool
}

// side is a target at one commit.
type side struct {
	target engine.Target
	// deployments are all that it has, or nil as in job.
	deployments []string
}

// selection is the work of a run, before it is divided into shards.
type selection struct {
	tree *discover.Tree
	jobs []*job
	// baseCommit is empty when there is no base.
	baseCommit string
}

// selectJobs decides what to plan. It returns nil after reporting why it cannot.
func (r *run) selectJobs(ctx context.Context) *selection {
	s := &selection{tree: r.newTree(ctx)}
	paths, ok := r.resolvePaths()
	if !ok {
		return nil
	}
	if r.Plan != "" {
		return r.selectSavedPlan(s, paths)
	}
	targets, diags := s.tree.Find(ctx, paths)
	r.note(diags...)
	for _, target := range targets {
		j := &job{Target: target, own: r.settings.For(target.Dir)}
		j.head = &side{target: r.engineTarget(target, j.own, len(targets) > 1)}
		s.jobs = append(s.jobs, j)
	}
	if !r.addBase(ctx, s, paths) || ctx.Err() != nil || !r.everyPathHasTargets(s, paths) || !r.flagsFitTargets(s) || !r.keepAffected(ctx, s) {
		return nil
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(j *job) bool { return !j.chooseDeployments(r.Deployments) })
	return s
}

func (r *run) selectSavedPlan(s *selection, paths []string) *selection {
	switch {
	case len(paths) > 1:
		r.errorf("Too many paths", "A saved plan comes from one directory. Give --plan at most one PATH.")
	case !fspath.Exists(r.abs(paths[0])):
		r.errorf("No such directory", "%s does not exist.", paths[0])
	case r.Base != "" || r.State != "" || r.Destroy || r.Preview:
		r.errorf("Flags do not go together", "A saved plan is already made, so --plan takes none of --base, --state, --destroy and --preview.")
	default:
		j := &job{Target: discover.Target{Kind: engine.SavedPlan, Dir: paths[0]}, own: r.settings.For(paths[0])}
		j.head = &side{target: r.engineTarget(j.Target, j.own, false)}
		j.head.target.PlanFile, j.head.target.Deployments = r.Plan, r.Deployments
		if len(r.Paths) == 0 {
			j.head.target.Dir = ""
		}
		s.jobs = []*job{j}
		return s
	}
	return nil
}

func (r *run) engineTarget(target discover.Target, own settings.Target, shared bool) engine.Target {
	t := engine.Target{
		Kind: target.Kind, Dir: target.Dir, WorkDir: r.Dir, Workspace: own.Workspace,
		Destroy: r.Destroy, Preview: r.Preview, Progress: r.progress,
	}
	if t.Repository = r.top(); !fspath.Within(t.Repository, r.abs(t.Dir)) {
		t.Repository = ""
		if other := git.Find(r.abs(t.Dir), nil); other != nil {
			t.Repository = other.Top
		}
	}
	inTarget := func(name string) string { return r.name(fspath.Abs(r.abs(t.Dir), name)) }
	for _, file := range own.VarFiles {
		t.Variables = append(t.Variables, engine.Variable{File: inTarget(file)})
	}
	for _, variable := range r.Variables {
		variable.Shared = shared
		t.Variables = append(t.Variables, variable)
	}
	for _, entry := range own.BackendConfig {
		if key, value, pair := strings.Cut(entry, "="); pair {
			r.hideIfCredential(key, value)
		} else {
			entry = inTarget(entry)
		}
		t.BackendConfig = append(t.BackendConfig, entry)
	}
	if t.Kind == engine.Stack {
		if t.StateDir = r.State; r.State == "" && own.State != "" {
			t.StateDir = inTarget(own.State)
		}
		if t.StateDir != "" && r.StateFrom != nil {
			t.StateDir = cmp.Or(r.StateFrom(r.abs(t.StateDir)), t.StateDir)
		}
	}
	return t
}

// flagsFitTargets refuses a flag that no target would use: its author expects
// something else to be checked than would be.
func (r *run) flagsFitTargets(s *selection) bool {
	var diags []result.Diagnostic
	if r.State != "" && !slices.ContainsFunc(s.jobs, func(j *job) bool { return j.Kind == engine.Stack }) {
		diags = append(diags, result.Errorf(nowhere, "No stack for --state", "--state is for stacks, and there is none here. A plain root uses its own backend."))
	}
	for _, variable := range r.Variables {
		if variable.Name != "" && len(s.jobs) > 1 && !slices.ContainsFunc(s.jobs, func(j *job) bool { return s.tree.MayDeclare(j.Target, variable.Name) }) {
			diags = append(diags, result.Errorf(nowhere, "Unknown variable", "No target declares the variable %q that --var sets. Check the spelling.", variable.Name))
		}
	}
	if len(r.Deployments) > 0 {
		diags = append(diags, unknownDeployments(r.Deployments, s.jobs)...)
	}
	return r.note(diags...)
}
