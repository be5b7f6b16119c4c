package hclfile

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Rewrite replaces each part of an expression with what replace gives for it,
// from the inside out. It changes the tree in place, and keeps the bounds on its loops.
func Rewrite(expr hclsyntax.Expression, replace func(hclsyntax.Expression) hclsyntax.Expression) hclsyntax.Expression {
	for _, part := range parts(expr) {
		if *part != nil {
			*part = Rewrite(*part, replace)
		}
	}
	return replace(expr)
}

func parts(expr hclsyntax.Expression) (parts []*hclsyntax.Expression) {
	add := func(more ...*hclsyntax.Expression) { parts = append(parts, more...) }
	each := func(list []hclsyntax.Expression) {
		for i := range list {
			add(&list[i])
		}
	}
	switch e := expr.(type) {
	case metered:
		add(&e.Expression)
	case *hclsyntax.ParenthesesExpr:
		add(&e.Expression)
	case *hclsyntax.BinaryOpExpr:
		add(&e.LHS, &e.RHS)
	case *hclsyntax.UnaryOpExpr:
		add(&e.Val)
	case *hclsyntax.ConditionalExpr:
		add(&e.Condition, &e.TrueResult, &e.FalseResult)
	case *hclsyntax.ForExpr:
		add(&e.CollExpr, &e.KeyExpr, &e.ValExpr, &e.CondExpr)
	case *hclsyntax.FunctionCallExpr:
		each(e.Args)
	case *hclsyntax.IndexExpr:
		add(&e.Collection, &e.Key)
	case *hclsyntax.RelativeTraversalExpr:
		add(&e.Source)
	case *hclsyntax.SplatExpr:
		add(&e.Source, &e.Each)
	case *hclsyntax.TupleConsExpr:
		each(e.Exprs)
	case *hclsyntax.ObjectConsExpr:
		for i := range e.Items {
			add(&e.Items[i].KeyExpr, &e.Items[i].ValueExpr)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		add(&e.Wrapped)
	case *hclsyntax.TemplateExpr:
		each(e.Parts)
	case *hclsyntax.TemplateJoinExpr:
		add(&e.Tuple)
	case *hclsyntax.TemplateWrapExpr:
		add(&e.Wrapped)
	}
	return parts
}

// Written strips an expression of its parentheses, and of what bounds its loops.
func Written(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case metered:
		return Written(e.Expression)
	case *hclsyntax.ParenthesesExpr:
		return Written(e.Expression)
	}
	return expr
}

const loopTooLarge = "Loop is too large"

// IsLimit reports whether an evaluation was refused for its size, and not for a mistake in it.
func IsLimit(d *hcl.Diagnostic) bool { return d.Summary == loopTooLarge }
