package gate

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy"
)

// Inspect plans the targets and writes each subject to w as a line of JSON.
func Inspect(ctx context.Context, o Options, w io.Writer) *result.Result {
	return execute(ctx, o, func(r *run, ctx context.Context) {
		s := r.selectJobs(ctx)
		if s == nil {
			return
		}
		jobs := jobsOf(r.Shard.of(parts(s.jobs)))
		plans := r.keepPlans(ctx, jobs, result.Needs{Referrers: true})
		buffered := bufio.NewWriter(w)
		var err error
		for _, j := range jobs {
			for _, d := range plans[j] {
				if err == nil && ctx.Err() == nil {
					err = r.writeSubjects(buffered, d)
				}
			}
		}
		if err = errors.Join(err, buffered.Flush()); err != nil {
			r.errorf("Cannot write the subjects", "%v.", err)
		}
	})
}

// keepPlans plans everything before anything is shown, so that every secret is known by then.
func (r *run) keepPlans(ctx context.Context, jobs []*job, needs result.Needs) map[*job][]*result.Deployment {
	var mu sync.Mutex
	plans := map[*job][]*result.Deployment{}
	r.planAll(ctx, jobs, needs, func(j *job, plan *result.Plan) {
		mu.Lock()
		defer mu.Unlock()
		plans[j] = plan.Deployments
	})
	return plans
}

func (r *run) writeSubjects(w io.Writer, d *result.Deployment) error {
	shown, err := r.redactor.Deployment(d)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	write := func(kind policy.Kind, input any) {
		if err == nil {
			err = encoder.Encode(struct {
				Kind  policy.Kind `json:"kind"`
				Input any         `json:"input"`
			}{kind, input})
		}
	}
	for _, provider := range shown.Providers {
		write(policy.Provider, provider)
	}
	for _, module := range shown.Modules {
		write(policy.Module, module)
	}
	for _, u := range shown.Units {
		for _, module := range u.Modules {
			write(policy.Module, module)
		}
		for _, resource := range u.Resources {
			write(policy.Resource, resource)
		}
	}
	write(policy.Deployment, shown.Input())
	return err
}
