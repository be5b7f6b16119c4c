package stack

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// Fate is what is to become of a unit.
type Fate int

// A unit that a removed block names has no inputs: it is deleted or forgotten as its state has it.
const (
	Keep Fate = iota
	Destroy
	Delete
	Forget
)

// Unit is one component instance, ready to plan.
type Unit struct {
	Address address.Address
	// Block is the component or removed block.
	Block *config.Block
	// Module is nil if the source was not downloaded.
	Module *config.Tree
	Fate   Fate
	// Inputs holds a value for each variable that is given one.
	Inputs map[string]cty.Value
	// Providers fill the module's slots. Surplus ones can only serve resources in state.
	Providers, Surplus []Assignment
	// DependsOn lists the component blocks that it follows.
	DependsOn []string
	// Waits says why all of it is deferred, and is empty if it is not.
	Waits string
	// Failed is set when an error in the stack keeps it from being planned.
	Failed bool
	// Link lets values be traced into and out of the unit. It is nil outside a stack.
	Link *eval.Link

	outputs  cty.Value
	finished bool
	// incomplete is "deferred" or "errored" when the units after it have to wait.
	incomplete string
}

// Assignment is an entry of a component's providers argument.
type Assignment struct {
	Slot
	*ProviderInstance
}

// StateModule is the module that holds the unit in a state file.
func (u *Unit) StateModule() address.Address { return asModule(u.Address) }

// Finish records the unit's planned outputs. Those that are left out are unknown.
func (u *Unit) Finish(outputs map[string]cty.Value, deferred bool) {
	u.finished, u.outputs = true, cty.DynamicVal
	if deferred {
		u.incomplete = "is deferred"
	}
	if u.Module == nil {
		return
	}
	object := map[string]cty.Value{}
	for name, declared := range u.Module.Outputs {
		v, planned := outputs[name]
		if !planned {
			v = cty.DynamicVal
		}
		if declared.Bool("sensitive", false) {
			v = v.Mark(funcs.Sensitive)
		}
		object[name] = v
	}
	u.outputs = cty.ObjectVal(object)
}

// Fail records that the unit could not be planned.
func (u *Unit) Fail() {
	u.finished, u.outputs, u.incomplete = true, cty.DynamicVal, "could not be planned"
}

// follow records what the unit comes after, and defers it if any of that is incomplete.
func (u *Unit) follow(from origin) {
	for _, g := range from.after {
		u.DependsOn = append(u.DependsOn, g.address.String())
		if u.Waits == "" {
			u.Waits = g.holdsUp()
		}
	}
	slices.Sort(u.DependsOn)
}
