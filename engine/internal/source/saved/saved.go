// Package saved judges a plan that somebody else made.
package saved

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/source/root"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Source is the source of saved plans. It validates the root that a plan was made in.
type Source struct{ root.Source }

// saved is a plan that has been read.
type saved struct {
	*planjson.Plan
	target *source.Target
	// label names the target, name is what messages call the plan, and at is its file.
	label, name string
	at          result.Position
}

// Plan reads a saved plan. Unless it is a binary one, no Terraform is needed.
func (Source) Plan(ctx context.Context, t *source.Target) *result.Plan {
	s := saved{target: t, name: "Standard input"}
	if t.PlanFile != standardInput {
		s.name = t.Loader(false).Name(t.Path(t.PlanFile))
		s.at.File = s.name
	}
	s.label = cmp.Or(t.Label, t.Dir, s.at.File, standardInput)

	var err error
	if s.Plan, err = read(ctx, t); errors.Is(err, planjson.ErrBinary) && t.Dir != "" {
		if t.PlanFile != standardInput {
			plan := s.planBinary(ctx)
			plan.Target = s.label
			for i := range plan.Diagnostics {
				plan.Diagnostics[i].Target = s.label
			}
			return plan
		}
		err = errors.New("a binary plan has to be given as a file")
	}
	var d *result.Deployment
	diags := s.refusal(err)
	switch {
	case err != nil:
	case s.Stack != nil:
		d, diags = s.describeStack()
	default:
		d, diags = s.describeRoot()
	}
	if d == nil {
		d = source.Errored(&result.Context{Target: s.label, Deployment: t.Deployment}, s.at)
		d.Units[0].Reason = source.FirstError(diags)
	} else if t.Dir != "" {
		var more source.Diagnostics
		d.Schemas, more = initialisedSchemas(ctx, t)
		diags.Add(more...)
	}
	for _, unit := range d.Units {
		t.Report(unit.Unit)
	}
	return &result.Plan{Target: s.label, Deployments: []*result.Deployment{d}, Diagnostics: diags}
}

// refusal says why the plan cannot be judged, if there is an error.
func (s saved) refusal(err error) source.Diagnostics {
	if bad, ok := errors.AsType[*planjson.Error](err); ok {
		return source.Diagnostics{bad.Diagnostic(s.name, s.at)}
	} else if err != nil {
		return source.Diagnostics{result.Errorf(s.at, "Cannot read the plan", "%s could not be read: %v.", s.name, err)}
	}
	return nil
}

// describe returns what is known of a unit of the plan, whose files may be nil.
func (s saved) describe(tree *config.Tree) subjects.Unit {
	t := s.target
	unit := subjects.Unit{
		Context: &result.Context{Target: s.label, Deployment: t.Deployment, Destroy: s.Destroys(tree), PullRequest: t.PullRequest},
		Tree:    tree, At: s.at, Workspace: t.Workspace, Needs: t.Needs, Secrets: t.Secrets, Saved: true,
	}
	if t.Dir != "" {
		unit.BaseDir, unit.Repository = t.Path(t.Dir), t.Repository
		unit.Versions = providers.LockedVersions(unit.BaseDir)
	}
	return unit
}

func (s saved) describeRoot() (*result.Deployment, source.Diagnostics) {
	tree, diags := s.loadRoot()
	if diags.Failed() || !diags.Add(s.refusal(s.Check(tree))...) {
		return nil, diags
	}
	if len(s.target.Deployments) > 0 {
		return nil, append(diags, result.Errorf(s.at, "The plan has no deployments",
			"%s is the plan of one root module. Leave out --deployment, or give the PATH of a root that has that deployment in the settings.", s.name))
	}
	unit, stateKey := s.describe(tree), ""
	if tree != nil {
		unit.At, stateKey = root.Start(s.target, tree.Module), root.StateKey(s.target, s.ByOpenTofu(), unit)
	} else if s.Config == nil && slices.ContainsFunc(s.Changes, func(c *planjson.Change) bool { return len(c.Path) > 1 }) {
		diags.Add(result.Notef(s.at, "Module calls were not judged", "%s has no configuration. Give the root's PATH too.", s.name))
	}
	if address := s.Unplanned(tree); address != "" {
		diags.Add(result.Warningf(s.at, "The plan leaves out what is configured", "%s lists no change for %s or any other resource, so none was judged. "+
			"Unless it destroys an empty state, plan again without -refresh-only.", s.name, address))
	}
	planned, configured := subjects.Build(s.Plan, unit)
	return &result.Deployment{
		Context: unit.Context, Units: []*result.PlannedUnit{planned}, Providers: configured, At: unit.At,
		StateKey: stateKey, Backend: root.Backend(s.target, s.ByOpenTofu(), unit),
	}, diags
}

// loadRoot reads the root that the plan was made in, as the program that made it did. It is nil without a PATH.
func (s saved) loadRoot() (*config.Tree, source.Diagnostics) {
	if s.target.Dir == "" {
		return nil, nil
	}
	dir, loader := s.target.Path(s.target.Dir), s.target.Loader(s.ByOpenTofu())
	tree, problems := loader.Tree(dir, root.InstalledModules(dir, filepath.Join(dir, ".terraform")))
	diags := append(source.Unread(loader, tree), hclfile.Diagnostics(problems)...)
	if diags.Failed() {
		return nil, diags
	}
	found, missing := declaredIn(tree, s.Changes)
	switch {
	case len(tree.Files) == 0 || found == 0 && len(missing) > 0:
		diags.Add(result.Errorf(s.at, "The plan was not made in this directory",
			"%s declares none of the resources in %s. Give the directory that the plan was made in, or no PATH.", s.target.Dir, s.name))
	case len(missing) > 0:
		diags.Add(result.Warningf(s.at, "The files have changed since the plan was made",
			"%s is planned, but %s does not declare it. Lines and provider values come from the files as they are now.", missing[0], s.target.Dir))
	}
	return tree, diags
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
