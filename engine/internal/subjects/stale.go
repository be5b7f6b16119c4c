package subjects

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// The files beside a saved plan need not be those that it was made from: some
// were generated and are gone, or have been edited. Where the plan shows that,
// a resource is read from the plan alone, and the files only give its lines.

// staleResource reports whether the plan has another block than the files.
func staleResource(tree *config.Tree, declared *config.Resource, summary *planjson.Resource) bool {
	if _, alias, _ := strings.Cut(summary.ProviderKey, "."); tree.Parent == nil && alias != declared.Provider.Alias {
		return true
	}
	return staleBlock(tree, declared.Block, rawjson.Split(summary.Expressions), summary.Count, summary.ForEach)
}

// staleWiring reports whether the files differ in what carries values from one
// resource to another: locals, outputs and module calls. Any resource may rest on those.
func staleWiring(tree *config.Tree, summary *planjson.Module) bool {
	for _, local := range tree.Locals {
		if undeclared(tree, declarationsIn(local.Expr)) {
			return true
		}
	}
	for name, output := range rawjson.Members(summary.Outputs) {
		// Only a caller reads an output.
		if block := tree.Outputs[string(name)]; tree.Parent != nil && (block == nil || staleArgument(tree, block, "value", rawjson.Get(output, "expression"))) {
			return true
		}
	}
	for name, call := range summary.Calls {
		if written := tree.Calls[name]; written != nil && (staleBlock(tree, written.Block, rawjson.Split(call.Expressions), call.Count, call.ForEach) ||
			written.Source != "" && call.Source != "" && written.Source != call.Source ||
			tree.Children[name] != nil && staleWiring(tree.Children[name], &call.Module)) {
			return true
		}
	}
	return false
}

func staleBlock(tree *config.Tree, block *config.Block, expressions rawjson.Object, count, forEach []byte) bool {
	expressions["count"], expressions["for_each"] = count, forEach
	for name, expression := range expressions {
		if expression != nil && staleArgument(tree, block, name, expression) {
			return true
		}
	}
	return false
}

// staleArgument compares an argument, or the nested blocks of a type, by what they refer to.
func staleArgument(tree *config.Tree, block *config.Block, name string, expression []byte) bool {
	planned := map[ref.Declaration]bool{}
	for _, text := range referencesOf(expression) {
		if traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
			maps.Copy(planned, declarationsIn(&hclsyntax.ScopeTraversalExpr{Traversal: traversal}))
		}
	}
	attr, blocks := block.Attribute(name), block.Blocks(name)
	var exprs []hcl.Expression
	if attr != nil {
		exprs = append(exprs, attr.Expr)
	}
	for _, nested := range blocks {
		exprs = append(exprs, nested.Expressions()...)
	}
	written := declarationsIn(exprs...)
	if len(blocks) > 0 { // a plan leaves out the dynamic ones
		maps.DeleteFunc(written, func(d ref.Declaration, _ bool) bool { return !planned[d] })
	}
	return attr == nil && len(blocks) == 0 || !maps.Equal(written, planned) || undeclared(tree, planned)
}

// declarationsIn keeps to the kinds that a module declares.
func declarationsIn(exprs ...hcl.Expression) map[ref.Declaration]bool {
	found := map[ref.Declaration]bool{}
	for _, expr := range exprs {
		for _, traversal := range expr.Variables() {
			if r, _ := ref.Parse(traversal); slices.Contains([]ref.Kind{ref.Variable, ref.Local, ref.Resource, ref.Data, ref.Module}, r.Kind) {
				found[r.Declaration] = true
			}
		}
	}
	return found
}

func undeclared(tree *config.Tree, declarations map[ref.Declaration]bool) bool {
	for d := range declarations {
		if d.Kind == ref.Variable && tree.Variables[d.Name] == nil || d.Kind == ref.Local && tree.Locals[d.Name] == nil ||
			d.Kind == ref.Module && tree.Calls[d.Name] == nil || d.Type != "" && tree.Resources[d.String()] == nil {
			return true
		}
	}
	return false
}
