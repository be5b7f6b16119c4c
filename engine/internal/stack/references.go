package stack

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
	"github.com/stackgate/stackgate/internal/suggest"
)

// maxChain bounds how many references lead one to the next, since evaluation recurses along them.
const maxChain = 1000

// declaration is what a traversal of a checked stack starts at.
func declaration(traversal hcl.Traversal) ref.Declaration {
	r, _ := ref.InStack.Parse(traversal)
	return r.Declaration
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
	edges    map[ref.Declaration][]hcl.Traversal
	declared map[ref.Declaration]bool
	diags    hcl.Diagnostics
}

func (c *componentFiles) check() hcl.Diagnostics {
	k := &checker{componentFiles: c, edges: map[ref.Declaration][]hcl.Traversal{}, declared: map[ref.Declaration]bool{{Kind: ref.Terraform, Name: "applying"}: true}}
	for _, d := range c.declarations() {
		k.declared[d] = true
	}
	for _, attr := range sorted(c.locals) {
		k.declare(ref.Declaration{Kind: ref.Local, Name: attr.Name}, nil, attr.Expr.Variables())
	}
	for _, name := range names(c.outputs) {
		k.declare(ref.Declaration{Kind: ref.Output, Name: name}, nil, c.outputs[name].value.Variables())
	}
	for _, p := range sorted(c.providers) {
		k.declare(p.declaration(), p.forEach, bodyTraversals(p.body))
		if local := p.Labels[0]; c.required[local] == nil && local != "terraform" {
			k.errorf(p.Range, "Provider is not in required_providers", "Add an entry for %q with its source and version. %s", local, suggest.Hint(local, names(c.required)))
		}
	}
	for _, block := range append(sorted(c.components), sorted(c.stacks)...) {
		k.declare(ref.Declaration{Kind: ref.Kind(block.Type), Name: block.Labels[0]}, block.forEach, append(traversals(block.body()...), block.dependsOn...))
	}
	for _, r := range c.removed {
		k.declare(ref.Declaration{}, r.forEach, traversals(append(r.keys(), r.body()...)...))
	}
	if !k.diags.HasErrors() {
		k.findCycle()
	}
	return k.diags
}

func (k *checker) errorf(at hcl.Range, summary, detail string, args ...any) {
	k.diags = k.diags.Extend(hclfile.Errorf(at, summary, detail, args...))
}

func (k *checker) declare(name ref.Declaration, forEach hcl.Expression, body []hcl.Traversal) {
	head := traversals(forEach)
	for i, traversal := range append(head, body...) {
		k.checkReference(traversal, forEach != nil && i >= len(head))
	}
	k.edges[name] = append(head, body...)
}

func (k *checker) checkReference(traversal hcl.Traversal, hasEach bool) {
	r, diags := ref.InStack.Parse(traversal)
	switch at := traversal.SourceRange(); {
	case diags.HasErrors():
		k.diags = k.diags.Extend(diags)
	case r.Kind == ref.Each && !hasEach:
		k.errorf(at, "each outside for_each", "each can only be used inside a block that has for_each.")
	case r.Kind != ref.Each && !k.declared[r.Declaration] && len(k.diags) < maxChain:
		labels := func(d ref.Declaration) string { return strings.TrimPrefix(d.String(), string(d.Kind)+".") }
		var choices []string
		for d := range k.declared {
			if d.Kind == r.Kind {
				choices = append(choices, labels(d))
			}
		}
		k.errorf(at, "Reference to an undeclared name", "%s is not declared in this stack. %s", r, suggest.Hint(labels(r.Declaration), slices.Sorted(slices.Values(choices))))
	}
}

func (k *checker) findCycle() {
	heights := map[ref.Declaration]int{}
	var visit func(d ref.Declaration, path []ref.Declaration) bool
	visit = func(d ref.Declaration, path []ref.Declaration) bool {
		if heights[d] > 0 {
			return true
		}
		path, height := append(path, d), 1
		for _, traversal := range k.edges[d] {
			next := declaration(traversal)
			if i := slices.Index(path, next); i >= 0 {
				k.diags = k.diags.Extend(cycle(append(path[i:], next), traversal.SourceRange()))
				return false
			}
			if len(path)+heights[next] > maxChain {
				k.diags = k.diags.Extend(tooLong(traversal.SourceRange()))
				return false
			}
			if !visit(next, path) {
				return false
			}
			height = max(height, heights[next]+1)
		}
		heights[d] = height
		return true
	}
	for _, d := range k.declarations() {
		if !visit(d, nil) {
			return
		}
	}
}

func cycle(path []ref.Declaration, at hcl.Range) hcl.Diagnostics {
	words := make([]string, len(path))
	for i, d := range path {
		words[i] = d.String()
	}
	return hclfile.Errorf(at, "Cycle", "These depend on each other: %s. Remove one of the references.", strings.Join(words, " → "))
}

func tooLong(at hcl.Range) hcl.Diagnostics {
	return hclfile.Errorf(at, "Too long a chain of references", "The limit is %d declarations that lead one to the next.", maxChain)
}

// declarations lists everything that a reference can name.
func (c *componentFiles) declarations() []ref.Declaration {
	var all []ref.Declaration
	add := func(kind ref.Kind, declared []string) {
		for _, name := range declared {
			all = append(all, ref.Declaration{Kind: kind, Name: name})
		}
	}
	add(ref.Variable, names(c.variables))
	add(ref.Local, names(c.locals))
	for _, p := range sorted(c.providers) {
		all = append(all, p.declaration())
	}
	add(ref.Component, names(c.components))
	add(ref.Stack, names(c.stacks))
	return all
}

func (p *provider) declaration() ref.Declaration {
	return ref.Declaration{Kind: ref.Provider, Type: p.Labels[0], Name: p.Labels[1]}
}
