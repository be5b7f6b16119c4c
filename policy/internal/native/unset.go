package native

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/reads"
	"github.com/stackgate/stackgate/policy/internal/source"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// unsetTest is a test such as input.after.encrypted != true, which lets a
// subject that leaves the attribute out go by. That is right for some
// attributes, so it earns a warning, and only once it has happened.
type unsetTest struct {
	read     reads.Read
	happened atomic.Bool
}

func unsetTests(p *Policy, builtin bool) []*unsetTest {
	var tests []*unsetTest
	for _, r := range p.reads {
		_, _, attribute := r.Path.Owner()
		if r.Skips && r.At != nil && !builtin && p.Kind != deploymentKind && len(attribute) > 0 && !reads.IsEach(attribute[len(attribute)-1]) {
			tests = append(tests, &unsetTest{read: r})
		}
	}
	return tests
}

// noteUnset looks at a subject that has passed.
func (j *judge) noteUnset(p *Policy, v *view) {
	for _, test := range p.unset {
		if test.happened.Load() {
			continue
		}
		gaps := missing(v.Term, test.read.Path, nil)
		if gaps == nil {
			continue
		}
		if j.mayAnswer(p, tristate.WithGaps(v.Term, slices.Concat(gaps, v.Gaps))) {
			test.happened.Store(true)
		}
	}
}

// missing finds where the steps lead to an attribute that is not set.
func missing(t *ast.Term, steps reads.Path, at []any) []tristate.Gap {
	if len(steps) == 0 {
		return nil
	}
	var gaps []tristate.Gap
	if list, isList := t.Value.(*ast.Array); isList && reads.IsEach(steps[0]) {
		for i := range list.Len() {
			gaps = append(gaps, missing(list.Elem(i), steps[1:], append(slices.Clip(at), i))...)
		}
		return gaps
	}
	if _, isObject := t.Value.(ast.Object); !isObject || reads.IsEach(steps[0]) {
		return nil
	}
	at = append(slices.Clip(at), steps[0])
	if child := t.Get(ast.InternedTerm(steps[0])); child != nil {
		return missing(child, steps[1:], at)
	}
	// Nobody expects a loop over nothing to deny, nor a test of before to hold for a create.
	if len(at) == 1 || slices.ContainsFunc(steps, isLoop) {
		return nil
	}
	return []tristate.Gap{{Path: at}}
}

func isLoop(step string) bool {
	_, err := strconv.Atoi(strings.TrimPrefix(step, jsonast.Each))
	return reads.IsEach(step) && err != nil
}

func (p *Policy) unsetWarnings() []result.Diagnostic {
	var diags []result.Diagnostic
	for _, test := range p.unset {
		if path := test.read.Path; test.happened.Load() {
			diags = append(diags, result.Warningf(source.At(test.read.At), "Policy passes what is not set",
				"%s passed a subject on which %v is not set, because this test is undefined there. "+
					"Say what not set means with object.get(%v, %q, default), or test for the value that you want: not %[2]v == value",
				p.Name, path, path[:len(path)-1], path[len(path)-1]))
		}
	}
	return diags
}
