// Package ref reads references: the traversals by which an expression names a
// variable, a resource, a component or anything else that is declared.
package ref

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// Kind is what a reference names, by the keyword that it starts with.
type Kind string

// The kinds. A Resource may be written without its keyword, and Terraform as tofu.
const (
	Variable  Kind = "var"
	Local     Kind = "local"
	Resource  Kind = "resource"
	Data      Kind = "data"
	Ephemeral Kind = "ephemeral"
	Action    Kind = "action"
	Module    Kind = "module"
	Each      Kind = "each"
	Count     Kind = "count"
	Self      Kind = "self"
	Path      Kind = "path"
	Terraform Kind = "terraform"

	Component Kind = "component"
	Stack     Kind = "stack"
	Provider  Kind = "provider"

	IdentityToken Kind = "identity_token"
	Store         Kind = "store"
	UpstreamInput Kind = "upstream_input"

	// Output is declared, but only reached through a Module, Component or Stack.
	Output Kind = "output"
)

// Declaration is what a reference starts at. Equal declarations are ==, however they were spelt.
type Declaration struct {
	Kind Kind
	// Type is set for the kinds that have two labels.
	Type, Name string
}

// String is the shortest spelling: "var.a", "aws_vpc.main", "data.aws_ami.x".
func (d Declaration) String() string {
	switch {
	case d.Kind == Resource:
		return d.Type + "." + d.Name
	case d.Type != "":
		return string(d.Kind) + "." + d.Type + "." + d.Name
	case d.Name != "":
		return string(d.Kind) + "." + d.Name
	default:
		return string(d.Kind)
	}
}

// Ref is a parsed reference.
type Ref struct {
	Declaration
	// Start is the part that names the declaration, as it is written. Rest leads into its value.
	Start, Rest hcl.Traversal
}

// Language says which keywords a kind of file has.
type Language struct {
	name string
	// labels is how many names follow each keyword.
	labels map[Kind]int
	// keywords is what to offer in place of one that it lacks.
	keywords string
}

// The languages of modules, of a stack's component files, and of its deployment files.
var (
	InModule = Language{name: "module", labels: map[Kind]int{
		Variable: 1, Local: 1, Module: 1, Each: 1, Count: 1, Path: 1, Terraform: 1, Self: 0, Resource: 2, Data: 2, Ephemeral: 2, Action: 2,
	}}
	InStack = Language{"stack", map[Kind]int{Variable: 1, Local: 1, Component: 1, Stack: 1, Provider: 2, Each: 0, Terraform: 1},
		"var, local, component, stack, provider, each or terraform"}
	InDeployment = Language{"deployment", map[Kind]int{Local: 1, IdentityToken: 1, Store: 2, UpstreamInput: 1},
		"local, identity_token, store or upstream_input"}
)

// Parse reads a reference in a module.
func Parse(traversal hcl.Traversal) (Ref, hcl.Diagnostics) { return InModule.Parse(traversal) }

// Parse reads an absolute traversal. After an error the reference has no Kind.
func (l Language) Parse(traversal hcl.Traversal) (Ref, hcl.Diagnostics) {
	word := traversal.RootName()
	kind, first := Kind(word), 1
	_, hasResources := l.labels[Resource]
	if word == "tofu" && hasResources {
		kind = Terraform
	}
	if _, known := l.labels[kind]; !known {
		if !hasResources {
			return Ref{}, l.invalid(traversal)
		}
		kind, first = Resource, 0
	}
	end := first + l.labels[kind]
	names := LeadingNames(traversal[:min(end, len(traversal))])
	if len(names) < end {
		return Ref{}, hclfile.Errorf(traversal.SourceRange(), "Invalid reference",
			"%s cannot be used as a whole. Follow it with a name.", strings.Join(names, "."))
	}
	r := Ref{Declaration: Declaration{Kind: kind}, Start: traversal[:end], Rest: traversal[end:]}
	switch labels := names[first:]; len(labels) {
	case 1:
		r.Name = labels[0]
	case 2:
		r.Type, r.Name = labels[0], labels[1]
	}
	return r, nil
}

func (l Language) invalid(traversal hcl.Traversal) hcl.Diagnostics {
	advice := "A reference starts with " + l.keywords + "."
	if traversal.RootName() == string(Path) {
		advice = "Write a relative path, which starts at the root stack's directory."
	}
	return hclfile.Errorf(traversal.SourceRange(), "Invalid reference", "A %s has no %q. %s", l.name, traversal.RootName(), advice)
}

// Names returns the steps of a traversal as text. A number is in decimal.
func Names(traversal hcl.Traversal) []string {
	names := make([]string, len(traversal))
	for i, step := range traversal {
		var named bool
		if names[i], named = name(step); !named {
			if index, ok := step.(hcl.TraverseIndex); ok && index.Key.Type() == cty.Number {
				names[i] = index.Key.AsBigFloat().Text('f', -1)
			}
		}
	}
	return names
}

// LeadingNames lists a traversal's steps for as long as they are attributes or string keys.
func LeadingNames(traversal hcl.Traversal) []string {
	names := make([]string, 0, len(traversal))
	for _, step := range traversal {
		text, named := name(step)
		if !named {
			break
		}
		names = append(names, text)
	}
	return names
}

func name(step hcl.Traverser) (string, bool) {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name, true
	case hcl.TraverseAttr:
		return step.Name, true
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String && !step.Key.IsNull() {
			return step.Key.AsString(), true
		}
	}
	return "", false
}
