package standin

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// reads is a tree of the names that expressions read from resources: by
// resource type, then by attribute or block, and so on inwards.
//
// The older provider SDK fills in defaults and whole blocks without saying so
// in the schema. An expression that reads one, such as master_auth[0] of a
// cluster, must get an unknown, not the null or empty list that was configured.
type reads map[string]reads

// findReads looks only at how expressions are written. It runs before the plan,
// so no value can be followed yet.
func findReads(modules []*config.Module) reads {
	var all []chain
	types, seen := map[string]bool{}, map[*config.Module]bool{}
	for _, module := range modules {
		if seen[module] {
			continue
		}
		seen[module] = true
		for _, resource := range module.Resources {
			types[resource.Type] = true
		}
		for _, file := range module.Files {
			all = append(all, chainsIn(file.Body)...)
		}
	}
	found, loose, passedOn := reads{}, reads{}, map[string]bool{}
	for _, c := range all {
		r, _ := ref.Parse(c.start)
		names := attributes(slices.Concat(r.Rest, c.rest))
		if r.Kind == ref.Resource && types[r.Type] {
			found.add(append([]string{r.Type}, names...))
			passedOn[r.Type] = passedOn[r.Type] || len(names) == 0
			continue
		}
		if r.Kind != ref.Variable && r.Kind != ref.Local { // it may be an iterator, whose first attribute is no label
			names = attributes(slices.Concat(c.start, c.rest))
		}
		for i := range names {
			loose.add(names[i:])
		}
	}
	// A resource that is passed on whole may be what any other value is read from.
	for resourceType, whole := range passedOn {
		if whole {
			found[resourceType].merge(loose)
		}
	}
	return found
}

func (r reads) add(names []string) {
	for _, name := range names {
		if r[name] == nil {
			r[name] = reads{}
		}
		r = r[name]
	}
}

func (r reads) merge(other reads) {
	for name, inner := range other {
		r.add([]string{name})
		r[name].merge(inner)
	}
}

// chain is a reference with the steps that follow it, past whatever picks an element.
type chain struct{ start, rest hcl.Traversal }

func chainsIn(body hcl.Body) (all []chain) {
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		// Read without a schema, all of a JSON file is expressions.
		attributes, _ := body.JustAttributes()
		for _, attribute := range attributes {
			for _, traversal := range attribute.Expr.Variables() {
				all = append(all, chain{start: traversal})
			}
		}
		return all
	}
	// The outermost expression comes first, and has all the steps.
	taken := map[hcl.Range]bool{}
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		if attribute, ok := node.(*hclsyntax.Attribute); ok && attribute.Name == "depends_on" {
			for _, traversal := range attribute.Expr.Variables() {
				taken[traversal.SourceRange()] = true
			}
		}
		if c := chainOf(node); c.start != nil && !taken[c.start.SourceRange()] {
			all, taken[c.start.SourceRange()] = append(all, c), true
		}
		return nil
	})
	return all
}

func chainOf(node hclsyntax.Node) (c chain) {
	switch e := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		c.start = e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		c = chainOf(e.Source)
		c.rest = append(c.rest, e.Traversal...)
	case *hclsyntax.SplatExpr:
		c = chainOf(e.Source)
		c.rest = append(c.rest, chainOf(e.Each).rest...)
	case *hclsyntax.IndexExpr:
		return chainOf(e.Collection)
	case *hclsyntax.ParenthesesExpr:
		return chainOf(e.Expression)
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) > 0 {
			return chainOf(e.Args[0])
		}
	}
	return c
}

// attributes names the steps that are attributes. A key is taken to pick an element.
func attributes(steps hcl.Traversal) []string {
	return ref.Names(slices.DeleteFunc(steps, func(step hcl.Traverser) bool {
		_, isAttribute := step.(hcl.TraverseAttr)
		return !isAttribute
	}))
}
