package hclpolicy

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/internal/suggest"
)

const inputPrefix = "TFPOLICY_INPUT_"

var inputSchema = &hcl.BodySchema{Attributes: arguments("type", "default", "description", "sensitive", "nullable")}

// input is an input block, which is written as a variable is.
type input struct{ *config.Variable }

// declare adds an input to a file, with the value that the run gives it.
func (s *Set) declare(f *file, block *hcl.Block) hcl.Diagnostics {
	_, diags := block.Body.Content(inputSchema)
	variable, problems := config.DecodeVariable(config.NewBlock(block))
	in := &input{variable}
	if in.Nullable = in.Bool("nullable", false); f.inputs[in.Name] != nil {
		diags = diags.Extend(hclfile.Errorf(block.DefRange, "Repeated input", "input.%s is also declared on line %d.", in.Name, f.inputs[in.Name].Range.Start.Line))
	}
	f.inputs[in.Name] = in
	if diags = diags.Extend(problems); diags.HasErrors() {
		return diags
	}
	value, from := in.Default, "its default"
	if raw := rawjson.Get(s.config.Inputs, in.Name); raw != nil {
		value, from = fromJSON(raw), "policy_inputs"
	} else if text, set := lastValue(s.config.Env, inputPrefix+in.Name); set {
		from = inputPrefix + in.Name
		if value, problems = in.ParseText(text); problems.HasErrors() {
			return hclfile.Errorf(block.DefRange, "Invalid input", "%s is not written as an HCL value, such as [\"a\", \"b\"].", from)
		}
	}
	if value.Type() == cty.NilType {
		return diags
	}
	var err error
	if s.inputs[in], err = in.accept(value); err != nil {
		return hclfile.Errorf(block.DefRange, "Invalid input", "The value of input.%s in %s does not fit: %v.", in.Name, from, err)
	}
	return diags
}

func lastValue(env []string, name string) (string, bool) {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value, true
		}
	}
	return "", false
}

// accept converts a value. As for a variable, null stands for the default unless the input is nullable.
func (in *input) accept(value cty.Value) (cty.Value, error) {
	if value.IsNull() && !in.Nullable {
		if value = in.Default; value.Type() == cty.NilType {
			return cty.DynamicVal, errors.New("it is null, and the input is not nullable")
		}
	}
	value, err := in.Convert(value)
	if in.Sensitive {
		value = value.Mark(funcs.Sensitive)
	}
	return value, err
}

func (in *input) missing() hcl.Diagnostics {
	return hclfile.Errorf(in.Range, "Input has no value", "Give input.%s a default, or set it with policy_inputs in the settings, "+
		"with %s%[1]s, or in a test's inputs block.", in.Name, inputPrefix)
}

// idleInputs warns of a misspelt name, which would leave an input at its default.
func (s *Set) idleInputs(declared map[string]bool) (diags []result.Diagnostic) {
	for name := range rawjson.Members(s.config.Inputs) {
		if !declared[string(name)] {
			diags = append(diags, result.Warningf(result.Position{}, "No such input", "policy_inputs sets %s, which none of these policies declares. %s",
				name, suggest.Hint(string(name), slices.Sorted(maps.Keys(declared)))))
		}
	}
	return diags
}
