package eval

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Partial implements Resolver.
func (s *Scope) Partial(k *Knowledge, r ref.Ref) (cty.Value, bool) {
	name := r.String()
	if r.Kind == ref.Module {
		name += " " + outputName(s.Tree.Calls[r.Name], r)
	}
	v := memo(s.partials, name, cty.NilVal, func() cty.Value {
		switch resource := s.Tree.Resources[name]; {
		case r.Kind == ref.Variable && s.Tree.Variables[r.Name] != nil:
			return s.partialVariable(k, s.Tree.Variables[r.Name])
		case r.Kind == ref.Local && s.Tree.Locals[r.Name] != nil:
			return k.Declared(s.Frame(), s.Tree.Locals[r.Name].Expr)
		case r.Kind == ref.Module && s.Tree.Children[r.Name] != nil:
			output := outputName(s.Tree.Calls[r.Name], r)
			if call := s.Tree.Calls[r.Name]; call != nil && s.widened("module."+r.Name) {
				key := address.StringKey("*")
				if counted(call.Block) {
					key = address.IntKey(0)
				}
				return s.anyNumber(k, call.Block, s.child(r.Name, key).partialOutputs(k, output))
			}
			return s.eachInstance(r.Name, func(child *Scope) cty.Value { return child.partialOutputs(k, output) })
		case resource != nil && r.Kind != ref.Ephemeral && !s.unit.Destroy:
			if changes := s.instances[name]; len(changes) == 1 && s.widened(name) {
				return s.anyNumber(k, resource.Block, s.partialInstance(k, resource, changes[0]))
			}
			return s.resource(name, resource.Block, func(c *planjson.Change) cty.Value { return s.partialInstance(k, resource, c) })
		default:
			return cty.NilVal
		}
	})
	return v, v != cty.NilVal && (v.IsKnown() || v.IsMarked())
}

func (s *Scope) partialVariable(k *Knowledge, declared *config.Variable) cty.Value {
	if s.Parent == nil {
		return k.Input(declared, s.unit.Link.Inputs)
	}
	attr := s.Tree.Call.Attribute(declared.Name)
	if attr == nil {
		return cty.NilVal
	}
	return k.variable(declared, k.Declared(s.Call(), attr.Expr), declared.Nullable)
}

// Input is what is known of a variable that an inputs argument sets. It is cty.NilVal if that does not set it.
func (k *Knowledge) Input(declared *config.Variable, inputs *Placed) cty.Value {
	if v, certain := k.Index(inputs.Partial(k), cty.StringVal(declared.Name)); certain && !v.IsNull() {
		return k.variable(declared, v, false)
	}
	return cty.NilVal
}

func (k *Knowledge) variable(declared *config.Variable, given cty.Value, nullable bool) cty.Value {
	v, _ := k.Each([]cty.Value{given}, func(operands []cty.Value) (cty.Value, bool) {
		if operands[0].IsNull() && !nullable && declared.HasDefault() {
			return declared.Default, true
		}
		return k.Convert(operands[0], declared.Convert), true
	})
	return values.Marked(v, declared.Sensitive, declared.Ephemeral)
}

// partialOutputs is the object of one output, or of all if the name is empty.
func (s *Scope) partialOutputs(k *Knowledge, wanted string) cty.Value {
	outputs := map[string]cty.Value{}
	for name, block := range s.Tree.Outputs {
		if attr := block.Attribute("value"); attr != nil && (wanted == "" || wanted == name) {
			outputs[name] = memo(s.partials, "output "+name, cty.DynamicVal, func() cty.Value {
				constraint, _ := config.DecodeConstraint(block)
				return values.Marked(k.Convert(k.Declared(s.Frame(), attr.Expr), constraint.Convert), block.Bool("sensitive", false), false)
			})
		}
	}
	return cty.ObjectVal(outputs)
}

// Partial is what is known of the unit's outputs, given what planning made of them.
func (l *Link) Partial(k *Knowledge, planned cty.Value) cty.Value {
	if l.root == nil || !planned.IsKnown() {
		return waiting(planned, l.Outputs())
	}
	outputs := planned.AsValueMap()
	for name, v := range outputs {
		if !v.IsWhollyKnown() {
			more, _ := k.Index(l.root.partialOutputs(k, name), cty.StringVal(name))
			outputs[name] = more
		}
	}
	return cty.ObjectVal(outputs)
}

// anyInstance is count or each, in whichever instance of a block that Terraform could not expand.
func (s *Scope) anyInstance(k *Knowledge, name string, block *config.Block) cty.Value {
	return memo(s.partials, name+" instance", cty.NilVal, func() cty.Value {
		if attr := block.Attribute("for_each"); attr != nil {
			if key, v := k.AnyItem(k.Declared(s.Frame(), attr.Expr)); v.IsKnown() {
				return pair(key, v)
			}
		} else if attr := block.Attribute("count"); attr != nil {
			if index := k.AnyIndex(k.Declared(s.Frame(), attr.Expr), waiting(cty.DynamicVal, s.Frame().Trace(attr.Expr))); index.IsKnown() {
				return cty.ObjectVal(map[string]cty.Value{"index": index})
			}
		}
		return cty.NilVal
	})
}

// anyNumber is the instances of a block whose count or for_each is unknown, given the placeholder that stands for all.
func (s *Scope) anyNumber(k *Knowledge, block *config.Block, placeholder cty.Value) cty.Value {
	meta, kind := block.Attribute("count"), result.List
	if meta == nil {
		meta, kind = block.Attribute("for_each"), result.Map
	}
	if meta == nil {
		return cty.NilVal
	}
	number := k.Unknown(waiting(cty.DynamicVal, s.Frame().Trace(meta.Expr)))
	item := known.Item{Key: number, Value: placeholder, Repeats: true}
	return k.Collection([]known.Item{item}, result.Partial{Kind: kind, WaitsFor: k.Partial(number).WaitsFor})
}

// partialInstance fills in the attributes that the plan calls unknown.
func (s *Scope) partialInstance(k *Knowledge, resource *config.Resource, c *planjson.Change) cty.Value {
	key := c.Path.Last().Key
	if s.widened(resource.Address()) && repeated(resource.Block) {
		key = address.UnknownKey()
	}
	at := address.Join(s.unit.Link.Component, s.prefix()+resource.Address()+key.String())
	v, marks := c.Value().Unmark()
	if !Iterable(v) {
		return known.Waiting(v.WithMarks(marks), at)
	}
	attributes, frame := v.AsValueMap(), s.Instance(resource.Address(), resource.Block, key)
	names := sync.OnceValue(func() map[string]*result.Partial {
		written := map[string]*result.Partial{}
		for name, attr := range resource.Attributes() {
			if known.Names(name) {
				written[name] = k.Partial(k.Declared(frame, attr.Expr))
			}
		}
		return written
	})
	var document map[string]cty.Value
	if resource.Mode != config.Managed && known.IsDocument(resource.Type) && !v.IsWhollyKnown() {
		document = k.Document(resource.Type, k.Partial(k.body(frame, resource.Block, metaArguments, known.DocumentBlocks)))
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		planned := attributes[name]
		if planned.IsWhollyKnown() {
			continue
		}
		more, isDocument := document[name]
		if !isDocument {
			more = k.attribute(s.stored(k, resource, c, result.Path{name}), known.Identified(known.Attribute(at, resource.Type, name, names), at, name), resource, name)
		}
		if more == cty.NilVal {
			more = known.Waiting(planned, at)
		}
		attributes[name] = more.WithSameMarks(planned)
	}
	return cty.ObjectVal(attributes).WithMarks(marks)
}

// attribute chooses between what is written for an attribute and what a provider computes for it.
func (k *Knowledge) attribute(written, computed *result.Partial, resource *config.Resource, name string) cty.Value {
	switch {
	case written != nil && written.Kind != result.Anything:
		return k.Value(written)
	case computed != nil && (resource.Attribute(name) == nil || name == "name"):
		return k.Value(computed)
	default:
		return cty.NilVal
	}
}

// stored is what the apply leaves at an unknown path of a managed resource, if that comes from its arguments.
func (s *Scope) stored(k *Knowledge, resource *config.Resource, c *planjson.Change, path result.Path) *result.Partial {
	name, rest := cut(path)
	argument := known.Argument{ResourceType: resource.Type, Name: name, Planned: rawjson.Get(c.After, name)}
	if c.Provider == config.BuiltinProvider {
		argument.Type = cty.DynamicPseudoType
	} else if types := s.unit.ResourceType; types != nil {
		argument.Type = known.TypeWithin(types(c.Provider, resource.Type), name)
	}
	if name == "tags_all" && len(rest) > 0 { // a resource's own tag wins over its provider's
		name, argument.Name = "tags", "tags"
	}
	if !c.Managed() || strings.HasSuffix(name, "_wo") || slices.Contains(metaArguments, name) || c.Before != nil && ignores(resource.Block, name) {
		return nil
	}
	written := k.argument(s.Instance(resource.Address(), resource.Block, c.Path.Last().Key), resource.Block, name, nil)
	if written.IsNull() {
		return nil
	}
	argument.Written = k.Partial(written)
	return k.At(argument, rest)
}

// ignores reports whether ignore_changes names any part of an argument.
func ignores(block *config.Block, argument string) bool {
	for _, item := range lifecycle(block, "ignore_changes") {
		if path := ignoredPath(item); path == "all" || path == "" || strings.HasPrefix(path, argument) {
			return true
		}
	}
	return false
}
