package standin

import "github.com/stackgate/stackgate/engine/internal/plugin"

// typeName is the first field of every request about one type.
const typeName plugin.Field = 1

// The fields of a PlanResourceChange request and of its response.
const (
	planPriorState    plugin.Field = 2
	planConfig        plugin.Field = 4
	planPriorPrivate  plugin.Field = 5
	planProviderMeta  plugin.Field = 6
	planPriorIdentity plugin.Field = 8

	plannedState    plugin.Field = 1
	plannedPrivate  plugin.Field = 3
	plannedLegacy   plugin.Field = 5
	plannedIdentity plugin.Field = 7
)
