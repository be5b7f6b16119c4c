package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
)

func unknownDeployments(wanted []string, jobs []*job) []result.Diagnostic {
	var known []string
	for _, j := range jobs {
		names := j.allDeployments()
		if names == nil && j.Kind == engine.Stack {
			return nil // It may be in this stack, whose own errors come first.
		}
		known = append(known, names...)
	}
	slices.Sort(known)
	choices := "Only stacks have deployments, and there is none here."
	if len(known) > 0 {
		choices = "Choose from: " + strings.Join(slices.Compact(known), ", ") + "."
	}
	var diags []result.Diagnostic
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			diags = append(diags, result.Errorf(nowhere, "Unknown deployment", "There is no deployment %q. %s", name, choices))
		}
	}
	return diags
}

// allDeployments lists the deployments of both sides.
func (j *job) allDeployments() []string {
	if j.Kind != engine.Stack {
		return nil
	}
	var all []string
	for _, s := range []*side{j.head, j.base} {
		if s == nil {
			continue
		}
		if s.deployments == nil {
			if names, diags := engine.Deployments(s.target); !result.HasErrors(diags) {
				s.deployments = names
			}
		}
		all = append(all, s.deployments...)
	}
	if cmp.Or(j.head, j.base).deployments == nil {
		return nil
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// chooseDeployments reports whether anything is left to check.
func (j *job) chooseDeployments(wanted []string) bool {
	if j.deployments = j.allDeployments(); j.deployments == nil || len(wanted) == 0 {
		return true
	}
	j.deployments = slices.DeleteFunc(j.deployments, func(name string) bool { return !slices.Contains(wanted, name) })
	return len(j.deployments) > 0
}

// narrowed returns a side's target with the job's deployments, unless it has none of them.
func (j *job) narrowed(s *side) (target engine.Target, ok bool) {
	if s == nil {
		return target, false
	}
	target = s.target
	if j.deployments == nil || s.deployments == nil {
		return target, true
	}
	target.Deployments = slices.DeleteFunc(slices.Clone(j.deployments), func(name string) bool { return !slices.Contains(s.deployments, name) })
	return target, len(target.Deployments) > 0
}
