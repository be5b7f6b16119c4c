package sandbox

import "github.com/open-policy-agent/opa/v1/ast"

// Collect prepares a query for the set of values that a term takes in the solutions of a compiled body.
func (p *Program) Collect(term *ast.Term, body ast.Body) *Query {
	return &Query{program: p, body: ast.NewBody(ast.Equality.Expr(ast.SetComprehensionTerm(term, body), ast.NewTerm(answerVar)))}
}
