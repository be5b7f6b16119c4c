package gate

import (
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/suggest"
	"github.com/stackgate/stackgate/policy"
)

// Explanation shows how a rule came to its answer in one deployment.
type Explanation struct {
	Target, Deployment, Text string
}

// Explain plans the targets and traces one rule for the subjects with an address. The result holds any problems.
func Explain(ctx context.Context, o Options, rule, address string) ([]Explanation, *result.Result) {
	return execute(ctx, o, func(ctx context.Context, in inputs) (explanations []Explanation, _ verdict.Draft) {
		policies := newLibrary(in)
		s, diags := work.Select(ctx, request(in, policies))
		if s == nil {
			return nil, verdict.Problems(diags...)
		}
		sets, needs, problems := policies.loadFor(ctx, s.Items)
		if diags = append(diags, problems...); result.HasErrors(problems) {
			return nil, verdict.Problems(diags...)
		}
		items, problems := withRule(s.Items, sets, rule)
		plans, draft := keepPlans(ctx, in, items, needs)
		draft.Note(append(diags, problems...)...)
		var addresses []string
		for i, item := range items {
			for _, d := range plans[i] {
				trace, err := sets[item].Explain(ctx, d, rule, address)
				if err != nil {
					draft.Note(result.Errorf(nowhere, "Cannot explain", "%v.", err))
				} else if trace != "" {
					explanations = append(explanations, Explanation{d.Context.Target, d.Context.Deployment, in.redactor.Text(trace, address, rule)})
				}
				for _, resource := range d.Input().Resources {
					addresses = append(addresses, resource.Address)
				}
			}
		}
		if len(explanations) == 0 && !draft.Failed() {
			slices.Sort(addresses)
			draft.Note(result.Errorf(nowhere, "No such subject", "Nothing that %s looks at has the address %s. %s", rule, address, suggest.Hint(address, slices.Compact(addresses))))
		}
		return explanations, draft
	})
}

func withRule(items []*work.Item, sets map[*work.Item]*policy.Set, name string) ([]*work.Item, []result.Diagnostic) {
	var names []string
	items = slices.DeleteFunc(items, func(item *work.Item) bool {
		found := false
		for _, rule := range sets[item].Rules() {
			names, found = append(names, rule.Name), found || rule.Name == name
		}
		return !found
	})
	if len(items) == 0 {
		slices.Sort(names)
		return nil, []result.Diagnostic{result.Errorf(nowhere, "No such rule", "No active rule is called %q. %s", name, suggest.Hint(name, slices.Compact(names)))}
	}
	return items, nil
}
