package message

import (
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

var (
	// joinText are the built-ins that put parts together, and makeText all that only word something.
	joinText = []*ast.Builtin{ast.Sprintf, ast.Concat, ast.JSONMarshal, ast.YAMLMarshal}
	makeText = append([]*ast.Builtin{ast.Upper, ast.Lower, ast.FormatInt, ast.Trim, ast.TrimSpace, ast.Replace}, joinText...)
	// alwaysSet are the fields that a real input never lacks.
	alwaysSet = regexp.MustCompile(`^input\.(address|type|name|module|action|source|resources|providers|changes\.\w+|context\.(target|deployment|component))$`)
	// anyValue is a format whose verbs all take a string.
	anyValue = regexp.MustCompile(`^"([^%]|%[svq%])*"$`)
)

// value rewrites a term in place. A variable takes on the role.
func (s *scope) value(t *ast.Term, as role) {
	switch v := t.Value.(type) {
	case ast.Var:
		s.roles[v] = max(s.roles[v], as)
	case ast.Ref:
		s.ref(t, v, as)
	case ast.Call:
		s.call(t, v, as)
	case *ast.TemplateString:
		s.template(v)
	case ast.Object:
		// A collection keeps the hashes of its terms, so it is built anew.
		t.Value, _ = v.Map(func(key, field *ast.Term) (*ast.Term, *ast.Term, error) {
			s.tested.Update(key.Vars())
			return key, s.element(field, as == whole), nil
		})
	case *ast.Array:
		t.Value = ast.NewArray(s.elements(v.Foreach, as)...)
	case ast.Set:
		t.Value = ast.NewSet(s.elements(v.Foreach, as)...)
	case *ast.ArrayComprehension:
		s.comprehension(t, v.Term, v.Body, as)
	case *ast.SetComprehension:
		s.comprehension(t, v.Term, v.Body, as)
	default:
		s.tested.Update(t.Vars())
	}
}

// quoted rewrites a term that stands inside a text.
func (s *scope) quoted(t *ast.Term) {
	if isVar(t) {
		s.value(t, line)
	} else {
		s.value(t, part)
	}
}

func (s *scope) element(t *ast.Term, isMessage bool) *ast.Term {
	if t = t.Copy(); isMessage {
		s.value(t, whole)
	} else {
		s.quoted(t)
	}
	return t
}

func (s *scope) elements(each func(func(*ast.Term)), as role) (terms []*ast.Term) {
	each(func(t *ast.Term) { terms = append(terms, s.element(t, as == members)) })
	return terms
}

func (s *scope) comprehension(t, result *ast.Term, body ast.Body, as role) {
	if s.tested.Update(t.Vars()); as == members {
		inner := s.newScope(result, body, nil, s)
		inner.body(result, body, whole)
		s.changed = s.changed || inner.changed
	}
}

func (s *scope) template(text *ast.TemplateString) {
	for _, node := range text.Parts {
		x, ok := node.(*ast.Expr)
		if !ok {
			continue
		}
		t, ok := x.Terms.(*ast.Term)
		if !ok {
			t = ast.CallTerm(x.Terms.([]*ast.Term)...).SetLocation(x.Location)
		}
		s.quoted(t)
		if x.Terms = t; isCall(t) {
			x.Terms = []*ast.Term(t.Value.(ast.Call))
		}
	}
}

func isCall(t *ast.Term) bool {
	_, ok := t.Value.(ast.Call)
	return ok
}

func (s *scope) ref(t *ast.Term, ref ast.Ref, as role) {
	s.tested.Update(t.Vars())
	rules, steps := s.helper(ref)
	isSet := rules != nil && rules[0].Head.RuleKind() == ast.MultiValue
	switch {
	case rules != nil && len(steps) == 0 && (!isSet || as == members):
		t.Value = s.copyOf(rules, as, "")
	case len(steps) == 1 && isVar(steps[0]) && as >= whole && (isSet || !s.bound.Contains(steps[0].Value.(ast.Var))):
		t.Value = s.copyOf(rules, members, "").Concat(steps)
	case as == part || as == whole:
		s.guard(t, t)
	}
}

func (s *scope) call(t *ast.Term, call ast.Call, as role) {
	b := builtin(call)
	switch {
	case b == nil:
		s.callHelper(call, as)
	case as == members && (b == ast.Or || b == ast.ArrayConcat):
		s.value(call[1], as)
		s.value(call[2], as)
	case as == members || as == line && !slices.Contains(makeText, b):
		s.tested.Update(t.Vars())
	default:
		var rest []*ast.Term
		changed := s.changed
		s.changed = false
		for i, operand := range call[1:] {
			if takesWording(b, i, operand) {
				s.quoted(operand)
			} else {
				s.tested.Update(operand.Vars())
				rest = append(rest, operand)
			}
		}
		if b == ast.Sprintf && !anyValue.MatchString(call[1].String()) && s.changed {
			t.Value = OrUnset.Call(ast.ArrayTerm(ast.NewTerm(call).SetLocation(t.Location)).SetLocation(t.Location)).Value
		}
		s.changed = s.changed || changed
		s.guard(t, rest...)
	}
}

// takesWording reports whether an operand can hold Unset without making the built-in fail.
// If it cannot, the whole call is shown as unset.
func takesWording(b *ast.Builtin, i int, operand *ast.Term) bool {
	wantsText := b != ast.FormatInt && (i == 0 || b != ast.Sprintf && b != ast.Concat)
	switch v := operand.Value.(type) {
	case *ast.Array, ast.Set, ast.Object:
		return slices.Contains(joinText, b)
	case ast.Var, *ast.TemplateString:
		return slices.Contains(makeText, b)
	case ast.Call:
		return slices.Contains(makeText, b) && wantsText && (builtin(v) == nil || slices.Contains(joinText, builtin(v)))
	}
	return false
}

// guard makes a term give Unset if its operands can be undefined, and only for want of an attribute.
func (s *scope) guard(t *ast.Term, operands ...*ast.Term) {
	if found, only := s.attributes(operands...); found && only {
		t.Value, s.changed = OrUnset.Call(s.boxed(t)).Value, true
	}
}

// attributes reports whether terms read an attribute that may not be set, and whether that is
// all that can make them undefined. A loop, a look-up in a table or a helper's body is a condition.
func (s *scope) attributes(terms ...*ast.Term) (found, only bool) {
	only = true
	for _, t := range terms {
		var f, o bool
		switch v := t.Value.(type) {
		case ast.Ref:
			f, o = s.attribute(v)
		case ast.Call:
			f, o = s.attributes(v[1:]...)
			o = o && builtin(v) != nil
		case *ast.Array, ast.Set:
			var elements []*ast.Term
			v.(interface{ Foreach(func(*ast.Term)) }).Foreach(func(e *ast.Term) { elements = append(elements, e) })
			f, o = s.attributes(elements...)
		default:
			o = true
		}
		found, only = found || f, only && o
	}
	return found, only
}

func (s *scope) attribute(ref ast.Ref) (found, only bool) {
	name := root(ref)
	rules, steps := s.helper(ref)
	switch {
	case variables(ref).DiffCount(s.bound) > 0:
		return false, false
	case s.ofInput.Contains(name):
		return len(ref) > 1 && (s.mocked || !alwaysSet.MatchString(ref.String())), true
	case rules == nil && name == "data":
		return false, !computed(ref[1:])
	case rules == nil && name == "":
		_, only = s.attributes(ref[0])
		return true, only && !computed(ref[1:])
	case rules == nil:
		return true, !computed(ref[1:])
	}
	rule := rules[0]
	if len(rules) > 1 || rule.Else != nil || rule.Head.Value == nil || !rule.Body.Equal(always) || slices.Contains(s.following, rule) {
		return false, false
	}
	value := rule.Head.Value
	s.following = append(s.following, rule)
	found, only = s.newScope(value, nil, nil, nil).attributes(value)
	s.following = s.following[:len(s.following)-1]
	_, isAlias := value.Value.(ast.Ref)
	return found || len(steps) > 0 && !ast.IsConstant(value.Value), only && (!computed(steps) || isAlias && found)
}

func computed(steps ast.Ref) bool {
	return slices.ContainsFunc(steps, func(t *ast.Term) bool { return !ast.IsScalar(t.Value) })
}

// always is the body of a rule that has no condition.
var always = ast.NewBody(ast.NewExpr(ast.BooleanTerm(true)))
