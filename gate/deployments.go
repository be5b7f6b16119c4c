package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/process"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/policy"
)

// learnDeploymentSecrets covers the deployments that this run does not plan too.
func learnDeploymentSecrets(in inputs) {
	for d := range in.project.Settings.Deployments() {
		for _, source := range d.EnvFrom {
			in.Secrets.Add(process.Getenv(in.Env, source))
		}
		for name, value := range d.Env {
			in.redactor.Learn(name, value)
		}
	}
}

// sharedState refuses the plan of a deployment whose state is also another's. An empty state is nobody's.
func sharedState(item *work.Item, plan *result.Plan) []result.Diagnostic {
	// What --destroy only assumes to exist has unknown values.
	inState := func(r *result.Resource) bool {
		return r.Action != result.Create && !r.Importing && len(r.BeforeUnknown) == 0
	}
	if item.SharesState == nil || !slices.ContainsFunc(plan.Deployments, func(d *result.Deployment) bool {
		return slices.ContainsFunc(d.Input().Resources, inState)
	}) {
		return nil
	}
	return item.SharesState()
}

// blockUnknowns is for a deployment that a pull request adds, which only a preview has seen.
func blockUnknowns(findings []result.Finding) {
	for i := range findings {
		findings[i].OnUnknown = result.UnknownBlocks
	}
}

// withoutAdded keeps a pull request from earning a waiver by its choice of a deployment's name.
func withoutAdded(waivers []settings.Waiver, items []*work.Item) []settings.Waiver {
	added := settings.Parts{}
	for _, item := range items {
		if item.Added {
			added[[2]string{item.Dir, item.Deployment}] = true
		}
	}
	waivers = slices.Clone(waivers)
	for i := range waivers {
		waivers[i].Unnamed = &added
	}
	return waivers
}

// loadWith is load for a target or deployment with rule blocks of its own.
// Unlike the run's, these may turn off every rule, since other units are still judged.
func (l *library) loadWith(ctx context.Context, policies []string, rules []settings.Rule) (*policy.Set, []result.Diagnostic) {
	set, diags := l.withRules(rules).load(ctx, policies)
	errs := slices.DeleteFunc(slices.Clone(diags), func(d result.Diagnostic) bool { return d.Severity != result.SeverityError })
	if len(rules) == 0 || len(errs) != 1 || errs[0].Summary != "No policy would run" {
		return set, diags
	}
	if set, diags = l.load(ctx, policies); set == nil {
		return nil, diags
	}
	return &policy.Set{}, append(slices.Clone(diags), result.Warningf(rules[len(rules)-1].At, "Every rule is off",
		"What this block applies to is planned, but no policy judges it."))
}

// withRules is the library as a target or deployment with rule blocks of its own sees it.
func (l *library) withRules(own []settings.Rule) *library {
	if len(own) == 0 {
		return l
	}
	key := ""
	for _, rule := range own {
		key += fmt.Sprintf("%q %t %s %s\n", rule.Name, rule.Enabled == nil || *rule.Enabled, rule.Level, rule.OnUnknown)
	}
	if l.variants == nil {
		l.variants = map[string]*library{}
	}
	if l.variants[key] == nil {
		variant, p := *l, *l.in.project
		p.Settings.Rules = slices.Concat(p.Settings.Rules, own)
		variant.in.project, variant.sets, variant.variants = &p, map[string]loaded[*policy.Set]{}, nil
		l.variants[key] = &variant
	}
	return l.variants[key]
}

// loadOwnRules finds the mistakes in the rule blocks of targets and deployments.
func (l *library) loadOwnRules(ctx context.Context) (diags []result.Diagnostic) {
	for _, target := range l.in.project.Settings.Targets {
		for _, name := range append(target.Names(), "") {
			if rules := target.In(name).Rules; len(rules) > 0 {
				_, problems := l.loadWith(ctx, target.Policies, rules)
				diags = append(diags, problems...)
			}
		}
	}
	return diags
}

func logNames(item *work.Item) []any {
	if item.Deployment == "" {
		return []any{"target", item.Dir}
	}
	return []any{"target", item.Dir, "deployment", item.Deployment}
}
