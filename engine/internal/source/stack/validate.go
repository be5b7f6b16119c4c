package stack

import (
	"time"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// Deployments names a stack's deployments. It reads only the deployment files.
func Deployments(t *source.Target) ([]string, []result.Diagnostic) {
	names, diags := stack.Deployments(t.Loader(false), t.Path(t.Dir))
	return names, hclfile.Diagnostics(diags)
}

// Validate evaluates each deployment as if every output were unknown.
func (Source) Validate(t *source.Target) source.Diagnostics {
	loaded, problems := stack.Load(t.Loader(true), t.Path(t.Dir), nil)
	diags := t.ValidateTwins(hclfile.Diagnostics(problems), loaded.Trees()...)
	if loaded == nil {
		return diags
	}
	for _, name := range loaded.Deployments() {
		run := loaded.Deploy(stack.Options{
			Context: &result.Context{Target: t.Dir, Deployment: name}, Secrets: t.Secrets,
			Functions: t.Functions(time.Time{}), AllowUnset: true, HasState: true,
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
