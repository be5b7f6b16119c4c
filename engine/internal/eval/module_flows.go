package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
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
			add(name, f.Trace(attr.Expr).all())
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

// Trace implements Resolver.
func (s *Scope) Trace(d ref.Declaration) *Flow {
	name := d.String()
	return memo(s.flows, name, nil, func() *Flow {
		switch resource := s.Tree.Resources[name]; {
		case d.Kind == ref.Variable && s.Tree.Variables[d.Name] != nil:
			return s.variableFlow(s.Tree.Variables[d.Name])
		case d.Kind == ref.Local && s.Tree.Locals[d.Name] != nil:
			return s.Frame().Trace(s.Tree.Locals[d.Name].Expr)
		case d.Kind == ref.Module && s.Tree.Calls[d.Name] != nil:
			return s.moduleFlow(s.Tree.Calls[d.Name])
		case resource != nil && resource.Mode == config.Managed:
			return s.resourceFlow(name, resource.Block)
		case resource != nil:
			return s.dataFlow(resource)
		case name == "terraform.workspace" && s.unit.Workspace == "":
			return Given(name, cty.DynamicVal)
		default:
			return nil
		}
	})
}

func (s *Scope) variableFlow(declared *config.Variable) *Flow {
	if s.Parent == nil {
		switch v, inputs := s.Variable(declared.Name), s.unit.Link.Inputs; {
		case v.IsWhollyKnown():
			return nil
		case s.unit.Link.Component == "":
			return s.givenFlow(declared.Name, v)
		default:
			return &Flow{maker: &maker{beyond: lazily(func() *Flow { return inputs.Flow().Pick(declared.Name) })}}
		}
	}
	attr, call := s.Tree.Call.Attribute(declared.Name), s.Call()
	if attr == nil {
		return nil
	}
	from := call.Trace(attr.Expr)
	switch {
	case from == nil:
		return nil
	case declared.ValueType.IsSetType():
		from = asSet(call.operand(attr.Expr))
	case declared.Nullable && len(optionalAttributes(declared)) == 0 || call.Value(attr.Expr).IsKnown():
		return from
	}
	// Which defaults apply to an unknown value is not known either.
	return from.by(&maker{explain: func(e *explanation) {
		e.expression(call, attr.Expr)
		for _, optional := range optionalAttributes(declared) {
			e.expression(call, optional.otherwise)
		}
		if !declared.Nullable && declared.HasDefault() {
			e.known(declared.Default)
		}
	}})
}

// givenFlow is the flow of a plain root's variable that is not wholly known.
func (s *Scope) givenFlow(name string, v cty.Value) *Flow {
	input, _ := config.LastInput(s.unit.Inputs, name)
	if input.Upstream == nil {
		return Given("var."+name, v)
	}
	return madeBy(func(e *explanation) {
		e.write(name, input.Upstream.Digest)
		e.known(v)
		for _, address := range input.Upstream.WaitsFor {
			e.waitFor(address)
		}
	})
}

func planned(changes ...*planjson.Change) *maker {
	return &maker{explain: func(e *explanation) {
		for _, c := range changes {
			e.resource(c)
		}
	}}
}

func (s *Scope) resourceFlow(name string, block *config.Block) *Flow {
	all := planned(s.instances[name]...)
	instances := map[address.Key]part{}
	for _, c := range s.instances[name] {
		if s.widened(name) || c.Path.Last().Key.IsUnknown() {
			return &Flow{shape: blurred, sources: Sources{Sure: slices.Clone(s.instances[name])}, maker: all}
		}
		instances[c.Path.Last().Key] = ready(&Flow{sources: Sources{Sure: []*planjson.Change{c}}, maker: planned(c)})
	}
	return gatherFlows(block, instances, all)
}

// dataFlow is that of a data source or an ephemeral resource. What it is given
// makes its value, but does not refer to anything through it.
func (s *Scope) dataFlow(resource *config.Resource) *Flow {
	name := resource.Address()
	read := func(key address.Key) *maker {
		return &maker{explain: func(e *explanation) {
			e.waitFor(address.Join(s.unit.Link.Component, s.prefix()+name+key.String()))
			e.read(s.Instance(name, resource.Block, key), resource, s.unit.Functions)
		}}
	}
	keys, known := s.Keys(name, resource.Block)
	if !known {
		return madeBy(func(e *explanation) { e.repetition(s.Frame(), resource.Block); e.made(read(address.UnknownKey())) })
	}
	instances := map[address.Key]part{}
	for _, key := range keys {
		instances[key] = ready(&Flow{maker: read(key)})
	}
	return gatherFlows(resource.Block, instances, nil)
}

func (s *Scope) moduleFlow(call *config.Call) *Flow {
	keys, known := s.Keys("module."+call.Name, call.Block)
	if !known || s.Tree.Children[call.Name] == nil {
		return s.unseenModule(call)
	}
	instances := map[address.Key]part{}
	for _, key := range keys {
		instances[key] = part{value: lazily(s.child(call.Name, key).outputFlows)}
	}
	return gatherFlows(call.Block, instances, nil)
}

func (s *Scope) outputFlows() *Flow {
	return memo(s.flows, "outputs", nil, func() *Flow {
		outputs := map[string]hcl.Expression{}
		for name, block := range s.Tree.Outputs {
			if attr := block.Attribute("value"); attr != nil {
				outputs[name] = attr.Expr
			}
		}
		return s.Frame().Outputs(outputs)
	})
}

// Outputs is the flow of the object that holds the outputs of a module or stack.
func (f *Frame) Outputs(outputs map[string]hcl.Expression) *Flow {
	flows, object := map[string]*Flow{}, &Flow{shape: keyed}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		object.put(name, part{value: func() *Flow { return memo(flows, name, nil, func() *Flow { return f.Trace(outputs[name]) }) }})
	}
	object.maker = &maker{explain: func(e *explanation) {
		for _, name := range object.names {
			e.write(name)
			e.expression(f, outputs[name])
		}
	}}
	return object
}

// unseenModule is the flow of a call that cannot be followed. Its outputs may
// come from anything in it, or from anything that it was given.
func (s *Scope) unseenModule(call *config.Call) *Flow {
	var sources Sources
	for _, given := range s.Frame().arguments(call.Block, []string{"depends_on", "providers"}) {
		sources.Add(given)
	}
	var held []*planjson.Change
	inside := append(s.address(), address.Step{Kind: address.Module, Name: call.Name})
	for _, c := range s.unit.Changes {
		if c.Managed() && inside.Contains(c.Path[s.unit.Depth:]) {
			held = append(held, c)
		}
	}
	sources.Add(Sources{Maybe: held})
	return oneOf(&Flow{sources: sources}).by(&maker{explain: func(e *explanation) {
		e.repetition(s.Frame(), call.Block)
		e.made(planned(held...))
		if placeholder := s.child(call.Name, address.UnknownKey()); placeholder != nil {
			e.flow(placeholder.outputFlows())
		} else {
			e.incomplete = true
		}
	}})
}

func (s *Scope) address() address.Address {
	if s.Parent == nil {
		return nil
	}
	return append(s.Parent.address(), address.Step{Kind: address.Module, Name: s.Tree.Call.Name, Key: s.key})
}

// gatherFlows puts the flows of a block's instances together. whole may be nil.
func gatherFlows(block *config.Block, instances map[address.Key]part, whole *maker) *Flow {
	if only, ok := instances[address.Key{}]; ok {
		return only.value()
	}
	all := &Flow{shape: keyed, maker: whole}
	if counted(block) {
		all.shape = list
	}
	for _, key := range slices.SortedFunc(maps.Keys(instances), compareKeys) {
		all.put(keyText(key), instances[key])
	}
	if whole == nil {
		all.maker = all.everyPart()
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
