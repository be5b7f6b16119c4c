package compat

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/reads"
)

// priorOf names the fields of a change that stand in for others in the plan before it.
var priorOf = map[string]string{"after": "before", "after_sensitive": "before_sensitive"}

// shapeOf is what must be converted of a plan to ask for the documents.
func (t *tool) shapeOf(analyzer *reads.Analyzer, compiler *ast.Compiler, documents []ast.Ref) *jsonast.Shape {
	var all []reads.Read
	for _, ref := range documents {
		for _, rule := range compiler.GetRules(ref) {
			for _, read := range analyzer.Rule(rule).Reads {
				if path, inPlan := t.planPath(read.Path); inPlan {
					all = append(all, reads.Read{Path: path, Whole: read.Whole})
				}
			}
		}
	}
	// In resource_changes[i].change.after, this is the place of after.
	const side = 3
	for _, read := range all {
		if len(read.Path) > side && priorOf[read.Path[side]] != "" {
			read.Path = slices.Clone(read.Path)
			read.Path[side] = priorOf[read.Path[side]]
			all = append(all, read)
		}
	}
	shape := reads.Shape(all)
	if shape.Field(resourceChanges) != nil {
		// The index by type and the plans that existing.go and names.go ask about are made from these.
		for _, name := range []string{"type", "address", "previous_address"} {
			shape.Add([]string{resourceChanges, jsonast.Each, name}, false)
		}
		shape.Add([]string{resourceChanges, jsonast.Each, "change", "actions"}, true)
		shape.Add([]string{resourceChanges, jsonast.Each, "change", "before"}, false)
		shape.Add([]string{resourceChanges, jsonast.Each, "change", "importing"}, false)
	}
	return shape
}
