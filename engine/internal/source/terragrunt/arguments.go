package terragrunt

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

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
		commands, known := tg.Texts(block.Values["commands"])
		plans := slices.Contains(commands, "plan")
		flags, flagsKnown := block.Flags()
		switch {
		case known && !plans && !slices.Contains(commands, "init"):
			if slices.Contains(commands, "apply") && slices.ContainsFunc(flags, func(f tg.Flag) bool { return strings.HasPrefix(f.Name, "var") }) {
				diags.Add(result.Warningf(hclfile.Position(block.At), "Variables are for apply alone",
					"As in terragrunt plan, they were not used, so apply may do what was not checked. Add \"plan\" to commands."))
			}
			continue
		case !known || !flagsKnown:
			return errorf(block.At, "Arguments are not known", "They wait for %s. Pass such a value in inputs.", strings.Join(u.Waits, ", "))
		}
		for _, flag := range flags {
			if plans != (flag.Name == "backend-config") || slices.Contains(commands, "init") && plans {
				diags.Add(u.addFlag(m, flag, block.At)...)
			}
		}
		diags.Add(u.addEnv(m, block.Values["env_vars"], block.At)...)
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

// addEnv gives a preview only variables and the workspace, since others can choose what program runs.
func (u *unit) addEnv(m *source.Target, env cty.Value, at hcl.Range) source.Diagnostics {
	members := tg.Members(env)
	known := env == cty.NilVal || env.IsKnown()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if m.Preview && !strings.HasPrefix(name, "TF_VAR_") && name != "TF_WORKSPACE" {
			continue
		}
		text, ok := tg.Text(members[name])
		known, m.Env = known && ok, append(m.Env, name+"="+text)
	}
	if !known {
		return errorf(at, "Arguments are not known", "env_vars waits for %s. Pass such a value in inputs.", strings.Join(u.Waits, ", "))
	}
	return nil
}
