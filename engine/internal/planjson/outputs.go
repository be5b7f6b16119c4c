package planjson

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Outputs returns, by name, the outputs that change, and the planned value of each that stays.
// Those of a batch's module call are the root's outputs named <call>__<name>.
func (p *Plan) Outputs(call string) (changes []result.OutputChange, values map[string]string) {
	if call != "" {
		call += "__"
	}
	values = map[string]string{}
	for written, change := range rawjson.Members(p.sections["output_changes"]) {
		name, ours := strings.CutPrefix(string(written), call)
		if !ours {
			continue
		}
		parts := rawjson.Split(change)
		var words []string
		for word := range rawjson.Strings(parts["actions"]) {
			words = append(words, string(word))
		}
		action := actions[strings.Join(words, ",")]
		if action != "" && action != result.NoOp {
			changes = append(changes, result.OutputChange{Name: name, Action: action})
		}
		if action != result.Delete {
			values[name] = string(parts["after"]) + " " + string(parts["after_unknown"])
		}
	}
	slices.SortFunc(changes, func(a, b result.OutputChange) int { return strings.Compare(a.Name, b.Name) })
	return changes, values
}
