package providers

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/result"
)

// identitySchemas is the map in a GetResourceIdentitySchemas response.
const identitySchemas plugin.Field = 1

// Schema is what a provider says about itself. It stays as the provider encoded
// it, and a type is decoded when it is first asked for: aws has thousands.
// Its methods are safe for concurrent use, and their results must not be changed.
type Schema struct {
	providerType string
	protocol     plugin.Protocol
	// general is the response without its types and its capabilities.
	general, capabilities plugin.Message
	// types holds the encoded schemas by field of the response, then by name.
	types      map[plugin.Field]map[string]plugin.Message
	identities map[string]plugin.Message

	mu      sync.Mutex
	decoded map[typeKey]*tfjson.Schema
	implied map[*tfjson.SchemaBlock]cty.Type
}

type typeKey struct {
	kind plugin.Field
	name string
}

// servedKinds are the kinds of type that a plan can use.
var servedKinds = []plugin.Field{plugin.SchemaResources, plugin.SchemaDataSources, plugin.SchemaEphemerals, plugin.SchemaActions}

var _ result.Schema = (*Schema)(nil)

// NewSchema indexes a provider's responses to GetProviderSchema and GetResourceIdentitySchemas.
func NewSchema(providerType string, protocol plugin.Protocol, response, identities plugin.Message) *Schema {
	s := &Schema{
		providerType: providerType, protocol: protocol, capabilities: response.Get(plugin.SchemaCapabilities),
		types: map[plugin.Field]map[string]plugin.Message{
			plugin.SchemaProvider: {"": response.Get(plugin.SchemaProvider)},
			plugin.SchemaLists:    response.Map(plugin.SchemaLists),
		},
		identities: identities.Map(identitySchemas),
		decoded:    map[typeKey]*tfjson.Schema{},
		implied:    map[*tfjson.SchemaBlock]cty.Type{},
	}
	for _, field := range []plugin.Field{plugin.SchemaProvider, plugin.SchemaProviderMeta, plugin.SchemaFunctions} {
		for part := range response.All(field) {
			s.general = s.general.With(field, part)
		}
	}
	for _, kind := range servedKinds {
		s.types[kind] = response.Map(kind)
	}
	return s
}

// Protocol is the version that the provider speaks.
func (s *Schema) Protocol() plugin.Protocol { return s.protocol }

// Config returns the schema of the provider's own block. It is never nil.
func (s *Schema) Config() *tfjson.SchemaBlock { return s.lookup(plugin.SchemaProvider, "").Block }

// Resource returns the schema of a managed resource type, or nil.
func (s *Schema) Resource(name string) *tfjson.Schema { return s.lookup(plugin.SchemaResources, name) }

// DataSource returns the schema of a data source, or nil.
func (s *Schema) DataSource(name string) *tfjson.Schema {
	return s.lookup(plugin.SchemaDataSources, name)
}

// Ephemeral returns the schema of an ephemeral resource type, or nil.
func (s *Schema) Ephemeral(name string) *tfjson.Schema {
	return s.lookup(plugin.SchemaEphemerals, name)
}

// List returns the schema of a list block's configuration, or nil.
func (s *Schema) List(name string) *tfjson.Schema { return s.lookup(plugin.SchemaLists, name) }

// Identity returns the schema of a resource type's identity, or nil.
func (s *Schema) Identity(name string) *tfjson.IdentitySchema {
	encoded, ok := s.identities[name]
	if !ok {
		return nil
	}
	return decodeIdentity(encoded)
}

func (s *Schema) lookup(kind plugin.Field, name string) *tfjson.Schema {
	encoded, ok := s.types[kind][name]
	if !ok {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := typeKey{kind, name}
	if s.decoded[key] == nil {
		s.decoded[key] = decodeSchema(encoded, s.protocol)
	}
	return s.decoded[key]
}

// Type is the object type in which Terraform sends the values of one of the schema's blocks.
func (s *Schema) Type(block *tfjson.SchemaBlock) cty.Type {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.implied[block]; !ok {
		s.implied[block] = ImpliedType(block)
	}
	return s.implied[block]
}

// ProviderType is the last part of the provider's source.
func (s *Schema) ProviderType() string { return s.providerType }

// ResourceTypes lists the managed resource types in order.
func (s *Schema) ResourceTypes() []string {
	return slices.Sorted(maps.Keys(s.types[plugin.SchemaResources]))
}

// ResourceShape returns nil for a type that the provider does not have.
func (s *Schema) ResourceShape(name string) result.Shape {
	schema := s.Resource(name)
	if schema == nil {
		return nil
	}
	return shapeOf(s.Type(schema.Block))
}

// ConfigShape is the shape of the provider's own block.
func (s *Schema) ConfigShape() result.Shape { return shapeOf(s.Type(s.Config())) }

// String keeps megabytes of schema out of logs and test failures.
func (s *Schema) String() string { return fmt.Sprintf("schema of %s", s.providerType) }
