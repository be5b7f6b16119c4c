package stack

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/suggest"
)

// inputs is the evaluated inputs argument of a deployment, component or embedded stack.
type inputs struct {
	// value is cty.NilVal when there are none.
	value  cty.Value
	expr   hcl.Expression
	at     hcl.Range
	failed bool
}

// inputsOf evaluates a block's inputs.
func (r *Run) inputsOf(block *call, frame *eval.Frame) inputs {
	if block.inputs == nil {
		return inputs{at: block.Range}
	}
	v, ok := r.compute(block.inputs, frame)
	given := r.asInputs(v, block.inputs)
	given.failed = given.failed || !ok
	return given
}

func (r *Run) asInputs(v cty.Value, expr hcl.Expression) inputs {
	given := inputs{value: v, expr: expr, at: expr.Range()}
	switch ty := v.Type(); {
	case v.IsNull():
		given.value = cty.NilVal
	case !ty.IsObjectType() && !ty.IsMapType() && ty != cty.DynamicPseudoType:
		r.errorf(given.at, "Invalid inputs", "inputs must be an object, such as { name = \"x\" }.")
		given.value, given.failed = cty.DynamicVal, true
	}
	return given
}

func (in inputs) names() []string {
	if v, _ := in.value.Unmark(); in.value != cty.NilVal && v.IsKnown() {
		return names(v.AsValueMap())
	}
	return nil
}

func (in inputs) has(name string) bool {
	return in.value != cty.NilVal && (!in.value.IsKnown() || slices.Contains(in.names(), name))
}

// get returns an input, which is null when it is left out.
func (in inputs) get(name string) cty.Value {
	if !in.has(name) {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	v, marks := in.value.Unmark()
	if !v.IsKnown() {
		return cty.DynamicVal.WithMarks(marks)
	}
	return v.AsValueMap()[name].WithMarks(marks)
}

func (in inputs) rangeOf(name string) hcl.Range {
	if in.expr != nil {
		pairs, _ := hcl.ExprMap(in.expr)
		for _, pair := range pairs {
			if key, diags := pair.Key.Value(nil); !diags.HasErrors() && key.RawEquals(cty.StringVal(name)) {
				return pair.Key.Range()
			}
		}
	}
	return in.at
}

// require reports a variable that has neither an input nor a default.
func (r *Run) require(variable *config.Variable, given inputs) bool {
	if given.failed || variable.HasDefault() || given.has(variable.Name) {
		return !given.failed
	}
	hint := ""
	if near := suggest.Nearest(variable.Name, given.names()); near != "" {
		hint = " Is \"" + near + "\" a misspelling of it?"
	}
	r.errorf(given.at, "Missing input", "Variable %q has no default. Add it to inputs.%s", variable.Name, hint)
	return false
}
