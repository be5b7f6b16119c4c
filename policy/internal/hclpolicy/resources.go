package hclpolicy

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
)

// match is how a resource compares with what is wanted.
type match uint8

const (
	differs match = iota
	inDoubt
	matches
)

// wanted is one attribute of getresources' filter.
type wanted struct {
	attribute string
	value     cty.Value
	// identified is the resource whose id or arn the value is, if any.
	identified *result.Resource
	// referred is the one resource that an unknown value points at, if there is one.
	referred *result.Resource
}

func (e *evaluator) want(attribute string, value cty.Value) wanted {
	w := wanted{attribute: attribute, value: value}
	h := exactly(value)
	if w.identified = h.identifies(); w.identified == nil && h != nil && len(h.path) == 1 && h.owner.resource != nil && isWholeIdentifier(value) {
		if targets := e.scope.targets[link{h.owner.resource, h.path[0].(string)}]; len(targets) == 1 {
			w.referred = targets[0]
		}
	}
	return w
}

// identifyKnown lets a known id of the subject rule out the resources whose unknown value points at another.
func (e *evaluator) identifyKnown(w *wanted, x *index) {
	if !isText(w.value) || len(x.pendingByType) == 0 {
		return
	}
	e.read |= readSubject
	for _, name := range []string{"id", "arn"} {
		if own := e.subject.attrs; e.subject.resource != nil && own != nil {
			if id, ok := own.attribute(name, e.mode); ok && equal(id, w.value) == cty.True {
				w.identified = e.subject.resource
			}
		}
	}
}

// isWholeIdentifier is false for a text that is made from an id or arn and more.
func isWholeIdentifier(v cty.Value) bool {
	h := exactly(v)
	if h == nil {
		return true
	}
	text := h.partial.Pieces
	// Of IAM's ARNs more is known than their start.
	return len(text) == 1 || text[0].Text == "arn:" && (len(text) == 2 || text[2].Text == ":iam::")
}

// targetsOf lists the resources that an attribute points at. A new id or arn points at its own.
func (s *scope) targetsOf(m *member, attribute string, value cty.Value) []*result.Resource {
	if own := exactly(value).identifies(); own != nil {
		return []*result.Resource{own}
	}
	return s.targets[link{m.resource, attribute}]
}

// compare also returns a value that has the marks of what a doubt rests on.
func (e *evaluator) compare(m *member, w wanted) (match, cty.Value) {
	got, found := m.attrs.attribute(w.attribute, e.mode)
	if !found {
		got = null
	}
	same := equal(got, w.value)
	if bare, _ := same.Unmark(); bare == cty.True {
		return matches, same
	} else if bare == cty.False {
		return differs, same
	}
	if w.referred != nil && isIdentifier(w.attribute) && m.resource != nil && m.resource.Type == w.referred.Type {
		if m.resource == w.referred {
			return matches, same
		}
		return differs, same
	}
	// A value that could be anything leaves every resource in doubt, so this one is no cause of it.
	if w.identified == nil && !w.value.IsKnown() {
		return inDoubt, w.value
	}
	return w.byReference(got, e.scope.targetsOf(m, w.attribute, got)), same
}

// byReference compares the id or arn of a resource with a value that points at the targets.
func (w wanted) byReference(got cty.Value, targets []*result.Resource) match {
	r := w.identified
	switch {
	case r == nil || len(targets) == 0:
		return inDoubt
	case len(targets) == 1 && targets[0] == r && !w.value.IsKnown() && isWholeIdentifier(got):
		return matches
	case r.ReferrersUnknown || slices.Contains(targets, r):
		return inDoubt
	}
	// A resource of another type may hand the value on.
	handsOn := func(t *result.Resource) bool {
		return t.Type != r.Type && (w.value.IsKnown() || slices.ContainsFunc(r.Referrers, func(from result.Referrer) bool { return from.Of == t }))
	}
	if slices.ContainsFunc(targets, handsOn) {
		return inDoubt
	}
	return differs
}

type indexKey struct {
	name string
	mode mode
}

// index sorts the members of a group, as positions, by one attribute.
type index struct {
	all, absent []int
	byValue     map[string][]int
	byTarget    map[*result.Resource][]int
	// pending have no known primitive value. Those that point at resources are in pendingByType instead.
	pending       []int
	pendingByType map[string][]int
	// unlinked are not null, and point at no resource.
	unlinked []int
}

// valueKey is the same for two known primitives that are equal.
func valueKey(v cty.Value) (string, bool) {
	switch v, _ = v.Unmark(); {
	case !v.IsKnown():
		return "", false
	case v.IsNull():
		return "", true
	case v.Type() == cty.String:
		return `"` + v.AsString(), true
	case v.Type() == cty.Number:
		return v.AsBigFloat().Text('g', 10), true
	case v.Type() == cty.Bool:
		return v.GoString(), true
	}
	return "", false
}

func (e *evaluator) index(g *group, attribute string) *index {
	key := indexKey{attribute, e.mode}
	if g.indexes[key] != nil {
		return g.indexes[key]
	}
	x := &index{byValue: map[string][]int{}, byTarget: map[*result.Resource][]int{}, pendingByType: map[string][]int{}}
	for i, m := range g.members {
		value, found := m.attrs.attribute(attribute, e.mode)
		if x.all = append(x.all, i); !found {
			x.absent, value = append(x.absent, i), null
		}
		targets := e.scope.targetsOf(m, attribute, value)
		text, known := valueKey(value)
		if known {
			x.byValue[text] = append(x.byValue[text], i)
		} else if len(targets) == 0 {
			x.pending = append(x.pending, i)
		}
		if len(targets) == 0 && !value.IsNull() {
			x.unlinked = append(x.unlinked, i)
		}
		for _, t := range targets {
			if x.byTarget[t] = append(x.byTarget[t], i); !known {
				x.pendingByType[t.Type] = append(x.pendingByType[t.Type], i)
			}
		}
	}
	g.indexes[key] = x
	return x
}

// candidates holds every position that compare may not rule out. Some may repeat.
func (e *evaluator) candidates(g *group, w *wanted) (lists [][]int) {
	x := e.index(g, w.attribute)
	e.identifyKnown(w, x)
	r := w.identified
	text, known := valueKey(w.value)
	switch {
	case known:
		lists = [][]int{x.byValue[text], x.pending, x.byTarget[r]}
		for _, targetType := range slices.Sorted(maps.Keys(x.pendingByType)) {
			if r == nil || r.ReferrersUnknown || targetType != r.Type {
				lists = append(lists, x.pendingByType[targetType])
			}
		}
	case r != nil && !r.ReferrersUnknown:
		lists = [][]int{x.byTarget[r], x.unlinked}
		for _, from := range r.Referrers {
			lists = append(lists, x.byTarget[from.Of])
		}
	case w.referred != nil && isIdentifier(w.attribute) && len(x.byTarget[w.referred]) > 0:
		lists = [][]int{x.byTarget[w.referred]}
	default:
		lists = [][]int{x.all}
	}
	return lists
}

func count(lists [][]int) (n int) {
	for _, list := range lists {
		n += len(list)
	}
	return n
}

// open returns the group of a type, or an unknown if it cannot be told.
func (e *evaluator) open(resourceType string) (*group, cty.Value) {
	if e.scope.incomplete() {
		return nil, unknownNamed("the plan of a unit that failed")
	}
	g := e.scope.group(resourceType)
	if g.changed {
		e.read |= readChanged
	}
	return g, cty.NilVal
}

func (m *member) instances() cty.Value {
	return cty.DynamicVal.Mark(&hole{owner: m.attrs.owner, path: result.Expansion, name: "the number of instances"})
}

// resources is getresources. The list is unknown if any resource may or may not be in it.
func (e *evaluator) resources(resourceType string, filter map[string]cty.Value) cty.Value {
	g, unknown := e.open(resourceType)
	if g == nil {
		return unknown
	}
	var wants []wanted
	var lists [][]int
	for i, name := range slices.Sorted(maps.Keys(filter)) {
		wants = append(wants, e.want(name, filter[name]))
		if some := e.candidates(g, &wants[i]); i == 0 || count(some) < count(lists) {
			lists = some
		}
	}
	if len(filter) == 0 {
		lists = [][]int{e.index(g, "").all}
	}
	// Many subjects may ask the same of many resources.
	const long = 16
	if count(lists) < long || slices.ContainsFunc(wants, func(w wanted) bool { return w.identified != nil || !w.value.IsWhollyKnown() }) {
		return e.list(g, lists, wants)
	}
	key := indexKey{cty.ObjectVal(filter).GoString(), e.mode}
	if !isSet(g.lists[key]) {
		g.lists[key] = e.list(g, lists, wants)
	}
	return g.lists[key]
}

func (e *evaluator) list(g *group, candidates [][]int, wants []wanted) cty.Value {
	var found []int
	for _, list := range candidates {
		for _, i := range list {
			switch verdict, why := e.compareAll(g.members[i], wants); {
			case verdict == differs:
			case verdict == inDoubt:
				return unknownFrom(why)
			case g.members[i].anyNumber():
				return g.members[i].instances()
			default:
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	found = slices.Compact(found)
	values := make([]cty.Value, len(found))
	for n, i := range found {
		values[n] = g.members[i].attrs.value(e.mode)
	}
	return cty.TupleVal(values)
}

func (e *evaluator) compareAll(m *member, wants []wanted) (verdict match, why cty.Value) {
	verdict = matches
	for _, w := range wants {
		if one, reason := e.compare(m, w); one < verdict {
			verdict, why = one, reason
		}
	}
	return verdict, why
}
