package cli

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/report"
)

func (a *app) inspectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "inspect [PATH...]",
		Short: "Plan, then print what policies would see",
		Long: `Plan, then print each subject as a line of JSON: {"kind": "resource", "input": {...}}.
Sensitive and ephemeral values are shown as "(sensitive)". No policy is needed.`,
		Example:           `  stackgate inspect --preview | jq 'select(.input.type == "aws_s3_bucket").input'`,
		ValidArgsFunction: directories,
		Run: func(command *cobra.Command, args []string) {
			a.options.Paths = args
			if !a.outputReachable() {
				return
			}
			// Held back until progress has stopped, since both may go to one terminal.
			var subjects bytes.Buffer
			stop := a.showProgress()
			outcome, _ := gate.Inspect(command.Context(), a.options.Options, &subjects)
			stop()
			if command.Context().Err() == nil {
				a.write(func(w io.Writer) error {
					_, err := subjects.WriteTo(w)
					return err
				})
			}
			a.settle(outcome)
		},
	}
	a.options.Bind(command.Flags(), slices.Concat(planningFlags, selectionFlags, []string{"shard", "config", "output"})...)
	return command
}

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain RULE ADDRESS [PATH...]",
		Short: "Show why one rule gave its answer for one address",
		Long: `Plan the targets, then trace one rule for the subjects that have the address.
The exit code is 0 whatever the rule's answer is, or 2 if it could not be traced.`,
		Example: `  stackgate explain volume_encrypted 'aws_ebs_volume.data["a"]' live/shop --preview`,
		Args:    cobra.MinimumNArgs(2),
		Run: func(command *cobra.Command, args []string) {
			a.options.Paths = args[2:]
			stop := a.showProgress()
			explanations, outcome := gate.Explain(command.Context(), a.options.Options, args[0], args[1])
			stop()
			var b strings.Builder
			for _, e := range explanations {
				if name := report.UnitName(e.Target, e.Deployment, ""); name != "." && name != "" {
					b.WriteString("In " + report.Plain(name) + ":\n")
				}
				b.WriteString(plainLines(e.Text, "") + "\n")
			}
			a.print(b.String())
			a.settle(outcome)
		},
	}
	a.options.Bind(command.Flags(), slices.Concat(policyFlags, planningFlags, []string{"deployment", "base"})...)
	return command
}

// plainLines indents text from users' files, and keeps it from commanding a terminal or runner.
func plainLines(text, indent string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		words := strings.TrimLeft(line, " ")
		b.WriteString(strings.TrimRight(indent+line[:len(line)-len(words)]+report.Plain(strings.TrimRight(words, "\r\n")), " ") + "\n")
	}
	return b.String()
}
