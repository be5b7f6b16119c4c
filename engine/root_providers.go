package engine

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// installProviders installs what the configuration and the state need. The
// installer is the run's, so that many roots share one copy of each provider.
func (r *root) installProviders(ctx context.Context, more ...*config.Requirement) bool {
	required := append(requirements(r.tree), more...)
	for _, source := range slices.Compact(slices.Sorted(slices.Values(r.state.Sources))) {
		required = append(required, impliedRequirement(planjson.ProviderSource(source)))
	}
	return r.install(ctx, required, r.Subjects.At.Locate(""))
}

// dropLockFile keeps Terraform from looking on disk for providers that are served.
// The installer has the user's lock file.
func (r *root) dropLockFile() bool {
	return r.succeeded("Cannot make a working copy", os.RemoveAll(filepath.Join(r.Runner.Dir, config.LockFile)))
}

// requirements lists the providers that a tree declares or implies.
func requirements(tree *config.Tree) []*config.Requirement {
	var required []*config.Requirement
	for module := range tree.All() {
		for _, name := range slices.Sorted(maps.Keys(module.Required)) {
			declared := *module.Required[name]
			if module.Downloaded {
				declared.Attribute = nil // it is in no file of the user's
			}
			required = append(required, &declared)
		}
		for _, provider := range module.Providers {
			implied := impliedRequirement(module.ProviderSource(provider.Name))
			implied.Version = provider.String("version")
			required = append(required, implied)
		}
		for _, name := range slices.Sorted(maps.Keys(module.Resources)) {
			resource := module.Resources[name]
			if module.Required[resource.Provider.Name] != nil {
				continue
			}
			implied := impliedRequirement(module.ProviderSource(resource.Provider.Name))
			if !module.Downloaded {
				implied.Attribute = &hcl.Attribute{Range: resource.Range}
			}
			required = append(required, implied)
		}
	}
	return required
}

func impliedRequirement(source string) *config.Requirement {
	return &config.Requirement{Source: source, Written: config.ShortSource(source)}
}

// serve puts the installed providers before Terraform with their schemas trimmed,
// and returns a runner that uses them. Unless relay is set, no provider is configured.
func (r *root) serve(ctx context.Context, relay bool) (*standin.Server, terraform.Runner, bool) {
	served := standin.Config{Real: relay, AllowUnknown: true, Types: slices.Clone(r.state.Types)}
	unconfigured := maps.Clone(r.Providers)
	for module := range r.tree.All() {
		for _, resource := range module.Resources {
			served.Types = append(served.Types, resource.Type)
		}
		for _, provider := range module.Providers {
			delete(unconfigured, module.ProviderSource(provider.Name))
			served.Instances++
		}
	}
	served.Instances += len(unconfigured)
	served.Types = slices.Compact(slices.Sorted(slices.Values(served.Types)))
	for _, source := range slices.Sorted(maps.Keys(r.Providers)) {
		served.Providers = append(served.Providers, r.Providers[source])
	}
	server, err := standin.Serve(ctx, served)
	if !r.succeeded("Cannot start the providers", err) {
		return nil, r.Runner, false
	}
	runner := r.Runner
	runner.ExtraEnv = append(slices.Clip(runner.ExtraEnv), server.Env())
	return server, runner, true
}
