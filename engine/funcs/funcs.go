// Package funcs has Terraform's functions.
//
// Deprecated: call gate.Check, which evaluates the configuration itself.
package funcs

import (
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// The types of the released API.
//
//nolint:revive // Each is documented where it is declared.
type (
	Mark    = funcs.Mark
	Options = funcs.Options
)

// The marks of values that are not to be shown.
const (
	Sensitive = funcs.Sensitive
	Ephemeral = funcs.Ephemeral
)

// Table returns Terraform's functions, by name.
func Table(opts Options) map[string]function.Function { return funcs.Table(opts) }

// BuiltinProvider returns the functions of the built-in provider, by their bare names.
func BuiltinProvider() map[string]function.Function { return funcs.BuiltinProvider() }
