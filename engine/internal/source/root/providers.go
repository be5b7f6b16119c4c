package root

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// InstallProviders installs what the configuration and the state need. The
// installer is the run's, so that many roots share one copy of each provider.
func (d Dir) InstallProviders(ctx context.Context, p Prepared, more ...*config.Requirement) source.Diagnostics {
	required := append(requirements(p.Tree), more...)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.State.Sources))) {
		required = append(required, impliedRequirement(planjson.ProviderSource(name)))
	}
	return d.Install(ctx, required, false, Start(d.target, p.Tree.Module))
}

// dropLockFile keeps Terraform from looking on disk for providers that are served.
// The installer has the user's lock file.
func (d Dir) dropLockFile() error { return os.RemoveAll(filepath.Join(d.Runner.Dir, config.LockFile)) }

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

// Serve puts the installed providers before Terraform with their schemas trimmed,
// and returns a runner that uses them. Unless relay is set, no provider is configured.
func (d Dir) Serve(ctx context.Context, p Prepared, relay bool) (*standin.Server, terraform.Runner, source.Diagnostics) {
	served := standin.Config{Real: relay, AllowUnknown: true, Types: slices.Clone(p.State.Types)}
	unconfigured := maps.Clone(d.Providers)
	for module := range p.Tree.All() {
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
	for _, source := range slices.Sorted(maps.Keys(d.Providers)) {
		served.Providers = append(served.Providers, d.Providers[source])
	}
	server, err := standin.Serve(ctx, served)
	if err != nil {
		return nil, d.Runner, d.Failure("Cannot start the providers", err)
	}
	runner := d.Runner
	runner.ExtraEnv = append(slices.Clip(runner.ExtraEnv), server.Env())
	return server, runner, nil
}
