package shadow

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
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
		if triggers != nil && slices.ContainsFunc(references(triggers.Expr), func(r ref.Ref) bool { return m.widenedBy(r, address) != "" }) {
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
		m.anchor(expr)
		for _, r := range references(expr) {
			file := m.file(expr.Range())
			if widened := m.widenedBy(r, address); widened != "" {
				file.wrap(r, func(written string) string { return choose(widened, unknownFor(r), m.answered(r, file, written)) })
			} else if _, asked := m.questions[r.String()]; asked && r.String() != address {
				file.wrap(r, func(written string) string { return m.answered(r, file, written) })
			} else if replacement := m.replacement(r); replacement != "" {
				file.replaceStart(r, replacement)
			}
		}
	}
}

// references leaves out what is not valid, which Terraform reports.
func references(expr hcl.Expression) (found []ref.Ref) {
	for _, traversal := range expr.Variables() {
		if r, diags := ref.Parse(traversal); !diags.HasErrors() {
			found = append(found, r)
		}
	}
	return found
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

// instead gives text and keeps the reference, since Terraform refuses a condition that has none.
func instead(text, reference string) string {
	return "(true ? " + values.Quote(text) + " : " + reference + ")"
}

func (m *moduleEditor) replacement(r ref.Ref) string {
	switch name := r.String(); name {
	case "path.module":
		return instead(m.options.ModulePath(m.module.Dir), name)
	case "path.root":
		return instead(m.options.ModulePath(m.root.Dir), name)
	case "path.cwd":
		if m.options.Anchor == "" {
			return ""
		}
		return instead(filepath.ToSlash(m.options.Anchor), name)
	case "terraform.workspace":
		name = r.Start.RootName() + ".workspace" // only OpenTofu has it under both names
		if m.options.Workspace == "" {
			m.Diagnostics = m.Diagnostics.Extend(hclfile.Errorf(r.Start.SourceRange(), "No workspace in a stack",
				"A component cannot use %s. Pass the name that it needs as an input.", name))
		}
		return instead(m.options.Workspace, name)
	default:
		return ""
	}
}
