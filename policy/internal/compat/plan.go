package compat

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/jsonast"
)

// The sections of a plan that this package looks into.
const (
	resourceChanges = "resource_changes"
	plannedValues   = "planned_values"
	priorState      = "prior_state"
	configuration   = "configuration"
)

// plan is the sections of a unit's plan that policies read.
type plan struct{ ast.Object }

func convert(document []byte, shape *jsonast.Shape) (plan, error) {
	if document == nil {
		return plan{}, errors.New("there is no standard plan of it, so judge it with native policies")
	}
	term, err := new(jsonast.Converter).Convert(document, shape)
	if err != nil {
		return plan{}, err
	}
	sections, ok := term.Value.(ast.Object)
	if !ok {
		return plan{}, errors.New("the plan is not a JSON object")
	}
	return plan{sections}, nil
}

func (p plan) changes() *ast.Array {
	if changes, ok := field(ast.NewTerm(p.Object), resourceChanges).Value.(*ast.Array); ok {
		return changes
	}
	return ast.NewArray()
}

// input puts the plan where the tool has it.
func (t *tool) input(p plan, surroundings ast.Object) *ast.Term {
	shown := ast.NewObject()
	p.Foreach(func(key, value *ast.Term) {
		if t.shows(string(key.Value.(ast.String))) {
			shown.Insert(key, value)
		}
	})
	input := shown
	if t.planKey != "" {
		input = surroundings.Copy()
		input.Insert(ast.StringTerm(t.planKey), ast.NewTerm(shown))
	}
	return ast.NewTerm(input)
}

// field follows keys through objects. What is not there is null.
func field(term *ast.Term, keys ...string) *ast.Term {
	for _, key := range keys {
		o, ok := term.Value.(ast.Object)
		if !ok {
			return ast.InternedNullTerm
		}
		if term = o.Get(ast.InternedTerm(key)); term == nil {
			return ast.InternedNullTerm
		}
	}
	return term
}

// elements lists the members of a set or array, or the values of an object.
func elements(value ast.Value) []*ast.Term {
	var terms []*ast.Term
	switch value := value.(type) {
	case ast.Set:
		return value.Slice()
	case *ast.Array:
		value.Foreach(func(t *ast.Term) { terms = append(terms, t) })
	case ast.Object:
		value.Foreach(func(_, t *ast.Term) { terms = append(terms, t) })
	}
	return terms
}
