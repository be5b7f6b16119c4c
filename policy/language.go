package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/compat"
	"github.com/stackgate/stackgate/policy/internal/native"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
)

// language is the loaded policies that are written in one way.
type language interface {
	// Rules lists those that are on, which before Configure is all.
	Rules() []Rule
	// Configure takes the settings by rule name. It is called once, before the methods below.
	Configure(map[string]RuleSetting) []result.Diagnostic
	Needs() result.Needs
	// Evaluate fails with native.ErrTooManyFindings past the limit.
	Evaluate(ctx context.Context, d *result.Deployment, limit int) ([]result.Finding, []result.Diagnostic, error)
	Explain(ctx context.Context, d *result.Deployment, rule, address string) (string, error)
}

// nativeRego is the packages under stackgate.
type nativeRego struct {
	*native.Set
	box          *sandbox.Sandbox
	policies     []*native.Policy
	allowTouched bool
}

func (l *nativeRego) Rules() (rules []Rule) {
	for _, p := range l.policies {
		rule := Rule{Rule: p.Rule, Kind: Kind(p.Kind), Actions: p.Actions, OnUnknown: p.OnUnknown, Builtin: p.Builtin, File: p.At.File, Line: p.At.Line}
		if rule.Types = p.Types(); p.OnlyWarns() {
			rule.Level = result.Advisory
		}
		rules = append(rules, rule)
	}
	return rules
}

func (l *nativeRego) Configure(settings map[string]RuleSetting) (diags []result.Diagnostic) {
	l.policies = slices.DeleteFunc(l.policies, func(p *native.Policy) bool { return settings[p.Name].Off })
	for _, p := range l.policies {
		setting := settings[p.Name]
		p.Level, p.OnUnknown = cmp.Or(setting.Level, p.Level), cmp.Or(setting.OnUnknown, p.OnUnknown)
		diags = append(diags, p.MissingData...)
	}
	l.Set = native.NewSet(l.box, l.policies)
	l.AllowTouched = l.allowTouched
	return native.WithoutRepeats(diags)
}

// otherRego is the policies that were written for other tools, each of which sees a whole plan.
type otherRego struct {
	set      *compat.Set
	settings map[string]RuleSetting
}

func (l *otherRego) Rules() (rules []Rule) {
	for _, r := range l.set.Rules() {
		setting := l.settings[r.Name]
		r.Level = cmp.Or(setting.Level, r.Level)
		rules = append(rules, Rule{Rule: r.Rule, Kind: WholePlan, OnUnknown: setting.OnUnknown, File: r.At.File, Line: r.At.Line})
	}
	return rules
}

func (l *otherRego) Configure(settings map[string]RuleSetting) []result.Diagnostic {
	l.settings = settings
	for _, r := range l.set.Rules() {
		if settings[r.Name].Off {
			l.set.TurnOff(r.Name)
		}
	}
	return nil
}

func (l *otherRego) Needs() result.Needs { return result.Needs{Document: len(l.set.Rules()) > 0} }

func (l *otherRego) Evaluate(ctx context.Context, d *result.Deployment, limit int) (findings []result.Finding, diags []result.Diagnostic, err error) {
	for _, unit := range d.Units {
		found, problems := l.set.Evaluate(ctx, d, unit)
		for _, f := range found {
			setting := l.settings[f.Rule]
			f.Level, f.OnUnknown = cmp.Or(setting.Level, f.Level), cmp.Or(setting.OnUnknown, f.OnUnknown)
			findings = append(findings, f)
		}
		if diags = append(diags, problems...); len(findings) > limit {
			return nil, diags, native.ErrTooManyFindings
		}
	}
	return findings, diags, nil
}

func (*otherRego) Explain(_ context.Context, _ *result.Deployment, rule, _ string) (string, error) {
	return "", fmt.Errorf("%s looks at a whole plan, not at one address; call print in it to see what it does", rule)
}
