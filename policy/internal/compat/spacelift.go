package compat

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// spaceliftHelpers are what Spacelift adds to each policy. It hashes the
// strings in a plan and we do not, so sanitized changes nothing.
var spaceliftHelpers = map[string]string{
	"sanitized":           `sanitized(x) := x`,
	"affected_resources":  resourcesWhere("affected_resources", `count({"create", "update", "delete"} & actions) > 0`),
	"created_resources":   resourcesWhere("created_resources", `"create" in actions`),
	"deleted_resources":   resourcesWhere("deleted_resources", `"delete" in actions`),
	"recreated_resources": resourcesWhere("recreated_resources", `actions == {"create", "delete"}`),
	"updated_resources":   resourcesWhere("updated_resources", `"update" in actions`),
}

func resourcesWhere(name, condition string) string {
	return name + ` := [r | some r in input.terraform.resource_changes; actions := {a | some a in r.change.actions}; ` + condition + `]`
}

// spaceliftGroups makes one group of each plan policy, and names the policies of other types.
func (lib *library) spaceliftGroups(diags *[]result.Diagnostic) []*group {
	var groups []*group
	var others []string
	for _, f := range lib.where(func(f *source.File) bool { return lib.owner[f] == spacelift }) {
		g := &group{tool: spacelift}
		g.checks = verdictChecks([]*source.File{f}, spacelift)
		if len(g.checks) > 0 && !isAboutPeople(f) {
			g.files = lib.withSpaceliftHelpers([]*source.File{f})
			groups = append(groups, g)
		} else if !isTestFile(f) {
			others = append(others, f.Name)
		}
	}
	if len(others) > 0 {
		*diags = append(*diags, result.Warningf(result.Position{File: others[0]}, "Some Spacelift policies do not run",
			"Only plan policies run, which have a rule deny or warn. These are of other types, such as login, push or approval: %s.",
			text.Clip(strings.Join(others, ", "), 1000)))
	}
	return groups
}

// isAboutPeople reports a login, access or task policy. Those have a deny too, and read what a plan policy is not given.
func isAboutPeople(f *source.File) bool {
	reads := map[ast.Value]bool{}
	ast.WalkRefs(f.Module, func(ref ast.Ref) bool {
		if len(ref) > 1 && ref[0].Equal(ast.InputRootDocument) {
			if name, ok := ref[1].Value.(ast.String); ok {
				reads[name] = true
			}
		}
		return false
	})
	return (reads[ast.String("session")] || reads[ast.String("stack")] || reads[ast.String("request")]) && !reads[ast.String(spacelift.planKey)]
}

// withSpaceliftHelpers adds the helpers that the files do not define themselves.
func (lib *library) withSpaceliftHelpers(files []*source.File) []*source.File {
	code := "package spacelift\n"
	for _, name := range slices.Sorted(maps.Keys(spaceliftHelpers)) {
		if !slices.ContainsFunc(files, func(f *source.File) bool { return packageName(f) == spacelift.name && firstRule(f, name) != nil }) {
			code += spaceliftHelpers[name] + "\n"
		}
	}
	return append(source.Closure(files, lib.helpersOf(files, nil)), generated("(Spacelift's helpers)", code))
}
