package root

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// inputsOf lists what a plain root is given, weakest first: TF_VAR_, the automatic tfvars files and the target's own.
func inputsOf(t *source.Target, module *config.Module) ([]config.Input, hcl.Diagnostics) {
	inputs := config.EnvironmentInputs(t.Env)
	var diags hcl.Diagnostics
	for _, path := range module.VarFiles {
		read, more := t.Loader(false).ReadInputs(path, false)
		inputs, diags = append(inputs, read...), diags.Extend(more)
	}
	overrides, more := t.Overrides()
	return append(inputs, overrides...), diags.Extend(more)
}

// variables gives a plain root's variables their values as Terraform does, converted and marked.
// One in error is unknown. Their secrets are recorded before anything can quote them.
func variables(t *source.Target, module *config.Module) (map[string]cty.Value, source.Diagnostics) {
	inputs, diags := inputsOf(t, module)
	unread := diags.HasErrors()
	diags = diags.Extend(config.CheckDeclared(inputs, module.Variables, hcl.Range{}))
	// A value that another overrides is a secret all the same, and a fix's diff may show its line.
	for _, input := range inputs {
		if variable := module.Variables[input.Name]; variable != nil && input.Attribute != nil {
			values.CollectWritten(t.Secrets, input.Attribute.Expr, variable.Sensitive || variable.Ephemeral)
		}
	}

	assigned := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(module.Variables)) {
		variable := module.Variables[name]
		value, more := valueOf(t, variable, inputs)
		assigned[name] = values.Marked(value, variable.Sensitive, variable.Ephemeral)
		values.CollectSecrets(t.Secrets, name, assigned[name])
		// A value that seems to be missing may be in the file that could not be read.
		if !unread {
			diags = diags.Extend(more)
		}
	}
	return assigned, hclfile.Diagnostics(diags)
}

func valueOf(t *source.Target, variable *config.Variable, inputs []config.Input) (cty.Value, hcl.Diagnostics) {
	input, given := config.LastInput(inputs, variable.Name)
	value := cty.NullVal(cty.DynamicPseudoType)
	if given {
		var diags hcl.Diagnostics
		if value, diags = input.For(variable, t.Secrets); diags.HasErrors() {
			return variable.Unknown(), diags
		}
		values.CollectSecrets(t.Secrets, variable.Name, values.Marked(value, variable.Sensitive, variable.Ephemeral))
	}
	if !given || value.IsNull() && !variable.Nullable {
		const summary, advice = "No value for required variable", "Set %[1]q with --var, --var-file, TF_VAR_%[1]s or terraform.tfvars, or give the target var_files in the settings."
		switch {
		case variable.HasDefault():
			return variable.Default, nil
		case t.Preview && !given:
			return variable.Unknown(), hclfile.Warningf(variable.Range, summary, "var.%[1]s was taken as unknown. "+advice, variable.Name)
		default:
			return variable.Unknown(), hclfile.Errorf(variable.Range, summary, advice, variable.Name)
		}
	}
	converted, err := variable.Convert(value)
	if err != nil {
		return converted, hclfile.Errorf(input.Range(variable), "Invalid value for a variable", "The value of %q does not fit: %v.", variable.Name, err)
	}
	return converted, nil
}

// passOverrides hands Terraform the values of --var and --var-file in one file,
// so that no secret is on a command line. variables has reported their errors.
func (d Dir) passOverrides(module *config.Module) source.Diagnostics {
	overrides, _ := d.target.Overrides()
	given := map[string]ctyjson.SimpleJSONValue{}
	for name, variable := range module.Variables {
		if input, ok := config.LastInput(overrides, name); ok {
			// passUnknowns takes the others.
			if value, _ := input.For(variable, d.target.Secrets); value.IsWhollyKnown() {
				given[name] = ctyjson.SimpleJSONValue{Value: value}
			}
		}
	}
	d.Runner.VarFiles = []string{filepath.Join(d.Runner.TempDir, overridesFile)}
	content, err := json.Marshal(given)
	if err == nil {
		err = os.WriteFile(d.Runner.VarFiles[0], content, 0o600)
	}
	return d.Failure("Cannot pass the variables to Terraform", err)
}
