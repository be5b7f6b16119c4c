package stack

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// Partial implements eval.Resolver. It is asked only once the deployment is planned.
func (s *scope) Partial(k *eval.Knowledge, r ref.Ref) (cty.Value, bool) {
	if _, done := s.partials[r.Declaration]; !done {
		s.partials[r.Declaration] = s.partial(k, r.Declaration)
	}
	v := s.partials[r.Declaration]
	return v, v != cty.NilVal && (v.IsKnown() || v.IsMarked())
}

func (s *scope) partial(k *eval.Knowledge, d ref.Declaration) cty.Value {
	var each []cty.Value
	switch _, overridden := config.LastInput(s.overridden, d.Name); {
	case !s.resolve(d).usable():
	case d.Kind == ref.Local:
		return k.Declared(s.frame, s.locals[d.Name].Expr)
	case d.Kind == ref.Variable && !overridden:
		return k.Input(s.variables[d.Name], s.inputs)
	case d.Kind == ref.Component && s.groups[d.Name] != nil:
		for _, u := range s.groups[d.Name].units {
			each = append(each, u.Link.Partial(k, u.outputs))
		}
		return s.groups[d.Name].gather(each)
	case d.Kind == ref.Stack && s.embeddings[d.Name] != nil && len(s.embeddings[d.Name].scopes) > 0:
		for _, inner := range s.embeddings[d.Name].scopes {
			outputs := map[string]cty.Value{}
			for name, o := range inner.outputs {
				outputs[name] = values.Marked(k.Convert(k.Declared(inner.frame, o.value), o.Convert), o.sensitive, o.ephemeral)
			}
			each = append(each, cty.ObjectVal(outputs))
		}
		return s.embeddings[d.Name].gather(each)
	}
	return cty.NilVal
}

// Partial implements eval.Resolver.
func (s *deploymentScope) Partial(k *eval.Knowledge, r ref.Ref) (cty.Value, bool) {
	local := s.local(r.Declaration)
	return local.Partial(k), local != nil
}
