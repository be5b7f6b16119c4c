package tristate

import (
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/internal/pieces"
	"github.com/stackgate/stackgate/policy/internal/message"
)

// partialBuiltins know something of the result even though an operand is not
// known in full. They give a value that exists for every filling, or else none,
// and then the result is wholly unknown, as is that of any other built-in.
var partialBuiltins = map[string]func(args []Value) Value{
	ast.Equal.Name:           func(a []Value) Value { return boolean(equal(a[0], a[1])) },
	ast.NotEqual.Name:        func(a []Value) Value { return boolean(equal(a[0], a[1]).not()) },
	ast.LessThan.Name:        func(a []Value) Value { return boolean(less(a[0], a[1])) },
	ast.GreaterThan.Name:     func(a []Value) Value { return boolean(less(a[1], a[0])) },
	ast.LessThanEq.Name:      func(a []Value) Value { return boolean(less(a[1], a[0]).not()) },
	ast.GreaterThanEq.Name:   func(a []Value) Value { return boolean(less(a[0], a[1]).not()) },
	ast.Member.Name:          func(a []Value) Value { return boolean(member(a[0], a[1])) },
	ast.MemberWithKey.Name:   func(a []Value) Value { return boolean(a[2].holdsEntry(a[0], a[1])) },
	ast.IsNull.Name:          is(nullKind),
	ast.IsBoolean.Name:       is(booleanKind),
	ast.IsNumber.Name:        is(numberKind),
	ast.IsString.Name:        is(stringKind),
	ast.IsArray.Name:         is(arrayKind),
	ast.IsObject.Name:        is(objectKind),
	ast.IsSet.Name:           is(setKind),
	ast.Count.Name:           count,
	ast.Sort.Name:            sorted,
	ast.ObjectGet.Name:       objectGet,
	ast.ObjectKeys.Name:      objectKeys,
	ast.ObjectUnion.Name:     func(a []Value) Value { return union(a[0], a[1]) },
	ast.ObjectFilter.Name:    func(a []Value) Value { return pick(a[0], a[1], true) },
	ast.ObjectRemove.Name:    func(a []Value) Value { return pick(a[0], a[1], false) },
	ast.ArrayConcat.Name:     both(arrayKind),
	ast.Or.Name:              both(setKind),
	ast.And.Name:             func(a []Value) Value { return intersect(a[0], a[1], true) },
	ast.Plus.Name:            plus,
	ast.Minus.Name:           minus,
	ast.ArraySlice.Name:      slice,
	ast.ArrayReverse.Name:    reverse,
	ast.ArrayFlatten.Name:    flatten,
	ast.ObjectSubset.Name:    subset,
	ast.ObjectUnionN.Name:    unionN,
	ast.Union.Name:           fold(setKind, both(setKind)),
	ast.Intersection.Name:    fold(setKind, func(a []Value) Value { return intersect(a[0], a[1], true) }),
	ast.Sum.Name:             sum,
	ast.Max.Name:             extreme(math.Max),
	ast.Min.Name:             extreme(math.Min),
	ast.TypeNameBuiltin.Name: typeName,
	message.OrUnset.Name:     orUnset,
}

func less(a, b Value) truth {
	if a.kind() == numberKind && b.kind() == numberKind {
		aLow, aHigh := a.bounds()
		bLow, bHigh := b.bounds()
		if aHigh < bLow || aLow >= bHigh {
			return truth{possible: aHigh < bLow}
		}
	}
	if a.kind() == stringKind && b.kind() == stringKind {
		return lessText(a, b)
	}
	return perhaps(reasons(a, b))
}

func plus(args []Value) Value {
	if args[0].kind() != numberKind || args[1].kind() != numberKind {
		return Value{}
	}
	aLow, aHigh := args[0].bounds()
	bLow, bHigh := args[1].bounds()
	return between(aLow+bLow, aHigh+bHigh, reasons(args...))
}

func minus(args []Value) Value {
	if args[0].kind() != numberKind || args[1].kind() != numberKind {
		return intersect(args[0], args[1], false)
	}
	aLow, aHigh := args[0].bounds()
	bLow, bHigh := args[1].bounds()
	return between(aLow-bHigh, aHigh-bLow, reasons(args...))
}

func typeName(args []Value) Value {
	if args[0].kind() == anyKind {
		return unknown(stringKind, args[0].why)
	}
	names := [...]string{"", "null", "boolean", "number", "string", "array", "object", "set"}
	return Known(ast.StringTerm(names[args[0].kind()]))
}

func is(of kind) func([]Value) Value {
	return func(args []Value) Value {
		if args[0].kind() == anyKind {
			return boolean(perhaps(args[0].why))
		}
		return boolean(truth{possible: args[0].kind() == of})
	}
}

func count(args []Value) Value {
	if args[0].kind() == stringKind {
		return between(float64(pieces.MinLength(args[0].pieces)), math.Inf(1), args[0].why)
	}
	if !args[0].isCollection() {
		return Value{}
	}
	return args[0].size()
}

// sorted needs no work for a set, whose entries are in order as far as that is known.
func sorted(args []Value) Value {
	of := args[0].kind()
	if of != setKind && of != arrayKind {
		return Value{}
	}
	entries := slices.Collect(args[0].all)
	for i := 0; i < len(entries) && of == arrayKind; i++ {
		entries[i].order = args[0].why
	}
	return collect(arrayKind, entries)
}

func objectGet(args []Value) Value {
	object, key, fallback := args[0], args[1], args[2]
	if object.kind() != objectKind {
		return Value{}
	}
	if key.kind() != arrayKind && key.kind() != anyKind {
		return get(object, []entry{{value: key}}, fallback)
	}
	if key.isKnown() {
		return get(object, slices.Collect(key.all), fallback)
	}
	return unknown(anyKind, reasons(args...))
}

func get(v Value, path []entry, fallback Value) Value {
	if len(path) == 0 {
		return v
	}
	var choices []Value
	var w *why
	for _, e := range v.lookup(path[0].value) {
		if e.sure() {
			return get(e.value, path[1:], fallback)
		}
		choices, w = append(choices, get(e.value, path[1:], fallback)), join(w, e.maybe)
	}
	return either(append(choices, fallback), w)
}

func objectKeys(args []Value) Value {
	if args[0].kind() != objectKind {
		return Value{}
	}
	var keys []entry
	for e := range args[0].all {
		keys = append(keys, entry{value: e.key, doubt: e.doubt})
	}
	return collect(setKind, keys)
}

// union merges objects at every depth. b wins where they cannot be merged.
func union(a, b Value) Value {
	if a.kind() != objectKind || b.kind() != objectKind || !a.isKnown() && a.loose != nil || !b.isKnown() && b.loose != nil {
		return Value{}
	}
	var entries []entry
	for e := range a.all {
		if b.has(e.key) == no {
			entries = append(entries, e)
		}
	}
	for e := range b.all {
		for _, old := range a.lookup(e.key) {
			e = overlay(old, e)
		}
		entries = append(entries, e)
	}
	return collect(objectKind, entries)
}

func overlay(old, e entry) entry {
	mayMerge := func(v Value) bool { return v.kind() == objectKind || v.kind() == anyKind }
	if e.sure() && (!mayMerge(old.value) || !mayMerge(e.value)) {
		return e
	}
	merged := entry{key: e.key, doubt: doubt{maybe: perhaps(old.maybe).or(perhaps(e.maybe)).maybe}}
	if old.sure() && e.sure() {
		merged.value = union(old.value, e.value)
	}
	if !merged.value.defined() {
		merged.value = unknown(anyKind, join(join(old.maybe, e.maybe), reasons(old.value, e.value)))
	}
	return merged
}

// pick keeps or drops the fields of an object that keys lists.
func pick(object, keys Value, keep bool) Value {
	switch {
	case object.kind() != objectKind || !keys.isCollection():
		return Value{}
	case keys.kind() == arrayKind:
		return filter(object, keep, func(key Value) truth { return member(key, keys) })
	}
	return filter(object, keep, keys.has)
}

func intersect(a, b Value, keep bool) Value {
	if a.kind() != setKind || b.kind() != setKind {
		return Value{}
	}
	return filter(a, keep, b.has)
}

func filter(v Value, keep bool, listed func(key Value) truth) Value {
	var entries []entry
	for e := range v.all {
		t := listed(e.key)
		if !keep {
			t = t.not()
		}
		if t.possible {
			e.doubt, e.pending = e.unless(t.maybe), e.pending && t == yes
			entries = append(entries, e)
		}
	}
	return collect(v.kind(), entries)
}

// both puts the entries of two collections together.
func both(of kind) func([]Value) Value {
	return func(args []Value) Value {
		if args[0].kind() != of || args[1].kind() != of {
			return Value{}
		}
		return collect(of, slices.AppendSeq(slices.Collect(args[0].all), args[1].all))
	}
}
