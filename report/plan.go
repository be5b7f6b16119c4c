package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/text"
)

const (
	// The most attributes and values of one change, and bytes of one value.
	attributeLimit = 10
	valuesLimit    = 20
	valueLimit     = 240
	// unitNamesLimit is how many of the units that share a change are named.
	unitNamesLimit = 50
)

type change = *result.ResourceChange

// quote marks a name or a value for one format, and makes it safe there.
type quote func(string) string

// verb is what a change does. The one that a reviewer can least afford to miss comes first.
type verb int

const (
	deletes verb = iota
	replaces
	forgets
	updates
	imports
	moves
	creates
	defers
)

func verbOf(c change) verb {
	switch {
	case c.Action == result.Delete:
		return deletes
	case c.Action == result.Replace:
		return replaces
	case c.Action == result.Forget:
		return forgets
	case c.Action == result.Update:
		return updates
	case c.Action == result.Create:
		return creates
	case c.Importing:
		return imports
	case c.MovedFrom != "":
		return moves
	default:
		return defers
	}
}

func (v verb) String() string {
	return [...]string{"delete", "replace", "forget", "update", "import", "move", "create", "defer"}[v]
}

// changesOf falls back on the deletions, which are all that the first release's results list.
func changesOf(u *result.Unit) (all []change) {
	for i := range u.ResourceChanges {
		all = append(all, &u.ResourceChanges[i])
	}
	if u.ResourceChanges == nil {
		for _, d := range u.Deletions {
			all = append(all, &result.ResourceChange{Address: d.Address, Action: d.Action})
		}
	}
	slices.SortStableFunc(all, func(a, b change) int {
		nameA, indexA := splitIndex(a.Address)
		nameB, indexB := splitIndex(b.Address)
		return cmp.Or(cmp.Compare(verbOf(a), verbOf(b)), strings.Compare(nameA, nameB), cmp.Compare(indexA, indexB))
	})
	return all
}

// likeness is equal for changes that read the same, apart from their addresses.
func likeness(c change) string {
	return fmt.Sprintf("%q %q %q %q %q %t %t %q", c.Action, c.Changed, c.ReplaceBecause, c.Reason, c.MovedFrom, c.Importing, c.Deferred, c.Values)
}

// destruction is a delete or a replacement, with every unit that plans it.
type destruction struct {
	change
	units []*result.Unit
}

// unitPlan is what units that plan the same do, besides destroying.
type unitPlan struct {
	units []*result.Unit
	// steps has one change each, or many instances of one block that change alike.
	steps   [][]change
	outputs []result.OutputChange
}

// planOf gives each change once, however many deployments make it.
func planOf(r *result.Result) (destroyed []destruction, plans []unitPlan) {
	var pieces []unitPlan
	for i := range r.Units {
		u, all := []*result.Unit{&r.Units[i]}, changesOf(&r.Units[i])
		for ; len(all) > 0 && verbOf(all[0]) <= replaces; all = all[1:] {
			destroyed = append(destroyed, destruction{all[0], u})
		}
		for _, step := range stepsOf(all) {
			pieces = append(pieces, unitPlan{units: u, steps: [][]change{step}})
		}
		if len(u[0].Outputs) > 0 {
			pieces = append(pieces, unitPlan{units: u, outputs: u[0].Outputs})
		}
	}
	// Deployments of one root or component share single steps. Other units share only whole plans, or they would be torn apart.
	pieces = merged(pieces, func(p unitPlan) string {
		return fmt.Sprintf("%q %q %s", p.units[0].Target, p.units[0].Component, p.key())
	}, addUnits)
	// The key is the units' pointers, so each set of units gets one plan.
	plans = merged(pieces, func(p unitPlan) string { return fmt.Sprint(p.units) }, func(p, other unitPlan) unitPlan {
		p.steps, p.outputs = append(p.steps, other.steps...), slices.Concat(p.outputs, other.outputs)
		return p
	})
	destroyed = merged(destroyed, func(d destruction) string { return changeAddress(d.change) + likeness(d.change) }, func(d, other destruction) destruction {
		d.units = append(d.units, other.units...)
		return d
	})
	return destroyed, merged(plans, unitPlan.key, addUnits)
}

// merged makes one of the items that have the same key.
func merged[T any](items []T, key func(T) string, merge func(T, T) T) (all []T) {
	for _, same := range groupBy(items, key) {
		first := same[0]
		for _, other := range same[1:] {
			first = merge(first, other)
		}
		all = append(all, first)
	}
	return all
}

func addUnits(p, other unitPlan) unitPlan {
	p.units = append(p.units, other.units...)
	return p
}

func (p unitPlan) key() string {
	var b strings.Builder
	for _, step := range p.steps {
		b.WriteString(likeness(step[0]))
		for _, c := range step {
			b.WriteString(changeAddress(c) + "\n")
		}
	}
	return b.String() + fmt.Sprint(p.outputs)
}

func stepsOf(changes []change) (steps [][]change) {
	for _, alike := range groupBy(changes, func(c change) string { return address.StripKeys(c.Address) + likeness(c) }) {
		if len(alike) > openLimit {
			steps = append(steps, alike)
		} else {
			steps = slices.AppendSeq(steps, slices.Chunk(alike, 1))
		}
	}
	return steps
}

func changeAddress(c change) string { return withDeposed(c.Address, c.Deposed) }

// unitNames says once what units share: "stack / dev, prod / component.db".
func unitNames(units []*result.Unit, q quote) string {
	var names []string
	shown := units[:min(len(units), unitNamesLimit)]
	for _, same := range groupBy(shown, func(u *result.Unit) [2]string { return [2]string{u.Target, u.Component} }) {
		for few := range slices.Chunk(same, attributeLimit) {
			var deployments []string
			for _, u := range few {
				deployments = append(deployments, u.Deployment)
			}
			name := scope(few[0].Target, list(deployments...), few[0].Component)
			if len(units) > 1 {
				name = cmp.Or(name, ".")
			}
			names = append(names, q(name))
		}
	}
	return join(" and ", list(names...), labelled(len(units)-len(shown), "more"))
}

// reasons puts the action_reason of Terraform's plans into words.
var reasons = map[string]string{
	"replace_because_tainted":           "it is tainted",
	"replace_by_request":                "that was asked for",
	"replace_by_triggers":               "something in its replace_triggered_by changes",
	"delete_because_no_resource_config": "its block is gone",
	"delete_because_no_module":          "its module is gone",
	"delete_because_wrong_repetition":   "its block has gained or lost count or for_each",
	"delete_because_count_index":        "its index is past count",
	"delete_because_each_key":           "its key has left for_each",
	"delete_because_no_move_target":     "it is moved to an address that has no block",
}

// cause says why a resource is destroyed, as " because …", if the plan does.
func cause(c change, q quote) string {
	switch n := len(c.ReplaceBecause); {
	case n == 1:
		return " because " + q(c.ReplaceBecause[0]) + " changes"
	case n > 1:
		return " because " + firstOf(c.ReplaceBecause, attributeLimit, q) + " change"
	case reasons[c.Reason] != "":
		return " because " + reasons[c.Reason]
	default:
		return ""
	}
}

// particulars is what there is to say of a change beyond its verb and its cause.
func particulars(c change, q quote) string {
	var changed, moved, imported, forgotten, deferred string
	names := slices.DeleteFunc(slices.Clone(c.Changed), func(name string) bool { return slices.Contains(c.ReplaceBecause, name) })
	// Where the values are all shown, they name what changes.
	if len(names) > 0 && (len(c.Values) == 0 || len(c.Values) > valuesLimit) {
		changed = "changes " + firstOf(names, attributeLimit, q)
		if len(c.ReplaceBecause) > 0 {
			changed = "also " + changed
		}
	}
	if c.MovedFrom != "" && verbOf(c) != moves {
		moved = "moved from " + q(c.MovedFrom)
	}
	if c.Importing && verbOf(c) != imports {
		imported = "imported"
	}
	if c.Action == result.Forget {
		forgotten = "leaves the state, and is not destroyed"
	}
	if c.Deferred {
		deferred = "deferred to a later plan"
	}
	return join("; ", changed, moved, imported, forgotten, deferred)
}

func (d destruction) sentence(q quote, stress func(string) string) string {
	return join("; ", join(" in ", q(changeAddress(d.change)), unitNames(d.units, q))+" is "+stress(destroyedWord(d.Action))+cause(d.change, q), particulars(d.change, q))
}

func describeStep(step []change, q quote) string {
	names := inline(step, func(c change) string { return q(changeAddress(c)) })
	if verbOf(step[0]) == moves {
		names = q(step[0].MovedFrom) + " to " + names
	}
	return join(": ", verbOf(step[0]).String()+" "+names, particulars(step[0], q))
}

func describeOutputs(outputs []result.OutputChange, q quote) string {
	var parts []string
	for _, action := range []result.Action{result.Delete, result.Update, result.Create} {
		var names []string
		for _, output := range outputs {
			if output.Action == action {
				names = append(names, output.Name)
			}
		}
		if names != nil {
			parts = append(parts, string(action)+" "+firstOf(names, attributeLimit, q))
		}
	}
	return "outputs: " + join("; ", parts...)
}

// valueLines gives a line to each value that changes, and one to all the values of what comes or goes.
func valueLines(c change, q quote) (lines []string) {
	kind := verbOf(c)
	values := slices.DeleteFunc(slices.Clone(c.Values), func(v result.ValueChange) bool { return isNoise(c, v) })
	forces := func(v result.ValueChange) int {
		return one(slices.ContainsFunc(c.ReplaceBecause, func(path string) bool { return under(v.Path, path) }))
	}
	slices.SortStableFunc(values, func(a, b result.ValueChange) int { return forces(b) - forces(a) })
	for i, v := range values {
		if i == valuesLimit {
			lines = append(lines, andMore(len(values)-i))
			break
		}
		before, after := fromDifference(string(v.Before), string(v.After))
		switch before, after = showValue(before, q), showValue(after, q); kind {
		case creates:
			lines = append(lines, q(v.Path)+" = "+after)
		case deletes, forgets:
			lines = append(lines, q(v.Path)+" was "+before)
		default:
			lines = append(lines, q(v.Path)+": "+before+" → "+after)
		}
	}
	if len(lines) > 0 && (kind == creates || kind == deletes || kind == forgets) {
		return []string{list(lines...)}
	}
	return lines
}

// isNoise is true of what the provider is yet to give a new object, and of the empty values of one that goes.
func isNoise(c change, v result.ValueChange) bool {
	if c.Action == result.Delete || c.Action == result.Forget {
		return slices.Contains([]string{`""`, "0", "false", "[]", "{}"}, string(v.Before))
	}
	return string(v.After) == result.ShownUnknown && c.Action != result.Update &&
		!slices.ContainsFunc(c.Changed, func(name string) bool { return under(v.Path, name) })
}

func under(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// fromDifference drops the common start of two long values, which would otherwise be cut to the same text.
func fromDifference(before, after string) (string, string) {
	const context = 40
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if same <= context || max(len(before), len(after)) <= valueLimit {
		return before, after
	}
	start := same - context
	for start > 0 && !utf8.RuneStart(before[start]) {
		start--
	}
	return "…" + before[start:], "…" + after[start:]
}

func showValue(value string, q quote) string {
	switch value {
	case "":
		return "(not set)"
	case result.ShownSecret, result.ShownUnknown:
		return strings.Trim(value, `"`)
	default:
		return q(text.Clip(value, valueLimit))
	}
}
