package eval

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
)

// followed keeps what following one element of a collection has shown of all of them, outside any
// repeated block. Without it, the sources of a for_each map would cost the square of its size.
type followed struct {
	literals map[hcl.Expression]*members
	loops    map[hcl.Expression]*loop
	placed   map[hcl.Expression]*Placed
	values   map[hcl.Expression]*evaluated
}

// recall works something out once for an expression, unless the frame binds a name that it may depend on.
func recall[T any](f *Frame, known *map[hcl.Expression]*T, expr hcl.Expression, work func() (answer *T, keep bool)) *T {
	if answer := (*known)[expr]; answer != nil && len(f.bound) == 0 {
		return answer
	}
	answer, keep := work()
	if keep && len(f.bound) == 0 {
		if *known == nil {
			*known = map[hcl.Expression]*T{}
		}
		(*known)[expr] = answer
	}
	return answer
}

// manyElements is the size from which a collection is worth keeping.
const manyElements = 16

type evaluated struct {
	value cty.Value
	diags hcl.Diagnostics
}

// evaluateOnce is Evaluate, for an expression that may be a large collection.
func (f *Frame) evaluateOnce(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	got := recall(f, &f.followed.values, expr, func() (*evaluated, bool) {
		v, diags := f.Evaluate(expr)
		return &evaluated{v, diags}, Iterable(withoutMarks(v)) && withoutMarks(v).LengthInt() >= manyElements
	})
	return got.value, got.diags
}

// placeOnce is in.Place, for what gives a variable of this frame its value.
func (f *Frame) placeOnce(in *Frame, expr hcl.Expression) *Placed {
	return recall(f, &f.followed.placed, expr, func() (*Placed, bool) { return in.Place(expr), true })
}

// members are the elements of a list or an object that is written out.
type members struct {
	isList, isObject bool
	items            []hcl.Expression
	pairs            []hcl.KeyValuePair
	// byKey has the places of the pairs, last first. Those whose keys are not known are under AnyStep.
	byKey map[string][]int
}

func (f *Frame) membersOf(expr hcl.Expression) *members {
	return recall(f, &f.followed.literals, expr, func() (*members, bool) {
		items, notList := hcl.ExprList(expr)
		pairs, notMap := hcl.ExprMap(expr)
		m := &members{!notList.HasErrors(), !notMap.HasErrors(), items, pairs, make(map[string][]int, len(pairs))}
		for i, pair := range slices.Backward(pairs) {
			key := f.step(pair.Key)
			m.byKey[key] = append(m.byKey[key], i)
		}
		return m, len(items)+len(pairs) >= manyElements
	})
}

func (f *Frame) literalSource(expr hcl.Expression, path []string) *result.Source {
	switch e := expr.(type) {
	case *hclsyntax.TemplateJoinExpr:
		return f.madeOf(e.Tuple)
	case *hclsyntax.TemplateExpr:
		if isShape(path) {
			return nil
		}
		return f.whole(e, f.madeOf(e.Parts...), true)
	case *hclsyntax.BinaryOpExpr:
		return f.whole(e, f.madeOf(e.LHS, e.RHS), true)
	case *hclsyntax.UnaryOpExpr:
		return f.whole(e, f.madeOf(e.Val), true)
	}
	m, some := f.membersOf(expr), len(path) == 0 || path[0] == AnyStep
	var parts []*result.Source
	if some {
		parts = f.everyMember(m, tail(path))
	} else if sure := m.at(path[0]); sure != nil {
		return f.Source(sure, path[1:])
	} else {
		parts = f.possibleMembers(m, path)
	}
	switch {
	case isShape(path):
	case m.isObject && !some && len(parts) == 0:
		return f.lacking(result.InObject, expr.Range(), path)
	case m.isObject && len(tail(path)) == 0:
		parts = append(parts, f.lacking(result.InObject, expr.Range(), nil))
	case !m.isList && !m.isObject && len(path) > 0:
		return Made(f.whole(expr, nil, true))
	}
	return f.whole(expr, Made(parts...), len(path) == 0)
}

// at is the member that a step leads to. It is nil if there is none, or a later key that is not known may replace it.
func (m *members) at(step string) hcl.Expression {
	if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(m.items) && strconv.Itoa(i) == step {
		return m.items[i]
	}
	if named, unknown := m.byKey[step], m.byKey[AnyStep]; named != nil && (unknown == nil || unknown[0] < named[0]) {
		return m.pairs[named[0]].Value
	}
	return nil
}

func (f *Frame) everyMember(m *members, path []string) (parts []*result.Source) {
	for _, item := range m.items {
		parts = append(parts, f.Source(item, path))
	}
	for _, pair := range slices.Backward(m.pairs) {
		parts = append(parts, f.Source(pair.Value, path), Made(f.Source(pair.Key, nil)))
	}
	return parts
}

func (f *Frame) possibleMembers(m *members, path []string) (parts []*result.Source) {
	for _, i := range m.byKey[AnyStep] {
		parts = append(parts, f.Source(m.pairs[i].Value, path[1:]), Made(f.Source(m.pairs[i].Key, nil)))
	}
	for _, i := range m.byKey[path[0]] {
		parts = append(parts, f.Source(m.pairs[i].Value, path[1:]))
	}
	return parts
}

// maxFollowed bounds the rounds of a loop that are followed for each element that is asked about.
const maxFollowed = 2_000

// loop is the rounds of a for expression.
type loop struct {
	// made has the rounds that may make an element, and anyOne stands for them all.
	made   []round
	anyOne round
	// byName has the round of each element, up to the first round of which that is not known.
	byName map[string]round
	// dropped is what decides that the other rounds make nothing.
	dropped func() *result.Source
}

type round struct {
	*Frame
	// choosers decide whether it makes an element, and which.
	choosers []hclsyntax.Expression
}

func (f *Frame) loopOf(e *hclsyntax.ForExpr) (l *loop, large bool) {
	collection := f.Place(e.CollExpr)
	choosers := slices.Clip(slices.DeleteFunc([]hclsyntax.Expression{e.CondExpr, e.KeyExpr}, func(e hclsyntax.Expression) bool { return e == nil }))
	enter := func(key, value cty.Value, step string) round {
		k, v := fixed(key, nil), fixed(value, nil)
		v.source = func(inner []string) *result.Source { return collection.Source(into(step, inner)) }
		if step == AnyStep {
			k.source = v.source
		}
		return round{f.with(e.KeyVar, k).with(e.ValVar, v), choosers}
	}
	var dropped []round
	l = &loop{anyOne: enter(cty.DynamicVal, cty.DynamicVal, AnyStep), byName: map[string]round{}, dropped: func() *result.Source { return nil }}
	all := withoutMarks(f.Value(e.CollExpr))
	if !Iterable(all) || all.LengthInt() > maxFollowed && len(f.bound) > 0 {
		l.made = []round{l.anyOne}
		return l, false
	}
	sure := !e.Group
	for key, value := range all.Elements() {
		r, kept, name := enter(key, value, elementStep(all, key)), "true", strconv.Itoa(len(l.made))
		if e.CondExpr != nil {
			kept = r.step(e.CondExpr)
		}
		if kept == "false" {
			dropped = append(dropped, r)
			continue
		}
		if e.KeyExpr != nil {
			name = r.step(e.KeyExpr)
		}
		_, repeated := l.byName[name]
		if sure = sure && kept != AnyStep && name != AnyStep && !repeated; sure {
			l.byName[name] = r
		}
		l.made = append(l.made, r)
	}
	l.dropped = func() *result.Source {
		conditions := make([]*result.Source, len(dropped))
		for i, r := range dropped {
			conditions[i] = r.Source(e.CondExpr, nil)
		}
		source := Made(conditions...)
		l.dropped = func() *result.Source { return source }
		return source
	}
	return l, all.LengthInt() >= manyElements
}

func (f *Frame) loopSource(e *hclsyntax.ForExpr, path []string) *result.Source {
	l := recall(f, &f.followed.loops, e, func() (*loop, bool) { return f.loopOf(e) })
	possible := l.made
	if len(path) > 0 && path[0] != AnyStep {
		if r, made := l.byName[path[0]]; made {
			return chosen(r.Source(e.ValExpr, path[1:]), r.madeOf(r.choosers...))
		}
		if possible = l.made[len(l.byName):]; len(possible) > maxFollowed {
			possible = []round{l.anyOne}
		}
	}
	parts := []*result.Source{l.dropped()}
	for _, r := range possible {
		if e.Group {
			parts = append(parts, r.madeOf(append(r.choosers, e.ValExpr)...))
		} else {
			parts = append(parts, r.Source(e.ValExpr, tail(path)), r.madeOf(r.choosers...))
		}
	}
	return Made(parts...)
}
