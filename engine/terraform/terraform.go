// Package terraform finds and runs Terraform or OpenTofu.
//
// Deprecated: call gate.Check, which runs it in a private copy of the tree.
package terraform

import "github.com/stackgate/stackgate/engine/internal/terraform"

// The types of the released API.
//
//nolint:revive // Each is documented where it is declared.
type (
	Binary      = terraform.Binary
	Diagnostic  = terraform.Diagnostic
	Diagnostics = terraform.Diagnostics
	Finder      = terraform.Finder
	InitOptions = terraform.InitOptions
	PlanOptions = terraform.PlanOptions
	Pos         = terraform.Pos
	Range       = terraform.Range
	Runner      = terraform.Runner
)

// CacheDir is where stackgate keeps what it downloads and works out.
func CacheDir(env []string) (string, error) { return terraform.CacheDir(env) }

// Scrub leaves out of an environment what Terraform must not be given.
func Scrub(env []string) []string { return terraform.Scrub(env) }
