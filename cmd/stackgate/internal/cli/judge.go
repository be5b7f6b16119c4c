package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
)

// The flags that several commands share. Package flags defines them all.
var (
	policyFlags    = []string{"policy", "data", "namespace", "all-namespaces", "config"}
	planningFlags  = []string{"plan", "var", "var-file", "state", "destroy", "preview", "facts", "terraform", "terragrunt", "parallel", "timeout", "log-level"}
	selectionFlags = []string{"deployment", "changed-since", "base"}
	outputFlags    = []string{"format", "output"}
)

// judging runs a command whose answer is a result.
func (a *app) judging(judge func(context.Context, gate.Options) (*result.Result, error)) func(*cobra.Command, []string) {
	return func(command *cobra.Command, args []string) {
		a.options.Paths = args
		if !a.outputReachable() {
			return
		}
		stop := a.showProgress()
		outcome, _ := judge(command.Context(), a.options.Options) // The result has the error too.
		stop()
		a.render(outcome)
	}
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Plan the targets at or below each PATH, judge them and report",
		Long: `Plan every stack and root module at or below each PATH (default .), judge the
plans with the policies, and report. Your files and state are only read.

Exit codes: 0 passed, 1 a finding blocks, 2 something could not be checked.`,
		Example: `  stackgate check
  stackgate check --preview live/shop          # no credentials needed
  terraform show -json tfplan | stackgate check --plan - .
  stackgate check --changed-since origin/main --base origin/main`,
		ValidArgsFunction: directories,
		Run:               a.judging(gate.Check),
	}
	a.options.Bind(command.Flags())
	return command
}

func (a *app) queryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "query [PATH]",
		Short: "Judge the existing resources that terraform query finds",
		Long: `Run terraform query in PATH (default .), and judge each resource that it finds
with the resource policies, as a create. Each list block needs include_resource = true.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: directories,
		Run:               a.judging(gate.Query),
	}
	a.options.Bind(command.Flags(), slices.Concat(policyFlags, []string{"var", "var-file", "terraform", "timeout", "log-level", "on-unknown"}, outputFlags)...)
	return command
}

func (a *app) mergeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join shard results into one result",
		Long: `Join the JSON results of check --shard into the result that one run would give.
A shard that is missing, repeated, cut short or from another commit is exit 2.`,
		Example: `  stackgate check --shard 1/2 --format json --output 1.json
  stackgate check --shard 2/2 --format json --output 2.json
  stackgate merge 1.json 2.json`,
		Run: a.judging(gate.Merge),
	}
	a.options.Bind(command.Flags(), append([]string{"config", "timeout", "log-level"}, outputFlags...)...)
	return command
}

func (a *app) validateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Load the settings, policies and stack files, without Terraform or network",
		Long: `Load the settings, the policies, and the files of every target at or below each
PATH (default .), and report their mistakes. Nothing is planned or fetched.`,
		ValidArgsFunction: directories,
		Run: func(command *cobra.Command, args []string) {
			if !a.wantsText() {
				a.judging(gate.Validate)(command, args)
				return
			}
			a.options.Paths = args
			if outcome, _ := gate.Validate(command.Context(), a.options.Options); a.settle(outcome) {
				a.print("Valid: the settings, policies and configuration load.\n")
			}
		},
	}
	a.options.Bind(command.Flags(), slices.Concat(policyFlags, []string{"timeout", "log-level"}, outputFlags)...)
	return command
}
