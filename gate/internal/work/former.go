package work

import (
	"path"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

func noLongerChecked(dir, why string) result.Diagnostic {
	d := result.Errorf(nowhere, "A target is no longer checked",
		"%s was a target at the base and still holds its files, but %s. Undo that, or exclude it in the settings in a change of its own first.", dir, why)
	d.Target = dir
	return d
}

// ModulesUsed returns those of the former targets that a plan really uses.
func (s *Selection) ModulesUsed(plan *result.Plan) (dirs []string) {
	for _, dir := range s.NowModules {
		for _, d := range plan.Deployments {
			if slices.ContainsFunc(d.Units, func(u *result.PlannedUnit) bool { return plansFrom(u, dir) }) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// IdleModules reports the former targets that no plan used. A call with
// count = 0 would otherwise take any root out of the gate.
func (s *Selection) IdleModules(used []string) (diags []result.Diagnostic) {
	for _, dir := range s.NowModules {
		if !slices.Contains(used, dir) {
			diags = append(diags, noLongerChecked(dir, "it is now called as a module of which no resource is planned"))
		}
	}
	return diags
}

// plansFrom reports whether a unit keeps a resource that dir declares, itself or through a call.
func plansFrom(u *result.PlannedUnit, dir string) bool {
	inDir := func(at result.Locator) bool { return at != nil && path.Dir(at.Locate("").File) == dir }
	var calls []address.Address
	for _, module := range u.Modules {
		if call, err := address.Parse(module.Address); err == nil && inDir(module.At) {
			calls = append(calls, call)
		}
	}
	return slices.ContainsFunc(u.Resources, func(r *result.Resource) bool {
		instance, _ := address.Parse(r.Address)
		return r.Action != result.Delete && r.Action != result.Forget &&
			(inDir(u.At) || inDir(r.At) || slices.ContainsFunc(calls, func(call address.Address) bool { return call.Contains(instance) }))
	})
}
