package planjson

import (
	"strings"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Share is what a plan says of one module call of its root, apart from its changes.
type Share struct {
	// Planned and Prior are the call's module in planned_values and prior_state,
	// and Config its content in the configuration.
	Planned, Prior, Config []byte
	// Lists holds its entries of the other top-level lists, by section.
	Lists map[string][][]byte
	// Outputs holds the root's outputs that are named <call>__<name>, by name.
	Outputs struct{ Changes, Planned, Prior rawjson.Object }
}

// listedBy gives the place of the address in the entries of each top-level list.
var listedBy = map[string][]string{
	"resource_drift": {"address"}, "action_invocations": {"address"},
	"relevant_attributes": {"resource"}, "checks": {"address", "to_display"},
}

// Share returns the part of a batch that is about one call. It needs a plan from Parse.
func (p *Plan) Share(call string) Share {
	if share := p.shares()[call]; share != nil {
		return *share
	}
	return Share{}
}

// split goes over the batch once, since a pass for each call would be quadratic.
func (p *Plan) split() map[string]*Share {
	shares := map[string]*Share{}
	of := func(call string) *Share {
		if shares[call] == nil {
			s := &Share{Lists: map[string][][]byte{}}
			s.Outputs.Changes, s.Outputs.Planned, s.Outputs.Prior = rawjson.Object{}, rawjson.Object{}, rawjson.Object{}
			shares[call] = s
		}
		return shares[call]
	}
	planned, prior := rawjson.Split(p.sections["planned_values"]), rawjson.Split(rawjson.Get(p.sections["prior_state"], "values"))
	for _, module := range rawjson.Elements(rawjson.Get(planned["root_module"], "child_modules")) {
		of(callOf(rawjson.Get(module, "address"))).Planned = module
	}
	for _, module := range rawjson.Elements(rawjson.Get(prior["root_module"], "child_modules")) {
		of(callOf(rawjson.Get(module, "address"))).Prior = module
	}
	for name, call := range rawjson.Members(rawjson.Get(p.sections["configuration"], "root_module", "module_calls")) {
		of(string(name)).Config = rawjson.Get(call, "module")
	}
	for section, place := range listedBy {
		for _, entry := range rawjson.Elements(p.sections[section]) {
			s := of(callOf(rawjson.Get(entry, place...)))
			s.Lists[section] = append(s.Lists[section], entry)
		}
	}
	for whole, change := range rawjson.Members(p.sections["output_changes"]) {
		call, name, _ := strings.Cut(string(whole), "__")
		of(call).Outputs.Changes[name] = change
	}
	for whole, output := range rawjson.Members(planned["outputs"]) {
		call, name, _ := strings.Cut(string(whole), "__")
		of(call).Outputs.Planned[name] = output
	}
	for whole, output := range rawjson.Members(prior["outputs"]) {
		call, name, _ := strings.Cut(string(whole), "__")
		of(call).Outputs.Prior[name] = output
	}
	return shares
}

// callOf returns the name of the call that a quoted address starts with.
func callOf(quoted []byte) string {
	rest, inModule := strings.CutPrefix(string(rawjson.Text(quoted)), "module.")
	if !inModule {
		return ""
	}
	call, _, _ := strings.Cut(rest, ".")
	return call
}
