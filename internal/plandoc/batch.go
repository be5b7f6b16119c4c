package plandoc

import (
	"bytes"
	"strings"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Batch is a plan whose root calls each unit as a module, and repeats the
// unit's outputs under the names <call>__<name>.
type Batch struct {
	sections rawjson.Object
	shares   map[string]*share
}

// share is what a batch says of one call.
type share struct {
	// planned and prior are the call's module in planned_values and prior_state,
	// and config its content in the configuration.
	planned, prior, config []byte
	// lists holds its entries of the top-level lists, by section.
	lists                                       map[string][][]byte
	outputChanges, plannedOutputs, priorOutputs rawjson.Object
}

// listedBy gives the place of the address in the entries of each top-level list.
var listedBy = map[string][]string{
	"resource_changes": {"address"}, "resource_drift": {"address"}, "action_invocations": {"address"},
	"relevant_attributes": {"resource"}, "checks": {"address", "to_display"},
}

// Split goes over a plan's top-level values once, since a pass for each call would be quadratic.
func Split(sections rawjson.Object) *Batch {
	b := &Batch{sections: sections, shares: map[string]*share{}}
	of := func(call string) *share {
		if b.shares[call] == nil {
			b.shares[call] = &share{lists: map[string][][]byte{}, outputChanges: rawjson.Object{}, plannedOutputs: rawjson.Object{}, priorOutputs: rawjson.Object{}}
		}
		return b.shares[call]
	}
	planned, prior := rawjson.Split(sections["planned_values"]), rawjson.Split(rawjson.Get(sections["prior_state"], "values"))
	for _, module := range rawjson.Elements(rawjson.Get(planned["root_module"], "child_modules")) {
		of(callOf(textAt(module, "address"))).planned = module
	}
	for _, module := range rawjson.Elements(rawjson.Get(prior["root_module"], "child_modules")) {
		of(callOf(textAt(module, "address"))).prior = module
	}
	for name, call := range rawjson.Members(rawjson.Get(sections["configuration"], "root_module", "module_calls")) {
		of(string(name)).config = rawjson.Get(call, "module")
	}
	for section, place := range listedBy {
		for _, entry := range rawjson.Elements(sections[section]) {
			s := of(callOf(textAt(entry, place...)))
			s.lists[section] = append(s.lists[section], entry)
		}
	}
	for whole, change := range rawjson.Members(sections["output_changes"]) {
		call, name, _ := strings.Cut(string(whole), "__")
		of(call).outputChanges[name] = change
	}
	for whole, output := range rawjson.Members(planned["outputs"]) {
		call, name, _ := strings.Cut(string(whole), "__")
		of(call).plannedOutputs[name] = output
	}
	for whole, output := range rawjson.Members(prior["outputs"]) {
		call, name, _ := strings.Cut(string(whole), "__")
		of(call).priorOutputs[name] = output
	}
	return b
}

// callOf returns the name of the call that an address starts with.
func callOf(address string) string {
	rest, inModule := strings.CutPrefix(address, "module.")
	if !inModule {
		return ""
	}
	call, _, _ := strings.Cut(rest, ".")
	return call
}

// Unit is one call of a batch, with what the batch has lost of it.
type Unit struct {
	Call string
	// Added is in the name of all that was added to the unit's modules, and nowhere else. It may be empty.
	Added string
	// Variables holds the value of each input.
	Variables rawjson.Object
	// Providers is keyed as provider_config is: "aws.dr", "module.m:aws".
	Providers map[string]Provider
	Root      Module
}

// Document is the plan that Terraform would print for a unit as a root of its own.
func (b *Batch) Document(u Unit) []byte {
	s, plan := b.shares[u.Call], rawjson.Object{}
	if s == nil {
		s = &share{}
	}
	for _, name := range []string{"format_version", "terraform_version", "timestamp", "applyable", "complete", "errored"} {
		plan[name] = b.sections[name]
	}
	plan["planned_values"] = u.stateValues(s.planned, s.plannedOutputs)
	if s.prior != nil || len(s.priorOutputs) > 0 {
		plan["prior_state"] = rawjson.Object{
			"format_version": text("1.0"), "terraform_version": plan["terraform_version"], "values": u.stateValues(s.prior, s.priorOutputs),
		}.Join()
	}
	for section, entries := range s.lists {
		plan[section] = u.eachUnwrapped(entries)
	}
	plan["output_changes"], plan["variables"], plan["configuration"] = object(s.outputChanges), u.variables(), u.configuration(s.config)
	return u.withoutAdded(plan.Join())
}

func (u Unit) stateValues(module []byte, outputs rawjson.Object) []byte {
	return rawjson.Object{"root_module": u.unwrapped(module), "outputs": object(outputs)}.Join()
}

// unwrapped takes the call off the addresses in an object. It follows only the
// plan's own structure, and never enters a resource's values.
func (u Unit) unwrapped(v []byte) []byte {
	members := rawjson.Split(v)
	for name, member := range members {
		switch name {
		case "address", "previous_address", "module_address", "module", "to_display", "resource", "triggering_resource_address", "lifecycle_action_trigger":
			members[name] = u.unwrappedOne(member)
		case "resources", "child_modules", "instances", "depends_on":
			members[name] = u.eachUnwrapped(rawjson.List(member))
		}
	}
	return members.Join()
}

// unwrappedOne takes an object or an address. The address of the unit itself, or of what lies outside it, is dropped.
func (u Unit) unwrappedOne(v []byte) []byte {
	if rawjson.IsObject(v) {
		return u.unwrapped(v)
	}
	if own, inside := strings.CutPrefix(string(rawjson.Text(v)), "module."+u.Call+"."); inside {
		return text(own)
	}
	return nil
}

func (u Unit) eachUnwrapped(elements [][]byte) []byte { return kept(elements, u.unwrappedOne) }

// withoutAdded drops each member that has an added name, each such name in a
// list, each object that is about one, and whatever that leaves empty.
func (u Unit) withoutAdded(v []byte) []byte {
	if u.Added == "" || !bytes.Contains(v, []byte(u.Added)) {
		return v
	}
	if !rawjson.IsObject(v) {
		return kept(rawjson.List(v), u.withoutAdded)
	}
	members := rawjson.Object{}
	for name, member := range rawjson.Members(v) {
		switch {
		case bytes.Contains(rawjson.Text(member), []byte(u.Added)):
			return nil
		case !bytes.Contains(name, []byte(u.Added)):
			members[string(name)] = u.withoutAdded(member)
		}
	}
	return object(members)
}

// kept is the array of what change leaves of the elements.
func kept(elements [][]byte, change func([]byte) []byte) []byte {
	var left [][]byte
	for _, element := range elements {
		if element = change(element); element != nil {
			left = append(left, element)
		}
	}
	return rawjson.Array(left)
}
