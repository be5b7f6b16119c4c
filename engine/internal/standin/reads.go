package standin

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/internal/lang/config"
)

// reads is a tree of the names that expressions read from resources: by
// resource type, then by attribute or block, and so on inwards.
//
// The older provider SDK fills in defaults and whole blocks without saying so
// in the schema. An expression that reads one, such as master_auth[0] of a
// cluster, must get an unknown, not the null or empty list that was configured.
type reads map[string]reads

func findReads(modules []*config.Module) reads {
	var all [][]string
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
			all = append(all, references(file.Body)...)
		}
	}
	// A resource that is passed on whole may be what any other value is read from.
	found, loose := reads{}, reads{}
	for _, names := range all {
		if types[names[0]] && len(names) > 2 {
			found.add(append([]string{names[0]}, names[2:]...))
		}
		for i := 1; i < len(names) && !types[names[0]]; i++ {
			if i > 1 || names[0] != "var" && names[0] != "local" {
				loose.add(names[i:])
			}
		}
	}
	for _, names := range all {
		if types[names[0]] && len(names) == 2 {
			found.merge(reads{names[0]: loose})
			types[names[0]] = false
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

// references lists the names that each of a file's references steps through.
func references(body hcl.Body) (all [][]string) {
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		// Read without a schema, all of a JSON file is expressions.
		attributes, _ := body.JustAttributes()
		for _, attribute := range attributes {
			for _, traversal := range attribute.Expr.Variables() {
				all = append(all, namesIn(traversal))
			}
		}
		return all
	}
	// The outermost expression comes first, and has all the names.
	taken := map[hcl.Range]bool{}
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		if attribute, ok := node.(*hclsyntax.Attribute); ok && attribute.Name == "depends_on" {
			for _, traversal := range attribute.Expr.Variables() {
				taken[traversal.SourceRange()] = true
			}
		}
		if names, start := chain(node); start != nil && !taken[start.SourceRange()] {
			all, taken[start.SourceRange()] = append(all, names), true
		}
		return nil
	})
	return all
}

// chain lists the names that an expression steps through, looking past whatever
// picks an element. start is the reference that it begins with, if any.
func chain(node hclsyntax.Node) (names []string, start hcl.Traversal) {
	switch e := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return namesIn(e.Traversal), e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		names, start = chain(e.Source)
		return append(names, namesIn(e.Traversal)...), start
	case *hclsyntax.SplatExpr:
		names, start = chain(e.Source)
		each, _ := chain(e.Each)
		return append(names, each...), start
	case *hclsyntax.IndexExpr:
		return chain(e.Collection)
	case *hclsyntax.ParenthesesExpr:
		return chain(e.Expression)
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) > 0 {
			return chain(e.Args[0])
		}
	}
	return nil, nil
}

func namesIn(traversal hcl.Traversal) []string {
	var names []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	return names
}
