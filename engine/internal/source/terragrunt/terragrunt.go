// Package terragrunt plans a Terragrunt unit. Terragrunt renders a copy of the unit's files,
// and the module is then planned as a plain root with the unit's files and inputs on top.
// Terragrunt itself never starts Terraform, so no hook runs and no bucket is created.
package terragrunt

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/source/root"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// Source is the source of Terragrunt units.
type Source struct{}

// Plan plans the unit, or previews it.
func (Source) Plan(ctx context.Context, t *source.Target) *result.Plan {
	t.Report(source.UnitOf(t.Context(""), result.Planning))
	t = withDependencies(t)
	plan := planOnce(ctx, t).plan.Swap(nil)
	if plan == nil {
		plan, _ = planUnit(ctx, t) // it has been handed out before
	}
	t.Report(plan.Deployments[0].Units[0].Unit)
	return plan
}

// Validate reads the unit's files, follows its dependencies, and reads its module if that is local.
func (Source) Validate(t *source.Target) source.Diagnostics {
	t = withDependencies(t)
	outline, diags := outlineOf(t, t.Path(t.Dir))
	if diags = slices.Clone(diags); diags.Failed() || !diags.Add(checkDependencies(t)...) {
		return diags
	}
	dir, local := outline.Module(outline.Settings["source"])
	if !local {
		return diags
	}
	if problems := checkModule(t, outline, dir); problems.Failed() {
		return append(diags, problems...)
	}
	module := *t
	module.Dir = dir
	return append(diags, root.Source{}.Validate(&module)...)
}

// planUnit also returns the planned outputs, which are nil for a unit that has no state.
func planUnit(ctx context.Context, t *source.Target) (plan *result.Plan, outputs map[string]cty.Value) {
	u, diags := open(ctx, t, true)
	if u != nil {
		defer u.close()
	}
	if diags.Failed() {
		failed := source.Errored(t.Context(""), result.Position{File: t.Dir})
		failed.Units[0].Reason = source.FirstError(diags)
		plan = &result.Plan{Deployments: []*result.Deployment{failed}}
	} else {
		plan = root.Source{}.Plan(ctx, u.module)
		if outputs = u.module.Wrapper.Outputs; outputs == nil && u.waitsToExpand(plan) {
			// With no state there is nothing that a preview could miss.
			u.module.Preview = true
			plan = root.Source{}.Plan(ctx, u.module)
			diags.Add(result.Notef(hclfile.Position(u.At), "The unit was previewed",
				"It has no state, and a count or for_each waits for %s.", strings.Join(u.Waits, ", ")))
		}
		u.places.move(plan)
	}
	plan.Target, plan.Diagnostics = t.Dir, append(diags, plan.Diagnostics...)
	for i := range plan.Diagnostics {
		plan.Diagnostics[i].Target = t.Dir
	}
	return plan, outputs
}

// waitsToExpand reports whether a plan failed on a count or for_each that may rest on a dependency.
func (u *unit) waitsToExpand(plan *result.Plan) bool {
	return len(u.Waits) > 0 && !u.module.Preview && !u.module.Audit && slices.ContainsFunc(plan.Diagnostics, func(d result.Diagnostic) bool {
		return d.Summary == "Invalid count argument" || d.Summary == "Invalid for_each argument"
	})
}

// unit is a unit that is ready to be planned. It serves one goroutine, and must be closed.
type unit struct {
	*tg.Unit
	target  *source.Target
	program program
	temp    string
	// module is the target that root plans.
	module *source.Target
	places places
	// copied is Terragrunt's own merge of include_in_copy and exclude_from_copy.
	copied filter
	// installer is set for a unit whose providers get another environment than the run's.
	installer *providers.Installer
}

// open renders a unit, and lays it over its module. Without withOutputs, those of its dependencies are unknown.
func open(ctx context.Context, t *source.Target, withOutputs bool) (*unit, source.Diagnostics) {
	path, diags := findProgram(t)
	if diags.Failed() {
		return nil, diags
	}
	if diags = checkDependencies(t); diags.Failed() {
		return nil, diags
	}
	temp, err := os.MkdirTemp("", "stackgate-")
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return nil, source.Diagnostics{result.Errorf(result.Position{}, "Cannot write temporary files", "%v", err)}
	}
	u := &unit{target: t, temp: temp, program: program{path: path, env: t.Env, dir: t.WorkDir, temp: temp}}
	host, answered := u.host(ctx, withOutputs)
	read, problems := reader(t).Read(t.Path(t.Dir), host)
	u.Unit, diags = read, append(*answered, hclfile.Diagnostics(problems)...)
	u.places = places{target: t, unit: read, temp: temp, generated: map[string]place{}}
	u.collectSecrets()
	if !diags.Failed() && diags.Add(u.render(ctx)...) {
		var more source.Diagnostics
		u.module, more = u.wrap(ctx)
		diags.Add(more...)
	}
	for i, d := range diags {
		diags[i] = u.places.explain(d)
	}
	return u, diags
}

func (u *unit) close() {
	if u.installer != nil {
		u.installer.Close()
	}
	u.target.Loader(false).Forget(u.temp)
	_ = os.RemoveAll(u.temp)
}

func reader(t *source.Target) tg.Reader { return tg.Reader{Loader: t.Loader(false), Env: t.Env} }
