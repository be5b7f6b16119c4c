package stack

import (
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Trees lists the modules that were loaded for components, in embedded stacks too. A nil stack has none.
func (s *Stack) Trees() []*config.Tree {
	if s == nil {
		return nil
	}
	var trees []*config.Tree
	for _, c := range s.configs() {
		for _, block := range c.calls() {
			if block.module != nil {
				trees = append(trees, block.module)
			}
		}
	}
	return trees
}
