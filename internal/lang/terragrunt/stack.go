package terragrunt

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/fspath"
)

// The limits of a stack, which could otherwise name itself as a source.
const (
	maxNesting = 20
	maxMembers = 10_000
)

// mount is a template at the place to which a stack would copy it.
type mount struct{ dir, files string }

// member is a unit or stack block of a stack.
type member struct {
	*scope
	block *hclsyntax.Block
	dir   string
}

// values is what a stack gives to a member.
type values struct {
	object  cty.Value
	written Input
}

// Member is a unit that a stack would generate.
type Member struct {
	Dir string
	// Name is its block's label. It is empty in a nested stack.
	Name string
}

// Members lists the units that the stack in an absolute directory would generate,
// at any depth. A nested stack that cannot be listed stands for its units, and fails to be read.
func (r Reader) Members(dir string) ([]Member, hcl.Diagnostics) {
	e := r.begin(&Unit{Dir: dir}, Host{})
	var units []Member
	budget := maxMembers
	var list func(members []*member)
	list = func(members []*member) {
		for _, m := range members {
			if budget--; budget < 0 {
				e.errorf(m.block.DefRange(), "Stack is too large", "The limit is %d units and nested stacks.", maxMembers)
				return
			}
			outer := e.mounts
			if m.block.Type == "stack" && e.mount(m) != "" {
				list(e.members(m.dir, m.values(), m.block.DefRange()))
			} else if len(outer) == 0 {
				units = append(units, Member{m.dir, label(m.block)})
			} else {
				units = append(units, Member{Dir: m.dir})
			}
			e.mounts = outer
		}
	}
	list(e.members(dir, nil, hcl.Range{}))
	return units, e.problems()
}

func (e *evaluation) members(dir string, given *values, at hcl.Range) (members []*member) {
	stack := e.merge(filepath.Join(dir, StackFile), given, at)
	if stack == nil {
		return nil
	}
	for _, block := range stack.own.body.Blocks {
		if block.Type == "locals" {
			continue
		}
		m := &member{scope: stack.own, block: block}
		path, _ := Text(m.setting("path"))
		if m.dir = filepath.Join(dir, StackDir, path); m.setting("no_dot_terragrunt_stack").RawEquals(cty.True) {
			m.dir = filepath.Join(dir, path)
		}
		switch {
		case block.Type != "unit" && block.Type != "stack":
			e.errorf(block.TypeRange, "Unknown block in a stack", "stackgate does not know what %q does. Choose from: unit, stack, locals.", block.Type)
		case len(block.Body.Blocks) > 0:
			e.errorf(block.Body.Blocks[0].TypeRange, "Unknown block in a stack", "stackgate does not know what %q does. Pass values to the unit.", block.Body.Blocks[0].Type)
		case !filepath.IsLocal(path):
			e.errorf(block.DefRange(), "Invalid path in a stack", "Give it a relative path below the stack that is known without running a program.")
		case slices.ContainsFunc(members, func(other *member) bool { return other.dir == m.dir }):
			e.errorf(block.DefRange(), "Invalid path in a stack", "Another block has the path %q. Give each its own.", path)
		default:
			members = append(members, m)
		}
	}
	return members
}

func (m *member) setting(name string) cty.Value {
	if attr := m.block.Body.Attributes[name]; attr != nil {
		return m.value(attr.Expr)
	}
	return null
}

func (m *member) values() *values {
	attr := m.block.Body.Attributes["values"]
	if attr == nil {
		return nil
	}
	// The block's own mount is the only one unless its stack is a template, which others may share.
	return &values{object: m.value(attr.Expr), written: Input{Expr: attr.Expr, in: m.scope, own: len(m.mounts) == 1}}
}

// generator finds the block that generates a directory, and mounts the stacks on the way. It may find none.
func (e *evaluation) generator(dir string) *member {
	var stacks []string
	for above := filepath.Dir(dir); above != filepath.Dir(above) && !e.outside(above); above = filepath.Dir(above) {
		if e.exists(filepath.Join(above, StackFile)) {
			stacks = append(stacks, above)
		}
	}
	// An inner stack file on disk may be a stale copy that the outer one generated.
	for _, stack := range slices.Backward(stacks) {
		if found := e.search(e.members(stack, nil, e.unit.At), dir); found != nil {
			return found
		}
		e.mounts, e.diags, *e.unit = nil, nil, Unit{Dir: dir, Files: dir, At: e.unit.At, Blocks: e.unit.Blocks}
	}
	return nil
}

func (e *evaluation) search(members []*member, dir string) *member {
	for _, m := range members {
		if m.dir == dir {
			return m
		}
		if outer := e.mounts; m.block.Type == "stack" && fspath.Within(m.dir, dir) && e.mount(m) != "" {
			if found := e.search(e.members(m.dir, m.values(), m.block.DefRange()), dir); found != nil {
				return found
			}
			e.mounts = outer
		}
	}
	return nil
}

// mount returns the directory of a member's template, or "".
func (e *evaluation) mount(m *member) string {
	at := m.block.DefRange()
	source, known := Text(m.setting("source"))
	files, local := localSource(filepath.Dir(m.path), source)
	files = e.actual(files)
	switch {
	case !known:
		e.errorf(at, "Source is not known", "Give it a source that is known without running a program.")
		return ""
	case len(e.mounts) == maxNesting:
		e.errorf(at, "Stack is too deep", "The limit is %d stacks inside one another. See whether one is its own source.", maxNesting)
		return ""
	case !local && m.block.Type == "stack":
		e.errorf(at, "Nested stack is not local", "Its units cannot be listed without a download. Put the stack in the repository, or write its unit blocks here.")
		return ""
	case !local && e.host.Fetch == nil:
		return ""
	case !local:
		var diags hcl.Diagnostics
		if files, diags = e.host.Fetch(source, at); diags.HasErrors() {
			e.diags = e.diags.Extend(diags)
			return ""
		}
	case e.outside(files) || e.Loader.Escapes(files):
		e.errorf(at, "Source is outside the repository", "%q was not read. Move it into the repository, or use a git source.", source)
		return ""
	default:
		e.unit.Templates = append(e.unit.Templates, files)
	}
	e.mounts = append(slices.Clip(e.mounts), mount{m.dir, files})
	return files
}

// actual is Unit.Actual.
func (e *evaluation) actual(path string) string {
	for _, m := range slices.Backward(e.mounts) {
		if fspath.Within(m.dir, path) {
			return filepath.Join(m.files, fspath.Name(m.dir, path))
		}
	}
	return path
}

func (e *evaluation) exists(path string) bool {
	_, err := os.Stat(e.actual(path))
	return err == nil
}

// root is the directory that reading an actual path may not leave.
func (e *evaluation) root(path string) string {
	for _, m := range e.mounts {
		if fspath.Within(m.files, path) && !slices.Contains(e.unit.Templates, m.files) {
			return m.files
		}
	}
	if e.Loader.Repository != "" {
		return e.Loader.Repository
	}
	return filepath.VolumeName(path) + string(filepath.Separator)
}

func (e *evaluation) outside(path string) bool { return !fspath.Within(e.root(path), path) }

// stackValues is the variable values: the stack's, or else those of the file beside the unit.
func (m *merged) stackValues(at hcl.Range) cty.Value {
	if path := filepath.Join(m.dir, ValuesFile); m.values == nil && m.exists(path) {
		m.values = &values{object: cty.DynamicVal}
		if s := m.open(path, at); s != nil {
			m.values.object = s.object(s.body)
		}
	}
	if m.values == nil {
		return cty.EmptyObjectVal
	}
	return m.values.object
}
