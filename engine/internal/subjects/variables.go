package subjects

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

func (b *builder) newScope() *eval.Scope {
	variables := map[string]cty.Value{}
	for name, declared := range b.Tree.Variables {
		variables[name] = b.input(declared)
	}
	root := eval.New(eval.Unit{
		Tree: b.Tree, Changes: b.changes, Depth: b.depth, Variables: variables, Widened: b.deferral.placeholders,
		Partial: b.plan.Errored, Destroy: b.Context.Destroy, Workspace: b.Workspace, Link: b.Link,
		Inputs: b.Inputs, Saved: b.Saved, ResourceType: b.ResourceType, Secrets: b.Secrets,
		Functions: funcs.Options{BaseDir: cmp.Or(b.BaseDir, b.Tree.Dir), Root: b.Repository, PlanTime: b.plan.Time},
	})
	for name, declared := range b.Tree.Variables {
		values.CollectSecrets(b.Secrets, name, root.Variable(name))
		if declared.Ephemeral && declared.HasDefault() { // a plan holds it, without saying that it is ephemeral
			values.CollectSecrets(b.Secrets, name, declared.Default.Mark(funcs.Ephemeral))
		}
	}
	return root
}

// input is the value that one of the unit's variables was given.
func (b *builder) input(declared *config.Variable) cty.Value {
	v, given := b.Variables[declared.Name]
	if b.Providers != nil && b.Variables != nil && (!given || v.IsNull()) && declared.HasDefault() {
		return declared.Default // a component's null input selects the default
	}
	if given {
		return v
	}
	// A plan lists an ephemeral variable's default even when it was given another value.
	if v, planned := b.plan.Variable(declared.Name); planned && b.call == "" && !declared.Ephemeral {
		return v
	}
	return cty.DynamicVal
}
