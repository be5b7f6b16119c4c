package terragrunt

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/process"
)

// merged is a file with those that it includes: a unit, a stack, or what read_terragrunt_config reads.
type merged struct {
	*evaluation
	// dir is what get_terragrunt_dir gives.
	dir      string
	own      *scope
	includes []include
	values   *values
}

type include struct {
	*scope
	name, strategy string
	expose         bool
}

// whenAbsent is what an include or read_terragrunt_config shows for a name that the file lacks. It shows no other such name.
var whenAbsent = map[string]cty.Value{
	"locals": null, "inputs": null, "dependencies": null, "iam_assume_role_duration": null,
	"dependency": cty.EmptyObjectVal, "feature": cty.EmptyObjectVal, "generate": cty.EmptyObjectVal,
	"download_dir": empty, "iam_role": empty, "iam_assume_role_session_name": empty, "iam_web_identity_token": empty,
	"terraform_binary": empty, "terraform_version_constraint": empty, "terragrunt_version_constraint": empty,
}

// shown is what an include or read_terragrunt_config shows of a file, as far as the paths lead into it.
func shown(paths [][]string, section func(name string) cty.Value) cty.Value {
	members := map[string]cty.Value{}
	for _, name := range slices.Concat(rendered, withheld) {
		if len(below(paths, name)) == 0 || slices.Contains([]string{"include", "errors", "engine", "catalog"}, name) {
			continue
		}
		if v := section(name); !v.IsNull() {
			members[name] = v
		} else if v, has := whenAbsent[name]; has {
			members[name] = v
		}
	}
	return cty.ObjectVal(members)
}

// merge returns nil if the file itself cannot be read.
func (e *evaluation) merge(path string, given *values, at hcl.Range) *merged {
	m := &merged{evaluation: e, dir: filepath.Dir(path), values: given}
	if m.own = m.open(path, at); m.own == nil {
		return nil
	}
	for _, block := range blocksOf(m.own.body, "include") {
		settings := m.own.object(block.Body)
		name, known := Text(attribute(settings, "path"))
		if !known {
			if !e.diags.HasErrors() {
				e.errorf(block.DefRange(), "Include is not known", "Give it a path that is known without running a program.")
			}
			continue
		}
		included := m.open(fspath.Abs(m.dir, name), block.DefRange())
		if included == nil {
			continue
		}
		if nested := blocksOf(included.body, "include"); len(nested) > 0 {
			e.errorf(nested[0].DefRange(), "Include is nested", "Terragrunt allows one level of includes. Include this file's parent in the unit.")
		}
		strategy, _ := Text(attribute(settings, "merge_strategy"))
		m.includes = append(m.includes, include{included, label(block), strategy, attribute(settings, "expose").RawEquals(cty.True)})
	}
	return m
}

// scopes lists every file, weakest first.
func (m *merged) scopes() (all []*scope) {
	for _, included := range m.includes {
		all = append(all, included.scope)
	}
	return append(all, m.own)
}

// merging leaves out the includes that are not merged.
func (m *merged) merging() []*scope {
	return slices.DeleteFunc(m.scopes(), func(s *scope) bool { return m.strategy(s) == "no_merge" })
}

func (m *merged) strategy(s *scope) string {
	if i := slices.IndexFunc(m.includes, func(included include) bool { return included.scope == s }); i >= 0 {
		return m.includes[i].strategy
	}
	return ""
}

// section is the value of one top-level name after merging.
func (m *merged) section(name string) cty.Value {
	switch name {
	case "locals":
		return m.own.section(name)
	case "inputs":
		if slices.ContainsFunc(m.merging(), func(s *scope) bool { return s.body.Attributes[name] != nil }) {
			return m.inputs().object()
		}
	}
	all := null
	for _, s := range m.merging() {
		v := s.section(name)
		if lower, upper := Members(all), Members(v); name != "remote_state" && lower != nil && upper != nil {
			maps.Copy(lower, upper)
			all = cty.ObjectVal(lower)
		} else if !v.IsNull() && !v.RawEquals(empty) {
			all = v
		}
	}
	return all
}

// exposed is the variable include, as far as the paths lead into it.
func (m *merged) exposed(paths [][]string) cty.Value {
	members := map[string]cty.Value{}
	for _, included := range m.includes {
		switch {
		case !included.expose:
		case included.name == "" && len(m.includes) == 1:
			return shown(paths, included.section)
		default:
			members[included.name] = shown(below(paths, included.name), included.section)
		}
	}
	return cty.ObjectVal(members)
}

// labels lists those of one kind of block, in every file.
func (m *merged) labels(kind string) (labels []string) {
	for _, s := range m.scopes() {
		for _, block := range blocksOf(s.body, kind) {
			labels = append(labels, label(block))
		}
	}
	return labels
}

// argument gives the value, and the place, of the argument that counts among the blocks of one name.
func (m *merged) argument(kind, name, argument string) (v cty.Value, at hcl.Range) {
	var last *scope
	var expr hclsyntax.Expression
	for _, s := range m.scopes() {
		for _, block := range blocksOf(s.body, kind) {
			if label(block) != name {
				continue
			}
			if at = block.DefRange(); last != nil && m.strategy(last) != "deep" {
				last = nil
			}
			if attr := block.Body.Attributes[argument]; attr != nil {
				last, expr = s, attr.Expr
			}
		}
	}
	if last == nil {
		return null, at
	}
	return last.value(expr), at
}

// dependency never gives a mock. An output that only mock_outputs has is unknown.
func (m *merged) dependency(name string) cty.Value {
	path, at := m.argument("dependency", name, "config_path")
	enabled, _ := m.argument("dependency", name, "enabled")
	skipped, _ := m.argument("dependency", name, "skip_outputs")
	outputs := cty.DynamicVal
	if !enabled.RawEquals(cty.False) {
		on, known := m.dependOn(path, at)
		if known && m.host.Outputs != nil && enabled.IsKnown() && (skipped.IsNull() || skipped.RawEquals(cty.False)) {
			outputs = m.host.Outputs(on)
		}
	}
	if members := Members(outputs); members != nil {
		mocks, _ := m.argument("dependency", name, "mock_outputs")
		for key := range Members(mocks) {
			if _, have := members[key]; !have {
				members[key] = cty.DynamicVal
			}
		}
		outputs = cty.ObjectVal(members)
	}
	if !outputs.IsWhollyKnown() {
		m.unit.Waits = append(m.unit.Waits, "dependency."+name)
	}
	return cty.ObjectVal(map[string]cty.Value{"config_path": path, "outputs": outputs, "inputs": cty.DynamicVal})
}

func (m *merged) dependOn(path cty.Value, at hcl.Range) (on Dependency, known bool) {
	name, known := Text(path)
	if !known {
		if !m.diags.HasErrors() {
			m.errorf(at, "Dependency is not known", "Give it a path that is known without running a program.")
		}
		return on, false
	}
	on = Dependency{Dir: fspath.Abs(m.dir, name), At: m.place(at)}
	if IsFile(filepath.Base(on.Dir)) {
		on.Dir = filepath.Dir(on.Dir)
	}
	if !slices.ContainsFunc(m.unit.Dependencies, func(d Dependency) bool { return d.Dir == on.Dir }) {
		m.unit.Dependencies = append(m.unit.Dependencies, on)
	}
	return on, true
}

func (m *merged) feature(name string) cty.Value {
	v, _ := m.argument("feature", name, "default")
	for flag := range strings.SplitSeq(process.Getenv(m.Env, "TG_FEATURE"), ",") {
		if text, set := strings.CutPrefix(flag, name+"="); set {
			given, err := convert.Convert(cty.StringVal(text), v.Type())
			if v = given; err != nil {
				v = cty.DynamicVal
			}
		}
	}
	return cty.ObjectVal(map[string]cty.Value{"value": v})
}
