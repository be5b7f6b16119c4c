package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/report"
)

func (a *app) waiveCommand() *cobra.Command {
	var wanted gate.WaiveOptions
	command := &cobra.Command{
		Use:   "waive RESULT.json... | --from-comments [PATH...]",
		Short: "Add waivers to the settings, for a result's findings or other scanners' comments",
		Long: `Add a waiver to the settings for each blocking finding in a JSON result. Each
names the rule, the place and the message, so that it covers nothing else.

With --from-comments, convert the checkov:skip, trivy:ignore and tfsec:ignore
comments of the targets at or below each PATH (default .), and list those that
have no rule here. The rest of the settings file stays as it is.`,
		Example: `  stackgate audit --format json --output today.json
  stackgate waive today.json --reason "Before the gate" --expires 2099-01-31
  stackgate waive --from-comments --expires 2099-01-31`,
		Run: func(command *cobra.Command, args []string) {
			a.options.Paths = args
			done, outcome := gate.Waive(command.Context(), a.options.Options, wanted)
			switch file := report.Plain(done.File); {
			case !a.settle(outcome):
			case done.Added == 0:
				a.print("There is no waiver to add. " + file + " is unchanged.\n")
			case done.Added == 1:
				a.print("Added 1 waiver to " + file + ".\n")
			default:
				a.print(fmt.Sprintf("Added %d waivers to %s.\n", done.Added, file))
			}
		},
	}
	set := command.Flags()
	set.StringVar(&wanted.Reason, "reason", "", "give the waivers the reason `TEXT`")
	set.StringVar(&wanted.Expires, "expires", "", "let the waivers last until `DATE`, as 2099-01-31")
	set.StringArrayVar(&wanted.Rules, "rule", nil, "waive only the rule `NAME`, which may be an alias or hold *; repeatable")
	set.BoolVar(&wanted.FromComments, "from-comments", false, "convert other scanners' comments")
	a.options.Bind(set, slices.Concat(policyFlags, []string{"timeout", "log-level"})...)
	return command
}
