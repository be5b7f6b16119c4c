// Package config reads Terraform modules as far as stackgate needs them:
// what they declare, where, and with which expressions. Checking them is left
// to Terraform.
package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// BuiltinProvider is the source of the provider that serves terraform_data.
const BuiltinProvider = "terraform.io/builtin/terraform"

// Module is one directory of configuration. It is never changed once loaded.
type Module struct {
	// Dir is absolute.
	Dir       string
	Files     []*File
	Variables map[string]*Variable
	Locals    map[string]*hcl.Attribute
	Outputs   map[string]*Block
	// Resources is keyed by address: "aws_vpc.main", "data.aws_ami.x", "ephemeral.a.b".
	Resources map[string]*Resource
	Calls     map[string]*Call
	Providers []*Provider
	// Required is keyed by local name.
	Required map[string]*Requirement
	// Settings are the terraform blocks.
	Settings                        []*Block
	Moved, Removed, Imports, Checks []*Block
	// Backend is the backend or cloud block that counts, or nil.
	Backend *Backend
	// VarFiles are the absolute paths of the var files that Terraform loads unasked, weakest first.
	VarFiles []string
	// TofuFiles are the files that only OpenTofu reads, whether or not they were loaded.
	TofuFiles []TofuFile

	// blocks are the top-level blocks, and the data blocks of checks.
	blocks []*Block
}

// Backend says where a root's state is kept.
type Backend struct {
	*Block
	// Type is a backend block's label, or "cloud".
	Type string
}

// TofuFile is a .tofu or .tofu.json file.
type TofuFile struct {
	// Name is the file's name in ranges.
	Name string
	// Twin is set when there is a .tf file of the same name, which Terraform reads instead.
	Twin bool
}

// File is a parsed configuration file.
type File struct {
	*hcl.File
	// Path is absolute, and Name is the file's name in ranges.
	Path, Name string
}

// Mode is a kind of resource block, by its keyword.
type Mode string

// The modes.
const (
	Managed   Mode = "resource"
	Data      Mode = "data"
	Ephemeral Mode = "ephemeral"
	Action    Mode = "action"
)

// Resource is a resource, data, ephemeral or action block.
type Resource struct {
	*Block
	Mode       Mode
	Type, Name string
	// Provider is the configuration that it uses.
	Provider ProviderRef
}

// Address is the resource's address within its module.
func (r *Resource) Address() string {
	if r.Mode == Managed {
		return r.Type + "." + r.Name
	}
	return string(r.Mode) + "." + r.Type + "." + r.Name
}

// Call is a module block.
type Call struct {
	*Block
	Name string
	// Source is empty when it is not a constant, unless a Tree could evaluate it. So is Version.
	Source, Version string
	noVersion       bool
	// Providers maps the callee's slots to the caller's configurations.
	// It is nil when the call has no providers argument, and so inherits.
	Providers map[string]ProviderRef
}

// Provider is a provider block.
type Provider struct {
	*Block
	ProviderRef
}

// ProviderRef names a provider configuration within a module.
type ProviderRef struct {
	Name, Alias string
	// Key selects an instance of a provider with for_each, in OpenTofu.
	Key hcl.Expression
}

// Slot is "aws" or "aws.alias".
func (r ProviderRef) Slot() string {
	if r.Alias == "" {
		return r.Name
	}
	return r.Name + "." + r.Alias
}

// Requirement is an entry of required_providers.
type Requirement struct {
	// Source is in full, with Terraform's registry as the default host.
	Source string
	// Written is the source as written, or as implied.
	Written string
	Version string
	// Aliases are the configuration_aliases.
	Aliases   []string
	Attribute *hcl.Attribute
}

// Expressions returns every expression in the module's blocks.
func (m *Module) Expressions() (all []hcl.Expression) {
	for _, block := range m.blocks {
		if block.Type != "check" {
			all = append(all, block.Expressions()...)
			continue
		}
		// Its data blocks are among the module's.
		for _, assertion := range block.Blocks("assert") {
			all = append(all, assertion.Expressions()...)
		}
	}
	return all
}

// ProviderSource is the full source of a provider's local name.
func (m *Module) ProviderSource(name string) string {
	if required := m.Required[name]; required != nil {
		return required.Source
	}
	return impliedSource(name)
}

func impliedSource(name string) string {
	if name == "terraform" {
		return BuiltinProvider
	}
	return "registry.terraform.io/hashicorp/" + strings.ToLower(name)
}

// IsLocal reports whether a module source is a path beside the caller.
func IsLocal(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}
