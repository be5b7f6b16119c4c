package compat

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Files lists the files that the rules read, and reports whether one computes a path.
func (s *Set) Files() (paths []string, anything bool) {
	for _, g := range s.groups {
		for _, module := range g.program.Compiler.Modules {
			ast.WalkRules(module, func(rule *ast.Rule) bool {
				if g.reach.Includes(rule) {
					found, computed := s.readable.ReadBy(rule)
					paths, anything = append(paths, found...), anything || computed
				}
				return false
			})
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), anything
}
