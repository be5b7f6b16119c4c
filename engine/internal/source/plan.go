package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/workdir"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Setup is what a kind of target asks of its working directory.
type Setup struct {
	// TofuFile names a .tofu file of the target's, if it has one. OpenTofu then runs, unless the user chose.
	TofuFile string
	// Batches leaves the target's own configuration files out, to make way for a generated root.
	Batches bool
	// Lazy is workdir.Options.Lazy.
	Lazy bool
}

// InWorkdir plans in a working directory, and leaves nothing of it behind.
func (t *Target) InWorkdir(ctx context.Context, setup Setup, work func(*workdir.Dir) ([]*result.Deployment, Diagnostics)) *result.Plan {
	plan := &result.Plan{Target: t.Dir}
	dir, diags := t.open(ctx, setup)
	if dir != nil {
		defer dir.Close()
		plan.Deployments, diags = work(dir)
	}
	for _, d := range diags {
		if dir != nil {
			d = dir.Downloads.Explain(d)
		}
		d.Target = t.Dir
		plan.Diagnostics = append(plan.Diagnostics, d)
	}
	return plan
}

func (t *Target) open(ctx context.Context, setup Setup) (*workdir.Dir, Diagnostics) {
	binary, diags := t.program(ctx, setup.TofuFile)
	if diags.Failed() {
		return nil, diags
	}
	overrides, _ := t.Overrides() // whoever sets the variables reports any errors
	options := workdir.Options{
		Binary: binary, Env: t.Env, Loader: t.Loader(binary.OpenTofu), Installer: t.Installer, PlanTime: t.Started, Lazy: setup.Lazy, Preview: t.Preview, Downloads: &t.Downloads,
		Inputs:   append(config.EnvironmentInputs(t.Env), overrides...),
		Subjects: subjects.Unit{BaseDir: t.Path(t.Dir), Repository: t.Repository, Needs: t.Needs, Secrets: t.Secrets, Audit: t.Audit},
	}
	if setup.Batches {
		options.Omit = batch.Omitted
	}
	dir, err := workdir.New(options)
	if onTemp, ok := errors.AsType[workdir.TempError](err); ok {
		return nil, Diagnostics{result.Errorf(result.Position{}, "Cannot write temporary files", "%v", onTemp)}
	} else if err != nil {
		return nil, Diagnostics{result.Errorf(result.Position{File: t.Dir}, "Cannot make a working copy", "%v", err)}
	}
	return dir, nil
}

// AsOneUnit is InWorkdir for a target that is one deployment of one unit.
// If work gives no deployment, or an error, that unit is errored.
func (t *Target) AsOneUnit(ctx context.Context, setup Setup, work func(*workdir.Dir) (*result.Deployment, Diagnostics)) *result.Plan {
	t.Report(UnitOf(t.Context(""), result.Planning))
	var deployment *result.Deployment
	plan := t.InWorkdir(ctx, setup, func(dir *workdir.Dir) (_ []*result.Deployment, diags Diagnostics) {
		deployment, diags = work(dir)
		return nil, diags
	})
	if deployment == nil {
		deployment = Errored(t.Context(""), result.Position{File: t.Dir})
	}
	plan.Deployments = []*result.Deployment{deployment}
	unit := deployment.Units[0]
	if result.HasErrors(plan.Diagnostics) {
		unit.Status, unit.Reason = result.Errored, FirstError(plan.Diagnostics)
	}
	t.Report(unit.Unit)
	return plan
}

// Errored stands in for a deployment that was not planned.
func Errored(where *result.Context, at result.Position) *result.Deployment {
	return &result.Deployment{Context: where, At: at, Units: []*result.PlannedUnit{{Unit: UnitOf(where, result.Errored), At: at}}}
}

// UnitOf is the unit that a context names.
func UnitOf(where *result.Context, status result.Status) result.Unit {
	return result.Unit{Target: where.Target, Deployment: where.Deployment, Component: where.Component, Status: status}
}

// Concluded is a job's unit, as policies are to see it, with all of the job's diagnostics.
func Concluded(job *batch.Job, stateless bool) (*result.PlannedUnit, Diagnostics) {
	unit := job.Planned
	switch {
	case unit == nil:
		unit = &result.PlannedUnit{Unit: UnitOf(job.Context, result.Errored), At: job.At}
		unit.Reason = cmp.Or(FirstError(job.Diagnostics), "an error kept it from being planned")
	case job.Fate != stack.Keep:
		keepOnlyDeletes(unit, job, stateless)
		if prevented := PreventedDeletes(unit, job.Module); len(prevented) > 0 {
			unit.Status, unit.Reason = result.Errored, prevented[0].Summary
			return unit, slices.Concat(job.Diagnostics, prevented)
		}
	}
	if !stateless {
		unit.Outputs = nil // a stack's state holds no outputs to compare with
	}
	return unit, job.Diagnostics
}

// StateKey digests the things that choose a state. The program is one of them,
// since Terraform and OpenTofu read different files: a plan by one proves nothing of the other's.
func StateKey(openTofu bool, names ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%t %q", openTofu, names)))
}
