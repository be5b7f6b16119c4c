package tristate

import "github.com/open-policy-agent/opa/v1/ast"

// direct is a shortcut for the commonest terms, which have one value and no
// doubt: scalars, variables, and references such as r.after.size. It allocates
// nothing. For any other term it is undefined, and term has to be asked.
func (e *Evaluator) direct(f *frame, t *ast.Term) Value {
	switch v := t.Value.(type) {
	case ast.Null, ast.Boolean, ast.Number, ast.String:
		return Known(t)
	case ast.Var:
		value, bound := f.get(v)
		if !bound && v == "input" {
			return e.scope.input
		}
		return value
	case ast.Ref:
		value := e.direct(f, v[0])
		for i := 1; i < len(v) && value.defined(); i++ {
			value = value.surelyAt(v[i])
		}
		return value
	}
	return Value{}
}

func (v Value) surelyAt(step *ast.Term) Value {
	name, isName := step.Value.(ast.String)
	switch {
	case !isName:
	case v.isKnown():
		return Known(v.term.Get(step))
	case v.of == objectKind && v.byKey == nil:
		for i := range v.entries {
			if key := v.entries[i].key; key.isKnown() && name.Equal(key.term.Value) && v.entry(i).sure() {
				return v.entries[i].value
			}
		}
	}
	return Value{}
}
