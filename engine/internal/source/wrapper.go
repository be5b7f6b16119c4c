package source

import (
	"context"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/download"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Wrapper is what Terragrunt puts around a root module. The target's Dir is then the module's.
type Wrapper struct {
	// Unit names the target.
	Unit string
	// Loaders read the module with the unit's files on top. They are keyed by whether they read as OpenTofu does.
	Loaders map[bool]*config.Loader
	// Inputs lose to the target's own variables. They may have unknown and secret parts.
	Inputs []config.Input
	// Program names the Terraform or OpenTofu that it would run, if it says so. The run's own choice wins.
	Program string
	// Outputs is set by a plan, or by reading state. It stays nil for a root that has no state.
	Outputs map[string]cty.Value
}

// name is what results call the target.
func (t *Target) name() string {
	if t.Wrapper != nil {
		return t.Wrapper.Unit
	}
	return t.Dir
}

// view is a loader as this target sees it: with a wrapper's files, and with its variables for computed sources.
func (t *Target) view(loader *config.Loader) *config.Loader {
	if t.Wrapper != nil {
		loader = t.Wrapper.Loaders[loader.OpenTofu]
	}
	return loader.ForRoot(t.Path(t.Dir), func() []config.Input {
		overrides, _ := t.Overrides() // whoever sets the variables reports any errors
		return append(config.EnvironmentInputs(t.Env), overrides...)
	})
}

// Download fetches a module's source into an existing directory, and returns where the module lies.
func (t *Target) Download(ctx context.Context, into, source, version string, at hcl.Range) (string, hcl.Diagnostics) {
	here := *t
	here.Dir = t.WorkDir // a stack's unit has no directory
	binary, problems := here.program(ctx, "")
	if problems.Failed() {
		return "", hclfile.Errorf(at, problems[0].Summary, "%s", problems[0].Detail)
	}
	runner := terraform.Runner{Binary: binary, Env: t.Env, Dir: into, TempDir: into}
	store := download.NewStore(runner, t.Loader(false))
	if t.Preview {
		store.Shared = &t.Downloads
	}
	modules, diags := store.Fetcher(ctx)(source, version, at)
	return modules[""], diags
}

// Dependencies is an engine.Dependencies.
type Dependencies struct {
	Find  func(dir string) (unit *Target, planned bool)
	Units []string
	// Memo holds what the units of one run share.
	Memo *sync.Map
}
