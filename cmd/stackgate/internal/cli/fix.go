package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/report"
)

func (a *app) fixCommand() *cobra.Command {
	var dryRun bool
	command := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Apply the fixes that check offers, and check again",
		Long: `Check as check does, make each fix where its value is written, and check again.
An edit that makes the plan fail, or replace or delete a resource that exists, is undone.

Exit codes are those of the last check.`,
		Example: `  stackgate fix --dry-run
  stackgate fix --preview live/shop`,
		ValidArgsFunction: directories,
		Run: func(command *cobra.Command, args []string) {
			if !dryRun {
				a.judging(gate.Fix)(command, args)
				return
			}
			a.options.Paths = args
			stop := a.showProgress()
			diff, outcome, _ := gate.Diff(command.Context(), a.options.Options) // The result has the error too.
			stop()
			a.print(diff)
			a.settle(outcome)
			_, _ = fmt.Fprintln(a.Stderr, report.Headline(outcome))
		},
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "print the fixes as a unified diff, and write nothing")
	a.options.Bind(command.Flags())
	return command
}
