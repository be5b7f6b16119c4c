package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/choice"
	"github.com/stackgate/stackgate/report"
)

func (a *app) listCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "Print the targets and deployments that check would plan",
		Long: `Print the targets and deployments that check would plan with the same flags.
With --format json that is a GitHub Actions matrix: give each entry's shard to check --shard.`,
		Example: `  stackgate list --changed-since origin/main
  stackgate list --format json --shards 8`,
		ValidArgsFunction: directories,
		Run: func(command *cobra.Command, args []string) {
			a.options.Paths = args
			matrix, outcome := gate.List(command.Context(), a.options.Options, a.options.Shards)
			switch a.complain(outcome.Diagnostics...); {
			case a.code != exitPass && a.wantsText():
			case a.code != exitPass:
				// An empty matrix would read as nothing to check.
				a.render(outcome)
			case a.wantsText():
				a.print(listing(matrix))
			default:
				a.printJSON(matrix, "")
			}
		},
	}
	a.options.Bind(command.Flags(), slices.Concat(selectionFlags, []string{"shards", "shard"}, policyFlags, []string{"plan", "var-file", "state", "terragrunt", "timeout", "log-level", "output"})...)
	a.textOrJSON(command)
	return command
}

func (a *app) textOrJSON(command *cobra.Command) {
	command.Flags().Var(choice.New(&a.options.Format, report.Text, report.JSON), "format", "print as `text|json` (default: text)")
}

func listing(matrix gate.Matrix) string {
	var rows [][]string
	for _, entry := range matrix.Include {
		for _, part := range entry.Parts {
			rows = append(rows, []string{part.Target, part.Deployment})
		}
	}
	return table(rows)
}

// table lines up cells, which may come from users' files.
func table(rows [][]string) string {
	var aligned, trimmed strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = report.Plain(cell)
		}
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // A strings.Builder does not fail.
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
