package source

import (
	"cmp"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// Functions are those of the target's own expressions. They read nothing outside
// the repository, or outside one, the working directory or the target.
func (t *Target) Functions(planTime time.Time) map[string]function.Function {
	dir, outermost := t.Path(t.Dir), t.WorkDir
	if !fspath.Within(outermost, dir) {
		outermost = dir
	}
	return funcs.Table(funcs.Options{BaseDir: dir, Root: cmp.Or(t.Repository, outermost), PlanTime: planTime})
}

// Overrides reads a wrapper's inputs and the target's --var and --var-file values, weakest first.
func (t *Target) Overrides() ([]config.Input, hcl.Diagnostics) {
	var inputs []config.Input
	if t.Wrapper != nil {
		inputs = slices.Clone(t.Wrapper.Inputs)
	}
	var diags hcl.Diagnostics
	for _, given := range t.Variables {
		if given.File == "" {
			inputs = append(inputs, config.Input{Name: given.Name, Text: given.Text, From: "--var", Optional: given.Shared})
			continue
		}
		read, more := t.Loader(false).ReadInputs(t.Path(given.File), given.Shared)
		inputs, diags = append(inputs, read...), diags.Extend(more)
	}
	return inputs, diags
}

// EncodeVariables gives variables the form of result.Deployment.Variables.
func EncodeVariables(variables map[string]cty.Value) result.Object {
	return values.Encode(cty.ObjectVal(variables)).Object
}
