package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/policysource"
)

// maxMatrix is the most jobs that GitHub makes from one matrix.
const maxMatrix = 256

// part is the smallest piece of work that a shard can take.
type part struct {
	job        *job
	deployment string
}

func parts(jobs []*job) []part {
	var all []part
	for _, j := range jobs {
		if j.deployments == nil {
			all = append(all, part{job: j})
		}
		for _, name := range j.deployments {
			all = append(all, part{j, name})
		}
	}
	return all
}

// of takes neighbouring parts, so that a stack's deployments tend to be planned in one batch.
func (s Shard) of(all []part) []part {
	if s.Count == 0 {
		return all
	}
	edge := func(index int) int { return (index*len(all) + s.Count - 1) / s.Count }
	return all[edge(s.Index-1):edge(s.Index)]
}

// jobsOf joins neighbouring parts again.
func jobsOf(parts []part) []*job {
	var jobs []*job
	for i, p := range parts {
		if i == 0 || parts[i-1].job != p.job {
			narrowed := *p.job
			narrowed.deployments = nil
			jobs = append(jobs, &narrowed)
		}
		if j := jobs[len(jobs)-1]; p.job.deployments != nil {
			j.deployments = append(j.deployments, p.deployment)
		}
	}
	return jobs
}

// workDigest differs between shards that would not add up to one run.
func (r *run) workDigest(s *selection) string {
	fields := []string{s.baseCommit, fmt.Sprint(r.Destroy, r.Preview, r.BlockExisting, r.OnUnknown, r.AllNamespaces, r.Namespaces)}
	// Runners may keep their checkouts in different places, and have different tokens.
	for _, source := range slices.Concat(r.Policies, r.Data, []string{r.Config, r.State, r.Plan}) {
		if policysource.IsRemote(source) {
			fields = append(fields, policysource.Display(source))
		} else {
			fields = append(fields, r.name(r.abs(source)))
		}
	}
	// Values stay out, or the digest could be used to test guesses at a secret.
	for _, variable := range r.Variables {
		fields = append(fields, variable.Name, r.name(r.abs(variable.File)))
	}
	for _, p := range parts(s.jobs) {
		fields = append(fields, string(p.job.Kind), p.job.Dir, p.deployment)
	}
	return digest(fields...)
}

// Matrix is a GitHub Actions matrix with one job for each shard.
type Matrix struct {
	Include []Entry `json:"include"`
}

// Entry is one shard.
type Entry struct {
	// Shard is the value for --shard.
	Shard string `json:"shard"`
	// Name is for the job's title.
	Name string `json:"name"`
	// Target and Deployment are empty unless all of the shard has the same one.
	Target     string `json:"target"`
	Deployment string `json:"deployment"`
	// Parts lists all that the shard checks.
	Parts []Part `json:"-"`
}

// Part is a deployment of a stack, or a target that has none.
type Part struct{ Target, Deployment string }

// List tells what Check would plan with the same options. The matrix is empty
// if nothing is affected, or if there are errors.
func List(ctx context.Context, o Options) (Matrix, []result.Diagnostic) {
	all, outcome := produce(ctx, o, func(r *run, ctx context.Context) []part {
		if s := r.selectJobs(ctx); s != nil {
			return parts(s.jobs)
		}
		return nil
	})
	matrix := Matrix{Include: []Entry{}}
	if outcome.Verdict == result.Error {
		return matrix, outcome.Diagnostics
	}
	count := min(len(all), maxMatrix)
	if o.Shards > 0 {
		count = min(count, o.Shards)
	}
	if o.Shard.Count > 0 {
		if mine := o.Shard.of(all); len(mine) > 0 {
			matrix.Include = append(matrix.Include, entry(o.Shard, mine))
		}
		return matrix, outcome.Diagnostics
	}
	for index := 1; index <= count; index++ {
		shard := Shard{index, count}
		matrix.Include = append(matrix.Include, entry(shard, shard.of(all)))
	}
	return matrix, outcome.Diagnostics
}

func entry(shard Shard, parts []part) Entry {
	first := parts[0]
	e := Entry{Shard: shard.String(), Name: first.job.Dir, Target: first.job.Dir, Deployment: first.deployment}
	if first.deployment != "" {
		e.Name += " " + first.deployment
	}
	if len(parts) > 1 {
		e.Name += fmt.Sprintf(" and %d more", len(parts)-1)
		e.Deployment = ""
	}
	for _, p := range parts {
		if p.job.Dir != e.Target {
			e.Target = ""
		}
		e.Parts = append(e.Parts, Part{p.job.Dir, p.deployment})
	}
	return e
}
