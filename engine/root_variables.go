package engine

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// rootVariables gives a plain root's variables their values as Terraform does,
// converted and marked. Weakest first, they come from defaults, TF_VAR_, the
// automatic tfvars files and the target's own. One in error is unknown.
// Their secrets are recorded before anything can quote them.
func (e *Engine) rootVariables(target Target, module *config.Module) (map[string]cty.Value, []result.Diagnostic) {
	loader := target.loader(false)
	inputs := environmentInputs(e.options.Env)
	var diags hcl.Diagnostics
	for _, path := range automaticVarFiles(module.Dir) {
		read, more := loader.ReadInputs(path, false)
		inputs, diags = append(inputs, read...), diags.Extend(more)
	}
	overrides, more := target.overrides(loader)
	inputs, diags = append(inputs, overrides...), diags.Extend(more)
	unread := diags.HasErrors()
	diags = diags.Extend(config.CheckDeclared(inputs, module.Variables, hcl.Range{}))

	assigned := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(module.Variables)) {
		variable := module.Variables[name]
		value, more := e.rootVariable(variable, inputs)
		assigned[name] = values.Marked(value, variable.Sensitive, variable.Ephemeral)
		values.CollectSecrets(e.options.Secrets, name, assigned[name])
		// A value that seems to be missing may be in the file that could not be read.
		if !unread {
			diags = diags.Extend(more)
		}
	}
	return assigned, hclfile.Diagnostics(diags)
}

func (e *Engine) rootVariable(variable *config.Variable, inputs []config.Input) (cty.Value, hcl.Diagnostics) {
	input, given := config.LastInput(inputs, variable.Name)
	value := cty.NullVal(cty.DynamicPseudoType)
	if given {
		var diags hcl.Diagnostics
		if value, diags = input.For(variable, e.options.Secrets); diags.HasErrors() {
			return variable.Unknown(), diags
		}
		values.CollectSecrets(e.options.Secrets, variable.Name, values.Marked(value, variable.Sensitive, variable.Ephemeral))
	}
	if !given || value.IsNull() && !variable.Nullable {
		if !variable.HasDefault() {
			return variable.Unknown(), hclfile.Errorf(variable.Range, "No value for required variable",
				"Set %q with --var, --var-file, TF_VAR_%[1]s or terraform.tfvars, or give the target var_files in the settings.", variable.Name)
		}
		return variable.Default, nil
	}
	converted, err := variable.Convert(value)
	if err != nil {
		return converted, hclfile.Errorf(input.Range(variable), "Invalid value for a variable", "The value of %q does not fit: %v.", variable.Name, err)
	}
	return converted, nil
}

func automaticVarFiles(dir string) []string {
	var fixed, auto []string
	entries, _ := os.ReadDir(dir) // loading the module has reported any error
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !config.IsVarFile(name):
		case strings.Contains(name, ".auto."):
			auto = append(auto, filepath.Join(dir, name))
		default:
			fixed = append(fixed, filepath.Join(dir, name))
		}
	}
	return append(fixed, auto...)
}

// writeOverrides hands Terraform the values of --var and --var-file in one file,
// so that no secret is on a command line. rootVariables has reported their errors.
func (e *Engine) writeOverrides(path string, target Target, module *config.Module) error {
	overrides, _ := target.overrides(target.loader(false))
	given := map[string]ctyjson.SimpleJSONValue{}
	for name, variable := range module.Variables {
		if input, ok := config.LastInput(overrides, name); ok {
			value, _ := input.For(variable, e.options.Secrets)
			given[name] = ctyjson.SimpleJSONValue{Value: value}
		}
	}
	content, err := json.Marshal(given)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
