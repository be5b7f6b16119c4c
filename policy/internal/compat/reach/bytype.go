package reach

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/reads"
)

// indexKey is where the input holds the index. It is there only when no rule
// can read the input as a whole, so none can see it.
const indexKey = "resource changes by type"

var typeKey = ast.StringTerm("type")

// IndexByType rewrites the compiled form of
//
//	some r in input.resource_changes
//	r.type == "aws_instance"
//
// to loop over the changes of that type alone. Nearly every whole-plan rule
// starts so, and OPA's own index does not reach into loops. The comparison
// stays, and each change keeps its position as its key, so the answers are the same.
//
// changes is the reference to resource_changes. If IndexByType returns true,
// the input needs the entry of an Index with those sieves.
func (r *Reach) IndexByType(analyzer *reads.Analyzer, changes ast.Ref) (sieves []*Sieve, rewritten bool) {
	if r.swapsInput || r.CanRead(indexKey) {
		return nil, false
	}
	sieves = r.sieves(analyzer, changes)
	for n, s := range sieves {
		s.loop.Value, rewritten = ast.Ref{ast.InputRootDocument, ast.StringTerm(indexKey), sievedKey, ast.InternedTerm(n), s.Key}, true
	}
	for rule := range r.rules {
		ast.WalkBodies(rule, func(body ast.Body) bool {
			for i, expr := range body {
				member, loop := loopOver(changes, expr)
				if loop == nil {
					continue
				}
				if name := requiredType(member, body[i+1:]); name != nil {
					key := loop.Value.(ast.Ref)[len(changes)]
					loop.Value = ast.Ref{ast.InputRootDocument, ast.StringTerm(indexKey), name, key}
					rewritten = true
				}
			}
			return false
		})
	}
	return sieves, rewritten
}

// loopOver matches member = changes[key].
func loopOver(changes ast.Ref, expr *ast.Expr) (member, loop *ast.Term) {
	loop, member = unification(expr)
	if loop == nil || !isVar(member) {
		return nil, nil
	}
	ref := loop.Value.(ast.Ref)
	if len(ref) != len(changes)+1 || !ref.HasPrefix(changes) || !isVar(ref[len(changes)]) {
		return nil, nil
	}
	return member, loop
}

// requiredType looks for member.type = "name". It looks past other comparisons
// of the member with a constant, and nothing else: those can neither print nor fail the run.
func requiredType(member *ast.Term, following ast.Body) *ast.Term {
	for _, expr := range following {
		field, constant := unification(expr)
		if field == nil || !ast.IsScalar(constant.Value) {
			return nil
		}
		ref := field.Value.(ast.Ref)
		if !ref[0].Equal(member) {
			return nil
		}
		if _, isName := constant.Value.(ast.String); isName && len(ref) == 2 && ref[1].Equal(typeKey) {
			return constant
		}
	}
	return nil
}

// unification matches ref = other, either way round.
func unification(expr *ast.Expr) (ref, other *ast.Term) {
	if expr.Negated || !expr.IsEquality() {
		return nil, nil
	}
	for i := range 2 {
		if _, ok := expr.Operand(i).Value.(ast.Ref); ok {
			return expr.Operand(i), expr.Operand(1 - i)
		}
	}
	return nil, nil
}

func isVar(term *ast.Term) bool {
	_, ok := term.Value.(ast.Var)
	return ok
}
