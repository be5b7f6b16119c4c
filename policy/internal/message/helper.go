package message

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// use is one way in which messages use a helper.
type use struct {
	helper *ast.Rule
	as     role
	// boxes has a 1 for each argument that is passed boxed, since it may not be set.
	boxes string
}

// helper returns the definitions of the rule that a reference leads to, and the steps that go on into it.
func (r *rewriter) helper(ref ast.Ref) ([]*ast.Rule, ast.Ref) {
	for n := len(ref.GroundPrefix()); n > 1 && root(ref) == "data"; n-- {
		if rules := r.helpers[ref[:n].String()]; rules != nil {
			return rules, ref[n:]
		}
	}
	return nil, nil
}

func (s *scope) callHelper(call ast.Call, as role) {
	operator, _ := call[0].Value.(ast.Ref)
	rules, steps := s.helper(operator)
	if len(steps) > 0 || rules == nil || len(rules[0].Head.Args) != len(call)-1 {
		s.tested.Update(ast.NewTerm(call).Vars())
		return
	}
	boxes := make([]byte, len(call)-1)
	for i, arg := range call[1:] {
		found, only := s.attributes(arg)
		// Boxing all of after would have every attribute converted for the policy.
		mayBox := found && only && as != line && arg.String() != "input.after" && arg.String() != "input.config"
		switch {
		case !mayBox && !isVar(arg) || !onlyWords(rules, i):
			s.tested.Update(arg.Vars())
		case mayBox:
			s.tested.Update(arg.Vars())
			boxes[i], arg.Value = 1, s.boxed(arg).Value
		default:
			s.value(arg, line)
		}
	}
	call[0] = ast.NewTerm(s.copyOf(rules, as, string(boxes))).SetLocation(call[0].Location)
}

// onlyWords reports whether no definition of a function has a condition or a closure on a parameter.
func onlyWords(rules []*ast.Rule, i int) bool {
	for _, link := range links(rules) {
		name, ok := link.Head.Args[i].Value.(ast.Var)
		ast.WalkClosures(&ast.Rule{Head: link.Head, Body: link.Body}, func(closure any) bool {
			ast.WalkVars(closure, func(v ast.Var) bool { ok = ok && v != name; return false })
			return true
		})
		if !ok || slices.ContainsFunc(link.Body, func(x *ast.Expr) bool {
			_, from, _ := definition(x)
			return x.Vars(ast.VarVisitorParams{}).Contains(name) && (from == nil || !isText(from))
		}) {
			return false
		}
	}
	return true
}

func isText(t *ast.Term) bool {
	_, isTemplate := t.Value.(*ast.TemplateString)
	return isTemplate || isCall(t) && slices.Contains(makeText, builtin(t.Value.(ast.Call)))
}

// links lists the definitions and their else branches, with the default last.
func links(rules []*ast.Rule) (all []*ast.Rule) {
	for _, fallback := range []bool{false, true} {
		for _, rule := range rules {
			for link := rule; link != nil && rule.Default == fallback; link = link.Else {
				all = append(all, link)
			}
		}
	}
	return all
}

// copyOf returns the path of a rewritten copy of a helper, or its own if nothing needs rewriting.
func (s *scope) copyOf(rules []*ast.Rule, as role, boxes string) ast.Ref {
	key, original := use{rules[0], as, boxes}, rules[0].Ref()
	if s.copies[key] == nil {
		s.copies[key] = original
		if copies := s.rewritten(rules, as, boxes); copies != nil {
			name, module := s.fresh(copyPrefix), rules[0].Module
			for _, link := range links(copies) {
				link.Module, link.Head.Name, link.Head.Reference = module, name.Value.(ast.Var), ast.Ref{name.Copy()}
			}
			module.Rules, s.copies[key] = append(module.Rules, copies...), copies[0].Ref()
		}
	}
	s.changed = s.changed || !s.copies[key].Equal(original)
	return s.copies[key].Copy()
}

// rewritten returns nil if it would change nothing.
func (r *rewriter) rewritten(rules []*ast.Rule, as role, boxes string) (copies []*ast.Rule) {
	changed := false
	for _, link := range links(rules) {
		if len(link.Head.Args) != len(boxes) {
			return nil
		}
		c := (&ast.Rule{Head: link.Head, Body: link.Body, Location: link.Location}).Copy()
		for i, param := range c.Head.Args {
			if boxes[i] == 1 {
				unbox(param, c.Head.Value, c.Body)
				changed = true
			}
		}
		copies, changed = append(copies, c), r.rule(c, as).changed || changed
	}
	switch {
	case !changed:
		return nil
	case len(copies) == 1 || copies[0].Head.RuleKind() == ast.MultiValue:
		return copies
	}
	return []*ast.Rule{r.chain(rules[0], copies, boxes)}
}

// chain makes one definition of several, of which what is not set may choose one. It gives
// the value of the original if that has one, and else that of the first copy that holds.
func (r *rewriter) chain(original *ast.Rule, copies []*ast.Rule, boxes string) *ast.Rule {
	at := original.Location
	var params ast.Args
	for range len(boxes) {
		params = append(params, r.fresh("__argument").SetLocation(at))
	}
	value := ast.NewTerm(original.Ref()).SetLocation(at)
	if params != nil {
		value = ast.CallTerm(append([]*ast.Term{value}, params.Copy()...)...).SetLocation(at)
	}
	first := &ast.Rule{Head: copies[0].Head.Copy(), Body: always.Copy(), Location: at}
	first.Head.Args, first.Head.Value, first.Body[0].Location, first.Body[0].Generated = params, value, at, true
	last := first
	for _, c := range copies {
		var matches []*ast.Expr
		for i, pattern := range c.Head.Args {
			match := ast.Equality.Expr(pattern, params[i].Copy()).SetLocation(c.Location)
			match.Generated, matches = true, append(matches, match)
		}
		c.Head.Args, c.Body = params.Copy(), ast.NewBody(append(matches, c.Body...)...)
		last.Else, last = c, c
	}
	for i, param := range params {
		if boxes[i] == 1 {
			unbox(param, value)
		}
	}
	return first
}

// unbox turns each use of a parameter into a reference to its only element.
func unbox(param *ast.Term, nodes ...any) {
	element := func() ast.Ref { return ast.Ref{param.Copy(), ast.IntNumberTerm(0)} }
	var visit func(t *ast.Term) bool
	visit = func(t *ast.Term) bool {
		ref, isRef := t.Value.(ast.Ref)
		switch {
		case t.Equal(param):
			t.Value = element()
		case isRef && ref[0].Equal(param):
			ast.WalkTerms(ref[1:], visit)
			t.Value = element().Concat(ref[1:])
		default:
			return false
		}
		return true
	}
	for _, node := range nodes {
		ast.WalkTerms(node, visit)
	}
}

// mockCopies lets a with that replaces a helper replace its copies too.
func (r *rewriter) mockCopies(modules map[string]*ast.Module) {
	copies := map[string][]ast.Ref{}
	for u, path := range r.copies {
		if original := u.helper.Ref(); !path.Equal(original) {
			copies[original.String()] = append(copies[original.String()], path)
		}
	}
	if len(copies) == 0 {
		return
	}
	for _, m := range modules {
		ast.WalkExprs(m, func(x *ast.Expr) bool {
			for _, with := range x.With {
				for _, path := range copies[with.Target.String()] {
					also := with.Copy()
					also.Target.Value, x.With = path.Copy(), append(x.With, also)
				}
			}
			return false
		})
	}
}
