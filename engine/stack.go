package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/suggest"
)

// planStack plans the chosen deployments of a stack together, so that they share batches.
func (e *Engine) planStack(ctx context.Context, target Target) *result.Plan {
	return e.inWorkshop(ctx, target, func(w *workshop) {
		deployments := w.startDeployments(ctx)
		var queue []*batch.Job
		for {
			// Earlier deployments go first, so that their providers are done with before others start.
			for _, d := range deployments {
				queue = append(queue, d.advance(ctx)...)
			}
			if len(queue) == 0 {
				break
			}
			slices.SortStableFunc(queue, byDeployment(deployments))
			var taken []*batch.Job
			taken, queue = batch.Take(queue)
			w.planJobs(ctx, taken)
		}
		for _, d := range deployments {
			w.plan.Deployments = append(w.plan.Deployments, d.finish())
		}
	})
}

func byDeployment(deployments []*deployment) func(a, b *batch.Job) int {
	order := map[string]int{}
	for i, d := range deployments {
		order[d.Context.Deployment] = i
	}
	return func(a, b *batch.Job) int { return order[a.Context.Deployment] - order[b.Context.Deployment] }
}

// startDeployments does all that comes before planning. It returns none after an error.
func (w *workshop) startDeployments(ctx context.Context) []*deployment {
	loaded, diags := stack.Load(w.loader, w.target.path(w.target.Dir), w.downloads.Fetcher(ctx))
	if w.clean(diags); loaded == nil {
		return nil
	}
	start := hclfile.Position(loaded.Start())
	chosen, ok := w.choose(loaded.Deployments(), start)
	overrides, diags := w.target.overrides(w.loader)
	if !w.clean(diags) || !ok || !w.checkStateDir(loaded.Deployments()) || !w.install(ctx, loaded.Requirements(), start) {
		return nil
	}
	options := stack.Options{
		Overrides: overrides, Environment: environmentInputs(w.options.Env), Outside: w.outside(ctx),
		Functions: w.target.functions(w.started), Providers: map[string]stack.Installed{}, Secrets: w.options.Secrets,
	}
	for source, p := range w.Providers {
		options.Providers[source] = stack.Installed{
			Version: p.Version, Config: p.Schema.Config(), Functions: func() map[string]function.Function { return p.Functions(ctx) },
		}
	}
	var deployments []*deployment
	for _, name := range chosen {
		if d := w.startDeployment(loaded, name, options); d != nil {
			deployments = append(deployments, d)
		}
	}
	return deployments
}

func (w *workshop) choose(declared []string, at result.Position) (chosen []string, ok bool) {
	ok = true
	for _, name := range w.target.Deployments {
		if !slices.Contains(declared, name) {
			ok = false
			w.add(result.Errorf(at, "No such deployment", "The stack has no deployment %q. It has: %s. %s",
				name, strings.Join(declared, ", "), suggest.Hint(name, declared)))
		}
	}
	return slices.DeleteFunc(slices.Clone(declared), func(name string) bool {
		return len(w.target.Deployments) > 0 && !slices.Contains(w.target.Deployments, name)
	}), ok
}

func (w *workshop) outside(ctx context.Context) stack.Outside {
	given := w.options.Outside
	outside := stack.Outside{Store: given.Store, Upstream: given.Upstream}
	if given.IdentityToken == nil {
		return outside
	}
	// One token for each audience lets deployments share a provider process.
	tokens := map[string][2]string{}
	outside.Token = func(audiences []string) (token, file string, err error) {
		key := strings.Join(audiences, "\n")
		if known, ok := tokens[key]; ok {
			return known[0], known[1], nil
		}
		if token, err = given.IdentityToken(ctx, audiences); err != nil || token == "" {
			return "", "", err
		}
		file = filepath.Join(w.Runner.TempDir, fmt.Sprintf("token-%d", len(tokens)))
		tokens[key] = [2]string{token, file}
		return token, file, os.WriteFile(file, []byte(token), 0o600)
	}
	return outside
}

// planJobs plans one batch, and tells of each unit as it starts.
func (w *workshop) planJobs(ctx context.Context, jobs []*batch.Job) {
	for _, job := range jobs {
		w.target.report(unitOf(job.Context, result.Planning))
	}
	w.Planner.Plan(ctx, jobs)
}

func unitOf(where *result.Context, status result.Status) result.Unit {
	return result.Unit{Target: where.Target, Deployment: where.Deployment, Component: where.Component, Status: status}
}
