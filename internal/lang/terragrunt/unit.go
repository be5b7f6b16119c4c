// Package terragrunt reads Terragrunt's files where Terragrunt cannot: with values that
// are not known, and without starting a program. That serves to find and select
// units, and to prepare the copy of a unit that Terragrunt then renders.
package terragrunt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// The names that Terragrunt gives meaning to.
const (
	UnitFile   = "terragrunt.hcl"
	StackFile  = "terragrunt.stack.hcl"
	ValuesFile = "terragrunt.values.hcl"
	StackDir   = ".terragrunt-stack"
	CacheDir   = ".terragrunt-cache"
)

// IsFile reports whether a file of this name may make its directory a unit or a stack of units.
func IsFile(name string) bool {
	return name == UnitFile || name == UnitFile+".json" || name == StackFile
}

// HasUnitFile reports whether a directory has a terragrunt.hcl, in either syntax.
func HasUnitFile(dir string) bool {
	return fspath.Exists(filepath.Join(dir, UnitFile)) || fspath.Exists(filepath.Join(dir, UnitFile+".json"))
}

// Reader reads the units of one checkout. It is safe for concurrent use.
type Reader struct {
	Loader *config.Loader
	// Env is the environment, of which get_env sees what is not withheld.
	Env []string
}

// Host supplies what takes a program. Where a function is nil, its answers are unknown.
type Host struct {
	// Outputs gives those of the unit in a directory, as an object or an unknown.
	Outputs func(Dependency) cty.Value
	// Call answers a function that the reader lacks, such as run_cmd, as a file in dir would call it.
	Call func(name string, args []cty.Value, dir string) (cty.Value, error)
	// Fetch downloads a stack's template, and returns its directory.
	Fetch func(source string, at hcl.Range) (string, hcl.Diagnostics)
	// Real is set for a real plan. There it is an error, and not an unknown, that get_env finds
	// nothing, and Call is asked for any function, since a later Terragrunt may have more.
	Real bool
}

// Unit is a unit with its includes merged. All paths are absolute.
type Unit struct {
	// Dir need not exist, for a unit of a stack. Files is where its own files are. It is empty if they were not fetched.
	Dir, Files string
	// At is where the unit begins.
	At hcl.Range
	// Settings has source, remote_state and generate, each null where it is not set.
	Settings map[string]cty.Value
	// Blocks locates "source", "remote_state", "iam_role" and each "generate.NAME".
	Blocks    map[string]hcl.Range
	Inputs    Inputs
	Arguments []Arguments
	// Role has iam_role and the other arguments that say how to assume it, as far as they are set.
	Role map[string]cty.Value
	// Program is terraform_binary, if that is set and known.
	Program      string
	Dependencies []Dependency
	// Includes are the files that it includes, and Templates the directories that its stacks copy.
	Includes, Templates []string
	// Reads lists the paths whose content or absence counts.
	Reads []string
	// Opaque is set when it may rest on other files too.
	Opaque bool
	// LacksValues is set when it needs values that no stack gives it, as a template does.
	LacksValues bool
	// Waits names the dependencies and functions that gave no value.
	Waits []string

	own *merged
}

// Dependency is another unit that this one follows.
type Dependency struct {
	Dir string
	At  hcl.Range
}

// evaluation is the reading of one unit.
type evaluation struct {
	Reader
	host  Host
	unit  *Unit
	diags hcl.Diagnostics
	// mounts lists the templates that stacks would copy, outermost first.
	mounts []mount
	// reading lists the files that read_terragrunt_config is in, and read has those that it has finished.
	reading []string
	read    map[string]cty.Value
	// lines has those of each JSON file's translation.
	lines map[string][]int
}

func (r Reader) begin(u *Unit, host Host) *evaluation {
	return &evaluation{Reader: r, host: host, unit: u, read: map[string]cty.Value{}, lines: map[string][]int{}}
}

// Read reads the unit in an absolute directory. With errors it holds what could be read.
func (r Reader) Read(dir string, host Host) (*Unit, hcl.Diagnostics) {
	u := &Unit{Dir: dir, Files: dir, At: hclfile.Start(r.Loader.Name(filepath.Join(dir, UnitFile))), Blocks: map[string]hcl.Range{}}
	e := r.begin(u, host)
	var given *values
	if member := e.generator(dir); member != nil {
		u.At = member.block.DefRange()
		if u.Files = e.mount(member); u.Files == "" {
			return u, e.problems()
		}
		given = member.values()
	}
	if u.own = e.merge(e.unitFile(dir), given, u.At); u.own != nil {
		if u.Files == dir {
			u.At = hclfile.Start(u.own.own.file.Name)
		}
		u.own.describe(u)
	}
	u.Opaque = u.Opaque || e.diags.HasErrors()
	u.Waits = slices.Compact(slices.Sorted(slices.Values(u.Waits)))
	return u, e.problems()
}

// unitFile is the file that Terragrunt reads in a directory. It prefers JSON.
func (e *evaluation) unitFile(dir string) string {
	path := filepath.Join(dir, UnitFile)
	if e.unit.Reads = append(e.unit.Reads, e.actual(path+".json")); e.exists(path + ".json") {
		return path + ".json"
	}
	return path
}

// Holds reports whether an absolute directory is a unit, or would be once its stack is generated.
func (r Reader) Holds(dir string) bool {
	return HasUnitFile(dir) || r.begin(&Unit{Dir: dir}, Host{}).generator(dir) != nil
}

// Actual is where to read what Terragrunt would find at a path once the stacks are generated.
func (u *Unit) Actual(path string) string {
	if u.own == nil {
		return path
	}
	return u.own.actual(path)
}

// describe evaluates all that planning needs, and every local, as Terragrunt does.
func (m *merged) describe(u *Unit) {
	for _, s := range m.scopes() {
		s.checkNames()
		s.section("locals")
		if s != m.own {
			u.Includes = append(u.Includes, m.actual(s.path))
		}
	}
	u.Inputs = m.inputs()
	u.Settings = map[string]cty.Value{"source": attribute(m.section("terraform"), "source"), "remote_state": m.section("remote_state"), "generate": m.section("generate")}
	m.section("dependency")
	u.Program, _ = Text(m.section("terraform_binary"))
	u.Role = map[string]cty.Value{}
	for _, name := range withheld {
		if strings.HasPrefix(name, "iam_") {
			if v, _ := m.section(name).Unmark(); !v.IsNull() && !v.RawEquals(empty) {
				u.Role[name] = v
			}
		}
	}
	var labels []string
	for _, s := range m.merging() {
		s.locate(u.Blocks)
		for _, block := range blocksOf(s.body, "dependencies") {
			for _, path := range elements(attribute(s.object(block.Body), "paths")) {
				m.dependOn(path, block.DefRange())
			}
		}
		for _, terraform := range blocksOf(s.body, "terraform") {
			for _, block := range blocksOf(terraform.Body, "extra_arguments") {
				arguments := Arguments{Values: s.object(block.Body).AsValueMap(), At: m.place(block.DefRange())}
				if i := slices.Index(labels, label(block)); i >= 0 {
					u.Arguments[i] = arguments
				} else {
					labels, u.Arguments = append(labels, label(block)), append(u.Arguments, arguments)
				}
			}
		}
	}
	for name, at := range u.Blocks {
		u.Blocks[name] = m.place(at)
	}
}

func (s *scope) locate(places map[string]hcl.Range) {
	for _, name := range []string{"remote_state", "generate", "iam_role"} {
		if attr := s.body.Attributes[name]; attr != nil {
			places[name] = attr.Range()
		}
	}
	for _, block := range s.body.Blocks {
		switch source := block.Body.Attributes["source"]; {
		case block.Type == "terraform" && source != nil:
			places["source"] = source.Range()
		case block.Type == "remote_state":
			places[block.Type] = block.DefRange()
		case block.Type == "generate" && block.Body.Attributes["contents"] != nil:
			places["generate."+label(block)] = block.Body.Attributes["contents"].Range()
		}
	}
}

// Module returns the directory of the unit's module, if that is known and local.
func (u *Unit) Module(source cty.Value) (dir string, local bool) {
	if source == cty.NilVal || source.IsNull() || source.RawEquals(empty) {
		return u.Files, u.Files != ""
	}
	written, known := Text(source)
	if dir, local = localSource(u.Dir, written); !known || !local {
		return "", false
	}
	return u.Actual(dir), true
}

// localSource tells a path from an address, such as git::https://example.com/a.git or github.com/a/b.
func localSource(from, source string) (dir string, local bool) {
	source, _, _ = strings.Cut(strings.TrimPrefix(source, "file://"), "?")
	first, _, _ := strings.Cut(source, "/")
	host := !filepath.IsAbs(source) && strings.ContainsAny(strings.Trim(first, "."), ".:") && !fspath.Exists(filepath.Join(from, first))
	return fspath.Abs(from, source), !host
}

// Text returns a string, if the value is a known one.
func Text(v cty.Value) (string, bool) {
	if v, _ = v.Unmark(); v == cty.NilVal || !v.IsKnown() || v.IsNull() || v.Type() != cty.String {
		return "", false
	}
	return v.AsString(), true
}

// Members returns those of a known object or map, each with its marks. It is nil for anything else.
func Members(v cty.Value) map[string]cty.Value {
	v, marks := v.Unmark()
	if v == cty.NilVal || !v.IsKnown() || v.IsNull() || !v.Type().IsObjectType() && !v.Type().IsMapType() {
		return nil
	}
	members := map[string]cty.Value{}
	for key, member := range v.Elements() {
		members[key.AsString()] = member.WithMarks(marks)
	}
	return members
}

// Texts returns the strings of a list, if it and they are known.
func Texts(v cty.Value) (texts []string, known bool) {
	for _, element := range elements(v) {
		text, known := Text(element)
		if !known {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

var null, empty = cty.NullVal(cty.DynamicPseudoType), cty.StringVal("")

// elements gives one unknown for an unknown list.
func elements(v cty.Value) []cty.Value {
	switch v, _ = v.Unmark(); {
	case v == cty.NilVal || v.IsNull():
		return nil
	case !v.IsKnown() || !v.CanIterateElements():
		return []cty.Value{cty.DynamicVal}
	}
	return v.AsValueSlice()
}

// attribute is null where the object lacks it.
func attribute(object cty.Value, name string) cty.Value {
	if !object.IsKnown() {
		return cty.DynamicVal
	}
	return cmp.Or(Members(object)[name], null)
}

func blocksOf(body *hclsyntax.Body, kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(b *hclsyntax.Block) bool { return b.Type != kind })
}

func label(block *hclsyntax.Block) string { return strings.Join(block.Labels, ".") }
