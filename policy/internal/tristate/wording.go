package tristate

import (
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/message"
)

var (
	// drafted are the built-ins whose text is worth showing with placeholders in it.
	drafted = []*ast.Builtin{ast.Sprintf, ast.Concat, ast.InternalTemplateString, ast.JSONMarshal}
	// formatting are those that a message may pass through on its way out.
	formatting = append([]*ast.Builtin{ast.Sort, ast.Lower, ast.Upper, ast.FormatInt, ast.Trim, ast.TrimSpace, ast.Replace, ast.YAMLMarshal, message.OrUnset}, drafted...)
	// wrongVerb is what sprintf makes of a placeholder given to %d.
	wrongVerb = regexp.MustCompile(`%!\w\(string=` + regexp.QuoteMeta(Placeholder) + `\)`)
)

// orUnset follows message.OrUnset. A part that may not be there still leaves a message.
func orUnset(args []Value) Value {
	for e := range args[0].all {
		if e.value.isKnown() && !e.sure() {
			return unknown(anyKind, e.maybe)
		}
		return e.value
	}
	return Value{}
}

func (e *Evaluator) draft(b *ast.Builtin, args []Value) string {
	term, err := e.invoke(b, nil, args)
	if err != nil || term == nil {
		return ""
	}
	text, _ := term.Value.(ast.String)
	return message.Mend(wrongVerb.ReplaceAllLiteralString(string(text), Placeholder))
}

// wordingOf lists the expressions of a rule that only word its message. A bucket is
// no less public because its name, which the message quotes, is not known yet;
// so these take a pending attribute to be there.
func (e *Evaluator) wordingOf(rule *ast.Rule) []*ast.Expr {
	if !message.Words(rule) {
		return nil
	}
	wording, done := e.wording[rule]
	if !done {
		wording = findWording(rule.Body)
		e.wording[rule] = wording
	}
	return wording
}

func findWording(body ast.Body) []*ast.Expr {
	var wording []*ast.Expr
	tested, quoted := ast.NewVarSet(), ast.NewVarSet()
	for i, x := range slices.Backward(body) {
		vars := x.Vars(ast.VarVisitorParams{})
		output, from := defines(x)
		_, isRef := from.(ast.Ref)
		switch {
		case output == "" || tested.Contains(output) || body[:i].Vars(ast.VarVisitorParams{}).Contains(output):
			tested.Update(vars)
		case from == nil:
			wording = append(wording, x)
			quoted.Update(vars)
		case isRef:
			// One that the author wrote on a line of its own may be meant as a test.
			if x.Generated && quoted.Contains(output) {
				wording = append(wording, x)
			}
			tested.Update(vars)
		case ast.ContainsClosures(from):
			tested.Update(vars)
		}
	}
	return wording
}

// defines returns the variable that an expression may bind, if it is an
// assignment, along with its source, or a formatting call.
func defines(x *ast.Expr) (output ast.Var, from ast.Value) {
	if x.Negated || !x.IsCall() {
		return "", nil
	}
	operands := x.Operands()
	if x.IsEquality() {
		output, _ = operands[0].Value.(ast.Var)
		return output, operands[1].Value
	}
	if b := ast.BuiltinMap[x.Operator().String()]; slices.Contains(formatting, b) && len(operands) > b.Decl.Arity() {
		output, _ = operands[len(operands)-1].Value.(ast.Var)
	}
	return output, nil
}
