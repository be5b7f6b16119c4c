package stack

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// addProviderFunctions defines the provider functions that the stack calls.
// Those of a provider that is not installed give an unknown.
func (s *scope) addProviderFunctions() {
	unknown := function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
	})
	for _, name := range s.providerFunctions {
		parts := strings.Split(name, "::")
		if len(parts) != 3 || s.required[parts[1]] == nil && parts[1] != "terraform" {
			continue
		}
		source := s.providerSource(parts[1])
		table := s.options.Providers[source].Functions
		if source == config.BuiltinProvider {
			table = funcs.BuiltinProvider
		}
		if table == nil {
			s.base.Functions[name] = unknown
		} else if found, ok := table()[parts[2]]; ok {
			s.base.Functions[name] = found
		}
	}
}
