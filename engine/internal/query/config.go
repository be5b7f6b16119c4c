// Package query turns what `terraform query` finds into a plan that creates it,
// so that existing resources reach policies by the same way as planned ones.
package query

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/lang/config"
)

// Load is loader.Query.
func Load(loader *config.Loader, root *config.Module) (*config.Module, hcl.Diagnostics) {
	return loader.Query(root)
}
