// Package cli is stackgate's command line: commands, help, output and exit codes.
package cli

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/gate/flags"
	"github.com/stackgate/stackgate/report"
)

// The exit codes.
const (
	exitPass  = 0
	exitFail  = 1
	exitError = 2
)

// System is the process around a run.
type System struct {
	// WorkDir is absolute.
	WorkDir        string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Version        string
}

// app is one invocation.
type app struct {
	System
	options flags.Values
	stdout  *checkedWriter
	code    int
}

// Run runs one command and returns its exit code.
func Run(ctx context.Context, args []string, system System) (code int) {
	a := &app{System: system, stdout: &checkedWriter{w: system.Stdout}}
	a.options.Options = gate.Options{Dir: system.WorkDir, Env: system.Env, Stdin: system.Stdin, Secrets: &result.Secrets{}}
	a.options.Log = func(line string) { _, _ = fmt.Fprintln(system.Stderr, report.Plain(line)) }
	defer func() {
		if cause := recover(); cause != nil {
			a.complain(result.Errorf(result.Position{}, "Internal error", "This is a bug in stackgate; please report it. %v\n%s", cause, debug.Stack()))
			code = exitError
		}
	}()

	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.stdout)
	root.SetErr(system.Stderr)
	if command, err := root.ExecuteContextC(ctx); err != nil && a.stdout.err == nil {
		a.misused(command, args, err)
	}
	if a.stdout.err != nil {
		a.complain(result.Errorf(result.Position{}, "Cannot write the output", "%v.", a.stdout.err))
	}
	return a.code
}

const about = `stackgate plans Terraform Stacks, plain root modules and saved plans, and judges
them with Rego policies. It never passes what it did not check.

Exit codes: 0 passed, 1 a finding blocks, 2 something could not be checked.`

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "stackgate",
		Long:          about,
		Version:       a.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		// A script whose command got lost must not look like a pass.
		RunE: func(command *cobra.Command, _ []string) error {
			command.SetOut(a.Stderr)
			a.code = exitError
			return command.Help()
		},
	}
	root.SetVersionTemplate("stackgate {{.Version}}\n")
	root.SetUsageFunc(writeUsage)
	root.SetFlagErrorFunc(explainFlagError)
	groups := []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Judge", []*cobra.Command{a.checkCommand(), a.fixCommand(), a.auditCommand(), a.queryCommand(), a.validateCommand(), a.waiveCommand()}},
		{"Write policies", []*cobra.Command{a.inspectCommand(), a.explainCommand(), a.testCommand(), a.rulesCommand()}},
		{"Run in CI", []*cobra.Command{a.initCommand(), a.listCommand(), a.mergeCommand(), a.actionCommand()}},
	}
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			command.Flags().SortFlags = false
			addCompletions(command)
			root.AddCommand(command)
		}
	}
	return root
}
