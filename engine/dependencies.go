package engine

import (
	"sync"

	"github.com/stackgate/stackgate/engine/internal/source"
)

// Dependencies joins the Terragrunt units of one run at one commit. Each is planned, and its state read, at most once.
type Dependencies struct {
	// Find returns the unit in a directory.
	// If the run plans it, its outputs are those of its plan, and otherwise those of its state.
	Find func(dir string) (unit Target, planned bool)
	// Units may name those that will be planned, so that Terragrunt can render many at once.
	Units []string

	memo sync.Map
}

func (d *Dependencies) in(run *source.Run) *source.Dependencies {
	if d == nil {
		return nil
	}
	return &source.Dependencies{Memo: &d.memo, Units: d.Units, Find: func(dir string) (*source.Target, bool) {
		unit, planned := d.Find(dir)
		unit.Dependencies = d
		return unit.in(run), planned
	}}
}
