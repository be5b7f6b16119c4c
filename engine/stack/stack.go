// Package stack reads and evaluates the Stacks language.
//
// Deprecated: call gate.Check, which plans a stack and judges it.
package stack

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// The types of the released API.
//
//nolint:revive // Each is documented where it is declared.
type (
	Assignment       = stack.Assignment
	Fate             = stack.Fate
	Installed        = stack.Installed
	Options          = stack.Options
	Outside          = stack.Outside
	ProviderInstance = stack.ProviderInstance
	Run              = stack.Run
	Slot             = stack.Slot
	Stack            = stack.Stack
	Unit             = stack.Unit
)

// The constants of the released API.
const (
	DefaultDeployment = stack.DefaultDeployment
	MaxInstances      = stack.MaxInstances
	Keep              = stack.Keep
	Destroy           = stack.Destroy
	Delete            = stack.Delete
	Forget            = stack.Forget
)

// IsFile reports whether a file's name makes its directory a stack.
func IsFile(name string) bool { return config.IsStackFile(name) }

// Load reads the stack in an absolute directory, with its embedded stacks and modules.
func Load(loader *config.Loader, dir string, download config.Download) (*Stack, hcl.Diagnostics) {
	return stack.Load(loader, dir, download)
}

// Deployments names the deployments of the stack in an absolute directory.
func Deployments(loader *config.Loader, dir string) ([]string, hcl.Diagnostics) {
	return stack.Deployments(loader, dir)
}

// Slots lists the configurations that a module and those below it need from outside.
func Slots(root *config.Tree) []Slot { return stack.Slots(root) }

// SlotOf follows a provider configuration of any module up to the root of its tree.
func SlotOf(module *config.Tree, ref config.ProviderRef) Slot { return stack.SlotOf(module, ref) }
