// Package builtin holds the rules that stackgate applies when it is given none.
package builtin

import "embed"

// FS holds the rules and their helper packages as .rego files below rules/.
// index.json describes each rule. Their tests are in tests/ and testdata/, which are not embedded.
//
//go:generate go test .. -run BuiltinIndex -index
//go:generate go test . -run Reference -update
//go:embed rules index.json
var FS embed.FS
