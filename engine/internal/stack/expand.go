package stack

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/address"
)

// expansion is what a block's for_each came to.
type expansion struct {
	origin
	// forEach is nil for a block that has none.
	forEach hcl.Expression
	// placed is forEach in its stack, and collection its flow.
	placed     *eval.Placed
	collection func() *eval.Flow
	// unknown is set when the instances are placeholders.
	unknown   bool
	instances []instance
}

type instance struct {
	key address.Key
	// value is that of each.value.
	value cty.Value
}

func placeholder() instance { return instance{address.UnknownKey(), cty.DynamicVal} }

// inside is the place inside one of the instances.
func (e expansion) inside(frame *eval.Frame, i instance) *eval.Frame {
	if e.forEach == nil {
		return frame
	}
	key := cty.UnknownVal(cty.String).RefineNotNull()
	if name, ok := i.key.Name(); ok {
		key = cty.StringVal(name)
	}
	return frame.Each(key, i.value, e.placed, e.collection)
}

// expand evaluates a for_each, which may be nil. at is the block.
func (s *scope) expand(forEach hcl.Expression, at hcl.Range) expansion {
	e := expansion{instances: []instance{{}}}
	if forEach != nil {
		r, placed := s.evaluate(forEach), s.frame.Place(forEach)
		if e = (expansion{origin: r.origin, forEach: forEach, placed: placed, collection: placed.Flow}); !r.usable() {
			return e
		}
		if problem := e.fill(r.value); problem != "" {
			s.errorf(forEach.Range(), "Invalid for_each value", "%s", problem)
			e.failed, e.instances = true, nil
		}
		if e.unknown {
			e.collection = func() *eval.Flow { return s.frame.Unexpanded(forEach, nil) }
		}
	}
	if s.instances += len(e.instances); s.instances > MaxInstances {
		if s.instances-len(e.instances) <= MaxInstances {
			s.errorf(at, "Too many instances", "A deployment may have %d components, embedded stacks and providers. Split the stack.", MaxInstances)
		}
		e.failed, e.instances = true, nil
	}
	return e
}

func (e *expansion) fill(v cty.Value) (problem string) {
	if values.IsSecret(v) {
		return "for_each cannot be sensitive or ephemeral, since its keys are shown in addresses."
	}
	v, _ = v.Unmark()
	ty := v.Type()
	switch {
	case v.IsKnown() && v.IsNull():
		return "for_each is null. Give it a map or a set of strings."
	case ty.IsListType() || ty.IsTupleType():
		return "for_each takes a map or a set of strings, and this is a list. Wrap it in toset()."
	case !ty.IsMapType() && !ty.IsObjectType() && !ty.IsSetType() && ty != cty.DynamicPseudoType:
		return "for_each takes a map or a set of strings, not a " + ty.FriendlyName() + "."
	case !v.IsKnown() || ty.IsSetType() && !v.IsWhollyKnown():
		e.unknown, e.instances = true, []instance{placeholder()}
		return ""
	}
	for key, element := range v.Elements() {
		if key.Type() != cty.String || key.IsNull() {
			return "A set in for_each can only hold strings that are not null."
		}
		e.instances = append(e.instances, instance{address.StringKey(key.AsString()), element})
	}
	return ""
}

// keepHeld makes an unknown expansion stand for the instances in state, so that
// they are planned as deferred and never taken for deleted.
func (e *expansion) keepHeld(held []address.Address) {
	if !e.unknown || len(held) == 0 {
		return
	}
	e.instances = nil
	for _, at := range held {
		e.instances = append(e.instances, instance{at.Last().Key, cty.DynamicVal})
	}
}

// gather makes the value that a reference to the block gives, from those of its instances.
func (e expansion) gather(each []cty.Value) cty.Value {
	switch {
	case e.unknown || e.failed:
		return cty.DynamicVal
	case e.forEach == nil:
		return each[0]
	}
	object := make(map[string]cty.Value, len(each))
	for i, v := range each {
		name, _ := e.instances[i].key.Name()
		object[name] = v
	}
	return cty.ObjectVal(object)
}

// deferral says why all of the block's instances are deferred, or is "".
func (e expansion) deferral(block address.Address) string {
	if !e.unknown {
		return ""
	}
	return "the for_each of " + block.String() + " " + e.cause()
}

func child(parent address.Address, kind address.Kind, name string, key address.Key) address.Address {
	return append(parent[:len(parent):len(parent)], address.Step{Kind: kind, Name: name, Key: key})
}

func withKey(block address.Address, key address.Key) address.Address {
	last := block.Last()
	last.Key = key
	return append(block.Parent(), last)
}
