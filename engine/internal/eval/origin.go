package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// metaArguments say how a resource is managed, and are none of its values.
var metaArguments = []string{"count", "for_each", "depends_on", "provider", "lifecycle", "provisioner", "connection"}

// Arguments returns the sources of a resource block's arguments and nested blocks, by name.
func (f *Frame) Arguments(block *config.Block) map[string]Sources {
	return f.arguments(block, metaArguments)
}

func (f *Frame) arguments(block *config.Block, skip []string) map[string]Sources {
	found := map[string]Sources{}
	add := func(name string, more Sources) {
		if sources := found[name]; len(more.Sure)+len(more.Maybe) > 0 {
			sources.Add(more)
			found[name] = sources
		}
	}
	for name, attr := range block.Attributes() {
		if !slices.Contains(skip, name) && (name != "dynamic" || !hclfile.IsJSON(attr.Range.Filename)) {
			add(name, f.trace(attr.Expr).all())
		}
	}
	for _, name := range block.BlockTypes() {
		if slices.Contains(skip, name) {
			continue
		}
		blocks, known := f.Blocks(block, name)
		for _, nested := range blocks {
			for _, sources := range nested.Frame.arguments(nested.Block, nil) {
				if !known && nested.Block.Dynamic != nil {
					sources = sources.Doubted()
				}
				add(name, sources)
			}
		}
	}
	return found
}

// origin is the flow of what a reference names.
func (s *Scope) origin(thing string) *flow {
	return memo(s.flows, thing, nil, func() *flow {
		switch kind, name, _ := strings.Cut(thing, "."); {
		case kind == "var":
			return s.variableOrigin(name)
		case kind == "local" && s.Tree.Locals[name] != nil:
			return s.Frame().trace(s.Tree.Locals[name].Expr)
		case kind == "module" && s.Tree.Calls[name] != nil:
			return s.moduleOrigin(s.Tree.Calls[name])
		case s.Tree.Resources[thing] != nil && s.Tree.Resources[thing].Mode == config.Managed:
			return s.resourceOrigin(thing)
		default:
			return nil
		}
	})
}

func (s *Scope) variableOrigin(name string) *flow {
	if s.Parent == nil || s.Tree.Variables[name] == nil {
		return nil
	}
	attr := s.Tree.Call.Attribute(name)
	if attr == nil {
		return nil
	}
	from := s.Call().trace(attr.Expr)
	if from != nil && s.Tree.Variables[name].ValueType.IsSetType() {
		return asSet(s.Call().operand(attr.Expr))
	}
	return from
}

func (s *Scope) resourceOrigin(name string) *flow {
	block := s.Tree.Resources[name].Block
	instances := map[address.Key]part{}
	for _, c := range s.instances[name] {
		if s.widened(name) || c.Path.Last().Key.IsUnknown() {
			return &flow{shape: blurred, sources: Sources{Sure: slices.Clone(s.instances[name])}}
		}
		instances[c.Path.Last().Key] = ready(&flow{sources: Sources{Sure: []*planjson.Change{c}}})
	}
	return gatherFlows(block, instances)
}

func (s *Scope) moduleOrigin(call *config.Call) *flow {
	keys, known := s.Keys("module."+call.Name, call.Block)
	if !known || s.Tree.Children[call.Name] == nil {
		return s.unseenModule(call)
	}
	instances := map[address.Key]part{}
	for _, key := range keys {
		instances[key] = part{value: lazily(s.child(call.Name, key).outputOrigins)}
	}
	return gatherFlows(call.Block, instances)
}

func (s *Scope) outputOrigins() *flow {
	outputs := &flow{shape: keyed}
	for name, block := range s.Tree.Outputs {
		if attr := block.Attribute("value"); attr != nil {
			outputs.put(name, part{value: func() *flow {
				return memo(s.flows, "output "+name, nil, func() *flow { return s.Frame().trace(attr.Expr) })
			}})
		}
	}
	return outputs
}

// unseenModule is the flow of a call that cannot be followed. Its outputs may
// come from anything in it, or from anything that it was given.
func (s *Scope) unseenModule(call *config.Call) *flow {
	var sources Sources
	for _, given := range s.Frame().arguments(call.Block, []string{"depends_on", "providers"}) {
		sources.Add(given)
	}
	inside := append(s.address(), address.Step{Kind: address.Module, Name: call.Name})
	for _, c := range s.unit.Changes {
		if c.Managed() && inside.Contains(c.Path[s.unit.Depth:]) {
			sources.Maybe = append(sources.Maybe, c)
		}
	}
	return oneOf(&flow{sources: sources})
}

func (s *Scope) address() address.Address {
	if s.Parent == nil {
		return nil
	}
	return append(s.Parent.address(), address.Step{Kind: address.Module, Name: s.Tree.Call.Name, Key: s.key})
}

func gatherFlows(block *config.Block, instances map[address.Key]part) *flow {
	if only, ok := instances[address.Key{}]; ok {
		return only.value()
	}
	all := &flow{shape: keyed}
	if counted(block) {
		all.shape = list
	}
	for _, key := range slices.SortedFunc(maps.Keys(instances), compareKeys) {
		all.put(keyText(key), instances[key])
	}
	return all
}

func compareKeys(a, b address.Key) int {
	if i, ok := a.Index(); ok {
		j, _ := b.Index()
		return i - j
	}
	return strings.Compare(keyText(a), keyText(b))
}
