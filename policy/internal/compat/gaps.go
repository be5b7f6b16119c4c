package compat

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/policy/internal/input"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// gaps are the parts of a preview's plan that are unknown, of those that a shape reads.
type gaps struct {
	unit  *result.PlannedUnit
	shape *jsonast.Shape
	all   []tristate.Gap
	// places has the cause of each gap in a resource, by its name.
	places map[string]place
	// instances is by address, and blocks has the deferred resources by their addresses without keys.
	instances, blocks map[string]*result.Resource
}

type place struct {
	resource *result.Resource
	path     result.Path
}

func findGaps(unit *result.PlannedUnit, shape *jsonast.Shape) *gaps {
	g := &gaps{unit: unit, shape: shape, places: map[string]place{}, instances: map[string]*result.Resource{}, blocks: map[string]*result.Resource{}}
	for _, r := range unit.Resources {
		if g.instances[r.Address] = r; r.Deferred {
			g.blocks[address.StripKeys(r.Address)] = r
		}
	}
	sections := rawjson.Split(bytes.TrimSpace(unit.Document))
	listed := map[string]bool{}
	for _, e := range entries(sections, shape) {
		listed[address.StripKeys(e.address)] = true
		if g.resource(e); e.data {
			g.add([]any{priorState}, tristate.UnknownValue, e.address)
		}
	}
	for _, r := range unit.Resources {
		if r.Deferred && !listed[address.StripKeys(r.Address)] {
			g.add([]any{resourceChanges}, tristate.MoreElements, r.Address)
			g.add([]any{plannedValues}, tristate.UnknownValue, r.Address)
		}
	}
	for name, change := range rawjson.Members(sections["output_changes"]) {
		if bytes.Contains(rawjson.Get(change, "after_unknown"), []byte("true")) {
			g.add([]any{"output_changes", string(name), "after"}, tristate.UnknownValue, "output."+string(name))
			g.add([]any{plannedValues, "outputs", string(name), "value"}, tristate.UnknownValue, "output."+string(name))
		}
	}
	for name := range rawjson.Members(rawjson.Get(sections[configuration], "root_module", "variables")) {
		if rawjson.Get(sections["variables"], string(name)) == nil {
			g.add([]any{"variables", string(name)}, tristate.UnknownValue, "var."+string(name))
		}
	}
	return g
}

func (g *gaps) add(path []any, kind tristate.GapKind, name string) {
	if g.shape.At(path) != nil {
		g.all = append(g.all, tristate.Gap{Path: path, Kind: kind, Cause: tristate.Cause{Name: name}})
	}
}

func (g *gaps) resource(e entry) {
	name := e.address
	r := g.instances[name]
	if r == nil {
		if r = g.blocks[address.StripKeys(name)]; r != nil {
			name = r.Address
		}
	}
	if r != nil && r.Deferred && strings.Contains(r.Address, "[*]") {
		g.add(e.at, tristate.AnyNumber, "the number of instances of "+name)
		g.places["the number of instances of "+name] = place{r, result.Expansion}
	}
	// The provider may have a default for an argument that a preview leaves null.
	nulls := r != nil && r.Provider != nil && !r.DefaultsKnown
	unknownParts(rawjson.Get(e.change, "after"), rawjson.Get(e.change, "after_unknown"), nulls, g.shape.At(e.values), nil, func(path result.Path) {
		cause := name
		if len(path) > 0 {
			cause = input.Attribute(path) + " of " + name
		}
		if g.add(slices.Concat(e.values, path), tristate.UnknownValue, cause); r != nil {
			g.places[cause] = place{r, path}
		}
	})
}

func unknownParts(value, unknown []byte, nulls bool, shape *jsonast.Shape, at result.Path, found func(result.Path)) {
	switch {
	case shape == nil:
	case rawjson.IsTrue(unknown) || nulls && len(at) > 0 && value != nil && rawjson.IsNull(value):
		found(at)
	case rawjson.IsArray(value):
		masks := rawjson.List(unknown)
		for i, element := range rawjson.Elements(value) {
			var mask []byte
			if i < len(masks) {
				mask = masks[i]
			}
			unknownParts(element, mask, nulls, shape.Element(), append(slices.Clip(at), i), found)
		}
	default:
		values, masks := rawjson.Split(value), rawjson.Split(unknown)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(values)), maps.Keys(masks))))) {
			unknownParts(values[name], masks[name], nulls, shape.Field(name), append(slices.Clip(at), name), found)
		}
	}
}

// within names the gaps that a check of a tool may read.
func (g *gaps) within(t *tool, shape *jsonast.Shape) (causes []string) {
	for _, gap := range g.all {
		if t.shows(gap.Path[0].(string)) && shape.At(gap.Path) != nil {
			causes = append(causes, gap.Cause.Name)
		}
	}
	return causes
}

// place puts a plan's gaps where the tool has the plan.
func (t *tool) place(all []tristate.Gap) (placed []tristate.Gap) {
	for _, gap := range all {
		if !t.shows(gap.Path[0].(string)) {
			continue
		}
		if t.planKey != "" {
			gap.Path = slices.Concat([]any{t.planKey}, gap.Path)
		}
		placed = append(placed, gap)
	}
	return placed
}

// locate points a finding at the first cause that is in a resource, and says what the causes wait for.
func (g *gaps) locate(f *result.Finding, causes []string) {
	var waits []string
	for _, cause := range slices.Backward(causes) {
		p := g.places[cause]
		if p.resource == nil {
			continue
		}
		at := p.resource.At.Locate(input.Attribute(p.path))
		var origin result.Origin
		if f.File, f.Line = at.File, at.Line; p.resource.Tracer != nil {
			origin = p.resource.Tracer.Origin(p.path)
		}
		if waits = append(waits, origin.WaitsFor...); len(origin.WaitsFor) == 0 {
			waits = append(waits, address.Join(g.unit.Component, p.resource.Address))
		}
	}
	if slices.Sort(waits); len(waits) > 0 {
		f.WaitsFor = new(result.Addresses(slices.Compact(waits)))
	}
}
