package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/result"
)

// deployment carries one deployment from wave to wave.
type deployment struct {
	*result.Deployment
	workshop *workshop
	run      *stack.Run
	state    priorState
	// open holds the jobs of this wave that have not been concluded.
	open   []*batch.Job
	done   bool
	warned map[result.Diagnostic]bool
}

func (w *workshop) startDeployment(loaded *stack.Stack, name string, options stack.Options) *deployment {
	prior, ok := w.readState(name)
	if !ok {
		return nil
	}
	d := &deployment{
		Deployment: &result.Deployment{Context: w.context(name), Schemas: w.schemas(), Stateless: prior == nil},
		workshop:   w, state: prior, warned: map[result.Diagnostic]bool{},
	}
	options.Context, options.HasState, options.Held = d.Context, prior != nil, prior.modules()
	options.Found = func(u *stack.Unit) { w.target.report(unitOf(d.contextOf(u), result.Pending)) }
	d.run = loaded.Deploy(options)
	return d
}

func (d *deployment) contextOf(u *stack.Unit) *result.Context {
	where := *d.Context
	where.Component = u.Address.String()
	return &where
}

// advance concludes the jobs that have been planned. Once all have, it returns those of the next wave.
func (d *deployment) advance(ctx context.Context) []*batch.Job {
	d.open = slices.DeleteFunc(d.open, func(job *batch.Job) bool {
		if job.Done() {
			d.conclude(job)
		}
		return job.Done()
	})
	if len(d.open) > 0 {
		return nil
	}
	for !d.done && len(d.open) == 0 {
		units := d.run.Next()
		d.done = len(units) == 0
		for _, u := range units {
			if job := d.newJob(u); d.admit(job) && !u.Failed && ctx.Err() == nil {
				d.open = append(d.open, job)
			} else {
				d.conclude(job)
			}
		}
	}
	return d.open
}

func (d *deployment) newJob(u *stack.Unit) *batch.Job {
	job := &batch.Job{
		Unit: u, Context: d.contextOf(u), At: d.workshop.downloads.Locator(u.Block), State: d.state.of(u), StandIn: d.workshop.target.Preview,
	}
	used := slices.Clone(u.Providers)
	for _, r := range job.State {
		if assigned, ok := batch.ProviderOf(u, r); ok && assigned.Waits != "" {
			used = append(used, assigned)
		}
	}
	// A provider may take an unknown for unset, and then plan for the wrong region or dial localhost.
	if i := slices.IndexFunc(used, func(a stack.Assignment) bool { return a.Waits != "" }); i >= 0 {
		job.StandIn, u.Waits = true, cmp.Or(u.Waits, used[i].Waits)
	}
	return job
}

// admit readies a job's module for planning, once for all of its instances.
func (d *deployment) admit(job *batch.Job) bool {
	w := d.workshop
	if job.Module == nil || w.admitted[job.Module] {
		return true
	}
	w.collectWrittenSecrets(job.Module)
	err := w.copyModules(job.Module)
	if w.admitted[job.Module] = err == nil; err != nil {
		job.Diagnostics = append(job.Diagnostics, result.Errorf(job.At.Locate(""), "Cannot make a working copy", "%v", err))
	}
	return err == nil
}

// conclude records a job's result, and releases the units that follow it.
func (d *deployment) conclude(job *batch.Job) {
	unit := concluded(job, d.Stateless)
	unit.DependsOn = job.DependsOn
	if unit.Status == result.Errored {
		job.Fail()
	} else {
		job.Finish(job.Outputs, unit.Status == result.Deferred)
	}
	for _, diagnostic := range job.Diagnostics {
		if diagnostic.Severity == result.SeverityError {
			diagnostic.Component = unit.Component
		}
		if !d.warned[diagnostic] {
			d.warned[diagnostic] = true
			d.add(diagnostic)
		}
	}
	d.Units = append(d.Units, unit)
	d.workshop.target.report(unit.Unit)
}

// concluded is a job's unit, as policies are to see it.
func concluded(job *batch.Job, stateless bool) *result.PlannedUnit {
	unit := job.Planned
	if unit == nil {
		unit = &result.PlannedUnit{Unit: unitOf(job.Context, result.Errored), At: job.At}
		unit.Reason = cmp.Or(firstError(job.Diagnostics), "an error kept it from being planned")
		return unit
	}
	if job.Fate != stack.Keep {
		condemn(unit, job, stateless)
	}
	return unit
}

func (d *deployment) add(diags ...result.Diagnostic) {
	for _, diagnostic := range diags {
		diagnostic.Deployment = d.Context.Deployment
		d.workshop.add(diagnostic)
	}
}

func (d *deployment) finish() *result.Deployment {
	d.add(d.run.Diagnostics()...)
	d.At, d.Providers, d.Modules, d.Removals = d.run.At, d.run.Providers, d.run.Modules, d.run.Removals
	d.Variables = encodeVariables(d.run.Variables())
	for _, p := range d.Providers {
		// Outputs keep the mirror's paths while providers still have to use them.
		p.At, p.Config = d.workshop.downloads.Locator(p.At), d.workshop.Mirror.RestorePaths(p.Config)
	}
	for _, m := range d.Modules {
		m.At = d.workshop.downloads.Locator(m.At)
	}
	switch {
	case d.Context.Destroy:
		d.add(destroyNote(d.At.Locate("destroy"), d.Stateless))
		if !d.Stateless {
			deferUpstream(d.Units)
		}
	case d.Stateless && d.workshop.target.StateDir != "":
		d.add(result.Warningf(d.At.Locate(""), "No state for this deployment",
			"There is no %s, so it was planned from nothing.", d.workshop.stateName(d.Context.Deployment)))
	}
	return d.Deployment
}
