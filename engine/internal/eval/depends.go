package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// Dependents finds the blocks that Terraform's graph puts after some others.
// Unlike a Flow, it goes by whole blocks and by every reference that is written,
// whether or not a value comes of it, since that is how Terraform defers.
type Dependents struct {
	// of holds those others, by their addresses without keys.
	of map[string]bool
	// found holds the answers so far, likewise.
	found map[string]bool
}

// DependentsOf takes addresses without keys.
func DependentsOf(blocks map[string]bool) *Dependents {
	return &Dependents{of: blocks, found: map[string]bool{}}
}

// ownCall stands for a module's own call, which all in it comes after.
var ownCall ref.Declaration

// Has reports whether a resource depends on one of the blocks.
func (d *Dependents) Has(tree *config.Tree, resource *config.Resource) bool {
	return len(d.of) > 0 && (d.is(tree, ownCall) || d.refers(tree, resource.Expressions()...))
}

// inside reports whether a module is, or is inside, one of the blocks.
func (d *Dependents) inside(tree *config.Tree) bool {
	return tree.Parent != nil && (d.of[strings.TrimSuffix(tree.Prefix(), ".")] || d.inside(tree.Parent))
}

// is reports whether a declaration is one of the blocks, or depends on one.
func (d *Dependents) is(tree *config.Tree, named ref.Declaration) bool {
	address := tree.Prefix() + named.String()
	return memo(d.found, address, false, func() bool { return d.of[address] || d.follows(tree, named) })
}

func (d *Dependents) follows(tree *config.Tree, named ref.Declaration) bool {
	switch resource := tree.Resources[named.String()]; {
	case named == ownCall:
		return tree.Parent != nil && (d.is(tree.Parent, ownCall) || d.passed(tree, "count", "for_each", "depends_on"))
	case named.Kind == ref.Variable:
		return tree.Parent != nil && d.passed(tree, named.Name)
	case named.Kind == ref.Local && tree.Locals[named.Name] != nil:
		return d.refers(tree, tree.Locals[named.Name].Expr)
	case named.Kind == ref.Output:
		output := tree.Outputs[named.Name]
		return d.inside(tree) || output != nil && (d.is(tree, ownCall) || d.refers(tree, output.Expressions()...))
	case named.Kind == ref.Module && tree.Children[named.Name] != nil:
		return d.anythingIn(tree.Children[named.Name])
	default:
		return resource != nil && (d.inside(tree) || d.Has(tree, resource))
	}
}

func (d *Dependents) anythingIn(tree *config.Tree) bool {
	found := d.inside(tree) || d.is(tree, ownCall)
	for _, r := range tree.Resources {
		found = found || d.is(tree, ref.Declaration{Kind: ref.Kind(r.Mode), Type: r.Type, Name: r.Name})
	}
	for name := range tree.Outputs {
		found = found || d.is(tree, ref.Declaration{Kind: ref.Output, Name: name})
	}
	for name := range tree.Calls {
		found = found || d.is(tree, ref.Declaration{Kind: ref.Module, Name: name})
	}
	return found
}

// passed looks at some arguments of a module's call.
func (d *Dependents) passed(tree *config.Tree, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		attr := tree.Call.Attribute(name)
		return attr != nil && d.refers(tree.Parent, attr.Expr)
	})
}

func (d *Dependents) refers(tree *config.Tree, exprs ...hcl.Expression) bool {
	for _, expr := range exprs {
		for _, traversal := range references(expr) {
			r, diags := ref.Parse(traversal)
			within, named := tree, r.Declaration
			if output := outputName(tree.Calls[r.Name], r); r.Kind == ref.Module && tree.Children[r.Name] != nil && output != "" {
				within, named = tree.Children[r.Name], ref.Declaration{Kind: ref.Output, Name: output}
			}
			if !diags.HasErrors() && d.is(within, named) {
				return true
			}
		}
	}
	return false
}

// references also reads depends_on in JSON syntax, whose strings are bare references.
func references(expr hcl.Expression) []hcl.Traversal {
	found := expr.Variables()
	items, _ := hcl.ExprList(expr)
	for _, item := range items {
		if traversal, diags := hcl.AbsTraversalForExpr(item); !diags.HasErrors() {
			found = append(found, traversal)
		}
	}
	return found
}
