package batch

import (
	"context"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/debuglog"
)

// maxSharedInstances bounds a batch of several targets. Past it, starting Terraform is no part of the cost.
const maxSharedInstances = 1000

type shareKey struct{}

// Together runs n pieces of work, one at a time, so that the roots which they preview share runs
// of Terraform. Each pauses in Share until all the others have too, or have ended.
// So none may wait for another, or hand its context to a goroutine that previews.
func Together(ctx context.Context, n int, work func(ctx context.Context, i int)) {
	if n == 1 {
		work(ctx, 0)
		return
	}
	var running []func() (*Job, bool)
	for i := range n {
		next, stop := iter.Pull(func(yield func(*Job) bool) { work(context.WithValue(ctx, shareKey{}, yield), i) })
		defer stop()
		running = append(running, next)
	}
	for len(running) > 0 {
		var paused []*Job
		running = slices.DeleteFunc(running, func(next func() (*Job, bool)) bool {
			job, more := next()
			if more {
				paused = append(paused, job)
			}
			return !more
		})
		for len(paused) > 0 {
			var taken []*Job
			if taken, paused = takeShared(paused); len(taken) > 1 {
				planShared(ctx, taken)
			}
		}
	}
}

// CanShare reports whether ctx is that of a piece of work in Together.
func CanShare(ctx context.Context) bool { return ctx.Value(shareKey{}) != nil }

// Share has the preview of a root planned with those of other targets, and reports whether it was.
// If not, the job is as it was, to be planned alone. So is one that failed: every error then reads
// as in a run of its own, and none can be another root's.
func (p *Planner) Share(ctx context.Context, job *Job) bool {
	pause, ok := ctx.Value(shareKey{}).(func(*Job) bool)
	if !ok {
		return false
	}
	shared := *job
	shared.planner = p
	if p.measure(&shared); shared.Done() || shared.alone || !pause(&shared) || shared.Planned == nil || shared.failed {
		return false
	}
	*job = shared
	return true
}

// takeShared splits off the first job and those that one root module can call beside it.
func takeShared(queue []*Job) (taken, rest []*Job) {
	first, instances := queue[0].planner, 0
	installed, addresses := map[string]*providers.Provider{}, map[string]string{}
	env := terraform.Scrub(first.Runner.Env)
	for _, job := range queue {
		p := job.planner
		fits := len(taken) < maxJobs && instances+job.instances <= maxSharedInstances && p.Runner.Binary == first.Runner.Binary &&
			(slices.Equal(p.Runner.Env, first.Runner.Env) || slices.Equal(terraform.Scrub(p.Runner.Env), env))
		for source, own := range p.Providers {
			if other := installed[source]; other != nil {
				fits = fits && other.Executable == own.Executable && addresses[source] == p.stateSource(source)
			}
		}
		if !fits && len(taken) > 0 {
			rest = append(rest, job)
			continue
		}
		taken, instances = append(taken, job), instances+job.instances
		for source, own := range p.Providers {
			installed[source], addresses[source] = own, p.stateSource(source)
		}
	}
	return taken, rest
}

// planShared runs Terraform in an empty directory, so that no root can read another's files by a relative path.
func planShared(ctx context.Context, jobs []*Job) {
	// The job at fault panics again when it is planned alone, where its caller reports that.
	defer func() {
		if recover() != nil {
			for _, job := range jobs {
				job.failed = true
			}
		}
	}()
	began := time.Now()
	temp, err := os.MkdirTemp("", "stackgate-")
	if err != nil {
		return
	}
	defer os.RemoveAll(temp)
	if temp, err = filepath.EvalSymlinks(temp); err != nil {
		return
	}
	first := jobs[0].planner
	host := &Planner{Runner: first.Runner, Providers: map[string]*providers.Provider{}, Written: map[string]string{}, shared: true}
	host.Runner.TempDir, host.Runner.Dir, host.Subjects.Secrets = temp, filepath.Join(temp, "root"), first.Subjects.Secrets
	if os.Mkdir(host.Runner.Dir, 0o700) != nil {
		return
	}
	for _, job := range jobs {
		maps.Copy(host.Providers, job.planner.Providers)
		maps.Copy(host.Written, job.planner.Written)
	}
	for _, installed := range host.Providers {
		defer installed.Pool.Retire(host.Runner.Dir)
	}
	host.plan(ctx, jobs)
	debuglog.From(ctx).Debug("batch planned", "size", len(jobs), "preview", true, "duration", time.Since(began), "units", Names(jobs))
}
