package values

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
)

// Body is an evaluated provider configuration, or a block within one.
type Body struct {
	// Attributes also holds, as unknown, the blocks of a type whose number is not known.
	Attributes map[string]cty.Value
	Blocks     map[string][]*Body
	// Literal names the attributes that are written as constants.
	Literal []string
}

// Value is the body as an object, in which a nested block is a list of objects.
func (b *Body) Value() cty.Value {
	object := maps.Clone(b.Attributes)
	for blockType, bodies := range b.Blocks {
		list := make([]cty.Value, len(bodies))
		for i, body := range bodies {
			list[i] = body.Value()
		}
		object[blockType] = cty.TupleVal(list)
	}
	return cty.ObjectVal(object)
}

// Describe fills in a provider subject's configuration, and records its secrets.
func (b *Body) Describe(provider *result.Provider, secrets *result.Secrets) {
	v := b.Value()
	CollectSecrets(secrets, "", v)
	encoded := Encode(v)
	provider.Config, provider.Unknown, provider.Sensitive = encoded.Object, encoded.Unknown, encoded.Sensitive
	provider.Literal = b.literals([]result.Path{}, nil)
}

func (b *Body) literals(found []result.Path, at result.Path) []result.Path {
	for _, name := range b.Literal {
		found = append(found, append(slices.Clone(at), name))
	}
	for _, blockType := range slices.Sorted(maps.Keys(b.Blocks)) {
		for i, body := range b.Blocks[blockType] {
			found = body.literals(found, append(at, blockType, i))
		}
	}
	return found
}
