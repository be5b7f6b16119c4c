package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// saved is a plan that somebody else made.
type saved struct {
	*Engine
	target Target
	// name is what messages call the plan, and at is its file.
	name string
	at   result.Position
	read *planjson.Plan
	plan *result.Plan
}

// planSaved judges a saved plan. Unless it is a binary one, no Terraform is needed.
func (e *Engine) planSaved(ctx context.Context, target Target) *result.Plan {
	s := &saved{Engine: e, target: target, name: "Standard input"}
	if target.PlanFile != standardInput {
		s.name = target.loader(false).Name(target.path(target.PlanFile))
		s.at.File = s.name
	}
	s.plan = &result.Plan{Target: cmp.Or(target.Dir, s.at.File, standardInput)}

	var err error
	if s.read, err = s.load(ctx); errors.Is(err, planjson.ErrBinary) && target.Dir != "" {
		if target.PlanFile != standardInput {
			return e.planBinary(ctx, target)
		}
		err = errors.New("a binary plan has to be given as a file")
	}
	switch {
	case err != nil:
		s.refuse(err)
	case s.read.Stack != nil:
		if s.isWhole(nil) {
			s.describeStack()
		}
	case target.Dir == "":
		if s.isWhole(nil) {
			s.describeRoot(nil)
		}
	default:
		if tree := s.loadRoot(target.path(target.Dir)); tree != nil && s.isWhole(tree) {
			s.describeRoot(tree)
		}
	}
	return s.finish()
}

func (s *saved) add(diags ...result.Diagnostic) {
	s.plan.Diagnostics = append(s.plan.Diagnostics, diags...)
}

func (s *saved) refuse(err error) {
	if bad, ok := errors.AsType[*planjson.Error](err); ok {
		s.add(bad.Diagnostic(s.name, s.at))
	} else {
		s.add(result.Errorf(s.at, "Cannot read the plan", "%s could not be read: %v.", s.name, err))
	}
}

func (s *saved) isWhole(tree *config.Tree) bool {
	err := s.read.Check(tree)
	if err != nil {
		s.refuse(err)
	}
	return err == nil
}

// finish stands an errored unit in for a plan that was refused.
func (s *saved) finish() *result.Plan {
	if len(s.plan.Deployments) == 0 {
		unit := result.Unit{Target: s.plan.Target, Status: result.Errored, Reason: firstError(s.plan.Diagnostics)}
		s.plan.Deployments = []*result.Deployment{{
			Context: &result.Context{Target: s.plan.Target}, Units: []*result.PlannedUnit{{Unit: unit, At: s.at}}, At: s.at,
		}}
	}
	for _, unit := range s.plan.Deployments[0].Units {
		s.target.report(unit.Unit)
	}
	return s.plan
}

// describe returns what is known of a unit of the plan, whose files may be nil.
func (s *saved) describe(tree *config.Tree) subjects.Unit {
	unit := subjects.Unit{
		Context: &result.Context{Target: s.plan.Target, Destroy: s.read.Destroys(tree), PullRequest: s.options.PullRequest},
		Tree:    tree, At: s.at, Workspace: s.target.Workspace, Needs: s.options.Needs, Secrets: s.options.Secrets,
	}
	if s.target.Dir != "" {
		unit.BaseDir, unit.Repository = s.target.path(s.target.Dir), s.target.Repository
		unit.Versions = providers.LockedVersions(unit.BaseDir)
	}
	return unit
}

func (s *saved) describeRoot(tree *config.Tree) {
	unit := s.describe(tree)
	if len(s.target.Deployments) > 0 {
		s.add(result.Errorf(s.at, "The plan has no deployments", "%s is the plan of one root module. Leave out --deployment.", s.name))
		return
	}
	if tree != nil {
		unit.At = rootStart(tree.Module, s.target)
	} else if s.read.Config == nil && slices.ContainsFunc(s.read.Changes, func(c *planjson.Change) bool { return len(c.Path) > 1 }) {
		s.add(result.Notef(s.at, "Module calls were not judged", "%s has no configuration. Give the root's PATH too.", s.name))
	}
	if address := s.read.Unplanned(tree); address != "" {
		s.add(result.Warningf(s.at, "The plan leaves out what is configured", "%s lists no change for %s or any other resource, so none was judged. "+
			"Unless it destroys an empty state, plan again without -refresh-only.", s.name, address))
	}
	planned, configured := subjects.Build(s.read, unit)
	s.plan.Deployments = []*result.Deployment{{Context: unit.Context, Units: []*result.PlannedUnit{planned}, Providers: configured, At: unit.At}}
}

// loadRoot reads the root that the plan was made in. It is nil after an error.
func (s *saved) loadRoot(dir string) *config.Tree {
	tree, diags := s.target.loader(s.read.ByOpenTofu()).Tree(dir, installedModules(dir, filepath.Join(dir, ".terraform")))
	if s.add(hclfile.Diagnostics(diags)...); diags.HasErrors() {
		return nil
	}
	found, missing := declaredIn(tree, s.read.Changes)
	switch {
	case len(tree.Files) == 0 || found == 0 && len(missing) > 0:
		s.add(result.Errorf(s.at, "The plan was not made in this directory",
			"%s declares none of the resources in %s. Give the directory that the plan was made in, or no PATH.", s.target.Dir, s.name))
		return nil
	case len(missing) > 0:
		s.add(result.Warningf(s.at, "The files have changed since the plan was made",
			"%s is planned, but %s does not declare it. Lines and provider values come from the files as they are now.", missing[0], s.target.Dir))
	}
	return tree
}

// declaredIn checks the resources that stay against the files. What lies in a
// module that was not downloaded counts as found.
func declaredIn(root *config.Tree, changes []*planjson.Change) (found int, missing []string) {
	for _, c := range changes {
		if !c.Managed() || c.Leaves() {
			continue
		}
		tree, path := root, c.Path
		for len(path) > 1 && tree.Children[path[0].Name] != nil {
			tree, path = tree.Children[path[0].Name], path[1:]
		}
		if len(path) > 1 && tree.Calls[path[0].Name] != nil || len(path) == 1 && tree.Resources[path[0].Type+"."+path[0].Name] != nil {
			found++
		} else {
			missing = append(missing, c.Address)
		}
	}
	return found, missing
}
