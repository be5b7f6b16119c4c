// Package work chooses what to plan: which targets, in which deployments, at
// which commits, and on which shard.
package work

import (
	"context"
	"log/slog"
	"os"
	"slices"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/settings"
)

var nowhere result.Position

// Request is what the flags say about the work.
type Request struct {
	*project.Project
	Paths, Deployments, Plans []string
	// Env is the whole environment, with the variables that only some deployments get.
	Env []string
	// Secrets receives the values that env_from copies.
	Secrets *result.Secrets
	// Flags has what every target gets: Variables, StateDir, Destroy, Preview, Audit and Progress.
	Flags engine.Target
	// StateFrom may name another folder to read in place of an absolute state folder.
	StateFrom func(dir string) string

	Base              string
	ChangedSince      string
	ExactChangedSince bool
	// PolicyFiles, if set, names the files that a target's policies read as they run.
	PolicyFiles func(ctx context.Context, own []string) (names []string, anything bool)
	// OnClose is given what removes the copy of the base commit.
	OnClose func(func() error)

	// commonEnv is CommonEnv, from when the selection starts.
	commonEnv []string
}

// Item is what is planned in one go: a target, or one deployment of it that has a block in the settings.
type Item struct {
	discover.Target
	// Deployment is that block's label.
	Deployment string
	// Added is set for a deployment that only the change's own settings have.
	Added bool
	// Policies and Rules are the target's and the deployment's own, from the settings.
	Policies []string
	Rules    []settings.Rule
	// Head is nil for what only the base has, and Base is nil if there is nothing to compare with.
	Head, Base *Side
	// Deployments are those to check, on either side. It is nil for a target
	// that has none, or whose deployments cannot be read.
	Deployments []string
	// OtherInputs is set when the base does not have the head's var files or environment.
	OtherInputs bool
	// Diff says how near the change comes to the item.
	Diff Diff
	// MissingVarFiles are those of the head's problems that need no plan to be mistakes.
	MissingVarFiles []result.Diagnostic
	// SharesState, if set, reports the other deployments that have this one's state.
	SharesState func() []result.Diagnostic

	// declared is the place of the deployment's block.
	declared result.Position
	// siblings are the labels of all the target's deployment blocks.
	siblings []string
	// isNew is set when there is a base, at which this was no target.
	isNew bool
	// sameSettings is set when the base's settings give it what the head's do.
	sameSettings bool
}

// Side is a target at one commit.
type Side struct {
	Target engine.Target
	// Deployments are all that it has, or nil as in Item.
	Deployments []string
	// Problems are the errors that keep it from being planned.
	Problems []result.Diagnostic
}

// Selection is the work of a run, before it is divided into shards.
type Selection struct {
	Items []*Item
	// BaseCommit is empty when there is no base.
	BaseCommit string
	// NowModules holds the base's targets that are now called as modules. A plan must show that they are used.
	NowModules []string

	tree *discover.Tree
	// found has the items at or below the paths, and unaffected those of them that --changed-since left out.
	found, unaffected []*Item
	// changed holds the absolute paths that differ from --changed-since or --base.
	changed []string
}

// Select decides what to plan. The selection is nil if it cannot.
func Select(ctx context.Context, r Request) (*Selection, []result.Diagnostic) {
	defer debuglog.Stage(ctx, "select")()
	r.commonEnv = CommonEnv(r.Env, &r.Settings)
	s := &Selection{tree: newTree(ctx, r)}
	paths, problems := resolvePaths(r.Project, r.Paths)
	if problems != nil {
		return nil, problems
	}
	if len(r.Plans) > 0 {
		if s.Items, problems = r.savedPlans(paths); s.Items == nil {
			return nil, problems
		}
		return s, problems
	}
	diags, ok := s.find(ctx, r, paths)
	if !ok || ctx.Err() != nil {
		return nil, diags
	}
	if problems = s.emptyPaths(r.Project, paths); problems == nil {
		problems = append(s.idleFlags(r), s.idleDeployments(r)...)
	}
	if problems == nil && r.ChangedSince != "" {
		s.Items, problems = s.affected(ctx, r)
	}
	if diags = append(diags, problems...); result.HasErrors(problems) {
		return nil, diags
	}
	s.Items = slices.DeleteFunc(s.Items, func(item *Item) bool { return !item.chooseDeployments(ctx, r.Deployments) })
	s.watchStates(r)
	s.compareWithBase(ctx, r)
	s.linkUnits(r)
	return s, diags
}

// find makes the items at or below the paths, at both commits.
func (s *Selection) find(ctx context.Context, r Request, paths []string) (_ []result.Diagnostic, ok bool) {
	targets, diags := s.tree.Find(ctx, paths)
	history := make([]presence, len(targets))
	for i, target := range targets {
		history[i] = presence{Target: target, inHead: true, shared: len(targets) > 1}
	}
	if r.Base != "" {
		base, err := checkOut(ctx, r, r.Base, paths)
		if err != nil {
			return append(diags, result.Errorf(nowhere, "Cannot read the base commit", "--base %s: %v.", r.Base, err)), false
		}
		var more []result.Diagnostic
		history, more = s.addBase(ctx, r, base, paths, history)
		diags = append(diags, more...)
	}
	for _, p := range history {
		s.Items = append(s.Items, r.items(p)...)
	}
	s.found = slices.Clone(s.Items)
	return diags, true
}

// Query selects the one directory whose existing resources are to be judged.
func Query(r Request) ([]*Item, []result.Diagnostic) {
	paths, problems := resolvePaths(r.Project, r.Paths)
	if problems != nil {
		return nil, problems
	}
	if _, err := os.Stat(r.Abs(paths[0])); err != nil || len(paths) > 1 {
		return nil, problem("No such directory", "query takes one directory with .tfquery.hcl files, and %s is not one.", paths[0])
	}
	return []*Item{r.item(discover.Target{Kind: engine.Query, Dir: paths[0]}, r.Settings.For(paths[0]), "", false)}, nil
}

// Everything names the targets of the whole working directory, selected or not.
func (s *Selection) Everything(ctx context.Context) []string {
	targets, _ := s.tree.Find(quietly(ctx), []string{"."})
	var dirs []string
	for _, target := range targets {
		dirs = append(dirs, target.Dir)
	}
	return dirs
}

// Left lists the targets of the working directory that the run does not check at all, and the parts that no change affects.
func (s *Selection) Left(ctx context.Context) (whole []string, parts []Part) {
	selected := map[string]bool{}
	for _, item := range s.Items {
		selected[item.Dir] = true
	}
	return slices.DeleteFunc(s.Everything(ctx), func(dir string) bool { return selected[dir] }), Parts(s.unaffected...)
}

// HasTargets reports whether the working directory has any.
func HasTargets(ctx context.Context, r Request) bool {
	return len((&Selection{tree: newTree(ctx, r)}).Everything(ctx)) > 0
}

// quietly keeps a search that selects nothing from logging its reasons as the run's.
func quietly(ctx context.Context) context.Context {
	return debuglog.With(ctx, slog.New(slog.DiscardHandler))
}

func (s *Selection) targets() []discover.Target {
	var targets []discover.Target
	for _, item := range s.Items {
		targets = append(targets, item.Target)
	}
	return slices.Compact(targets)
}

func problem(summary, detail string, args ...any) []result.Diagnostic {
	return []result.Diagnostic{result.Errorf(nowhere, summary, detail, args...)}
}

func logSkipped(ctx context.Context, target, deployment, reason string) {
	debuglog.From(ctx).Debug("target skipped", "target", target, "deployment", deployment, "reason", reason)
}
