package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/policy"
)

func (a *app) testCommand() *cobra.Command {
	var which policy.TestOptions
	var verbose bool
	command := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run the policies' test_ rules",
		Long: `Run the test_ rules in DIR (default policy).

Exit codes: 0 all passed, 1 a test failed or ended in an error, 2 the tests could not run.`,
		Example:           "  stackgate test --coverage\n  stackgate test policy --run encrypted --verbose",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: directories,
		Run: func(command *cobra.Command, args []string) {
			a.options.Policies = append(a.options.Policies, args...)
			tests, outcome := gate.Test(command.Context(), a.options, which)
			if !a.settle(outcome) {
				if !a.wantsText() {
					a.render(outcome)
				}
				return
			}
			if !tests.Passed() {
				a.code = exitFail
			}
			if a.wantsText() {
				a.print(describeTests(tests, verbose) + describeCoverage(tests) + countTests(tests))
			} else {
				a.printJSON(testsJSON{outcomeOf(tests), tests}, "  ")
			}
		},
	}
	flags := command.Flags()
	flags.StringVar(&which.Run, "run", "", "run only the tests whose names match `REGEXP`")
	flags.BoolVar(&which.Coverage, "coverage", false, "show which lines of the policies the tests reach")
	flags.BoolVarP(&verbose, "verbose", "v", false, "list passing tests too, with what they print")
	a.options.Bind(flags, "policy", "data", "config", "timeout", "output")
	a.textOrJSON(command)
	return command
}

type testsJSON struct {
	Verdict result.Verdict `json:"verdict"`
	*policy.TestReport
}

func outcomeOf(tests *policy.TestReport) result.Verdict {
	if tests.Passed() {
		return result.Pass
	}
	return result.Fail
}

var testLabels = map[policy.TestStatus]string{
	policy.TestPassed: "ok   ", policy.TestFailed: "FAIL ", policy.TestErrored: "ERROR", policy.TestSkipped: "skip ",
}

func describeTests(tests *policy.TestReport, verbose bool) string {
	var b strings.Builder
	for _, test := range tests.Tests {
		if test.Status == policy.TestPassed && !verbose {
			continue
		}
		b.WriteString(plainLines(fmt.Sprintf("%s %s.%s (%s:%d)", testLabels[test.Status], test.Package, test.Name, test.File, test.Line), ""))
		b.WriteString(plainLines(test.Message, "      "))
		for _, line := range test.Output {
			b.WriteString(plainLines("print: "+line, "      "))
		}
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	return b.String()
}

func describeCoverage(tests *policy.TestReport) string {
	if len(tests.Coverage) == 0 {
		return ""
	}
	rows := [][]string{{"FILE", "COVERED", "LINES NOT REACHED"}}
	for _, file := range tests.Coverage {
		var missed []string
		for _, lines := range file.Missed {
			text := strconv.Itoa(lines.First)
			if lines.Last > lines.First {
				text += "-" + strconv.Itoa(lines.Last)
			}
			missed = append(missed, text)
		}
		rows = append(rows, []string{file.File, fmt.Sprintf("%d of %d", file.Covered, file.Lines), strings.Join(missed, ", ")})
	}
	return table(rows) + fmt.Sprintf("Coverage: %.1f%%\n\n", tests.Percent())
}

func countTests(tests *policy.TestReport) string {
	counts := map[policy.TestStatus]int{}
	for _, test := range tests.Tests {
		counts[test.Status]++
	}
	text := fmt.Sprintf("%d passed, %d failed", counts[policy.TestPassed], counts[policy.TestFailed]+counts[policy.TestErrored])
	if skipped := counts[policy.TestSkipped]; skipped > 0 {
		text += fmt.Sprintf(", %d skipped", skipped)
	}
	return text + ".\n"
}
