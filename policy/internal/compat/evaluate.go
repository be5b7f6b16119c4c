package compat

import (
	"context"
	"errors"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/compat/mention"
	"github.com/stackgate/stackgate/policy/internal/compat/reach"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// evaluation is the judging of one unit.
type evaluation struct {
	*Set
	unit   *result.PlannedUnit
	plan   plan
	run    run
	finder *mention.Finder
	// earlier is the plan before this change, once it has been needed.
	earlier *plan
	// gaps are what a preview does not know of plan, once they have been needed.
	gaps  *gaps
	diags []result.Diagnostic
}

// Evaluate runs every rule on one unit of a deployment. It sets Existing, and
// leaves ids, waivers and blocking to the caller. An errored unit has no plan to judge.
func (s *Set) Evaluate(ctx context.Context, deployment *result.Deployment, unit *result.PlannedUnit) ([]result.Finding, []result.Diagnostic) {
	if len(s.groups) == 0 || unit.Status == result.Errored {
		return nil, nil
	}
	e := &evaluation{Set: s, unit: unit, run: s.newRun(deployment.Context), finder: mention.NewFinder(unit.Resources)}
	findings, err := e.judge(withPlanFile(ctx, s.config.WorkDir, unit.Target))
	if err != nil {
		e.report(result.Errorf(e.unitPosition(), "Whole-plan policies did not judge this unit", "%v.", err))
	}
	return findings, e.diags
}

func (e *evaluation) judge(ctx context.Context) (findings []result.Finding, err error) {
	if e.plan, err = convert(e.unit.Document, e.shape); err != nil {
		return nil, err
	}
	// Silence about an empty plan would look like a pass.
	if e.shape.Field(resourceChanges) != nil && e.plan.changes().Len() == 0 && e.unit.Changes.Add+e.unit.Changes.Change > 0 {
		return nil, errors.New("its standard plan lists none of its changes")
	}
	var all []finding
	var open []doubted
	for _, g := range e.groups {
		surroundings, err := e.surroundings(g.tool, e.run)
		if err != nil {
			return merged(all), err
		}
		e.diags = append(e.diags, g.missingFacts(surroundings)...)
		answers, failures := e.ask(ctx, g, g.checks, e.plan, surroundings)
		if ctx.Err() != nil {
			return merged(all), context.Cause(ctx)
		}
		e.warnOf(failures)
		var found []finding
		for _, a := range answers {
			found = append(found, e.findings(ctx, g, a)...)
		}
		e.ruleOutNamesakes(ctx, g, surroundings, found)
		e.markExisting(ctx, g, surroundings, found)
		if e.config.AllowTouched {
			e.excuseUpdates(ctx, g, surroundings, found)
		}
		all, open = append(all, found...), append(open, e.undecided(ctx, g, surroundings)...)
	}
	return append(merged(all), e.oneForEachFamily(open)...), nil
}

// answer is what one check gave.
type answer struct {
	check   *check
	members []*ast.Term
	err     error
}

// ask runs checks on one input. They share one cache, so a helper is evaluated once.
// It also returns the built-ins that failed.
func (e *evaluation) ask(ctx context.Context, g *group, checks []*check, p plan, surroundings ast.Object) (answers []answer, failures []topdown.Error) {
	input, failures := e.indexedInput(ctx, g, p, surroundings)
	cache := topdown.NewVirtualCache()
	for _, c := range checks {
		var got sandbox.Answer
		shared := cache
		err := e.config.Sandbox.Watch(ctx, len(e.unit.Resources), func(w *sandbox.Watch) (err error) {
			w.Begin(c.Name)
			got, err = c.eval(w, input, shared)
			return err
		})
		if err != nil {
			answers = append(answers, answer{check: c, err: err})
			// Checks that share a runaway helper would each wait for the limit.
			if _, stopped := errors.AsType[*sandbox.Stopped](err); stopped || ctx.Err() != nil {
				break
			}
			cache = topdown.NewVirtualCache()
			continue
		}
		members, err := g.members(c, got.Value)
		answers = append(answers, answer{check: c, members: members, err: err})
		failures = append(failures, got.BuiltinErrors...)
	}
	return answers, failures
}

// indexedInput is the tool's input, with the index that the group's rules use. It also returns the
// built-ins that failed in a sieve. A sieve that does not finish leaves its rule to go through every change.
func (e *evaluation) indexedInput(ctx context.Context, g *group, p plan, surroundings ast.Object) (_ *ast.Term, failures []topdown.Error) {
	if !g.indexed {
		return g.tool.input(p, surroundings), nil
	}
	index := reach.NewIndex(p.changes(), g.sieves)
	build := func() *ast.Term {
		input := g.tool.input(p, surroundings)
		input.Value.(ast.Object).Insert(index.Entry())
		return input
	}
	input := build()
	if !index.Sampled() {
		return input, nil
	}
	answers := make([]sandbox.Answer, len(g.sieves))
	err := e.config.Sandbox.Watch(ctx, len(e.unit.Resources), func(w *sandbox.Watch) (err error) {
		cache := topdown.NewVirtualCache()
		for n, s := range g.sieves {
			if answers[n], err = g.program.Collect(s.Key, s.Body).EvalShared(w, input, cache); err != nil {
				break
			}
		}
		return err
	})
	if err != nil {
		return input, nil
	}
	for n := range g.sieves {
		passed, _ := answers[n].Value.(ast.Set)
		index.Passed(n, passed)
		failures = append(failures, answers[n].BuiltinErrors...)
	}
	return build(), failures
}

func (c *check) eval(w *sandbox.Watch, input *ast.Term, cache topdown.VirtualCache) (sandbox.Answer, error) {
	var excepted sandbox.Answer
	if c.exceptions != nil {
		var err error
		if excepted, err = c.exceptions.EvalShared(w, input, cache); err != nil || isExcepted(excepted.Value, c.suffix) {
			return sandbox.Answer{BuiltinErrors: excepted.BuiltinErrors}, err
		}
	}
	got, err := c.query.EvalShared(w, input, cache)
	got.BuiltinErrors = append(got.BuiltinErrors, excepted.BuiltinErrors...)
	return got, err
}

func (g *group) members(c *check, value ast.Value) ([]*ast.Term, error) {
	switch value.(type) {
	case ast.Set, *ast.Array:
		return elements(value), nil
	case nil:
		if g.tool == hcp {
			return nil, fmt.Errorf("%v is undefined for this plan. It must give an array, which is empty to pass", c.ref)
		}
		return nil, nil
	default:
		return nil, fmt.Errorf("%v is of type %s. It must be a set or array of messages", c.ref, ast.ValueName(value))
	}
}

// warnOf reports each line on which a built-in failed, once. The other tools
// leave the expression undefined, and working libraries rely on that.
func (e *evaluation) warnOf(failures []topdown.Error) {
	seen := map[result.Position]bool{}
	for _, failure := range failures {
		if at := source.At(failure.Location); !seen[at] {
			seen[at] = true
			e.report(result.Warningf(at, "A built-in failed in a policy",
				"%s. As in the tool that it was written for, the expression is undefined, so its rule may have missed something.", failure.Message))
		}
	}
}

func (e *evaluation) unitPosition() result.Position {
	if e.unit.At == nil {
		return result.Position{}
	}
	return e.unit.At.Locate("")
}

func (e *evaluation) report(d result.Diagnostic) {
	d.Target, d.Deployment, d.Component = e.unit.Target, e.unit.Deployment, e.unit.Component
	e.diags = append(e.diags, d)
}
