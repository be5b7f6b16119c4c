package engine

import (
	"time"

	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// Deployments names a stack's deployments. It reads only the deployment files.
func Deployments(target Target) ([]string, []result.Diagnostic) {
	names, diags := stack.Deployments(target.loader(false), target.path(target.Dir))
	return names, hclfile.Diagnostics(diags)
}

// Validate finds what is wrong with a target without Terraform or the network.
// Each deployment of a stack is evaluated as if every output were unknown.
// secrets receives the values that its diagnostics must not show.
func Validate(target Target, secrets *result.Secrets) []result.Diagnostic {
	loader, dir := target.loader(false), target.path(target.Dir)
	if target.Kind != Stack {
		_, diags := loader.Tree(dir, nil)
		return hclfile.Diagnostics(diags)
	}
	loaded, problems := stack.Load(loader, dir, nil)
	diags := hclfile.Diagnostics(problems)
	if loaded == nil {
		return diags
	}
	for _, name := range loaded.Deployments() {
		run := loaded.Deploy(stack.Options{
			Context: &result.Context{Target: target.Dir, Deployment: name}, Secrets: secrets,
			Functions: target.functions(time.Time{}), AllowUnset: true, HasState: true,
		})
		run.FinishUnplanned()
		for _, d := range run.Diagnostics() {
			if d.Severity != result.SeverityNote {
				d.Deployment = name
				diags = append(diags, d)
			}
		}
	}
	return diags
}
