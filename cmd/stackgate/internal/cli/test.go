package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
)

func (a *app) testCommand() *cobra.Command {
	var which gate.TestOptions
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
			tests, outcome := gate.Test(command.Context(), a.options.Options, which)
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
	a.options.Bind(flags, "policy", "data", "config", "timeout", "log-level", "output")
	a.textOrJSON(command)
	return command
}

type testsJSON struct {
	Verdict result.Verdict `json:"verdict"`
	*gate.TestReport
}

func outcomeOf(tests *gate.TestReport) result.Verdict {
	if tests.Passed() {
		return result.Pass
	}
	return result.Fail
}

var testLabels = map[gate.TestStatus]string{
	gate.TestPassed: "ok   ", gate.TestFailed: "FAIL ", gate.TestErrored: "ERROR", gate.TestSkipped: "skip ",
}

func describeTests(tests *gate.TestReport, verbose bool) string {
	var b strings.Builder
	for _, test := range tests.Tests {
		if test.Status == gate.TestPassed && !verbose {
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

func describeCoverage(tests *gate.TestReport) string {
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

func countTests(tests *gate.TestReport) string {
	counts := map[gate.TestStatus]int{}
	for _, test := range tests.Tests {
		counts[test.Status]++
	}
	text := fmt.Sprintf("%d passed, %d failed", counts[gate.TestPassed], counts[gate.TestFailed]+counts[gate.TestErrored])
	if skipped := counts[gate.TestSkipped]; skipped > 0 {
		text += fmt.Sprintf(", %d skipped", skipped)
	}
	return text + ".\n"
}
