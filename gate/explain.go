package gate

import (
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Explanation shows how a rule came to its answer in one deployment.
type Explanation struct {
	Target, Deployment, Text string
}

// Explain plans the targets and traces one rule for the subjects with an address.
func Explain(ctx context.Context, o Options, rule, address string) ([]Explanation, *result.Result) {
	return produce(ctx, o, func(r *run, ctx context.Context) []Explanation {
		s := r.selectJobs(ctx)
		if s == nil {
			return nil
		}
		needs, ok := r.newLibrary().loadFor(ctx, s.jobs)
		if !ok {
			return nil
		}
		jobs := r.withRule(s.jobs, rule)
		plans := r.keepPlans(ctx, jobs, needs)
		var explanations []Explanation
		var addresses []string
		for _, j := range jobs {
			for _, d := range plans[j] {
				text, err := j.policies.Explain(ctx, d, rule, address)
				if err != nil {
					r.errorf("Cannot explain", "%v.", err)
				} else if text != "" {
					explanations = append(explanations, Explanation{d.Context.Target, d.Context.Deployment, r.redactor.Text(text, address, rule)})
				}
				for _, resource := range d.Input().Resources {
					addresses = append(addresses, resource.Address)
				}
			}
		}
		if len(explanations) == 0 && !r.failed() {
			slices.Sort(addresses)
			r.errorf("No such subject", "Nothing that %s looks at has the address %s. %s", rule, address, suggest.Hint(address, slices.Compact(addresses)))
		}
		return explanations
	})
}

func (r *run) withRule(jobs []*job, name string) []*job {
	var names []string
	jobs = slices.DeleteFunc(jobs, func(j *job) bool {
		found := false
		for _, rule := range j.policies.Rules() {
			names, found = append(names, rule.Name), found || rule.Name == name
		}
		return !found
	})
	if len(jobs) == 0 {
		slices.Sort(names)
		r.errorf("No such rule", "No active rule is called %q. %s", name, suggest.Hint(name, slices.Compact(names)))
	}
	return jobs
}
