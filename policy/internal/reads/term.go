package reads

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/jsonast"
)

// value walks a term. The parts of the input that it returns are not yet counted as wholly read.
func (w *walker) value(t *ast.Term) variable {
	switch v := t.Value.(type) {
	case ast.Var:
		return w.ref(ast.Ref{t}, t.Location)
	case ast.Ref:
		return w.ref(v, t.Location)
	case *ast.Array:
		v.Foreach(func(e *ast.Term) { w.consume(e) })
	case ast.Set:
		v.Foreach(func(e *ast.Term) { w.consume(e) })
	case ast.Object:
		v.Foreach(func(k, e *ast.Term) { w.consume(k, e) })
	case *ast.ArrayComprehension:
		w.body(v.Body, func() { w.consume(v.Term) })
	case *ast.SetComprehension:
		w.body(v.Body, func() { w.consume(v.Term) })
	case *ast.ObjectComprehension:
		w.body(v.Body, func() { w.consume(v.Key, v.Value) })
	case ast.Null, ast.Boolean, ast.Number, ast.String:
		return variable{constant: t}
	default:
		w.reads = append(w.reads, Read{Whole: true})
	}
	if ast.IsConstant(t.Value) {
		return variable{constant: t}
	}
	return variable{}
}

func (w *walker) ref(ref ast.Ref, at *ast.Location) variable {
	var v variable
	steps := ref[1:]
	switch name, isVar := ref[0].Value.(ast.Var); {
	case !isVar:
		v = w.value(ref[0])
	case name == "input":
		v.origins = []origin{{}}
	case name == "data":
		v, steps = w.document(ref)
	default:
		v = w.variables[name]
		w.variables[name] = v
	}
	if len(steps) == 0 {
		return v
	}
	origins := v.origins
	for i, step := range steps {
		key := w.value(step)
		if i == 0 {
			w.require(key, keys(v.constant))
		}
		w.use(key.origins, nil)
		origins = w.step(origins, stepName(step, key), at)
	}
	return variable{origins: origins}
}

// keys lists those of a constant object or set.
func keys(table *ast.Term) []*ast.Term {
	if table == nil {
		return nil
	}
	switch v := table.Value.(type) {
	case ast.Object:
		return v.Keys()
	case ast.Set:
		return v.Slice()
	}
	return nil
}

func stepName(t *ast.Term, key variable) string {
	if key.constant != nil {
		if name, ok := key.constant.Value.(ast.String); ok {
			return string(name)
		}
	}
	return jsonast.Each + t.String()
}

func (w *walker) step(origins []origin, step string, at *ast.Location) []origin {
	var below []origin
	for _, o := range origins {
		path := o.path.child(step)
		below = append(below, origin{path: path, mixed: o.mixed})
		w.reads = append(w.reads, Read{Path: path, At: at})
	}
	return below
}

// document walks the rules that a reference to data may lead to. It returns the
// value of the one that it names outright, and the steps that lead on into that.
func (w *walker) document(ref ast.Ref) (variable, ast.Ref) {
	var named []*ast.Rule
	steps := ref[1:]
	for _, rule := range w.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{IncludeHiddenModules: true}) {
		path := rule.Ref()
		if len(rule.Head.Args) == 0 && rule.Head.RuleKind() == ast.SingleValue && path.IsGround() && ref.HasPrefix(path) {
			named, steps = append(named, rule), ref[len(path):]
			continue
		}
		s := w.summary(rule, nil)
		w.reads = append(w.reads, s.Reads...)
		w.use(s.result, nil)
	}
	return w.definitions(named, nil), steps
}

// definitions walks those of one complete rule or function, and returns its value.
func (w *walker) definitions(rules []*ast.Rule, args []variable) variable {
	var v variable
	for _, rule := range rules {
		s := w.summary(rule, args)
		w.reads = append(w.reads, s.Reads...)
		v.origins = append(v.origins, s.result...)
		if len(rules) == 1 && w.needs != nil {
			maps.Copy(w.needs, s.needs)
		}
	}
	// Two values of one rule are compared in full, to find a conflict.
	iterates := slices.ContainsFunc(v.origins, func(o origin) bool { return slices.ContainsFunc(o.path, IsEach) })
	if len(rules) > 1 || iterates {
		w.use(v.origins, nil)
	}
	switch {
	case len(v.origins) > maxOrigins:
		w.use(v.origins, nil)
		v.origins = nil
	case len(rules) > 1:
		v.origins = mixed(v.origins)
	case len(rules) == 1 && rules[0].Else == nil && ast.IsConstant(rules[0].Head.Value.Value):
		v.constant = rules[0].Head.Value
	}
	return v
}
