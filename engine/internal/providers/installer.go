// Package providers installs providers and reads their schemas, through a cache
// that any number of runs may share.
package providers

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/stackgate/stackgate/engine/internal/defaults"
	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/internal/debuglog"
)

// Request is what one target needs.
type Request struct {
	Binary       terraform.Binary
	Requirements []Requirement
	// LockFile is the path of a dependency lock file. It need not exist.
	LockFile string
	// LockIsComplete makes it an error if a lock file exists and lacks a provider, as in a stack.
	LockIsComplete bool
	// Vendored is the root's terraform.d/plugins, which init takes for a mirror. It need not exist.
	Vendored string
	// Preview says that the providers will not be configured.
	Preview bool
	// Dir is the working directory of the providers' processes.
	Dir string
}

// Requirement asks for a provider. Several for one source must all hold.
type Requirement struct {
	// Source is in full, as in registry.terraform.io/hashicorp/aws.
	Source string
	// HostWritten says that the author wrote the host. Otherwise OpenTofu uses its own registry.
	HostWritten bool
	Constraints []string
}

// Provider is an installed provider.
type Provider struct {
	// Source is as the requirement gave it.
	Source     string
	Version    string
	Executable string
	Schema     *Schema
	Defaults   *defaults.Provider

	// Pool runs Program, until the installer is closed.
	Pool    *plugin.Pool
	Program plugin.Program
}

// Error says why providers could not be installed.
type Error struct {
	// Source is empty if no single provider is at fault.
	Source string
	Reason string
}

func (e *Error) Error() string {
	if e.Source == "" {
		return e.Reason
	}
	return fmt.Sprintf("%s: %s", e.Source, e.Reason)
}

// Installer serves one run. It is safe for concurrent use.
type Installer struct {
	env   []string
	cache cache
	pool  *plugin.Pool

	// turn guards the rest. Targets mostly want the same providers, so one
	// installs and the others find them ready.
	turn     chan struct{}
	packages map[string]installed
	schemas  map[installedFile]*Schema
	defaults map[installedFile]*defaults.Provider
	// scratch holds packages that the cache would not take.
	scratch []string
}

// NewInstaller returns an installer for a run with the given environment.
func NewInstaller(env []string) *Installer {
	return &Installer{
		env: env, cache: openCache(env), pool: plugin.NewPool(terraform.Scrub(env)),
		turn: make(chan struct{}, 1), packages: map[string]installed{}, schemas: map[installedFile]*Schema{},
		defaults: map[installedFile]*defaults.Provider{},
	}
}

// Close ends every provider process of the run.
func (i *Installer) Close() {
	i.pool.Close()
	i.turn <- struct{}{}
	defer i.endTurn()
	if len(i.packages) > 0 {
		i.cache.prune(time.Now())
	}
	for _, asked := range i.defaults {
		asked.Close()
	}
	for _, dir := range i.scratch {
		_ = os.RemoveAll(dir)
	}
}

// Retire ends the providers that run in a directory which is about to be removed.
func (i *Installer) Retire(dir string) { i.pool.Retire(dir) }

// Install returns the required providers by source, leaving out the built-in
// one. Its error is an *Error, or else that of ctx.
func (i *Installer) Install(ctx context.Context, request Request) (map[string]*Provider, error) {
	wants, err := resolve(request, i.env)
	if err != nil {
		return nil, err
	}
	if err := i.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer i.endTurn()
	if err := i.installMissing(ctx, request.Binary, wants); err != nil {
		return nil, err
	}
	found := make(map[string]*Provider, len(wants))
	for _, w := range wants {
		pkg := i.packages[w.key]
		program := plugin.Program{Type: w.address.Type, Executable: pkg.File.Path, Dir: request.Dir}
		asked, run := i.defaultsOf(w, pkg, program), i.inPool(program)
		if request.Preview && asked.IsAsked() {
			run = asked.Unconfigured // one process then serves for both
		}
		schema, err := i.schema(ctx, w, pkg, run)
		if err != nil {
			return nil, &Error{w.source, fmt.Sprintf("Reading the schema of version %s: %v", pkg.Version, err)}
		}
		program.NeedsSchemaCall = !schema.Capabilities().Bool(plugin.CanSkipSchema)
		asked.SetSchema(schema, program.NeedsSchemaCall)
		found[w.source] = &Provider{
			Source: w.source, Version: pkg.Version, Executable: pkg.File.Path, Schema: schema, Pool: i.pool, Program: program,
			Defaults: asked,
		}
	}
	return found, nil
}

func (i *Installer) takeTurn(ctx context.Context) error {
	began := time.Now()
	select {
	case i.turn <- struct{}{}:
		if waited := time.Since(began); waited > time.Millisecond {
			debuglog.From(ctx).Debug("waited for another target's providers", "duration", waited)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (i *Installer) endTurn() { <-i.turn }
