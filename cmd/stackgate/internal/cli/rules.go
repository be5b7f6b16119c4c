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
	var filter ruleFilter
	command := &cobra.Command{
		Use:   "rules [NAME]",
		Short: "List the active policies, or explain one",
		Example: `  stackgate rules --policy builtin
  stackgate rules aws_ebs_volume_encrypted --policy builtin
  stackgate rules CKV_AWS_3
  stackgate rules --provider aws --severity critical,high
  stackgate rules --schema resource > resource.json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRules,
		RunE: func(command *cobra.Command, args []string) error {
			if schema != "" {
				document, err := gate.InputSchema(schema)
				a.print(string(document))
				return err
			}
			if err := filter.check(); err != nil {
				return err
			}
			rules, outcome := gate.Rules(command.Context(), a.options.Options)
			if a.settle(outcome) {
				a.showRules(slices.DeleteFunc(rules, filter.excludes), args)
			}
			return nil
		},
	}
	a.options.Bind(command.Flags(), slices.Concat(policyFlags, []string{"timeout", "log-level", "output"})...)
	a.textOrJSON(command)
	command.Flags().Var(choice.New(&schema, "resource", "provider", "module", "deployment"), "schema",
		"print the JSON Schema of the input of one `KIND`: resource, provider, module or deployment")
	command.Flags().StringSliceVar(&filter.severities, "severity", nil, "list only the rules of these `SEVERITIES`: critical, high, medium or low")
	command.Flags().StringSliceVar(&filter.providers, "provider", nil, "list only the rules for these `PROVIDERS`, such as aws or azurerm")
	return command
}

// ruleFilter is the flags that narrow the list of rules.
type ruleFilter struct{ severities, providers []string }

func (f *ruleFilter) check() error {
	for _, severity := range f.severities {
		if !slices.Contains([]result.RuleSeverity{result.Critical, result.High, result.Medium, result.Low}, result.RuleSeverity(strings.ToLower(severity))) {
			return fmt.Errorf("invalid --severity %q: choose from critical, high, medium and low", severity)
		}
	}
	return nil
}

func (f *ruleFilter) excludes(rule gate.Rule) bool {
	// A rule is for the providers whose types it names, and for the one that its name begins with.
	isFor := func(provider string) bool {
		prefix := strings.ToLower(provider) + "_"
		return slices.ContainsFunc(append([]string{rule.Name}, rule.Types...), func(name string) bool { return strings.HasPrefix(name+"_", prefix) })
	}
	return len(f.severities) > 0 && !containsFold(f.severities, string(rule.Severity)) ||
		len(f.providers) > 0 && !slices.ContainsFunc(f.providers, isFor)
}

func containsFold(list []string, wanted string) bool {
	return slices.ContainsFunc(list, func(s string) bool { return strings.EqualFold(s, wanted) })
}

func (a *app) showRules(rules []gate.Rule, wanted []string) {
	if len(wanted) > 0 {
		names := ruleNames(rules)
		rules = slices.DeleteFunc(rules, func(rule gate.Rule) bool {
			return rule.Name != wanted[0] && !containsFold(rule.Aliases.List(), wanted[0])
		})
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
		rows := [][]string{{"RULE", "KIND", "LEVEL", "SEVERITY", "TITLE"}}
		for _, rule := range rules {
			rows = append(rows, []string{rule.Name, string(rule.Kind), string(rule.Level), string(rule.Severity), rule.Title})
		}
		if !slices.ContainsFunc(rules, func(rule gate.Rule) bool { return rule.Severity != "" }) {
			for i, row := range rows {
				rows[i] = slices.Delete(row, 3, 4)
			}
		}
		a.print(table(rows))
	}
}

func describeRule(rule gate.Rule) string {
	rows := [][]string{{"kind", string(rule.Kind)}, {"level", string(rule.Level)}}
	if rule.Severity != "" {
		rows = append(rows, []string{"severity", string(rule.Severity)})
	}
	if aliases := rule.Aliases.List(); len(aliases) > 0 {
		rows = append(rows, []string{"aliases", strings.Join(aliases, ", ")})
	}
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
