package work

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/settings"
)

// item is a target, or one deployment of it, at the head. shared says that other targets get the same variables.
func (r Request) item(target discover.Target, own settings.Target, deployment string, shared bool) *Item {
	block := own.In(deployment)
	return &Item{
		Target: target, Deployment: deployment, Policies: own.Policies, Rules: block.Rules, declared: block.At,
		Head: r.side(target, own, deployment, shared),
	}
}

func (r Request) side(target discover.Target, own settings.Target, deployment string, shared bool) *Side {
	block := own.In(deployment)
	own.Own = block.Own
	side := &Side{Target: r.engineTarget(target, own, shared)}
	if target.Kind != engine.Stack {
		side.Target.Deployment = deployment
	}
	if target.Kind != engine.SavedPlan {
		side.Target.Env, side.Problems = r.environment(block)
	}
	return side
}

// engineTarget joins the flags with what the settings give a target.
func (r Request) engineTarget(target discover.Target, own settings.Target, shared bool) engine.Target {
	t := r.Flags
	t.Kind, t.Dir, t.WorkDir, t.Workspace, t.Variables, t.StateDir = target.Kind, target.Dir, r.Dir, own.Workspace, nil, ""
	if t.Repository = r.Top(); !fspath.Within(t.Repository, r.Abs(t.Dir)) {
		t.Repository = ""
		if other := git.Find(r.Abs(t.Dir), nil); other != nil {
			t.Repository = other.Top
		}
	}
	inTarget := func(name string) string { return r.Name(fspath.Abs(r.Abs(t.Dir), name)) }
	addFacts := func(name string) { t.Facts = append(t.Facts, engine.Facts{Path: r.Trusted(name), Name: r.Name(name)}) }
	for _, file := range own.Facts {
		addFacts(inTarget(file))
	}
	for _, file := range r.Facts {
		addFacts(file)
	}
	for _, file := range own.VarFiles {
		t.Variables = append(t.Variables, engine.Variable{File: inTarget(file)})
	}
	for _, variable := range r.Flags.Variables {
		variable.Shared = shared
		t.Variables = append(t.Variables, variable)
	}
	for _, entry := range own.BackendConfig {
		if isFile(entry) {
			entry = inTarget(entry)
		}
		t.BackendConfig = append(t.BackendConfig, entry)
	}
	if t.Kind == engine.Stack {
		if t.StateDir = r.Flags.StateDir; t.StateDir == "" && own.State != "" {
			t.StateDir = inTarget(own.State)
		}
		if t.StateDir != "" && r.StateFrom != nil {
			t.StateDir = cmp.Or(r.StateFrom(r.Abs(t.StateDir)), t.StateDir)
		}
	}
	return t
}

// isFile tells a backend's configuration file from a key=value.
func isFile(entry string) bool { return !strings.Contains(entry, "=") }

func varFiles(t engine.Target) []string {
	var files []string
	for _, variable := range t.Variables {
		if variable.File != "" {
			files = append(files, variable.File)
		}
	}
	return files
}

// idleFlags refuses a flag that no target would use: its author expects
// something else to be checked than would be.
func (s *Selection) idleFlags(r Request) (diags []result.Diagnostic) {
	if r.Flags.StateDir != "" && !slices.ContainsFunc(s.Items, func(item *Item) bool { return item.Kind == engine.Stack }) {
		diags = problem("No stack for --state", "--state is for stacks, and there is none here. A plain root uses its own backend.")
	}
	for _, variable := range r.Flags.Variables {
		declares := func(item *Item) bool { return s.tree.MayDeclare(item.Target, variable.Name) }
		if variable.Name != "" && len(s.targets()) > 1 && !slices.ContainsFunc(s.Items, declares) {
			diags = append(diags, result.Errorf(nowhere, "Unknown variable", "No target declares the variable %q that --var sets. Check the spelling.", variable.Name))
		}
	}
	if len(r.Deployments) > 0 {
		diags = append(diags, unknownDeployments(r.Deployments, s.Items)...)
	}
	return diags
}
