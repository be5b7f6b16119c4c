package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
)

// configure applies the settings, and lists the rules that stay on.
func (s *Set) configure(settings []RuleSetting) []result.Diagnostic {
	var rules []Rule
	for _, l := range s.languages {
		rules = append(rules, l.Rules()...)
	}
	merged, diags := matchSettings(rules, settings)
	for _, l := range s.languages {
		diags = append(diags, l.Configure(merged)...)
		s.rules = append(s.rules, l.Rules()...)
	}
	slices.SortStableFunc(s.rules, func(a, b Rule) int { return cmp.Compare(a.Name, b.Name) })
	if len(s.rules) == 0 {
		var at result.Position
		if len(settings) > 0 {
			at = settings[len(settings)-1].At
		}
		diags = append(diags, result.Errorf(at, "No policy would run", "No rule is on, so nothing would be checked. Turn one on, or name a policy folder."))
	}
	return diags
}

// matchSettings works out what the settings come to for each rule.
func matchSettings(rules []Rule, settings []RuleSetting) (map[string]RuleSetting, []result.Diagnostic) {
	merged := map[string]RuleSetting{}
	var diags []result.Diagnostic
	for _, setting := range settings {
		names := matching(rules, setting.Name)
		for _, name := range names {
			old := merged[name]
			merged[name] = RuleSetting{Off: setting.Off, Level: cmp.Or(setting.Level, old.Level), OnUnknown: cmp.Or(setting.OnUnknown, old.OnUnknown)}
		}
		if names == nil && !setting.Optional {
			diags = append(diags, result.Errorf(setting.At, "No such rule", "No rule is named %q. %s", setting.Name, suggest.Hint(setting.Name, matching(rules, "*"))))
		}
	}
	return merged, diags
}

// matching names the rules that a pattern fits. If it fits no name, it is tried on the aliases, in any letter case.
func matching(rules []Rule, pattern string) []string {
	source := "^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*") + "$"
	name, alias := regexp.MustCompile(source), regexp.MustCompile("(?i)"+source)
	var byName, byAlias []string
	for _, r := range rules {
		if name.MatchString(r.Name) {
			byName = append(byName, r.Name)
		} else if r.Aliases != nil && slices.ContainsFunc(*r.Aliases, alias.MatchString) {
			byAlias = append(byAlias, r.Name)
		}
	}
	if byName == nil {
		return byAlias
	}
	return byName
}
