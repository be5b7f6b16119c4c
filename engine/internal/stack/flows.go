package stack

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// Trace implements eval.Resolver. It is asked only once the deployment is planned.
func (s *scope) Trace(d ref.Declaration) *eval.Flow {
	if _, traced := s.flows[d]; !traced {
		s.flows[d] = s.follow(d)
	}
	return s.flows[d]
}

func (s *scope) follow(d ref.Declaration) *eval.Flow {
	switch v := s.resolve(d).value; {
	case v.IsWhollyKnown():
		return nil
	case d.Kind == ref.Local:
		return s.frame.Trace(s.locals[d.Name].Expr)
	case d.Kind == ref.Variable:
		if from := s.inputs.Flow().Pick(d.Name); from != nil || len(s.address) > 0 {
			return from
		}
		return eval.Given(d.String(), v)
	case d.Kind == ref.Component && s.groups[d.Name] != nil:
		g := s.groups[d.Name]
		return g.flow(s.frame, len(g.units), func(i int) *eval.Flow { return g.units[i].Link.Outputs() })
	case d.Kind == ref.Stack && s.embeddings[d.Name] != nil:
		e := s.embeddings[d.Name]
		return e.flow(s.frame, len(e.scopes), func(i int) *eval.Flow { return e.scopes[i].outputFlows() })
	default:
		return &eval.Flow{}
	}
}

// flow is to gather what a flow is to a value. ready is how many instances have outputs.
func (e expansion) flow(frame *eval.Frame, ready int, outputs func(i int) *eval.Flow) *eval.Flow {
	switch {
	case e.failed || ready < len(e.instances):
		return &eval.Flow{}
	case e.forEach == nil:
		return outputs(0)
	}
	each := map[string]func() *eval.Flow{}
	for i, instance := range e.instances {
		name, _ := instance.key.Name()
		each[name] = func() *eval.Flow { return outputs(i) }
	}
	if e.unknown {
		return frame.Unexpanded(e.forEach, eval.Object(each))
	}
	return eval.Object(each)
}

func (s *scope) outputFlows() *eval.Flow { return s.frame.Outputs(s.outputValues()) }

func (s *scope) outputValues() map[string]hcl.Expression {
	outputs := map[string]hcl.Expression{}
	for name, o := range s.outputs {
		outputs[name] = o.value
	}
	return outputs
}

// Trace implements eval.Resolver.
func (s *deploymentScope) Trace(d ref.Declaration) *eval.Flow {
	if _, traced := s.flows[d]; !traced {
		s.flows[d] = nil // which ends a cycle
		if local := s.files.locals[d.Name]; d.Kind == ref.Local && local != nil {
			s.flows[d] = s.frame.Trace(local.Expr)
		} else if block := s.files.blocks[d.String()]; block != nil {
			s.flows[d] = s.frame.Supplied(d.String(), block)
		}
	}
	return s.flows[d]
}
