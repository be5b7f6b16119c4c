package gate

import (
	"cmp"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/settings"
)

// ownRules names the rules that no policy makes, and that a rule block may set.
var ownRules = []string{drift.Name, uncheckedVarFile.Name}

// isOwnRule reports whether a rule block's name fits one of them.
func isOwnRule(pattern string) bool {
	return slices.ContainsFunc(ownRules, func(name string) bool { return settings.Match(pattern, name) })
}

// configured applies to one of them the rule blocks that reach a deployment.
func configured(s *settings.Settings, rule result.Rule, target, deployment string) (_ result.Rule, onUnknown result.OnUnknown, on bool) {
	own, on := s.For(target), true
	for _, block := range slices.Concat(s.Rules, own.Rules, own.Deployment(deployment).Rules) {
		if settings.Match(block.Name, rule.Name) {
			on = block.Enabled == nil || *block.Enabled
			rule.Level, onUnknown = cmp.Or(block.Level, rule.Level), cmp.Or(block.OnUnknown, onUnknown)
		}
	}
	return rule, onUnknown, on
}
