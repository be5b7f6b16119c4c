package stack

import (
	"cmp"
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/datasource"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/workdir"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// deployment carries one deployment from wave to wave.
type deployment struct {
	*result.Deployment
	target *source.Target
	dir    *workdir.Dir
	run    *stack.Run
	state  priorState
	facts  datasource.Facts
	// open holds the jobs of this wave that have not been concluded.
	open   []*batch.Job
	done   bool
	diags  source.Diagnostics
	warned map[result.Diagnostic]bool
	// admitted holds the modules that are ready to plan. A stack's deployments share it.
	admitted map[*config.Tree]bool
}

func (d *deployment) start(loaded *stack.Stack, name string, options stack.Options) {
	d.Deployment = &result.Deployment{
		Context: d.target.Context(name), Schemas: d.dir.Schemas(), Stateless: d.state == nil,
		// A deployment's name is all that chooses its state.
		StateKey: source.StateKey(d.dir.Loader.OpenTofu, "deployment", name),
	}
	d.warned = map[result.Diagnostic]bool{}
	options.Context, options.HasState, options.Held = d.Context, d.state != nil, d.state.modules()
	options.Preview = d.target.Preview
	options.Found = func(u *stack.Unit) { d.target.Report(source.UnitOf(d.contextOf(u), result.Pending)) }
	d.run = loaded.Deploy(options)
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
		Unit: u, Context: d.contextOf(u), At: d.dir.Downloads.Locator(u.Block), State: d.state.of(u), StandIn: d.target.Preview, Facts: d.facts,
	}
	used := slices.Clone(u.Providers)
	for _, r := range job.State {
		if assigned, ok := batch.ProviderOf(u, r); ok {
			used = append(used, assigned)
		}
	}
	// A provider may take an unknown for unset, and then plan for the wrong region or dial localhost.
	for _, assigned := range used {
		job.StandIn, u.Waits = job.StandIn || !assigned.CanStart(), cmp.Or(u.Waits, assigned.Waits)
	}
	return job
}

// admit readies a job's module for planning, once for all of its instances.
func (d *deployment) admit(job *batch.Job) bool {
	if job.Module == nil || d.admitted[job.Module] {
		return true
	}
	d.dir.CollectWrittenSecrets(job.Module)
	err := d.dir.CopyModules(job.Module)
	if d.admitted[job.Module] = err == nil; err != nil {
		job.Diagnostics = append(job.Diagnostics, result.Errorf(job.At.Locate(""), "Cannot make a working copy", "%v", err))
	}
	return err == nil
}

// conclude records a job's result, and releases the units that follow it.
func (d *deployment) conclude(job *batch.Job) {
	unit, diags := source.Concluded(job, d.Stateless)
	unit.DependsOn = job.DependsOn
	if d.target.Audit {
		diags = append(diags, source.Audited(unit, job)...)
	}
	if unit.Status == result.Errored {
		job.Fail()
	} else {
		job.Finish(job.Outputs, unit.Status == result.Deferred)
	}
	for _, diagnostic := range diags {
		if diagnostic.Severity == result.SeverityError {
			diagnostic.Component = unit.Component
		}
		if !d.warned[diagnostic] {
			d.warned[diagnostic] = true
			d.add(diagnostic)
		}
	}
	d.Units = append(d.Units, unit)
	d.target.Report(unit.Unit)
}

func (d *deployment) add(diags ...result.Diagnostic) {
	for _, diagnostic := range diags {
		diagnostic.Deployment = d.Context.Deployment
		d.diags.Add(diagnostic)
	}
}

func (d *deployment) finish() (*result.Deployment, source.Diagnostics) {
	d.add(d.run.Diagnostics()...)
	if d.target.Preview && !d.diags.Failed() {
		d.add(d.dir.UnusedFacts(d.facts)...)
	}
	d.At, d.Providers, d.Modules, d.Removals = d.run.At, d.run.Providers, d.run.Modules, d.run.Removals
	d.Variables = source.EncodeVariables(d.run.Variables())
	for _, p := range d.Providers {
		// Outputs keep the mirror's paths while providers still have to use them.
		p.At, p.Config = d.dir.Downloads.Locator(p.At), d.dir.Mirror.RestorePaths(p.Config)
	}
	for _, m := range d.Modules {
		m.At = d.dir.Downloads.Locator(m.At)
	}
	switch {
	case d.target.Audit:
	case d.Context.Destroy:
		d.add(source.DestroyNote(d.At.Locate("destroy"), d.Stateless))
		if !d.Stateless {
			deferUpstream(d.Units)
		}
	case d.Stateless && d.target.StateDir != "":
		d.add(result.Warningf(d.At.Locate(""), "No state for this deployment",
			"There is no %s, so it was planned from nothing.", stateName(d.target, d.Context.Deployment)))
	}
	return d.Deployment, d.diags
}

// deferUpstream defers what a deferred unit depends on, since destruction goes downstream first.
// The units are in the order in which they were planned.
func deferUpstream(units []*result.PlannedUnit) {
	waiting := map[string]string{}
	for _, unit := range slices.Backward(units) {
		at, _ := address.Parse(unit.Component)
		block := at.Last()
		block.Key = address.Key{}
		if dependent := waiting[append(at.Parent(), block).String()]; dependent != "" && unit.Status == result.Planned {
			unit.Status, unit.Reason = result.Deferred, "it is destroyed after "+dependent+", which is deferred"
			for _, r := range unit.Resources {
				r.Deferred = true
			}
			unit.Count()
		}
		for _, upstream := range unit.DependsOn {
			if unit.Status == result.Deferred {
				waiting[upstream] = unit.Component
			}
		}
	}
}
