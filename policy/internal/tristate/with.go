package tristate

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// scope is what a with modifier can change, and the rules evaluated under it.
type scope struct {
	input     Value
	replaced  []replacement
	documents map[*ast.TreeNode][]option
	entered   []*ast.TreeNode
}

// replacement stands in for a part of data, or for a function.
type replacement struct {
	target ast.Ref
	value  Value
}

func (s *scope) replacement(target ast.Ref) (Value, bool) {
	for _, r := range slices.Backward(s.replaced) {
		if r.target.Equal(target) {
			return r.value, true
		}
	}
	return Value{}, false
}

func (s *scope) overlaps(path ast.Ref) bool {
	return s.replacesBelow(path) ||
		slices.ContainsFunc(s.replaced, func(r replacement) bool { return len(r.target) < len(path) && path.HasPrefix(r.target) })
}

func (s *scope) replacesBelow(path ast.Ref) bool {
	return slices.ContainsFunc(s.replaced, func(r replacement) bool { return len(r.target) > len(path) && r.target.HasPrefix(path) })
}

// modified evaluates an expression under its with modifiers.
func (e *Evaluator) modified(f *frame, x *ast.Expr, k next) bool {
	if len(x.With) == 0 {
		return e.expr(f, x, k)
	}
	outer := e.scope
	return e.modify(f, x.With, scope{input: outer.input, replaced: outer.replaced}, doubt{}, func(inner *scope, d doubt) bool {
		e.scope = inner
		more := e.expr(f, x, func(own doubt) bool {
			e.scope = outer
			more := k(d.and(own))
			e.scope = inner
			return more
		})
		e.scope = outer
		return more
	})
}

func (e *Evaluator) modify(f *frame, modifiers []*ast.With, s scope, d doubt, k func(*scope, doubt) bool) bool {
	if len(modifiers) == 0 {
		return k(&s, d)
	}
	target := asRef(modifiers[0].Target)
	// Neither a function that replaces another nor a change within a replaced document is followed.
	if e.resolve(asRef(modifiers[0].Value)) != nil || s.overlaps(target) {
		return e.stop(errLost)
	}
	return e.term(f, modifiers[0].Value, d, func(v Value, d doubt) bool {
		changed := s
		if target.HasPrefix(ast.InputRootRef) {
			changed.input = upsert(s.input, target[1:], v)
		} else {
			changed.replaced = append(slices.Clip(s.replaced), replacement{target, v})
		}
		return e.modify(f, modifiers[1:], changed, d, k)
	})
}

func asRef(t *ast.Term) ast.Ref {
	if ref, ok := t.Value.(ast.Ref); ok {
		return ref
	}
	return ast.Ref{t}
}

func upsert(into Value, path ast.Ref, v Value) Value {
	if len(path) == 0 {
		return v
	}
	if into.defined() && into.kind() == anyKind {
		into = collect(objectKind, slices.Collect(unknown(anyKind, into.why).all))
	} else if !into.defined() || into.kind() != objectKind {
		into = Known(ast.InternedEmptyObject)
	}
	var child Value
	if found := into.lookup(Known(path[0])); len(found) == 1 && found[0].sure() {
		child = found[0].value
	} else if len(found) > 0 {
		child = unknown(anyKind, into.why)
	}
	key := Known(path[0])
	entries := slices.DeleteFunc(slices.Collect(into.all), func(e entry) bool { return equal(e.key, key) == yes })
	return collect(objectKind, append(entries, entry{key: key, value: upsert(child, path[1:], v)}))
}
