package reads

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/jsonast"
)

func (w *walker) call(x *ast.Expr, operands []*ast.Term) {
	operator, at := x.Operator(), x.Location
	arity := min(max(w.compiler.GetArity(operator), 0), len(operands))
	args := make([]variable, arity)
	for i := range args {
		args[i] = w.value(operands[i])
	}
	var result variable
	if operator.HasPrefix(ast.DefaultRootRef) {
		result = w.definitions(w.compiler.GetRulesExact(operator), args)
	} else {
		result = w.builtin(operator.String(), args, len(operands) == arity, at)
	}
	for _, output := range operands[arity:] {
		w.bind(output, result)
	}
	if len(operands) == arity {
		w.noteSkips(x, args)
	}
}

// noteSkips looks at a call that is a test. OPA evaluates its operands before any not.
func (w *walker) noteSkips(x *ast.Expr, args []variable) {
	if x.Negated {
		for _, arg := range args {
			w.skips(arg, x.Location)
		}
		return
	}
	switch x.Operator().String() {
	case ast.NotEqual.Name, ast.LessThan.Name:
		if args[1].constant != nil && !args[1].is(ast.String("")) && !args[1].is(ast.Boolean(false)) {
			w.skips(args[0], x.Location)
		}
	}
}

func (w *walker) skips(v variable, at *ast.Location) {
	for _, o := range v.origins {
		if !o.mixed && !slices.Contains(w.present, o.path.key()) {
			w.reads = append(w.reads, Read{Path: o.path, At: at, Skips: true})
		}
	}
}

// builtin walks a call. asTest says that its result decides the expression.
func (w *walker) builtin(name string, args []variable, asTest bool, at *ast.Location) variable {
	switch name {
	case ast.Count.Name, ast.ObjectKeys.Name:
		w.step(args[0].origins, jsonast.Each, nil)
		return variable{}
	case ast.ObjectGet.Name:
		if args[1].constant != nil {
			return w.objectGet(args[0], args[1].constant, args[2], at)
		}
	case ast.IsNull.Name:
		w.against(args[0], []*ast.Term{ast.InternedNullTerm}, at)
	case ast.Equal.Name, ast.NotEqual.Name:
		w.compare(args[0], args[1], at)
		w.compare(args[1], args[0], at)
		return variable{}
	case ast.Member.Name:
		if constants := w.against(args[0], members(args[1].constant), at); asTest {
			w.require(args[0], constants)
		}
	}
	for _, arg := range args {
		w.use(arg.origins, nil)
	}
	return variable{}
}

func (w *walker) objectGet(object variable, key *ast.Term, fallback variable, at *ast.Location) variable {
	keys := []*ast.Term{key}
	if _, isPath := key.Value.(*ast.Array); isPath {
		keys = members(key)
	}
	origins := object.origins
	for _, k := range keys {
		origins = w.step(origins, stepName(k, variable{constant: k}), at)
	}
	return variable{origins: mixed(slices.Concat(origins, fallback.origins))}
}

// members lists the elements of a constant array or set.
func members(t *ast.Term) []*ast.Term {
	var terms []*ast.Term
	if t != nil {
		if c, ok := t.Value.(interface{ Foreach(func(*ast.Term)) }); ok {
			c.Foreach(func(e *ast.Term) { terms = append(terms, e) })
		}
	}
	return terms
}
