package message

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// scope is the body of a rule or comprehension, which is read from its result backwards.
type scope struct {
	*rewriter
	// bound are the variables that have a value without the message. Any other makes a
	// reference a loop, and so a condition. ofInput are those that hold a part of the input.
	bound, ofInput ast.VarSet
	// roles has the variables that the message uses, and tested those that anything else does.
	roles   map[ast.Var]role
	tested  ast.VarSet
	changed bool
}

func (r *rewriter) newScope(result *ast.Term, body ast.Body, params ast.Args, outer *scope) *scope {
	s := &scope{rewriter: r, bound: ast.ReservedVars.Copy(), ofInput: ast.NewVarSet("input"), roles: map[ast.Var]role{}, tested: params.Vars()}
	s.bound.Update(s.tested)
	if outer != nil {
		s.bound.Update(outer.bound)
		s.ofInput.Update(outer.ofInput)
		s.tested.Update(outer.bound)
	}
	results := messageVariables(result)
	for _, x := range body {
		if name, from, iterates := definition(x); name != "" {
			s.bound.Add(name)
			ref, isRef := from.Value.(ast.Ref)
			if isRef && s.ofInput.Contains(root(ref)) {
				s.ofInput.Add(name)
			}
			// This may be the message, whose own loops bind nothing for it.
			if !iterates && (!isRef || results.Contains(name)) {
				continue
			}
		}
		if !x.Negated && !onlyDeclares(x) {
			s.bound.Update(binds(x))
		}
	}
	return s
}

// messageVariables finds those that are a result, or a field of it.
func messageVariables(result *ast.Term) ast.VarSet {
	names := ast.NewVarSet()
	ast.WalkTerms(result, func(t *ast.Term) bool {
		if name, ok := t.Value.(ast.Var); ok {
			names.Add(name)
		}
		_, isObject := t.Value.(ast.Object)
		return !isObject
	})
	return names
}

// binds lists the variables that a condition gives a value, if they have none.
func binds(x *ast.Expr) ast.VarSet {
	if some, ok := x.Terms.(*ast.SomeDecl); ok {
		return variables(some.Symbols[0])
	}
	if x.IsAssignment() || x.IsEquality() || x.IsCall() && x.Operator().Equal(ast.WalkBuiltin.Ref()) {
		return variables(x)
	}
	names, outside := ast.NewVarSet(), variables(x)
	ast.WalkRefs(x, func(ref ast.Ref) bool {
		names.Update(variables(ref))
		return false
	})
	return names.Intersect(outside)
}

// body rewrites a result, and the expressions that do nothing but word it.
func (s *scope) body(result *ast.Term, body ast.Body, as role) {
	s.value(result, as)
	for i, x := range slices.Backward(body) {
		name, from, iterates := definition(x)
		as, used := s.roles[name]
		mentions := func(earlier *ast.Expr) bool {
			return !onlyDeclares(earlier) && earlier.Vars(ast.VarVisitorParams{}).Contains(name)
		}
		switch {
		case onlyDeclares(x) || x.IsCall() && x.Operator().Equal(ast.Print.Ref()):
		case !used || s.tested.Contains(name) || slices.ContainsFunc(body[:i], mentions) || iterates && as != whole:
			s.tested.Update(x.Vars(ast.VarVisitorParams{}))
		case iterates:
			s.value(from, members)
		default:
			s.value(from, as)
		}
	}
}

// definition returns the variable that an expression may bind, and the term that the value comes
// from. iterates says that the value is each member of that term, as in some x in set, or set[x].
func definition(x *ast.Expr) (name ast.Var, from *ast.Term, iterates bool) {
	var to *ast.Term
	switch terms := x.Terms.(type) {
	case *ast.SomeDecl:
		if in, ok := terms.Symbols[0].Value.(ast.Call); ok {
			to, from, iterates = in[len(in)-2], in[len(in)-1], true
		}
	case *ast.Term:
		if ref, ok := terms.Value.(ast.Ref); ok && len(ref) > 1 && root(ref) == "data" {
			to, from, iterates = ref[len(ref)-1], terms, true
		}
	case []*ast.Term:
		if b := builtin(terms); b != nil && slices.Contains(makeText, b) && len(terms) == b.Decl.Arity()+2 && !x.Negated {
			// sprintf(format, values, name) is the old way to write name = sprintf(format, values).
			n := len(terms) - 1
			terms = ast.Equality.Expr(terms[n], ast.CallTerm(terms[:n]...).SetLocation(x.Location)).Terms.([]*ast.Term)
			x.Terms = terms
		}
		if x.IsAssignment() || x.IsEquality() {
			if to, from = terms[1], terms[2]; !isVar(to) && x.IsEquality() {
				to, from = terms[2], terms[1]
			}
		}
	}
	if to == nil || x.Negated || !isVar(to) {
		return "", nil, false
	}
	return to.Value.(ast.Var), from, iterates
}

func onlyDeclares(x *ast.Expr) bool {
	some, ok := x.Terms.(*ast.SomeDecl)
	return ok && isVar(some.Symbols[0])
}

func isVar(t *ast.Term) bool {
	_, ok := t.Value.(ast.Var)
	return ok
}

func root(ref ast.Ref) ast.Var {
	name, _ := ref[0].Value.(ast.Var)
	return name
}

// variables leaves out the names of functions, and whatever is inside a comprehension.
func variables(node any) ast.VarSet {
	visitor := ast.NewVarVisitor().WithParams(ast.SafetyCheckVisitorParams)
	visitor.Walk(node)
	return visitor.Vars()
}

// builtin returns nil for a call of a helper.
func builtin(call ast.Call) *ast.Builtin { return ast.BuiltinMap[call[0].String()] }
