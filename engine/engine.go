package engine

import (
	"context"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/source/query"
	"github.com/stackgate/stackgate/engine/internal/source/root"
	"github.com/stackgate/stackgate/engine/internal/source/saved"
	"github.com/stackgate/stackgate/engine/internal/source/stack"
	"github.com/stackgate/stackgate/engine/internal/source/terragrunt"
	"github.com/stackgate/stackgate/engine/result"
)

// sources is the only place in the engine that knows the kinds of target.
var sources = map[Kind]source.Source{
	Stack:      stack.Source{},
	Root:       root.Source{},
	SavedPlan:  saved.Source{},
	Query:      query.Source{},
	Terragrunt: terragrunt.Source{},
}

// Engine plans targets. It is safe for concurrent use.
type Engine struct{ run *source.Run }

// New makes an engine, which must be closed.
func New(options Options) *Engine {
	return &Engine{source.NewRun(source.Options{
		Terraform: options.Terraform, Env: options.Env, Stdin: options.Stdin, Needs: options.Needs,
		Secrets: options.Secrets, PullRequest: options.PullRequest, Outside: source.Outside(options.Outside),
		Terragrunt: options.Terragrunt, ShowValues: options.ShowValues,
	})}
}

// Plan plans one target. Whatever goes wrong is among the plan's diagnostics.
//
// The plan holds raw values, secrets among them, and so may its diagnostics.
// For a verdict that is safe to show, call gate.Check.
func (e *Engine) Plan(ctx context.Context, target Target) *result.Plan {
	kind := sources[target.Kind]
	if kind == nil {
		return &result.Plan{Target: target.Dir, Diagnostics: []result.Diagnostic{
			result.Errorf(result.Position{}, "Unknown kind of target", "%q cannot be planned.", target.Kind),
		}}
	}
	defer e.run.Begin()()
	t := target.in(e.run)
	if target.Env != nil && !target.Preview {
		// A provider's process has the credentials of whoever started it, so it serves no other target.
		t.Installer = providers.NewInstaller(target.Env)
		defer t.Installer.Close()
	}
	plan := kind.Plan(ctx, t)
	findCredentials(ctx, t, plan)
	return plan
}

// Close stops the providers that are kept running between plans.
func (e *Engine) Close() error {
	e.run.Installer.Close()
	return nil
}

// in is the target as its source sees it: as part of a run, and without its kind.
func (t Target) in(run *source.Run) *source.Target {
	target := &source.Target{
		Run: run, WorkDir: t.WorkDir, Repository: t.Repository, Dir: t.Dir, PlanFile: t.PlanFile,
		Deployments: t.Deployments, StateDir: t.StateDir, BackendConfig: t.BackendConfig,
		Workspace: t.Workspace, Destroy: t.Destroy, Preview: t.Preview, Progress: t.Progress,
		Deployment: t.Deployment, Env: t.Env, Audit: t.Audit, Label: t.Label, Installer: run.Installer,
		Dependencies: t.Dependencies.in(run),
	}
	if t.Env == nil {
		target.Env = run.Env
	}
	for _, facts := range t.Facts {
		target.Facts = append(target.Facts, source.Facts(facts))
	}
	for _, variable := range t.Variables {
		target.Variables = append(target.Variables, source.Variable(variable))
	}
	return target
}
