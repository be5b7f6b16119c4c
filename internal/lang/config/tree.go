package config

import (
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// MaxCalls is the most module calls in one tree. A few files can describe
// exponentially many.
const MaxCalls = 10_000

// Tree is a module with the modules that it calls.
type Tree struct {
	*Module
	// Parent and Call are nil at the root.
	Parent *Tree
	Call   *Call
	// Children is keyed by call name. It lacks the calls that could not be followed.
	Children map[string]*Tree
	// Downloaded is set for a module that is not among the user's files.
	Downloaded bool
}

// Remote gives the absolute directory of a call that is not a local path, or "".
// The key is that of modules.json: the names of the calls, joined by dots.
type Remote func(key string, call *Call) string

// Tree loads the module in an absolute directory with all that it calls. remote may be nil.
func (l *Loader) Tree(dir string, remote Remote) (*Tree, hcl.Diagnostics) {
	module, diags := l.Module(dir)
	root := &Tree{Module: module}
	queue, early := []*Tree{root}, l.early(dir)
	for i := 0; i < len(queue); i++ {
		parent := queue[i]
		early.resolveCalls(parent)
		parent.Children = map[string]*Tree{}
		for _, name := range slices.Sorted(maps.Keys(parent.Calls)) {
			call := parent.Calls[name]
			if len(queue) > MaxCalls {
				return root, diags.Extend(hclfile.Errorf(call.Range, "Too many module calls", "The limit is %d below one root module.", MaxCalls))
			}
			child, more := l.child(parent, call, remote)
			diags = diags.Extend(more)
			if child != nil {
				parent.Children[name] = child
				queue = append(queue, child)
			}
		}
	}
	return root, diags
}

func (l *Loader) child(parent *Tree, call *Call, remote Remote) (*Tree, hcl.Diagnostics) {
	child := &Tree{Parent: parent, Call: call, Downloaded: parent.Downloaded || !IsLocal(call.Source)}
	var dir string
	switch {
	case IsLocal(call.Source):
		var diags hcl.Diagnostics
		if dir, diags = l.LocalDir(parent.Dir, call.Source, call.Attribute("source").Range); diags.HasErrors() {
			return nil, diags
		}
	case remote != nil:
		dir = remote(strings.Join(child.Path(), "."), call)
	}
	if dir == "" {
		return nil, nil
	}
	for above := parent; above != nil; above = above.Parent {
		if above.Dir == dir {
			return nil, hclfile.Errorf(call.Range, "Module calls itself", "Module %q leads back to %s. Change its source.", call.Name, l.Name(dir))
		}
	}
	var diags hcl.Diagnostics
	child.Module, diags = l.Module(dir)
	return child, diags
}

// Path lists the names of the calls that lead here.
func (t *Tree) Path() []string {
	if t.Parent == nil {
		return nil
	}
	return append(t.Parent.Path(), t.Call.Name)
}

// Prefix begins the keyless addresses in this module: "" or "module.a.module.b.".
func (t *Tree) Prefix() string {
	if t.Parent == nil {
		return ""
	}
	return t.Parent.Prefix() + "module." + t.Call.Name + "."
}

// All yields the module and every one below it, parents first.
func (t *Tree) All() iter.Seq[*Tree] {
	return func(yield func(*Tree) bool) { t.walk(yield) }
}

func (t *Tree) walk(yield func(*Tree) bool) bool {
	if !yield(t) {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(t.Children)) {
		if !t.Children[name].walk(yield) {
			return false
		}
	}
	return true
}

// Locator points at a block of this module. A downloaded module has no line in
// the user's files, so there it points at the call that brought it in, and at
// fallback when the whole tree was downloaded.
func (t *Tree) Locator(block *Block, fallback result.Locator) result.Locator {
	if !t.Downloaded {
		return block
	}
	for ; t.Parent != nil; t = t.Parent {
		if !t.Parent.Downloaded {
			return hclfile.Position(t.Call.Range)
		}
	}
	return fallback
}

// LocalDir resolves a local source that is written at a range of a file in from.
func (l *Loader) LocalDir(from, source string, at hcl.Range) (string, hcl.Diagnostics) {
	dir := JoinSource(from, source)
	// Terraform follows a link to a module before it follows that module's "..".
	if resolved, err := filepath.EvalSymlinks(from); err == nil && !sameDir(dir, JoinSource(resolved, source)) {
		dir = JoinSource(resolved, source)
	}
	if l.Escapes(dir) || l.Repository != "" && fspath.Within(l.Repository, from) && !fspath.Within(l.Repository, dir) {
		return "", hclfile.Errorf(at, "Source is outside the repository", "%q was not read. Move it into the repository, or use a git or registry source.", source)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", hclfile.Errorf(at, "Source not found", "There is no directory %s. Correct the source %q, which starts at this file's directory.", l.Name(dir), source)
	}
	return dir, nil
}

// sameDir is also true when neither exists.
func sameDir(a, b string) bool {
	first, _ := filepath.EvalSymlinks(a)
	second, _ := filepath.EvalSymlinks(b)
	return first == second
}

// JoinSource is the directory that a local source names.
func JoinSource(from, source string) string {
	return filepath.Join(from, filepath.FromSlash(strings.ReplaceAll(source, `\`, "/")))
}

// Resource finds a managed resource's block, and its module. Either is nil if it is not declared.
func (t *Tree) Resource(module address.Address, resourceType, name string) (*Tree, *Resource) {
	for _, step := range module {
		if t != nil {
			t = t.Children[step.Name]
		}
	}
	if t == nil {
		return nil, nil
	}
	return t, t.Resources[resourceType+"."+name]
}
