// Package batch plans many units in one run of Terraform, as module calls of a
// generated root. Starting Terraform and its providers costs far more than
// planning a small module.
package batch

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/datasource"
	"github.com/stackgate/stackgate/engine/internal/mirror"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/internal/subjects"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// maxJobs keeps Terraform's graph small, since its cost grows faster than its size.
const maxJobs = 48

// Planner plans the batches of one target, one at a time.
type Planner struct {
	// Runner's Dir is the target's directory in Mirror, without its configuration files.
	Runner terraform.Runner
	Mirror *mirror.Mirror
	// Providers holds the installed providers by source.
	Providers map[string]*providers.Provider
	// Written gives, by source, a provider's source as its author wrote it.
	// Its host decides where OpenTofu looks.
	Written  map[string]string
	PlanTime time.Time
	// Subjects holds what all units share. Its Workspace is empty in a stack.
	Subjects subjects.Unit

	// shared is set where the jobs are of other planners, whose Mirror and Subjects count.
	shared bool
}

// Job is a unit to plan.
type Job struct {
	*stack.Unit
	Context *result.Context
	At      result.Locator
	// State holds the unit's resources, with modules relative to the unit.
	State []state.Resource
	// StandIn plans without starting the real providers.
	StandIn bool
	// OwnProviders is set for a plain root, whose provider blocks are its own.
	OwnProviders bool
	// Facts give data sources their values, where the stand-in plans.
	Facts datasource.Facts

	// Planned is nil if the unit could not be planned.
	Planned *result.PlannedUnit
	// Configured holds the providers of a job with OwnProviders.
	Configured  []*result.Provider
	Outputs     map[string]cty.Value
	Diagnostics []result.Diagnostic

	// planner is that of its own target, and instances how many it is thought to have.
	planner   *Planner
	instances int
	// widened and unknownImports hold the blocks and imports that Terraform found to be unknown.
	widened        map[string]bool
	unknownImports []*config.Block
	// placeholders lists where the last plan had one, as subjects.Unit.Widened does.
	placeholders []string
	// restored holds the resources in state that belong to a widened block but to no placeholder.
	restored map[string]bool
	// alone is set for a large job, and after a provider crashed, which takes down all who share its process.
	alone  bool
	failed bool
}

// Done reports whether the job has been planned, or has failed.
func (j *Job) Done() bool { return j.Planned != nil || j.failed }

func (j *Job) report(d result.Diagnostic) {
	if !slices.Contains(j.Diagnostics, d) {
		j.Diagnostics = append(j.Diagnostics, d)
	}
	j.failed = j.failed || d.Severity == result.SeverityError
}

func (j *Job) errorf(summary, detail string, args ...any) {
	j.report(result.Errorf(j.At.Locate(""), summary, detail, args...))
}

// configured is false for a unit that a removed block names, which is planned from its state alone.
func (j *Job) configured() bool { return j.Fate != stack.Delete && j.Fate != stack.Forget }

// Destroys reports whether the job is planned in destroy mode. With nothing in
// state that would give an empty plan, so such a unit is planned as usual.
func (j *Job) Destroys() bool { return j.Fate == stack.Destroy && len(j.State) > 0 }

// Take splits off the first job and those that can be planned with it.
func Take(queue []*Job) (taken, rest []*Job) {
	configurations := map[string]bool{}
	for _, job := range queue {
		var added []string
		for _, assigned := range job.Providers {
			if key := configurationKey(assigned); !job.StandIn && assigned.Source != config.BuiltinProvider && !configurations[key] {
				added = append(added, key)
			}
		}
		if len(taken) > 0 && (len(taken) == maxJobs || len(configurations)+len(added) > standin.MaxInstances ||
			job.StandIn != taken[0].StandIn || job.Destroys() != taken[0].Destroys()) {
			rest = append(rest, job)
			continue
		}
		taken = append(taken, job)
		for _, key := range added {
			configurations[key] = true
		}
	}
	return taken, rest
}

// configurationKey is the same for instances that one provider process can serve.
func configurationKey(assigned stack.Assignment) string {
	return assigned.Source + " " + string(assigned.Subject.Config)
}

// Plan plans jobs that Take gave, and fills in their results. When some fail
// or turn out to hold an unknown count, the rest are planned again.
func (p *Planner) Plan(ctx context.Context, jobs []*Job) {
	for _, job := range jobs {
		if job.planner = p; job.configured() {
			p.measure(job)
		}
	}
	p.plan(ctx, jobs)
}

// Names lists the jobs' units, for the debug log.
func Names(jobs []*Job) (names []string) {
	for _, job := range jobs {
		names = append(names, path.Join(job.Context.Target, job.Context.Deployment, job.Context.Component))
	}
	return names
}

func (p *Planner) plan(ctx context.Context, jobs []*Job) {
	for jobs = slices.DeleteFunc(slices.Clone(jobs), (*Job).Done); len(jobs) > 0; jobs = slices.DeleteFunc(jobs, (*Job).Done) {
		a := &attempt{Planner: p, jobs: jobs, justWidened: map[blame]bool{}}
		if i := slices.IndexFunc(jobs, func(j *Job) bool { return j.alone }); i >= 0 {
			a.jobs = jobs[i : i+1]
		}
		a.run(ctx)
	}
}

// measure fails a job that is too large to plan, and sets apart one that could make its batch so.
func (p *Planner) measure(job *Job) {
	instances, diags := subjects.Size(p.describe(job))
	job.instances, job.alone = instances, instances > planjson.MaxInstances/maxJobs
	for _, d := range diags {
		job.report(d)
	}
}
