package providers

import (
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Capabilities returns the provider's ServerCapabilities message.
func (s *Schema) Capabilities() plugin.Message { return s.capabilities }

// Trimmed is a response to GetProviderSchema that has only the named types, of
// whatever kind, and no capabilities.
func (s *Schema) Trimmed(names []string) plugin.Message {
	response := slices.Clone(s.general)
	names = s.withSuggestions(names)
	for _, kind := range servedKinds {
		for _, name := range names {
			if encoded, ok := s.types[kind][name]; ok {
				response = response.WithEntry(kind, name, encoded)
			}
		}
	}
	return response
}

// TrimmedIdentities is a response to GetResourceIdentitySchemas that has only the named types.
func (s *Schema) TrimmedIdentities(names []string) plugin.Message {
	response := plugin.Message{}
	for _, name := range names {
		if encoded, ok := s.identities[name]; ok {
			response = response.WithEntry(identitySchemas, name, encoded)
		}
	}
	return response
}

// Functions is a response to GetFunctions.
func (s *Schema) Functions() plugin.Message {
	const functions = 1
	response := plugin.Message{}
	for function := range s.general.All(plugin.SchemaFunctions) {
		response = response.With(functions, function)
	}
	return response
}

// withSuggestions adds the neighbours of each misspelt name, since Terraform
// takes its "Did you mean" from the schema that it was given.
func (s *Schema) withSuggestions(names []string) []string {
	all := slices.Clone(names)
	for _, name := range names {
		if s.has(name) || !strings.HasPrefix(name, s.providerType) {
			continue
		}
		for _, kind := range servedKinds {
			all = append(all, suggest.Nearest(name, slices.Sorted(maps.Keys(s.types[kind]))))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (s *Schema) has(name string) bool {
	return slices.ContainsFunc(servedKinds, func(kind plugin.Field) bool {
		_, ok := s.types[kind][name]
		return ok
	})
}
