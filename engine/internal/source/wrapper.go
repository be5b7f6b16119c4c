package source

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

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
	// Outputs is set by a plan of a root that has state.
	Outputs map[string]cty.Value
}

// Dependencies is an engine.Dependencies.
type Dependencies struct {
	Find func(dir, deployment string) (unit *Target, planned bool)
	// Memo holds what the units of one run share.
	Memo *sync.Map
}
