package terragrunt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// addArguments applies what extra_arguments gives to plan, and to init for the backend. The target's own settings win.
func (u *unit) addArguments(m *source.Target) (diags source.Diagnostics) {
	variables, backendConfig := m.Variables, m.BackendConfig
	m.Variables, m.BackendConfig, m.Env = nil, nil, slices.Clone(m.Env)
	for _, block := range u.Arguments {
		flags, known := block.Flags("plan")
		backend, backendKnown := block.Flags("init")
		if !known || !backendKnown {
			return errorf(block.At, "Arguments are not known", "They wait for %s. Pass such a value in inputs.",
				cmp.Or(strings.Join(u.Waits, ", "), "a shell to undo the backslashes in TF_CLI_ARGS"))
		}
		for _, flag := range append(flags, backend...) {
			diags.Add(u.addFlag(m, flag, block.At)...)
		}
		diags.Add(u.addEnv(m, block)...)
		if setsVariables(block, "apply") && !setsVariables(block, "plan") {
			diags.Add(result.Warningf(hclfile.Position(block.At), "Variables are for apply alone",
				"As in terragrunt plan, they were not used, so apply may do what was not checked. Give them to \"plan\" too."))
		}
	}
	m.Variables, m.BackendConfig = append(m.Variables, variables...), append(m.BackendConfig, backendConfig...)
	return diags
}

func (u *unit) addFlag(m *source.Target, flag tg.Flag, at hcl.Range) source.Diagnostics {
	name, text, isValue := strings.Cut(flag.Value, "=")
	switch {
	case flag.Name == "var" && isValue:
		m.Variables = append(m.Variables, source.Variable{Name: name, Text: text})
	case flag.Name == "backend-config" && isValue:
		m.BackendConfig = append(m.BackendConfig, flag.Value)
	case flag.IsFile():
		// Terraform runs in the module, with the unit's files on top.
		path := m.Loader(false).Content(u.Actual(fspath.Abs(m.Path(m.Dir), flag.Value)))
		switch top := u.target.Repository; {
		case flag.Optional && !fspath.Exists(path):
		case top != "" && !fspath.Within(top, path) && !fspath.Within(u.temp, path) || u.target.Loader(false).Escapes(path):
			return errorf(at, "File is outside the repository", "%q was not read. Move it into the repository.", flag.Value)
		case !fspath.Exists(path):
			return errorf(at, "File not found", "There is no %s. Correct the path, or list it in optional_var_files.", fspath.Name(m.WorkDir, path))
		case flag.Name == "var-file":
			m.Variables = append(m.Variables, source.Variable{File: path, Shared: true})
		default:
			m.BackendConfig = append(m.BackendConfig, path)
		}
	case slices.Contains([]string{"destroy", "replace", "state"}, flag.Name):
		return errorf(at, "Argument is not supported", "-%s would give another plan than the one that is checked. Remove it, or judge a saved plan with --plan.", flag.Name)
	}
	return nil
}

func setsVariables(block tg.Arguments, command string) bool {
	flags, _ := block.Flags(command)
	return slices.ContainsFunc(flags, func(f tg.Flag) bool { return strings.HasPrefix(f.Name, "var") }) ||
		block.Reaches(command) && slices.ContainsFunc(slices.Collect(maps.Keys(tg.Members(block.Values["env_vars"]))), isInput)
}

func isInput(name string) bool { return strings.HasPrefix(name, "TF_VAR_") || name == "TF_WORKSPACE" }

// addEnv gives a preview only variables and the workspace, since others can choose what program runs.
// Those for init alone may be the backend's credentials, but set no variable of the plan.
func (u *unit) addEnv(m *source.Target, block tg.Arguments) source.Diagnostics {
	env, plans := block.Values["env_vars"], block.Reaches("plan")
	if !plans && !block.Reaches("init") {
		return nil
	}
	members := tg.Members(env)
	known := env == cty.NilVal || env.IsKnown()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if isInput(name) && !plans || !isInput(name) && m.Preview {
			continue
		}
		v, _ := convert.Convert(members[name], cty.String)
		text, ok := tg.Text(v)
		known, m.Env = known && ok, append(m.Env, name+"="+text)
	}
	if !known {
		return errorf(block.At, "Arguments are not known", "env_vars waits for %s. Pass such a value in inputs.", strings.Join(u.Waits, ", "))
	}
	return nil
}
