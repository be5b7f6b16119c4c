package cli

import (
	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/gate"
)

func (a *app) auditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Judge what exists, and report what was changed outside Terraform",
		Long: `Refresh the state of every target at or below each PATH (default .), and judge
each resource in it. No finding is excused as existing. What was changed or
deleted outside Terraform is a finding of the rule drift, which is advisory
unless a rule block says otherwise. No lock is taken, and no state is written.

Exit codes: 0 passed, 1 a finding blocks, 2 something could not be checked,
as when a target has no state.`,
		Example: `  stackgate audit
  stackgate audit --state states stacks/shop
  stackgate audit --format json --output audit.json`,
		ValidArgsFunction: directories,
		Run:               a.judging(gate.Audit),
	}
	a.options.Bind(command.Flags())
	// They are still parsed, so that the run can say why it refuses or ignores them.
	for _, name := range []string{"plan", "destroy", "preview", "facts", "base", "approved", "block-existing", "allow-touched", "show-values"} {
		command.Flags().Lookup(name).Hidden = true
	}
	return command
}
