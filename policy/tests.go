package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/cover"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/compat"
	"github.com/stackgate/stackgate/policy/internal/hclpolicy"
	"github.com/stackgate/stackgate/policy/internal/native"
	"github.com/stackgate/stackgate/policy/internal/regotest"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// Test runs the test_ rules and the mocks of .policytest.hcl files in Options.Dirs.
// The report is nil if any of the
// diagnostics is an error, as it is when there is no test to run.
func Test(ctx context.Context, options Options, test TestOptions) (*TestReport, []result.Diagnostic) {
	filter, err := regexp.Compile(test.Run)
	if err != nil {
		return nil, []result.Diagnostic{result.Errorf(result.Position{}, "Invalid test filter", "%v.", err)}
	}
	r := &testRun{filter: filter}
	if test.Coverage {
		r.cover = cover.New()
	}
	options.Print = r.print
	config, diags := read(options)
	if result.HasErrors(diags) {
		return nil, diags
	}
	files := filesOf(config.Folders)
	// A policy that check would refuse must not look sound here.
	_, problems := native.Load(ctx, config.Sandbox, files, false)
	groups, more := compat.TestGroups(config)
	mocks, rest := hclpolicy.Tests(hclConfig(options, config))
	if diags = slices.Concat(diags, problems, more, rest); result.HasErrors(diags) {
		return nil, diags
	}
	for _, g := range groups {
		diags = append(diags, r.group(ctx, g)...)
	}
	// One policy of a library that does not compile fails its own tests, and hides no others.
	if len(r.report.Tests) == 0 {
		diags = append(diags, r.uncompiled...)
	}
	r.report.Tests = append(r.report.Tests, r.broken...)
	diags = append(diags, r.mocks(ctx, mocks)...)
	if len(r.report.Tests) == 0 && !test.AllowNone && !result.HasErrors(diags) {
		diags = append(diags, result.Errorf(result.Position{}, "No test would run", "A test is a rule whose name begins with test_, or a mock in a .policytest.hcl file, and none was found or chosen."))
	}
	if result.HasErrors(diags) {
		return nil, diags
	}
	slices.SortStableFunc(r.report.Tests, func(a, b TestResult) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	if r.cover != nil {
		r.report.Coverage = coverage(r.cover, files)
	}
	return &r.report, diags
}

type testRun struct {
	filter *regexp.Regexp
	cover  *cover.Cover
	report TestReport
	// broken has the tests of the policies that are compiled apart and do not compile, and uncompiled why.
	broken     []TestResult
	uncompiled []result.Diagnostic

	// A test that had to be left behind may still print.
	mu     sync.Mutex
	output []string
}

func (r *testRun) print(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.output = append(r.output, line)
}

func (r *testRun) printed() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	output := r.output
	r.output = nil
	return output
}

func compile(ctx context.Context, g compat.TestGroup, files []*source.File) (*sandbox.Program, []result.Diagnostic) {
	if source.IsNative(g.Own[0].Module) {
		return native.Compile(ctx, g.Sandbox, files, true)
	}
	return g.Sandbox.Compile(ctx, files, g.Builtins)
}

func (r *testRun) group(ctx context.Context, g compat.TestGroup) []result.Diagnostic {
	tests, files := regotest.Find(g.Own, g.Files)
	if len(tests) == 0 {
		return nil
	}
	program, diags := compile(ctx, g, files)
	if program == nil && g.Wider != nil {
		g.Files, g.Wider = g.Wider, nil
		return r.group(ctx, g)
	}
	if program == nil && g.Apart && len(diags) > 0 {
		why := fmt.Sprintf("%s:%d: %s: %s", diags[0].File, diags[0].Line, diags[0].Summary, diags[0].Detail)
		for _, t := range tests {
			if r.filter.MatchString(t.Package + "." + t.Name) {
				r.broken = append(r.broken, TestResult{Package: t.Package, Name: t.Name, File: t.At.File, Line: t.At.Line, Status: TestErrored, Message: why})
			}
		}
		r.uncompiled = append(r.uncompiled, diags...)
		return nil
	}
	if program == nil {
		return diags
	}
	// A native policy's failing built-in is an error in a check, so it is one in a test.
	strict := slices.ContainsFunc(files, func(f *source.File) bool { return source.IsNative(f.Module) })
	for _, t := range tests {
		if !r.filter.MatchString(t.Package + "." + t.Name) {
			continue
		}
		outcome := TestResult{Package: t.Package, Name: t.Name, File: t.At.File, Line: t.At.Line, Status: TestSkipped}
		if !strings.HasPrefix(t.Name, "todo_") {
			outcome.Status, outcome.Message = status(t.Run(ctx, g.Sandbox, program, strict, r.cover))
			outcome.Output = r.printed()
		}
		if ctx.Err() != nil {
			return []result.Diagnostic{result.Errorf(t.At, "The tests did not finish", "%v", context.Cause(ctx))}
		}
		r.report.Tests = append(r.report.Tests, outcome)
	}
	return diags
}

func (r *testRun) mocks(ctx context.Context, tests []hclpolicy.Test) []result.Diagnostic {
	for _, t := range tests {
		if !r.filter.MatchString(t.Package + "." + t.Name) {
			continue
		}
		outcome := TestResult{Package: t.Package, Name: t.Name, File: t.At.File, Line: t.At.Line}
		if outcome.Status, outcome.Message = status(t.Run(ctx)); ctx.Err() != nil {
			return []result.Diagnostic{result.Errorf(t.At, "The tests did not finish", "%v", context.Cause(ctx))}
		}
		r.report.Tests = append(r.report.Tests, outcome)
	}
	return nil
}

func status(err error) (TestStatus, string) {
	if errors.Is(err, hclpolicy.ErrSkipped) {
		return TestSkipped, ""
	}
	if err == nil {
		return TestPassed, ""
	}
	if _, failed := errors.AsType[regotest.Failure](err); failed {
		return TestFailed, err.Error()
	}
	return TestErrored, err.Error()
}

func coverage(c *cover.Cover, files []*source.File) []FileCoverage {
	var covered []FileCoverage
	for _, f := range files {
		if slices.ContainsFunc(f.Module.Rules, regotest.IsTest) {
			continue
		}
		report := c.Report(map[string]*ast.Module{f.Name: f.Module}).Files[f.Name]
		if report == nil {
			continue
		}
		file := FileCoverage{File: f.Name, Covered: report.CoveredLines, Lines: report.CoveredLines + report.NotCoveredLines}
		for _, missed := range report.NotCovered {
			if n := len(file.Missed) - 1; n >= 0 && missed.Start.Row <= file.Missed[n].Last+1 {
				file.Missed[n].Last = max(file.Missed[n].Last, missed.End.Row)
			} else {
				file.Missed = append(file.Missed, LineRange{missed.Start.Row, missed.End.Row})
			}
		}
		covered = append(covered, file)
	}
	return covered
}
