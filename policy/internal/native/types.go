package native

import (
	"maps"
	"slices"
)

// Types lists the types that all of its bodies test for, or none if one may apply to any.
func (p *Policy) Types() []string { return slices.Sorted(maps.Keys(p.types)) }
