package work

import (
	"maps"
	"slices"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/process"
	"github.com/stackgate/stackgate/internal/settings"
)

// CheckEnvironments refuses a name in env or env_from that Terraform never gets.
func CheckEnvironments(s *settings.Settings) (diags []result.Diagnostic) {
	for d := range s.Deployments() {
		diags = append(diags, withheld(d)...)
	}
	return diags
}

func withheld(d settings.Deployment) (diags []result.Diagnostic) {
	check := func(at result.Position, name string) {
		if engine.Withheld(name) {
			diags = append(diags, result.Errorf(at, "Variable is withheld from Terraform", "The deployment %q can neither set nor copy %s. "+
				"The runner's own tokens and files, and what changes Terraform's arguments, folders or logs, never reach a plan. Remove it.", d.Name, name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		check(d.EnvAt, name)
	}
	for _, name := range slices.Sorted(maps.Keys(d.EnvFrom)) {
		check(d.EnvFromAt, name)
		check(d.EnvFromAt, d.EnvFrom[name])
	}
	return diags
}

// CommonEnv is what every target gets: the environment without the sources of env_from.
func CommonEnv(env []string, s *settings.Settings) []string {
	env = slices.Clone(env)
	for d := range s.Deployments() {
		for _, source := range d.EnvFrom {
			env = unset(env, source)
		}
	}
	return env
}

func unset(env []string, name string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		_, is := process.LookupEnv([]string{entry}, name)
		return is
	})
}

// environment is nil for a deployment that has none of its own.
func (r Request) environment(d settings.Deployment) (env []string, problems []result.Diagnostic) {
	if problems = withheld(d); len(d.Env)+len(d.EnvFrom) == 0 || problems != nil {
		return nil, problems
	}
	own := map[string]string{}
	for _, source := range d.EnvFrom {
		if value := process.Getenv(r.Env, source); value != "" {
			own[source] = value
			r.Secrets.Add(value)
		}
	}
	env = slices.Clone(r.commonEnv)
	for _, name := range slices.Sorted(maps.Keys(d.EnvFrom)) {
		// A runner passes a secret that it does not have as empty. The run's own value would be another deployment's.
		if value := process.Getenv(r.Env, d.EnvFrom[name]); value != "" {
			own[name] = value
		} else if env = unset(env, name); !r.Flags.Preview {
			problems = append(problems, result.Errorf(d.EnvFromAt, "Environment variable is not set",
				"The deployment %q takes %s from %s, which is empty or not set. Set it, or use --preview, which needs no credentials.", d.Name, name, d.EnvFrom[name]))
		}
	}
	maps.Copy(own, d.Env)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		env = append(unset(env, name), name+"="+own[name])
	}
	return env, problems
}
