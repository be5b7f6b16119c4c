package stack

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/suggest"
)

// maxChain bounds how many references lead one to the next, since evaluation recurses along them.
const maxChain = 1000

// reference is the declaration that a traversal starts at, such as local.x or provider.aws.main.
type reference struct {
	kind, name string
}

func (r reference) String() string { return r.kind + "." + r.name }

func parseReference(traversal hcl.Traversal) reference {
	words := leadingNames(traversal)
	length := 2
	if words[0] == "provider" {
		length = 3
	}
	return reference{words[0], strings.Join(words[1:min(length, len(words))], ".")}
}

// leadingNames lists a traversal's steps for as long as they are names.
func leadingNames(traversal hcl.Traversal) []string {
	words := []string{traversal.RootName()}
	for _, step := range traversal[1:] {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			words = append(words, attr.Name)
		} else if index, ok := step.(hcl.TraverseIndex); ok && index.Key.Type() == cty.String {
			words = append(words, index.Key.AsString())
		} else {
			break
		}
	}
	return words
}

func traversals(exprs ...hcl.Expression) []hcl.Traversal {
	var all []hcl.Traversal
	for _, expr := range present(exprs...) {
		all = append(all, expr.Variables()...)
	}
	return all
}

// bodyTraversals lists what a provider's configuration refers to, apart from its own iterators.
func bodyTraversals(block *config.Block) []hcl.Traversal {
	iterators := block.Iterators()
	return slices.DeleteFunc(traversals(block.Expressions()...), func(t hcl.Traversal) bool {
		return slices.Contains(iterators, t.RootName())
	})
}

// checker finds undeclared references and cycles before anything is evaluated.
type checker struct {
	*componentFiles
	edges map[reference][]hcl.Traversal
	diags hcl.Diagnostics
}

func (c *componentFiles) check() hcl.Diagnostics {
	k := &checker{componentFiles: c, edges: map[reference][]hcl.Traversal{}}
	for _, attr := range sorted(c.locals) {
		k.declare(reference{"local", attr.Name}, nil, attr.Expr.Variables())
	}
	for _, name := range names(c.outputs) {
		k.declare(reference{"output", name}, nil, c.outputs[name].value.Variables())
	}
	for _, name := range names(c.providers) {
		p := c.providers[name]
		k.declare(reference{"provider", name}, p.forEach, bodyTraversals(p.body))
		if local := p.Labels[0]; c.required[local] == nil && local != "terraform" {
			k.errorf(p.Range, "Provider is not in required_providers", "Add an entry for %q with its source and version. %s", local, suggest.Hint(local, names(c.required)))
		}
	}
	for _, block := range append(sorted(c.components), sorted(c.stacks)...) {
		k.declare(reference{block.Type, block.Labels[0]}, block.forEach, append(traversals(block.body()...), block.dependsOn...))
	}
	for _, r := range c.removed {
		k.declare(reference{kind: "removed"}, r.forEach, traversals(append(r.keys(), r.body()...)...))
	}
	if !k.diags.HasErrors() {
		k.findCycle()
	}
	return k.diags
}

func (k *checker) errorf(at hcl.Range, summary, detail string, args ...any) {
	k.diags = k.diags.Extend(hclfile.Errorf(at, summary, detail, args...))
}

func (k *checker) declare(name reference, forEach hcl.Expression, body []hcl.Traversal) {
	head := traversals(forEach)
	for i, traversal := range append(head, body...) {
		k.checkReference(traversal, forEach != nil && i >= len(head))
	}
	k.edges[name] = append(head, body...)
}

func (k *checker) checkReference(traversal hcl.Traversal, hasEach bool) {
	ref, at := parseReference(traversal), traversal.SourceRange()
	var declared bool
	var choices func() []string
	switch ref.kind {
	case "var":
		declared, choices = k.variables[ref.name] != nil, func() []string { return names(k.variables) }
	case "local":
		declared, choices = k.locals[ref.name] != nil, func() []string { return names(k.locals) }
	case "component":
		declared, choices = k.components[ref.name] != nil, func() []string { return names(k.components) }
	case "stack":
		declared, choices = k.stacks[ref.name] != nil, func() []string { return names(k.stacks) }
	case "provider":
		declared, choices = k.providers[ref.name] != nil, func() []string { return names(k.providers) }
	case "terraform":
		declared, choices = ref.name == "applying", func() []string { return []string{"applying"} }
	case "each":
		if !hasEach {
			k.errorf(at, "each outside for_each", "each can only be used inside a block that has for_each.")
		}
		return
	case "path":
		k.errorf(at, "Invalid reference", "A stack has no \"path\". Write a relative path, which starts at the root stack's directory.")
		return
	default:
		k.errorf(at, "Invalid reference", "A stack has no %q. A reference starts with var, local, component, stack, provider, each or terraform.", ref.kind)
		return
	}
	if !declared && len(k.diags) < maxChain {
		k.errorf(at, "Reference to an undeclared name", "%s is not declared in this stack. %s", ref, suggest.Hint(ref.name, choices()))
	}
}

func (k *checker) findCycle() {
	heights := map[reference]int{}
	var visit func(ref reference, path []reference) bool
	visit = func(ref reference, path []reference) bool {
		if heights[ref] > 0 {
			return true
		}
		path, height := append(path, ref), 1
		for _, traversal := range k.edges[ref] {
			next := parseReference(traversal)
			if i := slices.Index(path, next); i >= 0 {
				k.diags = k.diags.Extend(cycle(append(path[i:], next), traversal.SourceRange()))
				return false
			}
			if len(path)+heights[next] > maxChain {
				k.errorf(traversal.SourceRange(), "Too long a chain of references", "The limit is %d declarations that lead one to the next.", maxChain)
				return false
			}
			if !visit(next, path) {
				return false
			}
			height = max(height, heights[next]+1)
		}
		heights[ref] = height
		return true
	}
	for _, ref := range k.declarations() {
		if !visit(ref, nil) {
			return
		}
	}
}

func cycle(path []reference, at hcl.Range) hcl.Diagnostics {
	words := make([]string, len(path))
	for i, ref := range path {
		words[i] = ref.String()
	}
	return hclfile.Errorf(at, "Cycle", "These depend on each other: %s. Remove one of the references.", strings.Join(words, " → "))
}

// declarations lists everything that a reference can name.
func (c *componentFiles) declarations() []reference {
	var all []reference
	add := func(kind string, declared []string) {
		for _, name := range declared {
			all = append(all, reference{kind, name})
		}
	}
	add("var", names(c.variables))
	add("local", names(c.locals))
	add("provider", names(c.providers))
	add("component", names(c.components))
	add("stack", names(c.stacks))
	return all
}
