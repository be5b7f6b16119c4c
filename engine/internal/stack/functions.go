package stack

import (
	"strings"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// addProviderFunctions defines the provider functions that the stack calls.
// Those of a provider that is not installed give an unknown.
func (s *scope) addProviderFunctions() {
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
			s.functions[name] = eval.Unknowable
		} else if found, ok := table()[parts[2]]; ok {
			s.functions[name] = found
		}
	}
}
