package providers

import (
	"context"
	"path/filepath"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Initialised is a provider that the user's own init installed.
type Initialised struct {
	Address tfaddr.Provider
	Version string
	// Executable has its links resolved. Nothing vouches for it.
	Executable string
}

// FindInitialised lists the providers in a directory's lock file that its .terraform holds for this platform.
func FindInitialised(dir string) []Initialised {
	lock, _ := readLock(filepath.Join(dir, config.LockFile))
	if lock == nil {
		return nil
	}
	var found []Initialised
	for _, entry := range lock.Providers {
		address, err := tfaddr.ParseProviderSource(entry.Address)
		if err != nil {
			continue
		}
		executable, err := findExecutable(filepath.Join(dir, ".terraform", "providers", address.String(), entry.Version, platform), address.Type)
		if err == nil {
			executable, err = filepath.EvalSymlinks(executable)
		}
		// A link may give any program a provider's name.
		if err == nil && strings.HasPrefix(filepath.Base(executable), "terraform-provider-") {
			found = append(found, Initialised{address, entry.Version, executable})
		}
	}
	return found
}

// InitialisedSchema runs the provider for its schema, unless the cache has that.
func (i *Installer) InitialisedSchema(ctx context.Context, p Initialised) (*Schema, error) {
	if err := i.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer i.endTurn()
	program := plugin.Program{Type: p.Address.Type, Executable: p.Executable, Dir: filepath.Dir(p.Executable)}
	defer i.Retire(program.Dir)
	// An entry of its own keeps it from displacing that of the build which plans use.
	return i.schema(ctx, want{address: p.Address}, installed{Version: p.Version + "-initialised", File: stamp(p.Executable)}, i.inPool(program))
}
