package shadow

import (
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// replaceReferences rewrites the references whose meaning the copy would change.
func (m *moduleEditor) replaceReferences() {
	for _, local := range m.module.Locals {
		m.replaceIn([]hcl.Expression{local.Expr}, nil, "")
	}
	for _, resource := range m.module.Resources {
		m.replaceInBlock(resource.Block, resource.Address())
	}
	for _, call := range m.module.Calls {
		m.replaceInBlock(call.Block, "module."+call.Name)
	}
	for _, output := range m.module.Outputs {
		m.replaceInBlock(output, "")
	}
	for _, variable := range m.module.Variables {
		for _, validation := range variable.Blocks("validation") {
			m.replaceInBlock(validation, "")
		}
	}
	for _, check := range m.module.Checks {
		for _, assertion := range check.Blocks("assert") {
			m.replaceInBlock(assertion, "")
		}
	}
	for _, block := range m.module.Imports {
		m.replaceInBlock(block, "")
	}
}

// replaceInBlock takes the block's address if it can have instances.
func (m *moduleEditor) replaceInBlock(block *config.Block, address string) {
	// These arguments hold addresses and names, which are not evaluated.
	static := []*hcl.Attribute{block.Attribute("depends_on"), block.Attribute("provider"), block.Attribute("providers")}
	if block.Type == "import" {
		static = append(static, block.Attribute("to"))
	}
	for _, lifecycle := range block.Blocks("lifecycle") {
		triggers := lifecycle.Attribute("replace_triggered_by")
		static = append(static, lifecycle.Attribute("ignore_changes"), triggers)
		if triggers != nil && slices.ContainsFunc(triggers.Expr.Variables(), func(t hcl.Traversal) bool { return m.widenedBy(blockNames(t), address) != "" }) {
			m.file(triggers.Range).removeAttribute(triggers)
		}
	}
	// A plan does not evaluate these either, and they allow few references.
	for _, nested := range slices.Concat(block.Blocks("provisioner"), block.Blocks("connection")) {
		for _, expr := range nested.Expressions() {
			static = append(static, &hcl.Attribute{Expr: expr})
		}
	}
	m.replaceIn(block.Expressions(), static, address)
}

func (m *moduleEditor) replaceIn(exprs []hcl.Expression, static []*hcl.Attribute, address string) {
	for _, expr := range exprs {
		if slices.ContainsFunc(static, func(a *hcl.Attribute) bool { return a != nil && a.Expr.Range() == expr.Range() }) {
			continue
		}
		m.fixPlanTime(expr)
		for _, traversal := range expr.Variables() {
			file, names := m.file(expr.Range()), blockNames(traversal)
			if widened := m.widenedBy(names, address); widened != "" {
				file.wrap(traversal, names, func(written string) string { return choose(widened, unknownFor(names), written) })
			} else if replacement := m.replacement(names, traversal.SourceRange()); replacement != "" {
				file.replaceStart(traversal, names, replacement)
			}
		}
	}
}

func (m *moduleEditor) fixPlanTime(expr hcl.Expression) {
	native, ok := expr.(hclsyntax.Expression)
	if !ok {
		return
	}
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && strings.TrimPrefix(call.Name, "core::") == "plantimestamp" && len(call.Args) == 0 {
			m.file(expr.Range()).replace(call.Range(), "("+values.Quote(m.options.PlanTime.UTC().Format(time.RFC3339))+")")
		}
		return nil
	})
}

// blockNames returns the names at a reference's start that say what it refers to.
func blockNames(traversal hcl.Traversal) []string {
	names, length := []string{traversal.RootName()}, 2
	if slices.Contains([]string{"data", "ephemeral", "resource"}, names[0]) {
		length = 3
	}
	for _, step := range traversal[1:min(length, len(traversal))] {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			names = append(names, attr.Name)
		}
	}
	return names
}

// instead gives text and keeps the reference, since Terraform refuses a condition that has none.
func instead(text, reference string) string {
	return "(true ? " + values.Quote(text) + " : " + reference + ")"
}

func (m *moduleEditor) replacement(names []string, at hcl.Range) string {
	switch name := blockAddress(names); name {
	case "path.module":
		return instead(m.options.ModulePath(m.module.Dir), name)
	case "path.root":
		return instead(m.options.ModulePath(m.root.Dir), name)
	case "terraform.workspace", "tofu.workspace":
		if m.options.Workspace == "" {
			m.Diagnostics = m.Diagnostics.Extend(hclfile.Errorf(at, "No workspace in a stack",
				"A component cannot use %s. Pass the name that it needs as an input.", name))
		}
		return instead(m.options.Workspace, name)
	default:
		return ""
	}
}
