package sandbox

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/builtins"
)

const answerVar = ast.Var("answer")

// Query asks a program for one document. It is safe for concurrent use.
type Query struct {
	program *Program
	body    ast.Body
	// path is nil unless the query asks for one document.
	path ast.Ref
}

// Query prepares a query for a path of constants that starts at data.
func (p *Program) Query(path ast.Ref) *Query {
	return &Query{program: p, path: path, body: ast.NewBody(ast.Equality.Expr(ast.NewTerm(path), ast.NewTerm(answerVar)))}
}

// Answer is what a query gave.
type Answer struct {
	// Value is nil when the document is undefined.
	Value ast.Value
	// BuiltinErrors are the built-ins that failed. Each left its expression undefined.
	BuiltinErrors []topdown.Error
}

// Eval runs the query. The input may be nil.
func (q *Query) Eval(w *Watch, input *ast.Term, tracers ...topdown.QueryTracer) (Answer, error) {
	return q.EvalShared(w, input, helpersOnly{topdown.NewVirtualCache(), q.path}, tracers...)
}

// helpersOnly does not cache a query's own answer. Nothing reads that again, and storing it costs a quarter of a simple rule.
type helpersOnly struct {
	topdown.VirtualCache
	answer ast.Ref
}

func (c helpersOnly) Put(ref ast.Ref, value *ast.Term) {
	if !ref.Equal(c.answer) {
		c.VirtualCache.Put(ref, value)
	}
}

// EvalShared is Eval with a cache of rules' values, which queries on one input may share.
func (q *Query) EvalShared(w *Watch, input *ast.Term, cache topdown.VirtualCache, tracers ...topdown.QueryTracer) (Answer, error) {
	p := q.program
	var answer Answer
	query := topdown.NewQuery(q.body).
		WithCompiler(p.Compiler).
		WithStore(p.store).
		WithTransaction(p.txn).
		WithInput(input).
		WithVirtualCache(cache).
		WithCancel(w).
		WithMetrics(metrics.NoOp()).
		WithTime(p.box.config.Now).
		WithRuntime(p.box.runtime).
		WithBuiltins(p.extra).
		WithPrintHook(p.print).
		WithBuiltinErrorList(&answer.BuiltinErrors)
	for _, t := range tracers {
		query = query.WithQueryTracer(t)
	}
	err := query.Iter(w.ctx, func(r topdown.QueryResult) error {
		answer.Value = r[answerVar].Value
		return nil
	})
	return answer, err
}

// BuiltinContext is for calling OPA's built-ins outside a query.
func (p *Program) BuiltinContext(w *Watch) topdown.BuiltinContext {
	return topdown.BuiltinContext{
		Context:      w.ctx,
		Metrics:      metrics.NoOp(),
		Seed:         rand.Reader,
		Time:         ast.NumberTerm(json.Number(strconv.FormatInt(p.box.config.Now.UnixNano(), 10))),
		Cancel:       w,
		Runtime:      p.box.runtime,
		Cache:        builtins.Cache{},
		PrintHook:    p.print,
		Capabilities: p.Compiler.Capabilities(),
	}
}

// Data is the base document that the program runs against.
func (p *Program) Data() ast.Object { return p.box.config.Data }

// Describe words an evaluation error as "file:line: cause".
func Describe(err error) string {
	e, ok := errors.AsType[*topdown.Error](err)
	if !ok {
		return err.Error()
	}
	if e.Location == nil || e.Location.File == "" {
		return e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Location.File, e.Location.Row, e.Message)
}
