package eval

import (
	"path/filepath"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// Unit is a configuration with what planning it gave.
type Unit struct {
	Tree    *config.Tree
	Changes []*planjson.Change
	// Depth is how many steps of a change's address lead to the unit.
	Depth int
	// Variables holds the values of the root's variables. Any other is unknown.
	Variables map[string]cty.Value
	// Inputs are what gave a plain root those values. Saved is set when that is not known.
	Inputs []config.Input
	Saved  bool
	// ResourceType gives the type of a resource's values, or cty.NilType. It may be nil.
	ResourceType func(source, name string) cty.Type
	// Secrets, which may be nil, receives those that only partly known values hold.
	Secrets *result.Secrets
	// Widened holds the blocks whose count or for_each is unknown, with or without the keys of their modules.
	Widened map[string]bool
	// Partial is set when Changes may lack instances, and Destroy when they all leave.
	Partial, Destroy bool
	Functions        funcs.Options
	// Workspace is empty when it is not known.
	Workspace string
	// Link is nil outside a stack.
	Link *Link

	functions map[string]function.Function
}

// Scope is one instance of a module, evaluated against its plan to learn what
// that leaves out. It is lazy, since few expressions matter, and reports no
// errors, since Terraform has accepted the configuration.
type Scope struct {
	Tree *config.Tree
	// Parent is nil at the root.
	Parent *Scope

	unit     *Unit
	key      address.Key
	children map[address.Step]*Scope
	// instances holds the changes of each resource block.
	instances map[string][]*planjson.Change
	// These hold what has been worked out, by the name that refers to it.
	values, partials map[string]cty.Value
	flows            map[string]*Flow
	sources          map[string]*result.Source
	forEach          map[string]*Placed
	hoisted          *hoisted
	followed         followed
}

// New returns the scope of the unit's root module.
func New(unit Unit) *Scope {
	root := newScope(&unit, unit.Tree, nil, address.Key{})
	if unit.Link == nil {
		unit.Link = &Link{Tracing: &Tracing{}}
	}
	unit.Link.mu.Lock()
	unit.Link.root, unit.Link.top, unit.Link.knowledge.Secrets = root, filepath.ToSlash(unit.Functions.Root), unit.Secrets
	unit.Link.mu.Unlock()
	for _, c := range unit.Changes {
		path := c.Path[unit.Depth:]
		if s := root.Find(path.Parent()); s != nil && c.Deposed == "" && (unit.Destroy || !c.Leaves()) {
			block := BlockName(path.Last())
			s.instances[block] = append(s.instances[block], c)
		}
	}
	return root
}

func newScope(unit *Unit, tree *config.Tree, parent *Scope, key address.Key) *Scope {
	return &Scope{
		Tree: tree, Parent: parent, unit: unit, key: key, children: map[address.Step]*Scope{},
		instances: map[string][]*planjson.Change{}, values: map[string]cty.Value{}, flows: map[string]*Flow{},
		partials: map[string]cty.Value{}, sources: map[string]*result.Source{}, forEach: map[string]*Placed{}, hoisted: newHoisted(),
	}
}

// BlockName is the address, within its module, of the block behind a step.
func BlockName(step address.Step) string {
	switch step.Kind {
	case address.Resource:
		return step.Type + "." + step.Name
	case address.Module:
		return "module." + step.Name
	default:
		return string(step.Kind) + "." + step.Type + "." + step.Name
	}
}

// Find returns a module instance below this one, or nil if its files are not at hand.
func (s *Scope) Find(module address.Address) *Scope {
	for _, step := range module {
		if s = s.child(step.Name, step.Key); s == nil {
			break
		}
	}
	return s
}

func (s *Scope) child(call string, key address.Key) *Scope {
	step := address.Step{Name: call, Key: key}
	if tree := s.Tree.Children[call]; tree != nil && s.children[step] == nil {
		s.children[step] = newScope(s.unit, tree, s, key)
	}
	return s.children[step]
}

// Frame is the place outside any repeated block.
func (s *Scope) Frame() *Frame { return &Frame{resolver: s, hoisted: s.hoisted, followed: &s.followed} }

// Call is the frame of the module block that this instance comes from.
func (s *Scope) Call() *Frame {
	return s.Parent.Instance("module."+s.Tree.Call.Name, s.Tree.Call.Block, s.key)
}

func (s *Scope) widened(block string) bool {
	return len(s.unit.Widened) > 0 && (s.unit.Widened[s.prefix()+block] || s.unit.Widened[s.Tree.Prefix()+block])
}

// prefix is the instance's address and a dot, or nothing at the root.
func (s *Scope) prefix() string {
	if s.Parent == nil {
		return ""
	}
	return s.Parent.prefix() + "module." + s.Tree.Call.Name + s.key.String() + "."
}

// memo works a thing out once. Whatever needs it meanwhile gets cyclic.
func memo[T any](known map[string]T, name string, cyclic T, work func() T) T {
	if _, ok := known[name]; !ok {
		known[name] = cyclic
		known[name] = work()
	}
	return known[name]
}
