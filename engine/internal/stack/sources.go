package stack

import (
	"strings"
	"sync"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// Downloaded implements eval.Resolver.
func (s *scope) Downloaded() bool { return s.downloaded }

// Source implements eval.Resolver. It is asked only once the deployment is planned.
func (s *scope) Source(d ref.Declaration, path []string) *result.Source {
	key := strings.Join(append([]string{d.String()}, path...), "\x01")
	if _, followed := s.sources[key]; !followed {
		s.sources[key] = nil // which ends a cycle
		s.sources[key] = s.source(d, path)
	}
	return s.sources[key]
}

func (s *scope) source(d ref.Declaration, path []string) *result.Source {
	switch override, overridden := config.LastInput(s.overridden, d.Name); {
	case d.Kind == ref.Local && s.locals[d.Name] != nil:
		return s.frame.Source(s.locals[d.Name].Expr, path)
	case d.Kind == ref.Variable && overridden:
		return s.frame.OutsideSource(s.variables[d.Name], override, path)
	case d.Kind == ref.Variable && s.variables[d.Name] != nil:
		return s.frame.InputSource(s.variables[d.Name], s.inputs, path)
	case d.Kind == ref.Component && s.groups[d.Name] != nil:
		g := s.groups[d.Name]
		return g.source(len(g.units), path, func(i int, path []string) *result.Source { return g.units[i].Link.Source(path) })
	case d.Kind == ref.Stack && s.embeddings[d.Name] != nil:
		e := s.embeddings[d.Name]
		return e.source(len(e.scopes), path, func(i int, path []string) *result.Source {
			return e.scopes[i].frame.OutputSource(e.scopes[i].outputValues(), path)
		})
	default:
		return nil
	}
}

// source follows a path into the outputs of the instances that it may mean. ready is how many have outputs.
func (e expansion) source(ready int, path []string, outputs func(i int, path []string) *result.Source) *result.Source {
	var parts []*result.Source
	for i, instance := range e.instances[:min(ready, len(e.instances))] {
		switch name, _ := instance.key.Name(); {
		case e.forEach == nil:
			return outputs(i, path)
		case len(path) == 0:
			parts = append(parts, outputs(i, nil))
		case path[0] == name:
			return outputs(i, path[1:])
		case path[0] == eval.AnyStep || e.unknown:
			parts = append(parts, outputs(i, path[1:]))
		}
	}
	return eval.Made(parts...)
}

// instancesOf is the source of what decides which instances a block has.
func (s *scope) instancesOf(block *call) func() *result.Source {
	return sync.OnceValue(func() *result.Source { return eval.Made(s.frame.KeysSource(block.forEach), s.around()) })
}

// Downloaded implements eval.Resolver.
func (*deploymentScope) Downloaded() bool { return false }

// Source implements eval.Resolver.
func (s *deploymentScope) Source(d ref.Declaration, path []string) *result.Source {
	return s.local(d).Source(path)
}

// local is nil for any other kind of declaration.
func (s *deploymentScope) local(d ref.Declaration) *eval.Placed {
	if attr := s.files.locals[d.Name]; d.Kind == ref.Local && attr != nil && s.placed[d] == nil {
		s.placed[d] = s.frame.Place(attr.Expr)
	}
	return s.placed[d]
}
