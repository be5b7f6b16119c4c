package native

import (
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/input"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// maxGapsByCases keeps a whole deployment from being evaluated again for each of its choices.
const maxGapsByCases = 200

// judge puts subjects before policies, one at a time, under one Watch.
type judge struct {
	watch    *sandbox.Watch
	inputs   input.Builder
	trackers map[*sandbox.Program]*tristate.Evaluator
	findings []result.Finding
	// allowTouched is the Set's.
	allowTouched bool
	// key is a buffer for askOrRecall.
	key []byte
}

// view is a subject's input, as one or more policies read it.
type view struct {
	input.Input
	err error
	// value has the gaps in it. It is built when a policy first reaches one.
	value *tristate.Value
}

func newView(in input.Input, err error) *view { return &view{Input: in, err: err} }

func (v *view) reachesGap(p *Policy) bool {
	return slices.ContainsFunc(v.Gaps, func(g tristate.Gap) bool { return p.shape.At(g.Path) != nil })
}

// doubts are all the gaps that a policy can read.
func (v *view) doubts(p *Policy) tristate.Doubts {
	return tristate.DoubtAll(slices.DeleteFunc(slices.Clone(v.Gaps), func(g tristate.Gap) bool { return p.shape.At(g.Path) == nil }))
}

func (v *view) withGaps() tristate.Value {
	if v.value == nil {
		v.value = new(tristate.WithGaps(v.Term, v.Gaps))
	}
	return *v.value
}

func (j *judge) tracker(program *sandbox.Program) *tristate.Evaluator {
	if j.trackers[program] == nil {
		if j.trackers == nil {
			j.trackers = map[*sandbox.Program]*tristate.Evaluator{}
		}
		j.trackers[program] = tristate.New(program.Compiler, program.Data(), program.BuiltinContext(j.watch))
	}
	return j.trackers[program]
}

// ask leaves the answer to OPA unless the policy can read something unknown.
func (j *judge) ask(p *Policy, v *view) answer {
	a := answer{err: v.err}
	if p.stopped.Load() != nil {
		return a
	}
	j.watch.Begin(p.label)
	tracked := v.reachesGap(p)
	for _, set := range p.sets {
		switch {
		case a.err != nil:
		case tracked:
			j.track(&a, p, set, v)
		default:
			var members []*ast.Term
			if members, a.err = j.evaluate(set, v); len(members) > 0 {
				a.deny(p, set, members)
			}
		}
	}
	if a.passes() {
		j.noteUnset(p, v)
	}
	return a
}

func (j *judge) evaluate(set *messageSet, v *view) ([]*ast.Term, error) {
	got, err := set.query.Eval(j.watch, v.Term)
	if err == nil && len(got.BuiltinErrors) > 0 {
		err = &got.BuiltinErrors[0]
	}
	if err != nil {
		return nil, errors.New(sandbox.Describe(err))
	}
	switch value := got.Value.(type) {
	case nil:
		return nil, nil
	case ast.Set:
		return value.Slice(), nil
	default:
		return nil, set.misshapen("is of type " + ast.ValueName(value))
	}
}

func (j *judge) track(a *answer, p *Policy, set *messageSet, v *view) {
	got, err := j.tracker(p.program).Members(set.path, v.withGaps())
	if err == nil && got.Failed {
		// OPA skips bodies that cannot succeed, so it has the last word on errors.
		_, err = j.evaluate(set, v)
	}
	// If it did skip one, that may have been because of an unknown.
	if got.Lost || got.Failed && !got.Doubts.Any() {
		got.Doubts = v.doubts(p)
	} else if err == nil && !got.Failed && len(got.Sure) == 0 && got.Doubts.Any() && len(v.Gaps) <= maxGapsByCases {
		got = j.tracker(p.program).ByCases(set.path, v.Term, v.Gaps, got)
	}
	if a.err = err; err != nil {
		return
	}
	a.deny(p, set, got.Sure)
	if got.Doubts.Any() && a.undecided == nil {
		a.undecided = &undecided{level: p.levelOf(set), causes: got.Doubts.Causes(), doubts: got.Doubts}
		if len(got.Possible) > 0 {
			m, _ := readMessage(got.Possible[0])
			a.undecided.possible = m.text
		}
	}
}
