package planjson

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Config is a plan's summary of the configuration. It leaves out locals and
// dynamic blocks, and gives of an expression only its constant value or the
// names that it refers to.
type Config struct {
	Providers map[string]Provider `json:"provider_config"`
	Root      Module              `json:"root_module"`
}

// Provider is a provider block, or a provider that is only required.
type Provider struct {
	Name        string         `json:"name"`
	Source      string         `json:"full_name"`
	Alias       string         `json:"alias"`
	Module      string         `json:"module_address"`
	Expressions jsontext.Value `json:"expressions"`
}

// Module is the content of a module.
type Module struct {
	Resources []Resource       `json:"resources"`
	Calls     map[string]*Call `json:"module_calls"`
	Variables jsontext.Value   `json:"variables"`
	Outputs   jsontext.Value   `json:"outputs"`

	byAddress map[string]*Resource
}

// Resource returns a block by its address in the module. It is nil if either is missing.
func (m *Module) Resource(address string) *Resource {
	if m == nil {
		return nil
	}
	return m.byAddress[address]
}

func (m *Module) index() {
	m.byAddress = make(map[string]*Resource, len(m.Resources))
	for i, r := range m.Resources {
		m.byAddress[r.Address] = &m.Resources[i]
	}
	maps.DeleteFunc(m.Calls, func(_ string, call *Call) bool { return call == nil })
	for _, call := range m.Calls {
		call.Module.index()
	}
}

// Call is a module block.
type Call struct {
	Source      string         `json:"source"`
	Version     string         `json:"version_constraint"`
	Expressions jsontext.Value `json:"expressions"`
	Count       jsontext.Value `json:"count_expression"`
	ForEach     jsontext.Value `json:"for_each_expression"`
	Module      Module         `json:"module"`
}

// Resource is a resource or data block.
type Resource struct {
	Address     string         `json:"address"`
	Mode        string         `json:"mode"`
	ProviderKey string         `json:"provider_config_key"`
	Expressions jsontext.Value `json:"expressions"`
	Count       jsontext.Value `json:"count_expression"`
	ForEach     jsontext.Value `json:"for_each_expression"`
}

func (r *reader) configuration() {
	raw := r.plan.sections["configuration"]
	if rawjson.IsNull(raw) {
		return
	}
	if r.collect(nil, raw, nil); r.err != nil {
		return
	}
	r.plan.Config = &Config{}
	if json.Unmarshal(raw, r.plan.Config, jsontext.AllowDuplicateNames(true)) != nil {
		r.fail(malformed("its configuration does not have the documented form"))
	}
	r.plan.Config.Root.index()
}

// singles lists the managed resources that seem to have exactly one instance,
// since neither they nor a module around them has count, for_each or OpenTofu's
// enabled. Only the files, which may be nil, show the last, or a count or
// for_each that calls a function and refers to nothing.
func (m *Module) singles(files *config.Tree, prefix string, found []string) []string {
	if files == nil {
		files = &config.Tree{Module: &config.Module{}}
	}
	for _, r := range m.Resources {
		if written := files.Resources[r.Address]; r.Mode == "managed" && r.Count == nil && r.ForEach == nil && (written == nil || !mayBeOff(written.Block)) {
			found = append(found, prefix+r.Address)
		}
	}
	for name, call := range m.Calls {
		if written := files.Calls[name]; call.Count == nil && call.ForEach == nil && (written == nil || !mayBeOff(written.Block)) {
			found = call.Module.singles(files.Children[name], prefix+"module."+name+".", found)
		}
	}
	return found
}

func mayBeOff(block *config.Block) bool {
	return block.Attribute("count") != nil || block.Attribute("for_each") != nil ||
		slices.ContainsFunc(block.Blocks("lifecycle"), func(lifecycle *config.Block) bool { return lifecycle.Attribute("enabled") != nil })
}
