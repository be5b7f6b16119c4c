// Package stack plans the deployments of a Terraform Stack.
package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/batch"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/workdir"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Source is the source of stacks.
type Source struct{}

// Plan plans the chosen deployments together, so that they share batches.
func (Source) Plan(ctx context.Context, t *source.Target) *result.Plan {
	setup := source.Setup{Batches: true}
	if t.Terraform == "" {
		local, _ := stack.Load(t.Loader(false), t.Path(t.Dir), nil) // the chosen program's loader reports any errors
		setup.TofuFile = source.TofuFile(local.Trees()...)
	}
	return t.InWorkdir(ctx, setup, func(dir *workdir.Dir) (planned []*result.Deployment, _ source.Diagnostics) {
		deployments, diags := startDeployments(ctx, t, dir)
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
			for _, job := range taken {
				t.Report(source.UnitOf(job.Context, result.Planning))
			}
			dir.PlanBatch(ctx, taken)
		}
		for _, d := range deployments {
			finished, more := d.finish()
			planned, diags = append(planned, finished), append(diags, more...)
		}
		return planned, diags
	})
}

func byDeployment(deployments []*deployment) func(a, b *batch.Job) int {
	order := map[string]int{}
	for i, d := range deployments {
		order[d.Context.Deployment] = i
	}
	return func(a, b *batch.Job) int { return order[a.Context.Deployment] - order[b.Context.Deployment] }
}

// startDeployments does all that comes before planning. It leaves out the deployments that an error stops.
func startDeployments(ctx context.Context, t *source.Target, dir *workdir.Dir) ([]*deployment, source.Diagnostics) {
	loaded, problems := stack.Load(dir.Loader, t.Path(t.Dir), dir.Downloads.Fetcher(ctx))
	diags := source.Diagnostics(hclfile.Diagnostics(problems))
	if loaded == nil || !diags.Add(source.Unread(dir.Loader, loaded.Trees()...)...) {
		return nil, diags
	}
	loaded.CollectSecrets(t.Secrets)
	start := hclfile.Position(loaded.Start())
	chosen, more := choose(loaded.Deployments(), t.Deployments, start)
	overrides, problems := t.Overrides()
	if !diags.Add(append(more, hclfile.Diagnostics(problems)...)...) || !diags.Add(checkStateDir(t, loaded.Deployments())...) ||
		!diags.Add(dir.Install(ctx, loaded.Requirements(), true, start)...) {
		return nil, diags
	}
	options := stack.Options{
		Overrides: overrides, Environment: config.EnvironmentInputs(t.Env), Outside: outside(ctx, t.Outside, dir.Runner.TempDir),
		Functions: t.Functions(t.Started), Providers: map[string]stack.Installed{}, Secrets: t.Secrets,
	}
	for name, p := range dir.Providers {
		options.Providers[name] = stack.Installed{
			Version: p.Version, Config: p.Schema.Config(), Functions: func() map[string]function.Function { return p.Functions(ctx) },
		}
	}
	var deployments []*deployment
	admitted := map[*config.Tree]bool{}
	for _, name := range chosen {
		prior, more := readState(t, name)
		if t.Audit && len(prior) == 0 && !more.Failed() {
			missing := source.NothingToAudit(start, "Give --state a folder that holds "+name+stateSuffix+", or choose other deployments with --deployment.")
			missing.Deployment = name
			more.Add(missing)
		}
		facts, unread := t.ReadFacts(name)
		if diags.Add(append(more, unread...)...) {
			d := &deployment{target: t, dir: dir, state: prior, facts: facts, admitted: admitted}
			d.start(loaded, name, options)
			deployments = append(deployments, d)
		}
	}
	return deployments, diags
}

func choose(declared, wanted []string, at result.Position) (chosen []string, diags source.Diagnostics) {
	for _, name := range wanted {
		if !slices.Contains(declared, name) {
			diags.Add(result.Errorf(at, "No such deployment", "The stack has no deployment %q. It has: %s. %s",
				name, strings.Join(declared, ", "), suggest.Hint(name, declared)))
		}
	}
	return slices.DeleteFunc(slices.Clone(declared), func(name string) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, name)
	}), diags
}

func outside(ctx context.Context, given source.Outside, tempDir string) stack.Outside {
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
		file = filepath.Join(tempDir, fmt.Sprintf("token-%d", len(tokens)))
		tokens[key] = [2]string{token, file}
		return token, file, os.WriteFile(file, []byte(token), 0o600)
	}
	return outside
}
