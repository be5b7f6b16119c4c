package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/choice"
	"github.com/stackgate/stackgate/internal/suggest"
)

func (a *app) rulesCommand() *cobra.Command {
	var schema string
	command := &cobra.Command{
		Use:   "rules [NAME]",
		Short: "List the active policies, or explain one",
		Example: `  stackgate rules --policy builtin
  stackgate rules aws_ebs_volume_encrypted --policy builtin
  stackgate rules --schema resource > resource.json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRules,
		RunE: func(command *cobra.Command, args []string) error {
			if schema != "" {
				document, err := gate.InputSchema(schema)
				a.print(string(document))
				return err
			}
			rules, outcome := gate.Rules(command.Context(), a.options.Options)
			if a.settle(outcome) {
				a.showRules(rules, args)
			}
			return nil
		},
	}
	a.options.Bind(command.Flags(), slices.Concat(policyFlags, []string{"timeout", "log-level", "output"})...)
	a.textOrJSON(command)
	command.Flags().Var(choice.New(&schema, "resource", "provider", "module", "deployment"), "schema",
		"print the JSON Schema of the input of one `KIND`: resource, provider, module or deployment")
	return command
}

func (a *app) showRules(rules []gate.Rule, wanted []string) {
	if len(wanted) > 0 {
		names := ruleNames(rules)
		rules = slices.DeleteFunc(rules, func(rule gate.Rule) bool { return rule.Name != wanted[0] })
		if len(rules) == 0 {
			a.complain(result.Errorf(result.Position{}, "No such rule", "No active rule is called %q. %s", wanted[0], suggest.Hint(wanted[0], names)))
			return
		}
	}
	switch {
	case !a.wantsText():
		a.printJSON(rules, "  ")
	case len(wanted) > 0:
		var pages []string
		for _, rule := range rules {
			pages = append(pages, describeRule(rule))
		}
		a.print(strings.Join(pages, "\n"))
	default:
		rows := [][]string{{"RULE", "KIND", "LEVEL", "TITLE"}}
		for _, rule := range rules {
			rows = append(rows, []string{rule.Name, string(rule.Kind), string(rule.Level), rule.Title})
		}
		a.print(table(rows))
	}
}

func describeRule(rule gate.Rule) string {
	rows := [][]string{{"kind", string(rule.Kind)}, {"level", string(rule.Level)}}
	if len(rule.Actions) > 0 {
		rows = append(rows, []string{"actions", strings.ReplaceAll(strings.Trim(fmt.Sprint(rule.Actions), "[]"), " ", ", ")})
	}
	if rule.OnUnknown != "" {
		rows = append(rows, []string{"on unknown", string(rule.OnUnknown)})
	}
	if rule.Builtin {
		rows = append(rows, []string{"source", "built in"})
	} else if rule.File != "" {
		rows = append(rows, []string{"source", fmt.Sprintf("%s:%d", rule.File, rule.Line)})
	}
	page := plainLines(strings.TrimSuffix(rule.Name+": "+rule.Title, ": "), "") + "\n" + plainLines(table(rows), "  ")
	if rule.Description != "" {
		page += "\n" + plainLines(rule.Description, "")
	}
	if rule.Fix != "" {
		page += "\n" + plainLines("Fix: "+rule.Fix, "")
	}
	return page
}

func ruleNames(rules []gate.Rule) []string {
	var names []string
	for _, rule := range rules {
		names = append(names, rule.Name)
	}
	return slices.Compact(names)
}

func (a *app) completeRules(command *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 || gate.ReadSetup(a.options.Options).Fetches {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	rules, _ := gate.Rules(command.Context(), a.options.Options)
	return ruleNames(rules), cobra.ShellCompDirectiveNoFileComp
}
