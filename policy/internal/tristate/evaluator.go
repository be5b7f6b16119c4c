package tristate

import (
	"errors"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/stackgate/stackgate/internal/pieces"
)

var (
	// ErrCancelled is the error of an evaluation whose built-in context was cancelled.
	ErrCancelled = errors.New("the evaluation was cancelled")
	errLost      = errors.New("the evaluation cannot be followed")
)

// Evaluator evaluates the rules of one compiler. It is not safe for concurrent use.
type Evaluator struct {
	// Trace, if set, is told the result each time that an expression is tried.
	Trace func(*ast.Expr, Result)
	// Exhaustive, if set, has each definition of a rule evaluated although an earlier one has given its value.
	Exhaustive bool
	// Without lists definitions that are left out.
	Without []*ast.Rule

	compiler *ast.Compiler
	data     *ast.Term
	builtins topdown.BuiltinContext
	callees  map[*ast.Expr]*callee
	wording  map[*ast.Rule][]*ast.Expr
	patterns map[string]*pieces.Pattern

	run
}

// run is the state of one evaluation.
type run struct {
	scope *scope
	// halt ends the evaluation: from then on every expression fails.
	halt error
	// steps, if positive, counts down to a halt. Such a run has no side effects.
	steps int
	// ambient is why the current expression may never be reached.
	ambient *why
	// failed is set by a run-time error, and risk by one that only some fillings reach.
	failed bool
	risk   *why
}

// Result is what became of an expression.
type Result int

// The results.
const (
	False Result = iota
	Undecided
	True
)

// New makes an evaluator for compiled rules and their base document.
func New(compiler *ast.Compiler, data ast.Object, builtins topdown.BuiltinContext) *Evaluator {
	return &Evaluator{
		compiler: compiler, data: ast.NewTerm(data), builtins: builtins,
		callees: map[*ast.Expr]*callee{}, wording: map[*ast.Rule][]*ast.Expr{}, patterns: map[string]*pieces.Pattern{},
	}
}

// Answer is what is known of a set.
type Answer struct {
	// Sure are the members that it has however the unknowns turn out, with a
	// Placeholder for each unknown part.
	Sure []*ast.Term
	// Doubts has some if it may have other members. Possible lists the ones
	// that can be shown in full.
	Doubts   Doubts
	Possible []*ast.Term
	// Failed reports a run-time error on known values, which left its expression undefined.
	Failed bool
	// Lost reports a construct that cannot be followed, so that nothing is known.
	Lost bool
}

// Members evaluates the set at a path of constants that starts at data.
func (e *Evaluator) Members(path ast.Ref, input Value) (Answer, error) {
	entries := e.members(path, input, 0)
	if errors.Is(e.halt, errLost) {
		return Answer{Lost: true}, nil
	}
	answer := Answer{Failed: e.failed}
	w := e.risk
	for _, m := range entries {
		w = join(w, m.maybe)
		switch {
		case m.sure():
			answer.Sure = append(answer.Sure, m.value.sketch())
		case m.value.isKnown() || !strings.Contains(m.value.sketch().String(), Placeholder):
			answer.Possible = append(answer.Possible, m.value.sketch())
		}
	}
	answer.Doubts = Doubts{w}
	return answer, e.halt
}

// Empty reports whether the set has no member and raises no error, however the
// unknowns turn out. It looks only briefly, and says false when in doubt.
func (e *Evaluator) Empty(path ast.Ref, input Value) bool {
	const steps = 2000
	return len(e.members(path, input, steps)) == 0 && e.halt == nil && !e.failed && e.risk == nil
}

func (e *Evaluator) members(path ast.Ref, input Value, steps int) []entry {
	e.run = run{scope: &scope{input: input}, steps: steps}
	var entries []entry
	e.ref(&frame{}, path, doubt{}, func(v Value, d doubt) bool {
		if v.kind() != setKind {
			return e.stop(errLost)
		}
		for m := range v.all {
			m.doubt = m.and(d)
			entries = append(entries, m)
		}
		return true
	})
	return entries
}

func (e *Evaluator) stop(err error) bool {
	if e.halt == nil {
		e.halt = err
	}
	return false
}

// fail records a run-time error, which happens unless w decides otherwise.
func (e *Evaluator) fail(w *why) {
	if w = join(e.ambient, w); w != nil {
		e.risk = join(e.risk, w)
	} else {
		e.failed = true
	}
}

func (e *Evaluator) step() bool {
	if e.builtins.Cancel != nil && e.builtins.Cancel.Cancelled() {
		e.stop(ErrCancelled)
	}
	if e.steps == 1 {
		e.stop(errLost)
	} else if e.steps > 0 {
		e.steps--
	}
	return e.halt == nil
}

// frame holds the variables of one rule. Backtracking truncates it.
type frame struct {
	bindings []binding
	// wording lists the expressions that only word a message, and inWording is
	// set while one of them runs.
	wording   []*ast.Expr
	inWording bool
}

type binding struct {
	name  ast.Var
	value Value
}

func (f *frame) get(name ast.Var) (Value, bool) {
	for _, b := range slices.Backward(f.bindings) {
		if b.name == name {
			return b.value, true
		}
	}
	return Value{}, false
}

// next receives each solution, and given each value. Both return false to stop
// the search, and so does every function that takes one.
type (
	next  func(doubt) bool
	given func(Value, doubt) bool
)

func (t truth) then(d doubt, k next) bool { return !t.possible || k(d.unless(t.maybe)) }

// body goes on past a doubtful expression, so one that fails on known values
// settles the body wherever it stands.
func (e *Evaluator) body(f *frame, body ast.Body, d doubt, k next) bool {
	if len(body) == 0 {
		return k(d)
	}
	if !e.step() {
		return false
	}
	x := body[0]
	ambient, inWording := e.ambient, f.inWording
	if !d.sure() {
		e.ambient = d.maybe
	}
	f.inWording = slices.Contains(f.wording, x)
	result := False
	more := e.modified(f, x, func(own doubt) bool {
		if result = Undecided; own.sure() {
			result = True
		}
		if e.Trace != nil {
			e.Trace(x, result)
		}
		return e.body(f, body[1:], d.and(own), k)
	})
	if e.Trace != nil && result == False {
		e.Trace(x, False)
	}
	e.ambient, f.inWording = ambient, inWording
	return more
}

func (e *Evaluator) expr(f *frame, x *ast.Expr, k next) bool {
	if x.Negated {
		return exists(func(k next) bool { return e.positive(f, x, k) }).not().then(doubt{}, k)
	}
	return e.positive(f, x, k)
}

func (e *Evaluator) positive(f *frame, x *ast.Expr, k next) bool {
	var d doubt
	switch terms := x.Terms.(type) {
	case []*ast.Term:
		if x.IsEquality() {
			return e.unify(f, terms[1], terms[2], d, k)
		}
		return e.call(f, x, terms[1:], k)
	case *ast.Term:
		return e.term(f, terms, d, func(v Value, d doubt) bool { return v.holds().then(d, k) })
	case *ast.Every:
		return e.term(f, terms.Domain, d, func(v Value, d doubt) bool { return e.every(f, terms, v).then(d, k) })
	case *ast.Not:
		return e.holds(f, terms.Body).not().then(d, k)
	case *ast.LogicalAnd:
		t := e.holds(f, terms.Lhs)
		if t != no {
			t = t.and(e.holds(f, terms.Rhs))
		}
		return t.then(d, k)
	case *ast.LogicalOr:
		t := e.holds(f, terms.Lhs)
		if t != yes {
			t = t.or(e.holds(f, terms.Rhs))
		}
		return t.then(d, k)
	}
	return e.stop(errLost)
}

// exists tells whether a search has a solution.
func exists(search func(next) bool) truth {
	t := no
	search(func(d doubt) bool {
		t = t.or(perhaps(d.maybe))
		return t != yes
	})
	return t
}

func (e *Evaluator) holds(f *frame, body ast.Body) truth {
	return exists(func(k next) bool { return e.body(f, body, doubt{}, k) })
}

func (e *Evaluator) every(f *frame, every *ast.Every, domain Value) truth {
	if domain.isChoice() {
		return domain.inEach(func(choice Value) (t truth) {
			e.reachedUnless(domain.chooser, func() bool { t = e.every(f, every, choice); return true })
			return t
		})
	}
	t := yes
	if domain.kind() == anyKind {
		t = perhaps(domain.why)
	} else if !domain.isCollection() {
		return no
	}
	for item := range domain.all {
		passes := exists(func(k next) bool {
			return e.match(f, every.Key, item.key, doubt{}, func(d doubt) bool {
				return e.match(f, every.Value, item.value, d, func(d doubt) bool {
					return e.reachedUnless(item.maybe, func() bool { return e.body(f, every.Body, d, k) })
				})
			})
		})
		if t = t.and(passes.or(perhaps(item.maybe).not())); t == no {
			break
		}
	}
	return t
}

// reachedUnless runs a search that some fillings never come to.
func (e *Evaluator) reachedUnless(w *why, search func() bool) bool {
	ambient := e.ambient
	e.ambient = join(ambient, w)
	more := search()
	e.ambient = ambient
	return more
}
