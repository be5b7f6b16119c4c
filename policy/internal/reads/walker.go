package reads

import (
	"maps"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/jsonast"
)

// walker goes through one definition in the compiler's order, in which a
// variable is bound where it first appears.
type walker struct {
	*Analyzer
	variables map[ast.Var]variable
	reads     []Read
	// needs is where the current expression notes what it requires. It is nil under a negation.
	needs map[string][]string
	// present lists the paths that the definition has tested on their own.
	present []string
}

// variable is what is known of a value.
type variable struct {
	origins  []origin
	constant *ast.Term
}

func (v variable) is(constant ast.Value) bool {
	return v.constant != nil && v.constant.Value.Compare(constant) == 0
}

// body walks a body and then its head, and returns what the body needs.
func (w *walker) body(body ast.Body, head func()) map[string][]string {
	outer, start, needs := w.needs, len(w.reads), map[string][]string{}
	// What a body binds ends with it, and the next one may use the same name for something else.
	variables := w.variables
	w.variables = maps.Clone(variables)
	for _, x := range body {
		if w.needs = needs; x.Negated || len(x.With) > 0 {
			w.needs = nil
		}
		w.modified(x)
	}
	if head != nil {
		head()
	}
	for i := start; i < len(w.reads); i++ {
		if owner, section, _ := w.reads[i].Path.Owner(); section != "" && w.reads[i].Types == nil {
			w.reads[i].Types = needs[owner.child("type").key()]
		}
	}
	w.needs, w.variables = outer, variables
	return needs
}

func (w *walker) head(head *ast.Head) []origin {
	ref := head.Ref()
	w.consume(ref[1:]...)
	if head.RuleKind() == ast.MultiValue {
		w.consume(head.Key)
		return nil
	}
	return w.value(head.Value).origins
}

func (w *walker) modified(x *ast.Expr) {
	for _, with := range x.With {
		w.consume(with.Value)
		if target, _ := with.Target.Value.(ast.Ref); !target.HasPrefix(ast.InputRootRef) {
			// A function that replaces another may read anything of the arguments.
			w.reads = append(w.reads, Read{Whole: true})
		}
	}
	start := len(w.reads)
	w.expr(x)
	for i := start; len(x.With) > 0 && i < len(w.reads); i++ {
		w.reads[i].At = nil
	}
}

func (w *walker) expr(x *ast.Expr) {
	switch terms := x.Terms.(type) {
	case []*ast.Term:
		if x.IsEquality() {
			w.unify(x, terms[1], terms[2])
		} else {
			w.call(x, terms[1:])
		}
	case *ast.Term:
		for _, o := range w.value(terms).origins {
			w.present = append(w.present, o.path.key())
		}
	case *ast.Every:
		elements := w.step(w.value(terms.Domain).origins, jsonast.Each+terms.Value.String(), x.Location)
		w.consume(terms.Key)
		w.bind(terms.Value, variable{origins: elements})
		w.body(terms.Body, nil)
	case *ast.Not:
		w.body(terms.Body, nil)
	case *ast.LogicalAnd:
		w.body(terms.Lhs, nil)
		w.body(terms.Rhs, nil)
	case *ast.LogicalOr:
		w.body(terms.Lhs, nil)
		w.body(terms.Rhs, nil)
	default:
		w.reads = append(w.reads, Read{Whole: true})
	}
}

func (w *walker) isNew(t *ast.Term) bool {
	name, isVar := t.Value.(ast.Var)
	_, seen := w.variables[name]
	return isVar && !seen && name != "input" && name != "data"
}

func (w *walker) unify(x *ast.Expr, a, b *ast.Term) {
	if w.isNew(b) {
		a, b = b, a
	}
	right := w.value(b)
	if w.isNew(a) {
		w.bind(a, right)
		return
	}
	left := w.value(a)
	w.require(left, w.compare(left, right, x.Location))
	w.require(right, w.compare(right, left, x.Location))
	if !x.Negated && right.is(ast.Boolean(false)) {
		w.skips(left, x.Location)
	}
}

// bind gives a value to a new variable. Anything else is matched against all of the value.
func (w *walker) bind(t *ast.Term, v variable) {
	if w.isNew(t) {
		w.variables[t.Value.(ast.Var)] = v
		return
	}
	w.consume(t)
	w.use(v.origins, nil)
}

// compare notes that a is compared with b, and returns b if that is a constant.
func (w *walker) compare(a, b variable, at *ast.Location) []*ast.Term {
	// A container differs from a scalar whatever it holds.
	if b.constant == nil || !ast.IsScalar(b.constant.Value) {
		w.use(a.origins, nil)
	}
	if b.constant == nil {
		return nil
	}
	return w.against(a, []*ast.Term{b.constant}, at)
}

func (w *walker) against(v variable, constants []*ast.Term, at *ast.Location) []*ast.Term {
	for _, o := range v.origins {
		for _, c := range constants {
			if ast.IsScalar(c.Value) && !o.mixed {
				w.reads = append(w.reads, Read{Path: o.path, At: at, Against: c.Value})
			}
		}
	}
	return constants
}

// require notes that the body fails unless v is one of the constants.
func (w *walker) require(v variable, constants []*ast.Term) {
	if w.needs == nil || len(v.origins) != 1 || v.origins[0].mixed || len(constants) == 0 {
		return
	}
	names := []string{}
	for _, c := range constants {
		if name, ok := c.Value.(ast.String); ok {
			names = append(names, string(name))
		}
	}
	w.needs[v.origins[0].path.key()] = names
}

func (w *walker) use(origins []origin, at *ast.Location) {
	for _, o := range origins {
		w.reads = append(w.reads, Read{Path: o.path, Whole: true, At: at})
	}
}

func (w *walker) consume(terms ...*ast.Term) {
	for _, t := range terms {
		w.use(w.value(t).origins, nil)
	}
}
