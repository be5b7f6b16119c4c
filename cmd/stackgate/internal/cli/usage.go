package cli

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/gate/flags"
	"github.com/stackgate/stackgate/internal/suggest"
)

func explainFlagError(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	if shorthands := unknown.GetSpecifiedShortnames(); shorthands != "" {
		// What follows the name may be a secret, as in Terraform's -var=password=x.
		name, _, _ := strings.Cut(shorthands, "=")
		return errors.New("there is no flag -" + name + ". Flags start with two dashes. " + suggest.Hint("--"+name, names))
	}
	name := "--" + unknown.GetSpecifiedName()
	return errors.New(command.Name() + " has no flag " + name + ". " + suggest.Hint(name, names))
}

// misused reports a bad command line, in the format that it asked for.
func (a *app) misused(command *cobra.Command, args []string, err error) {
	problem := result.Errorf(result.Position{}, "Invalid command line", "%s\nSee %s --help.", strings.TrimSpace(err.Error()), command.CommandPath())
	a.complain(problem)

	// Parsing stopped at the mistake, which may come before these two.
	var asked flags.Values
	lenient := pflag.NewFlagSet("", pflag.ContinueOnError)
	lenient.ParseErrorsAllowlist.UnknownFlags = true
	lenient.SetOutput(io.Discard)
	asked.Bind(lenient, "format", "output")
	_ = lenient.Parse(args)
	if slices.Contains([]string{"check", "audit", "query", "merge", "validate"}, command.Name()) && asked.Format != "" && asked.Format != "text" {
		a.options.Format, a.options.Output = asked.Format, asked.Output
		a.render(gate.Amend(a.options.Options, nil, gate.Amendment{Diagnostics: []result.Diagnostic{problem}}))
	}
}

// addCompletions tells the shell what each flag takes, from its usage line.
func addCompletions(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		complete := cobra.NoFileCompletions
		value, isChoice := flag.Value.(interface{ Words() []string })
		switch placeholder, _ := pflag.UnquoteUsage(flag); {
		case isChoice:
			complete = cobra.FixedCompletions(value.Words(), cobra.ShellCompDirectiveNoFileComp)
		case placeholder == "DIR":
			complete = directories
		case placeholder == "FILE", placeholder == "PATH":
			return
		}
		// The flag exists, and this is its only registration.
		_ = command.RegisterFlagCompletionFunc(flag.Name, complete)
	})
}

var directories = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// writeUsage is cobra's usage text, with the flags wrapped to fit a terminal.
func writeUsage(command *cobra.Command) error {
	const width = 100
	var standard strings.Builder
	out, usage := command.OutOrStderr(), (&cobra.Command{}).UsageFunc()
	command.SetOut(&standard)
	defer command.SetOut(out)
	if err := usage(command); err != nil {
		return err
	}
	local := command.LocalFlags()
	wrapped := strings.ReplaceAll(local.FlagUsagesWrapped(width), "[=true|false]", strings.Repeat(" ", len("[=true|false]")))
	_, err := io.WriteString(out, strings.Replace(standard.String(), local.FlagUsages(), wrapped, 1))
	return err
}
