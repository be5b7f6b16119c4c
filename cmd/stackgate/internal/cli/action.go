package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/action"
	"github.com/stackgate/stackgate/cmd/stackgate/internal/scaffold"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
)

func (a *app) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "action",
		Short:             "Run as the GitHub Action",
		Long:              "Run as the GitHub Action. It takes no flags: each is read from the runner's INPUT_ variable of the same name.",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(command *cobra.Command, _ []string) {
			a.code = action.Run(command.Context(), action.Config{Env: a.Env, WorkDir: a.WorkDir, Stdout: a.stdout, Stderr: a.Stderr, Version: a.Version})
		},
	}
}

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a workflow, a settings file and a first policy with its test",
		Long: "Write a workflow, a settings file and a first policy with its test. Files that exist are kept as they are.\n" +
			"The settings get a deployment block for each environment's var files, and the workflow installs Terragrunt if it is used.",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(command *cobra.Command, _ []string) {
			layout, outcome := gate.FindLayout(command.Context(), a.options.Options)
			if outcome.Verdict == result.Error {
				a.complain(result.Warningf(result.Position{}, "No deployments were proposed", "The settings or the directory could not be read. stackgate validate says why."))
			}
			created, kept, err := scaffold.Write(a.WorkDir, a.Version, layout)
			var b strings.Builder
			for _, name := range created {
				b.WriteString("created " + name + "\n")
			}
			for _, name := range kept {
				b.WriteString("kept    " + name + "\n")
			}
			if err != nil {
				a.complain(result.Errorf(result.Position{}, "Cannot write the files", "%v.", err))
			} else {
				b.WriteString(scaffold.Advice(layout, created))
				b.WriteString("\nNext: stackgate test, then stackgate check --preview.\n")
			}
			a.print(b.String())
		},
	}
}
