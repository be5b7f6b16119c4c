package tristate

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"
)

// callee is a function written in Rego, or else a built-in.
type callee struct {
	name    ast.Ref
	arity   int
	rules   []*ast.Rule
	builtin *ast.Builtin
}

// resolve returns nil if the reference does not name a function.
func (e *Evaluator) resolve(name ast.Ref) *callee {
	if !name.HasPrefix(ast.DefaultRootRef) {
		if _, isVar := name[0].Value.(ast.Var); isVar && ast.BuiltinMap[name.String()] != nil {
			b := ast.BuiltinMap[name.String()]
			return &callee{name: name, arity: b.Decl.Arity(), builtin: b}
		}
		return nil
	}
	if rules := e.compiler.GetRulesExact(name); len(rules) > 0 && len(rules[0].Head.Args) > 0 {
		return &callee{name: name, arity: len(rules[0].Head.Args), rules: rules}
	}
	return nil
}

func (e *Evaluator) call(f *frame, x *ast.Expr, operands []*ast.Term, k next) bool {
	c := e.callees[x]
	if c == nil {
		if c = e.resolve(x.Operator()); c == nil {
			return e.callConstant(f, x, operands, k)
		}
		e.callees[x] = c
	}
	inWording := f.inWording
	return e.terms(f, operands[:c.arity], nil, doubt{}, func(args []Value, d doubt) bool {
		return e.apply(c, x.Location, args, func(v Value, own doubt) bool {
			if inWording {
				own = doubt{}
			}
			return e.result(f, operands[c.arity:], v, d.and(own), k)
		})
	})
}

// callConstant handles f(), since a function without parameters is an ordinary rule.
func (e *Evaluator) callConstant(f *frame, x *ast.Expr, output []*ast.Term, k next) bool {
	return e.ref(f, x.Operator(), doubt{}, func(v Value, d doubt) bool { return e.result(f, output, v, d, k) })
}

// result matches a call's value with its output operand, or tests it if there is none.
func (e *Evaluator) result(f *frame, output []*ast.Term, v Value, d doubt, k next) bool {
	if len(output) == 0 {
		return v.holds().then(d, k)
	}
	return e.match(f, output[0], v, d, k)
}

func (e *Evaluator) apply(c *callee, at *ast.Location, args []Value, k given) bool {
	if v, replaced := e.scope.replacement(c.name); replaced {
		return k(v, doubt{})
	}
	switch {
	case c.builtin == ast.WalkBuiltin:
		return walk(nil, args[0], doubt{}, k)
	case c.builtin == nil:
		for _, o := range e.forEachChoice(args, func(args []Value, _ *why) []option { return e.single(c.rules, args) }) {
			if !k(o.value, doubt{maybe: o.maybe}) {
				return false
			}
		}
		return e.halt == nil
	case e.steps > 0 && (c.builtin.Nondeterministic || c.builtin == ast.InternalPrint):
		return e.stop(errLost)
	}
	var o option
	if c.builtin != ast.InternalPrint && slices.ContainsFunc(args, Value.isChoice) {
		o = e.builtinOnChoices(c.builtin, at, args)
	} else {
		var err error
		if o, err = e.builtin(c.builtin, at, args); err != nil {
			e.fail(nil)
		}
	}
	if o.value.partial != nil && slices.Contains(drafted, c.builtin) {
		drafted := *o.value.partial
		drafted.draft = e.draft(c.builtin, args)
		o.value.partial = &drafted
	}
	return !o.value.defined() || k(o.value, doubt{maybe: o.maybe})
}

func (e *Evaluator) builtinOnChoices(b *ast.Builtin, at *ast.Location, args []Value) option {
	options := e.forEachChoice(args, func(args []Value, chooser *why) []option {
		o, err := e.builtin(b, at, args)
		switch {
		case err != nil:
			// An earlier test may have ruled this choice out, so it is neither an error nor a pass.
			return []option{{unknown(resultKind(b), chooser), chooser}}
		case !o.value.defined():
			return nil
		}
		return []option{o}
	})
	if len(options) == 0 {
		return option{}
	}
	return options[0]
}

// builtin gives no value if there is none for any filling.
func (e *Evaluator) builtin(b *ast.Builtin, at *ast.Location, args []Value) (option, error) {
	w := reasons(args...)
	if w == nil || b == ast.InternalPrint {
		term, err := e.invoke(b, at, args)
		return option{value: Known(term)}, err
	}
	if precise := partialBuiltins[b.Name]; precise != nil {
		if v := precise(args); v.defined() {
			return option{value: v}, nil
		}
	}
	if onText := textBuiltins[b.Name]; onText != nil {
		c := textCall{Evaluator: e, args: args, why: w, fixed: true}
		if v := onText(&c); v.defined() {
			return option{value: v}, nil
		}
	}
	if i := slices.IndexFunc(args, func(v Value) bool { return !v.isKnown() && v.coarse }); i >= 0 {
		return e.builtin(b, at, replaced(args, i, args[i].refined()))
	}
	if b == ast.InternalTemplateString || b == ast.Sprintf && args[0].kind() == stringKind && args[1].kind() == arrayKind {
		return option{value: unknown(stringKind, w)}, nil
	}
	// Some fillings make it fail.
	return option{unknown(resultKind(b), w), w}, nil
}

func replaced(values []Value, i int, v Value) []Value {
	values = slices.Clone(values)
	values[i] = v
	return values
}

// invoke calls OPA's built-in, with placeholders for whatever is unknown.
func (e *Evaluator) invoke(b *ast.Builtin, at *ast.Location, args []Value) (result *ast.Term, err error) {
	function := topdown.GetBuiltin(b.Name)
	if function == nil || b.Relation {
		e.stop(errLost)
		return nil, nil
	}
	operands := make([]*ast.Term, len(args))
	for i, arg := range args {
		operands[i] = arg.sketch()
	}
	e.builtins.Location = at
	err = function(e.builtins, operands, func(t *ast.Term) error {
		if result = t; t == nil {
			result = ast.InternedTerm(true)
		}
		return nil
	})
	return result, err
}

func resultKind(b *ast.Builtin) kind {
	result := b.Decl.Result()
	if named, ok := result.(*types.NamedType); ok {
		result = named.Type
	}
	switch result.(type) {
	case types.Boolean:
		return booleanKind
	case types.Number:
		return numberKind
	case types.String:
		return stringKind
	}
	return anyKind
}

// walk gives [path, value] for v and everything inside it.
func walk(path []entry, v Value, d doubt, k given) bool {
	pair := []entry{{value: collect(arrayKind, slices.Clone(path))}, {value: v}}
	if !k(collect(arrayKind, pair), d) {
		return false
	}
	for item := range v.all {
		below := append(slices.Clip(path), entry{value: item.key})
		if v.kind() == anyKind && !v.isChoice() {
			below = append(below, item)
			pair := []entry{{value: collect(arrayKind, below)}, {value: item.value}}
			return k(collect(arrayKind, pair), d.and(item.doubt))
		}
		if !walk(below, item.value, d.and(item.doubt), k) {
			return false
		}
	}
	return true
}
