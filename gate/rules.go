package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/policy"
)

// Rules lists the active policies, those of particular targets too. The result holds any problems.
func Rules(ctx context.Context, o Options) ([]policy.Rule, *result.Result) {
	return produce(ctx, o, func(r *run, ctx context.Context) []policy.Rule {
		l := r.newLibrary()
		l.lenient = true
		var rules []policy.Rule
		for _, target := range append([]settings.Target{{}}, r.settings.Targets...) {
			if set := l.load(ctx, target.Policies); set != nil {
				rules = append(rules, set.Rules()...)
			}
		}
		slices.SortStableFunc(rules, func(a, b policy.Rule) int { return strings.Compare(a.Name, b.Name) })
		return slices.CompactFunc(rules, func(a, b policy.Rule) bool { return a.Name == b.Name && a.File == b.File && a.Kind == b.Kind })
	})
}

// Test runs the policies' test_ rules. The report is nil if the result has errors.
func Test(ctx context.Context, o Options, which policy.TestOptions) (*policy.TestReport, *result.Result) {
	return produce(ctx, o, func(r *run, ctx context.Context) *policy.TestReport {
		l := r.newLibrary()
		sources := r.Policies
		if len(sources) == 0 {
			sources = []string{defaultPolicies}
		}
		options, ok := l.options(ctx, sources)
		if !ok {
			return nil
		}
		options.Rules, options.Print = nil, nil
		report, diags := policy.Test(ctx, options, which)
		if !r.note(diags...) {
			return nil
		}
		for i := range report.Tests {
			test := &report.Tests[i]
			test.Message = r.redactor.Text(test.Message)
			for n, line := range test.Output {
				test.Output[n] = r.redactor.Text(line)
			}
		}
		return report
	})
}
