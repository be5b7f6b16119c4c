package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/policy"
)

// What Rules and Test take and return.
type (
	// Rule is an active policy.
	Rule = policy.Rule
	// TestOptions chooses the tests.
	TestOptions = policy.TestOptions
	// TestReport is how they ended.
	TestReport = policy.TestReport
	// TestStatus is how one of them ended.
	TestStatus = policy.TestStatus
)

// How a test can end.
const (
	TestPassed  = policy.TestPassed
	TestFailed  = policy.TestFailed
	TestErrored = policy.TestErrored
	TestSkipped = policy.TestSkipped
)

// InputSchema returns the JSON Schema of what a policy of one kind sees: resource, provider, module or deployment.
func InputSchema(kind string) ([]byte, error) { return policy.InputSchema(policy.Kind(kind)) }

// Rules lists the active policies, those of particular targets too. The result holds any problems.
func Rules(ctx context.Context, o Options) ([]Rule, *result.Result) {
	return execute(ctx, o, func(ctx context.Context, in inputs) (rules []Rule, _ verdict.Draft) {
		l := newLibrary(in)
		l.lenient = true
		sets, diags := l.loadEvery(ctx)
		for _, set := range sets {
			rules = append(rules, set.Rules()...)
		}
		slices.SortStableFunc(rules, func(a, b Rule) int { return strings.Compare(a.Name, b.Name) })
		rules = slices.CompactFunc(rules, func(a, b Rule) bool { return a.Name == b.Name && a.File == b.File && a.Kind == b.Kind })
		return rules, verdict.Problems(diags...)
	})
}

// Test runs the policies' tests, and previews the fixtures in their testdata folders, or in Options.Paths if
// that is set. The report is nil if they could not run, and the result says why.
func Test(ctx context.Context, o Options, which TestOptions) (*TestReport, *result.Result) {
	return execute(ctx, o, func(ctx context.Context, in inputs) (*TestReport, verdict.Draft) {
		if len(in.Policies) == 0 {
			in.Policies = in.project.DefaultSources()
		}
		options, diags := newLibrary(in).options(ctx, in.Policies)
		if result.HasErrors(diags) {
			return nil, verdict.Problems(diags...)
		}
		options.Rules, options.Print = nil, nil
		fixtures, problems := testFixtures(ctx, in, which.Run)
		if diags = append(diags, problems...); result.HasErrors(diags) {
			return nil, verdict.Problems(diags...)
		}
		which.AllowNone = which.AllowNone || len(fixtures) > 0
		tests, problems := policy.Test(ctx, options, which)
		if diags = append(diags, problems...); result.HasErrors(diags) {
			return nil, verdict.Problems(diags...)
		}
		tests.Tests = append(tests.Tests, fixtures...)
		for i := range tests.Tests {
			test := &tests.Tests[i]
			test.Message = in.redactor.Text(test.Message)
			for n, line := range test.Output {
				test.Output[n] = in.redactor.Text(line)
			}
		}
		return tests, verdict.Problems(diags...)
	})
}
