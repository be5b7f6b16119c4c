package engine

import (
	"context"
	"time"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Engine plans targets. It is safe for concurrent use.
type Engine struct {
	options   Options
	finder    *terraform.Finder
	installer *providers.Installer
	// started is what plantimestamp gives in a stack.
	started time.Time
}

// New makes an engine, which must be closed.
func New(options Options) *Engine {
	if options.Secrets == nil {
		options.Secrets = &result.Secrets{}
	}
	return &Engine{
		options: options, finder: &terraform.Finder{Name: options.Terraform, Env: options.Env},
		installer: providers.NewInstaller(options.Env), started: time.Now(),
	}
}

// Plan plans one target. Whatever goes wrong is among the plan's diagnostics.
func (e *Engine) Plan(ctx context.Context, target Target) *result.Plan {
	switch {
	case target.Kind == Stack:
		return e.planStack(ctx, target)
	case target.Kind == Root && target.Preview:
		return e.previewRoot(ctx, target)
	case target.Kind == Root:
		return e.planRoot(ctx, target)
	case target.Kind == SavedPlan:
		return e.planSaved(ctx, target)
	case target.Kind == Query:
		return e.planQuery(ctx, target)
	}
	return &result.Plan{Target: target.Dir, Diagnostics: []result.Diagnostic{
		result.Errorf(result.Position{}, "Unknown kind of target", "%q cannot be planned.", target.Kind),
	}}
}

// Close stops the providers that are kept running between plans.
func (e *Engine) Close() error {
	e.installer.Close()
	return nil
}

// path makes one of the target's paths absolute.
func (t Target) path(name string) string { return fspath.Abs(t.WorkDir, name) }

func (t Target) loader(openTofu bool) *config.Loader {
	return &config.Loader{WorkDir: t.WorkDir, Repository: t.Repository, OpenTofu: openTofu}
}

func (t Target) report(unit result.Unit) {
	if t.Progress != nil {
		t.Progress(unit)
	}
}

// firstError gives an errored unit its reason. It is empty if there is no error.
func firstError(diags []result.Diagnostic) string {
	for _, d := range diags {
		if d.Severity == result.SeverityError {
			return d.Summary
		}
	}
	return ""
}
