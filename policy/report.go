package policy

import "slices"

// TestOptions says which tests to run, and what to measure.
type TestOptions struct {
	// Run is a regular expression that a test's package.name must match. Empty is all.
	Run      string
	Coverage bool
	// AllowNone makes it no error that there is no test to run, for a caller that has tests of its own.
	AllowNone bool
}

// TestStatus is how a test ended.
type TestStatus string

// The statuses. A test named todo_test_ is skipped, and so is a mock with skip = true.
const (
	TestPassed  TestStatus = "pass"
	TestFailed  TestStatus = "fail"
	TestErrored TestStatus = "error"
	TestSkipped TestStatus = "skip"
)

// TestReport is what running the tests gave.
type TestReport struct {
	Tests []TestResult `json:"tests"`
	// Coverage has the files without tests in them, if it was asked for.
	Coverage []FileCoverage `json:"coverage,omitempty"`
}

// TestResult is the result of one test_ rule, or of one mock.
type TestResult struct {
	Package string     `json:"package"`
	Name    string     `json:"name"`
	File    string     `json:"file"`
	Line    int        `json:"line"`
	Status  TestStatus `json:"status"`
	// Message says what failed.
	Message string `json:"message,omitempty"`
	// Output is what the test printed.
	Output []string `json:"output,omitempty"`
}

// FileCoverage counts the lines of a file that hold a rule's head or an expression.
type FileCoverage struct {
	File    string      `json:"file"`
	Covered int         `json:"covered"`
	Lines   int         `json:"lines"`
	Missed  []LineRange `json:"missed,omitempty"`
}

// LineRange includes both of its ends.
type LineRange struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// Passed reports whether no test failed or ended in an error.
func (r *TestReport) Passed() bool {
	return !slices.ContainsFunc(r.Tests, func(t TestResult) bool { return t.Status == TestFailed || t.Status == TestErrored })
}

// Percent is the share of all lines that the tests covered.
func (r *TestReport) Percent() float64 {
	covered, lines := 0, 0
	for _, f := range r.Coverage {
		covered, lines = covered+f.Covered, lines+f.Lines
	}
	return 100 * float64(covered) / float64(max(lines, 1))
}
