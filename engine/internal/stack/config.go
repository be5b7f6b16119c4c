// Package stack reads and evaluates the Stacks language. It decides what each
// component instance is given, and in which order; planning them is the caller's job.
package stack

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/lang/config"
)

// Stack is a root stack with its deployments.
type Stack struct {
	root        *componentFiles
	deployments *deploymentFiles
}

// componentFiles is the component files of one directory.
type componentFiles struct {
	dir string
	// downloaded is set for a stack that is not among the user's files.
	downloaded bool
	// first is the start of the first file, for what has no better place.
	first     hcl.Range
	required  map[string]*config.Requirement
	variables map[string]*config.Variable
	locals    map[string]*hcl.Attribute
	outputs   map[string]*output
	// providers is keyed by "type.name".
	providers  map[string]*provider
	components map[string]*call
	stacks     map[string]*call
	removed    []*removed
	// providerFunctions are those that the files call, as provider::aws::arn_parse.
	providerFunctions []string
}

type output struct {
	*config.Block
	config.Constraint
	value                hcl.Expression
	sensitive, ephemeral bool
}

type provider struct {
	*config.Block
	forEach hcl.Expression
	// body is the config block, which is empty when none is written.
	body *config.Block
}

// call is what component, stack and removed blocks have in common.
type call struct {
	*config.Block
	source, version string
	forEach, inputs hcl.Expression
	// providers is keyed by slot: "aws" or "aws.alias".
	providers map[string]hcl.Expression
	dependsOn []hcl.Traversal

	// A loaded call has either a module or an embedded stack. It has neither
	// when its source is remote and nothing is downloaded.
	module   *config.Tree
	embedded *componentFiles
	// slots are the providers that module needs, and broken is set when it could not be loaded.
	slots  []Slot
	broken bool
}

type removed struct {
	*call
	from    []config.Step
	destroy bool
}

// ofStack reports whether the block removes an embedded stack, not a component.
func (r *removed) ofStack() bool { return r.from[len(r.from)-2].Name == "stack" }

// IsFile reports whether a file's name makes its directory a stack.
func IsFile(name string) bool { return config.IsStackFile(name) }
