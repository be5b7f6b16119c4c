package policy

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/compat"
	"github.com/stackgate/stackgate/policy/internal/hclpolicy"
)

// terraformPolicy is the .policy.hcl files.
type terraformPolicy struct{ *hclpolicy.Set }

func hclConfig(options Options, read compat.Config) hclpolicy.Config {
	config := hclpolicy.Config{
		Sandbox: read.Sandbox, Now: read.Now, WorkDir: options.WorkDir, Inputs: options.Inputs, Env: options.InputEnv,
		Run: options.Run["hcp"], HTTP: options.Allow.HTTPSend, AllowTouched: options.AllowTouched,
	}
	for _, folder := range read.Folders {
		config.Files = append(config.Files, folder.HCL...)
	}
	return config
}

func (l terraformPolicy) Rules() (rules []Rule) {
	for _, p := range l.Policies {
		rule := Rule{Rule: p.Rule, Kind: Kind(p.Kind), Actions: p.Actions(), OnUnknown: p.OnUnknown, File: p.At.File, Line: p.At.Line}
		if p.Kind != hclpolicy.Module && !strings.Contains(p.Pattern, "*") {
			rule.Types = []string{p.Pattern}
		}
		rules = append(rules, rule)
	}
	return rules
}

func (l terraformPolicy) Configure(settings map[string]RuleSetting) []result.Diagnostic {
	l.Policies = slices.DeleteFunc(l.Policies, func(p *hclpolicy.Policy) bool { return settings[p.Name].Off })
	for _, p := range l.Policies {
		p.OnUnknown = settings[p.Name].OnUnknown
		p.SetLevel(settings[p.Name].Level)
	}
	return nil
}
