package engine

import (
	"cmp"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/source/stack"
	"github.com/stackgate/stackgate/engine/result"
)

// Deployments names a stack's deployments. It reads only the deployment files.
func Deployments(target Target) ([]string, []result.Diagnostic) {
	return stack.Deployments(target.in(&source.Run{}))
}

// Validate finds what is wrong with a target without Terraform or the network.
// It reads both of a .tf file and its .tofu twin.
// Each deployment of a stack is evaluated as if every output were unknown.
// secrets receives the values that its diagnostics must not show.
func Validate(target Target, secrets *result.Secrets) []result.Diagnostic {
	t := target.in(&source.Run{Options: source.Options{Secrets: secrets}})
	return append(cmp.Or(sources[target.Kind], sources[Root]).Validate(t), t.ValidateFacts()...)
}
