package planjson

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// PlannedOutputs returns the root's outputs as they will be after apply, with their unknown and sensitive parts.
func (p *Plan) PlannedOutputs() map[string]cty.Value {
	outputs := map[string]cty.Value{}
	for name, change := range rawjson.Members(p.sections["output_changes"]) {
		parts := rawjson.Split(change)
		// Terraform keeps no output that is null.
		if v := Value(parts["after"], parseMask(parts["after_unknown"]), parseMask(parts["after_sensitive"])); !v.IsNull() {
			outputs[string(name)] = v
		}
	}
	return outputs
}
