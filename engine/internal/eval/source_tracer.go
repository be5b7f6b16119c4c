package eval

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/known"
	"github.com/stackgate/stackgate/engine/result"
)

// Written implements result.SourceTracer.
func (t *tracer) Written(argument string) json.RawMessage {
	t.mu.Lock()
	defer t.mu.Unlock()
	return known.Sketch(t.knowledge.Partial(t.argument(argument)))
}

func (t *tracer) argument(name string) cty.Value {
	t.knowledge.steps = 0
	return t.knowledge.argument(t.frame(), t.block, name, nil)
}

// Source implements result.SourceTracer.
func (t *tracer) Source(path result.Path) *result.Source {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(path) == 0 {
		return t.wholeSource()
	}
	steps, sure := t.writtenPath(path)
	source := t.frame().blockSource(t.block, steps, nil)
	if source != nil && source.Written != nil && (!sure || !t.canAdd(source.Written, steps)) {
		return Made(source)
	}
	return source
}

func (t *tracer) wholeSource() *result.Source {
	parts, name, block := []*result.Source{t.frame().blockSource(t.block, nil, t.meta())}, t.name, t.block
	for s := t.module; s != nil; s = s.Parent {
		parts = append(parts, memo(s.sources, name+" instances", nil, func() *result.Source { return s.Frame().repetitionSource(block) }))
		if s.Parent != nil {
			name, block = "module."+s.Tree.Call.Name, s.Tree.Call.Block
		} else if instances := s.unit.Link.Instances; instances != nil {
			parts = append(parts, instances())
		}
	}
	return Made(parts...)
}

// writtenPath finds what is written for a planned path. A set is planned in an order of its
// own, so an element goes by its values. It is not sure that an edit there would change the plan.
func (t *tracer) writtenPath(path result.Path) (steps []string, sure bool) {
	name, rest := cut(path)
	if name == "tags_all" {
		name = "tags"
	}
	planned, written := cty.DynamicVal, cty.DynamicVal
	if t.change != nil && len(rest) > 0 {
		planned, written = member(t.change.Value(), name), known.Blank(t.argument(name))
	}
	steps, sure = []string{name}, !slices.Contains(t.meta(), name) && (t.change == nil || t.change.Before == nil || !ignores(t.block, name))
	for _, step := range rest {
		key, isKey := step.(string)
		if index, _ := step.(int); !isKey {
			key = strconv.Itoa(index)
		}
		planned = member(planned, key)
		if written = withoutMarks(written); !isKey && Iterable(written) && !Keyed(written) && written.LengthInt() > 0 {
			elements := written.AsValueSlice()
			position, _ := step.(int)
			if position >= len(elements) || !mayBecome(elements[position], planned) {
				position = slices.IndexFunc(elements, func(element cty.Value) bool { return mayBecome(element, planned) })
			}
			if position < 0 && len(elements) > 1 || written.Type().IsSetType() {
				return append(steps, AnyStep), false
			}
			key = strconv.Itoa(max(position, 0))
		}
		steps, written = append(steps, key), member(written, key)
	}
	return steps, sure
}

// member is unknown where there is none.
func member(v cty.Value, key string) cty.Value {
	inner, diags := hcl.Index(v, cty.StringVal(key), nil)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return inner
}

// mayBecome reports whether a provider may have planned one value from the other.
func mayBecome(written, planned cty.Value) bool {
	written, planned = withoutMarks(written), withoutMarks(planned)
	if text, isText := Text(written); isText {
		other, known := Text(planned)
		return !planned.IsKnown() || known && strings.EqualFold(text, other)
	}
	if !Iterable(written) || !Iterable(planned) {
		return true
	}
	for key, element := range written.Elements() {
		if Keyed(written) && !mayBecome(element, member(planned, key.AsString())) ||
			!Keyed(written) && !Keyed(planned) && !slices.ContainsFunc(planned.AsValueSlice(), func(p cty.Value) bool { return mayBecome(element, p) }) {
			return false
		}
	}
	return true
}

// canAdd reports whether it is clear how to write what a block leaves out: as an
// argument, inside the first block of a type, or as a key of an argument that is a map.
func (t *tracer) canAdd(site *result.Site, steps []string) bool {
	if site.Kind != result.InBlock {
		return true
	}
	missing := site.Missing
	for len(missing) > 2 && missing[1] == "0" {
		missing = missing[2:]
	}
	if len(missing) != 2 {
		return len(missing) == 1
	}
	ty := cty.NilType
	if t.change != nil && t.module.unit.ResourceType != nil {
		ty = t.module.unit.ResourceType(t.change.Provider, t.change.Path.Last().Type)
	}
	for _, step := range steps[:len(steps)-1] {
		ty = known.TypeWithin(ty, step)
	}
	return ty != cty.NilType && ty.IsMapType() || missing[0] == "tags"
}
