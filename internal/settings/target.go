package settings

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// Target holds what some targets have of their own. Policies are relative to
// the working directory, and the other paths to the target.
type Target struct {
	Pattern string
	Own
	State string
	// Policies replace those of the run.
	Policies    []string
	Deployments []Deployment `json:",omitempty"`
	At          result.Position
}

// Own is what both a target and one of its deployments may set.
type Own struct {
	VarFiles      []string
	BackendConfig []string
	Workspace     string
	Facts         []string `json:",omitempty"`
	Rules         []Rule   `json:",omitempty"`
}

// Deployment is one environment of a root. For a stack it names one that the stack declares.
type Deployment struct {
	Name string
	Own
	// Env maps variables to values, and EnvFrom to the variables whose values they take.
	Env, EnvFrom map[string]string
	// At is the block's place. EnvAt and EnvFromAt are those of its arguments.
	At               result.Position
	EnvAt, EnvFromAt result.Position `json:",omitzero"`
}

// Matches reports whether the block is about the target in dir.
func (t Target) Matches(dir string) bool { return matchesDir(t.Pattern, dir) }

// For joins the blocks that match a target by any of its names, in the order written:
// lists add up, deployments of one name are joined, and a later single value wins.
func (s *Settings) For(names ...string) Target {
	var joined Target
	for _, t := range s.Targets {
		if !slices.ContainsFunc(names, t.Matches) {
			continue
		}
		joined.Own, joined.State = joined.With(t.Own), cmp.Or(t.State, joined.State)
		for _, policy := range t.Policies {
			if !slices.Contains(joined.Policies, policy) {
				joined.Policies = append(joined.Policies, policy)
			}
		}
		for _, d := range t.Deployments {
			if i := joined.index(d.Name); i >= 0 {
				joined.Deployments[i] = joined.Deployments[i].join(d)
			} else {
				joined.Deployments = append(joined.Deployments, d)
			}
		}
	}
	return joined
}

func (t Target) index(deployment string) int {
	return slices.IndexFunc(t.Deployments, func(d Deployment) bool { return d.Name == deployment })
}

// Deployment returns a deployment's block, which is empty if there is none.
func (t Target) Deployment(name string) Deployment {
	if i := t.index(name); i >= 0 {
		return t.Deployments[i]
	}
	return Deployment{}
}

// In returns a deployment's block, after all that the target itself sets.
func (t Target) In(deployment string) Deployment {
	d := t.Deployment(deployment)
	d.Own = t.With(d.Own)
	return d
}

// Names lists the labels of the deployment blocks, sorted.
func (t Target) Names() []string {
	var names []string
	for _, d := range t.Deployments {
		names = append(names, d.Name)
	}
	slices.Sort(names)
	return names
}

// With adds later settings to these.
func (o Own) With(later Own) Own {
	return Own{
		VarFiles: slices.Concat(o.VarFiles, later.VarFiles), BackendConfig: slices.Concat(o.BackendConfig, later.BackendConfig),
		Workspace: cmp.Or(later.Workspace, o.Workspace), Facts: slices.Concat(o.Facts, later.Facts), Rules: slices.Concat(o.Rules, later.Rules),
	}
}

func (d Deployment) join(later Deployment) Deployment {
	replace := func(old, same, other map[string]string) map[string]string {
		joined := map[string]string{}
		maps.Copy(joined, old)
		maps.DeleteFunc(joined, func(name, _ string) bool { _, set := other[name]; return set })
		maps.Copy(joined, same)
		return joined
	}
	d.Own, d.Env, d.EnvFrom = d.With(later.Own), replace(d.Env, later.Env, later.EnvFrom), replace(d.EnvFrom, later.EnvFrom, later.Env)
	d.EnvAt, d.EnvFromAt = cmp.Or(later.EnvAt, d.EnvAt), cmp.Or(later.EnvFromAt, d.EnvFromAt)
	return d
}

func (s *Settings) decodeTarget(b *body) {
	t := Target{Pattern: b.pattern(b.label, b.at), Own: b.own(), State: b.text("state"), Policies: b.list("policies"), At: hclfile.Position(b.at)}
	if t.Policies != nil && len(t.Policies) == 0 {
		b.errorf(b.rangeOf("policies"), "No policies", "Name at least one. To leave the target unchecked, add it to exclude.")
	}
	b.blocks(map[string]blockType{
		"rule":       ruleBlocks(&t.Rules),
		"deployment": {label: "NAME", decode: func(b *body) { t.Deployments = append(t.Deployments, b.deployment()) }},
	})
	s.Targets = append(s.Targets, t)
}

func (b *body) own() Own {
	return Own{VarFiles: b.list("var_files"), BackendConfig: b.list("backend_config"), Workspace: b.text("workspace"), Facts: b.list("facts")}
}

var (
	deploymentName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*$`)
	variableName   = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
)

// IsDeploymentName reports whether a deployment may be called that. Reports, waivers and check runs all show it.
func IsDeploymentName(name string) bool {
	return utf8.RuneCountInString(name) <= 100 && deploymentName.MatchString(name)
}

func (b *body) deployment() Deployment {
	d := Deployment{Name: b.label, Own: b.own(), Env: b.texts("env"), EnvFrom: b.texts("env_from"), At: hclfile.Position(b.at)}
	if d.Env != nil {
		d.EnvAt = hclfile.Position(b.rangeOf("env"))
	}
	if d.EnvFrom != nil {
		d.EnvFromAt = hclfile.Position(b.rangeOf("env_from"))
	}
	if !IsDeploymentName(d.Name) {
		b.errorf(b.at, "Invalid name", `A deployment's name is up to 100 letters, digits, dots, dashes and underscores, as in "prod-eu". It is not a pattern.`)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		if !variableName.MatchString(name) {
			b.errorf(b.rangeOf("env"), "Invalid name", "%q cannot be the name of an environment variable.", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.EnvFrom)) {
		if _, both := d.Env[name]; both {
			b.errorf(b.rangeOf("env_from"), "Variable is set twice", "%s is in both env and env_from. Keep one.", name)
		} else if !variableName.MatchString(name) || !variableName.MatchString(d.EnvFrom[name]) {
			// What is there may be the secret itself, so it is not quoted.
			b.errorf(b.rangeOf("env_from"), "Invalid name", `Both sides of env_from name environment variables, as in { AWS_PROFILE = "PROD_PROFILE" }.`)
		}
	}
	b.blocks(map[string]blockType{"rule": ruleBlocks(&d.Rules)})
	return d
}

// Parts is a set of deployments, each as its target and its label.
type Parts map[[2]string]bool

func (p *Parts) has(target, deployment string) bool {
	return p != nil && (*p)[[2]string{target, deployment}]
}
