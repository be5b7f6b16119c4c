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
	var names []string
	for _, l := range s.languages {
		for _, r := range l.Rules() {
			names = append(names, r.Name)
		}
	}
	merged, diags := matchSettings(names, settings)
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
func matchSettings(names []string, settings []RuleSetting) (map[string]RuleSetting, []result.Diagnostic) {
	merged := map[string]RuleSetting{}
	var diags []result.Diagnostic
	for _, setting := range settings {
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(setting.Name, "")), `\*`, ".*") + "$")
		matched := false
		for _, name := range names {
			if pattern.MatchString(name) {
				matched = true
				old := merged[name]
				merged[name] = RuleSetting{Off: setting.Off, Level: cmp.Or(setting.Level, old.Level), OnUnknown: cmp.Or(setting.OnUnknown, old.OnUnknown)}
			}
		}
		if !matched && !setting.Optional {
			diags = append(diags, result.Errorf(setting.At, "No such rule", "No rule is named %q. %s", setting.Name, suggest.Hint(setting.Name, names)))
		}
	}
	return merged, diags
}
