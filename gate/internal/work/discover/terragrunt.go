package discover

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// unit is all that discovery keeps of a Terragrunt unit. Its paths are absolute.
type unit struct {
	dir, files string
	// module is empty unless it is local and known. sourced is set when the unit names one.
	module  string
	sourced bool
	// reads holds what its own files read, and what they hand to Terraform.
	includes, templates, reads, varFiles, dependencies []string
	inputs                                             []config.Input
	opaque, lacksValues                                bool
	// otherVarFiles is set when it may load var files that are not listed.
	otherVarFiles bool
}

func (t *Tree) readUnit(loader *config.Loader, dir string) *unit {
	read, diags := terragrunt.Reader{Loader: loader, Env: t.options.Env}.Read(dir, terragrunt.Host{}) // planning reports what is wrong with it
	u := &unit{dir: dir, files: read.Files, includes: read.Includes, templates: read.Templates, reads: read.Reads, opaque: read.Opaque}
	u.lacksValues, u.otherVarFiles = read.LacksValues, diags.HasErrors()
	source := cmp.Or(read.Settings["source"], cty.NullVal(cty.String))
	if module, local := read.Module(source); local {
		u.module = realPath(module)
		u.reads = append(u.reads, linkOnly(module, u.module)...)
	}
	u.sourced, u.opaque = !source.IsNull(), u.opaque || !source.IsKnown()
	for _, on := range read.Dependencies {
		u.dependencies = append(u.dependencies, on.Dir)
	}
	for name, in := range read.Inputs.Named {
		v, _ := in.Value.UnmarkDeep()
		u.inputs = append(u.inputs, config.Input{Name: name, Attribute: &hcl.Attribute{Name: name, Expr: hcl.StaticExpr(v, read.At)}})
		// A module that is not at hand may read any path that it is given.
		_ = cty.Walk(v, func(_ cty.Path, v cty.Value) (bool, error) {
			if text, _ := terragrunt.Text(v); u.module == "" && filepath.IsAbs(text) && fspath.Within(cmp.Or(t.options.Repository, t.options.WorkDir), text) {
				u.reads = append(u.reads, filepath.Clean(text))
			}
			return true, nil
		})
	}
	for _, block := range read.Arguments {
		flags, known := block.Flags("plan")
		backend, backendKnown := block.Flags("init")
		u.opaque, u.otherVarFiles = u.opaque || !known || !backendKnown, u.otherVarFiles || !known
		for _, flag := range slices.DeleteFunc(append(flags, backend...), func(f terragrunt.Flag) bool { return !f.IsFile() }) {
			// Terraform runs in the module, with the unit's files on top.
			path := read.Actual(fspath.Abs(dir, flag.Value))
			if u.reads = append(u.reads, path); u.module != "" && (!fspath.Within(u.files, path) || !fspath.Exists(path)) {
				path = read.Actual(fspath.Abs(u.module, flag.Value))
			}
			if u.reads = append(u.reads, path); flag.Name == "var-file" && fspath.Exists(path) {
				u.varFiles = append(u.varFiles, path)
			}
		}
	}
	return u
}

// linkOnly returns a path if there is a symbolic link on its way.
func linkOnly(path, resolved string) []string {
	if path == resolved {
		return nil
	}
	return []string{path}
}

// loadUnits reads the unit in a directory, and those of its stack.
func (t *Tree) loadUnits(loader *config.Loader, path string, d *directory) {
	reader := terragrunt.Reader{Loader: loader, Env: t.options.Env}
	var members []terragrunt.Member
	if fspath.Exists(filepath.Join(path, terragrunt.StackFile)) {
		var diags hcl.Diagnostics
		members, diags = reader.Members(path)
		d.generates, d.problems = true, hclfile.Diagnostics(diags)
	}
	if terragrunt.HasUnitFile(path) {
		members = append(members, terragrunt.Member{Dir: path})
	}
	for _, member := range members {
		u := t.readUnit(loader, member.Dir)
		d.units = append(d.units, u)
		for _, used := range append(slices.Clone(u.templates), u.module) {
			if used = realPath(used); used != "." && used != path {
				d.wraps = append(d.wraps, used)
			}
		}
	}
	d.callees = append(d.callees, d.wraps...)
}

// adopt notes what a directory that has just been loaded says of others.
func (t *Tree) adopt(d *directory) {
	for _, u := range d.units {
		t.units[u.dir] = u
		for _, template := range u.templates {
			t.templates[realPath(template)] = true
		}
		for _, file := range u.includes {
			if dir := realPath(filepath.Dir(file)); terragrunt.IsFile(filepath.Base(file)) {
				t.includers[dir] = append(t.includers[dir], u.dir)
			}
		}
	}
	for _, dir := range d.wraps {
		t.wrapped[dir] = true
	}
}

// standsAlone reports whether a directory is a target whatever calls it.
func (t *Tree) standsAlone(dir string) bool {
	d := t.dir(dir)
	if len(d.units) > 0 || d.generates {
		return !t.templates[dir]
	}
	return d.Backend && !t.wrapped[dir]
}

// onlyIncluded reports whether a terragrunt.hcl is the parent of units, and none itself.
// A source in it is for the units below it. Elsewhere, including a unit must not take it out of the gate.
func (t *Tree) onlyIncluded(u *unit) bool {
	return !t.dir(u.dir).Module && slices.ContainsFunc(t.includers[u.dir], func(child string) bool { return !u.sourced || fspath.Within(u.dir, child) })
}

// unitsOf returns the Terragrunt targets of a directory, and what is wrong with its stack.
func (t *Tree) unitsOf(dir string, named bool, wanted func(dir string) bool) (targets []Target, diags []result.Diagnostic) {
	for _, u := range t.dir(dir).units {
		switch name := t.loader.Name(u.dir); {
		case !wanted(u.dir):
		case u.dir == dir && t.onlyIncluded(u):
			t.skip(dir, "its terragrunt.hcl is only included by others")
		case u.lacksValues && !named:
			diags = append(diags, result.Warningf(result.Position{File: t.loader.Name(filepath.Join(dir, terragrunt.UnitFile)), Line: 1}, "Template was not checked",
				"%s needs values, and no terragrunt.stack.hcl here gives it any. Use it in a stack, or exclude it in the settings.", name))
		case u.dir != dir && t.options.Excluded(name):
			t.skip(u.dir, "excluded by the settings")
		default:
			targets = append(targets, Target{Kind: engine.Terragrunt, Dir: name})
			t.log.Debug("target found", "dir", name, "kind", engine.Terragrunt, "reason", "it is a Terragrunt unit")
		}
	}
	return targets, append(diags, t.dir(dir).problems...)
}

// stackOf returns the directory whose stack may generate a path, or else the path.
func stackOf(path string) string {
	if before, _, generated := strings.Cut(path, string(filepath.Separator)+terragrunt.StackDir); generated {
		return before
	}
	return path
}

// unit reads one that the walk may not have met.
func (t *Tree) unit(dir string) *unit {
	if t.units[dir] == nil {
		t.units[dir] = t.readUnit(t.loader, dir)
	}
	return t.units[dir]
}

// ModuleOf returns the absolute directory of a target's root module. It is empty if that is not among the user's files.
func (t *Tree) ModuleOf(target Target) string {
	if target.Kind == engine.Terragrunt {
		return t.unit(t.abs(target.Dir)).module
	}
	return t.abs(target.Dir)
}

// UnitFiles gives the absolute directory of a Terragrunt unit's own files, and the paths that those name. There may be others unless it is sure.
func (t *Tree) UnitFiles(target Target) (dir string, named []string, sure bool) {
	u := t.unit(t.abs(target.Dir))
	return u.files, u.reads, !u.otherVarFiles && u.files != ""
}

// unitCause is cause for a Terragrunt unit. A change to a unit affects all that depend on it.
func (c *Changes) unitCause(dir string, varFiles []string) (file, how string) {
	seen := map[string]bool{dir: true}
	for queue := []string{dir}; len(queue) > 0 && len(c.paths) > 0; queue = queue[1:] {
		if d := c.tree.dir(queue[0]); d.generates && !terragrunt.HasUnitFile(queue[0]) {
			for _, u := range d.units {
				queue = append(queue, unseen(seen, u.dir)...)
			}
			continue
		}
		u := c.tree.unit(queue[0])
		if file, how = c.ownCause(u, varFiles); file != "" {
			return file, how + " of the unit " + c.tree.loader.Name(u.dir)
		}
		queue, varFiles = append(queue, unseen(seen, u.dependencies...)...), nil
	}
	return "", ""
}

func unseen(seen map[string]bool, dirs ...string) (fresh []string) {
	for _, dir := range dirs {
		if !seen[dir] {
			seen[dir], fresh = true, append(fresh, dir)
		}
	}
	return fresh
}

func (c *Changes) ownCause(u *unit, varFiles []string) (file, how string) {
	if u.opaque {
		return c.paths[0], "any file may, since there is an error, a command or a computed path in the files"
	}
	for _, path := range u.reads {
		if file := c.reach(path); file != "" {
			return file, "it is among the files"
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(setOf([]string{u.files, u.module}))) {
		if dir == "" {
			continue
		}
		if file, how := c.cause(realPath(dir), slices.Concat(u.varFiles, varFiles), u.inputs); file != "" {
			return file, how + ", a folder"
		}
	}
	return "", ""
}
