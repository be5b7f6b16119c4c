package known

import (
	"slices"
	"strconv"

	"github.com/stackgate/stackgate/engine/result"
)

// leading returns the first members of a list, as far as their positions are known.
func leading(list *result.Partial) []result.Member {
	if list.Kind != result.List || list.Unordered {
		return nil
	}
	if i := slices.IndexFunc(list.Members, repeats); i >= 0 {
		return list.Members[:i]
	}
	return list.Members
}

// asOrdered makes a list of a set. One member has no order to be unknown.
func asOrdered(set *result.Partial) *result.Partial {
	list := *set
	list.Unordered = set.Unordered && len(set.Members) > 1
	return &list
}

// memberAt is the element at a position, or any element if that is negative.
func (h *Holes) memberAt(list *result.Partial, position int, chooses *result.Partial) *result.Partial {
	if first := leading(list); position >= 0 && position < len(first) {
		return first[position].Value
	}
	options := valuesOf(withValues(list, func(m result.Member) *result.Partial { return h.instance(m).Value }).Members)
	return OneOf(Anything(chooses, chooser(list)), options...)
}

// wholeNumber is negative unless the value is a known number that can be a position.
func wholeNumber(p *result.Partial) int {
	if n, err := strconv.Atoi(string(p.Value)); err == nil {
		return n
	}
	return -1
}

func elementCall(h *Holes, args []*result.Partial) *result.Partial {
	return h.memberAt(asList(args[0]), wholeNumber(args[len(args)-1]), args[len(args)-1])
}

// slice has as many elements as were asked for, or else it fails.
func slice(h *Holes, args []*result.Partial) *result.Partial {
	if len(args) != 3 {
		return nil
	}
	list, from, to := asList(args[0]), wholeNumber(args[1]), wholeNumber(args[2])
	if from < 0 || to < from || to-from > maxCompared {
		return &result.Partial{Kind: result.List, Members: perhaps(list.Members), Unordered: list.Unordered, WaitsFor: waitsOf(chooser(list), args[1], args[2])}
	}
	part := concat()
	for i := from; i < to; i++ {
		part.Members = append(part.Members, result.Member{Value: h.memberAt(list, i, nil)})
	}
	return part
}

func one(h *Holes, args []*result.Partial) *result.Partial {
	list := asList(args[0])
	if mayBeEmpty(list) {
		return OneOf(chooser(list), null, h.memberAt(list, -1, nil))
	}
	return list.Members[slices.IndexFunc(list.Members, certain)].Value
}

func coalesceList(_ *Holes, args []*result.Partial) *result.Partial {
	var options, choosers []*result.Partial
	for _, arg := range args {
		list := asList(arg)
		if len(list.Members) > 0 {
			options = append(options, list)
		}
		if !mayBeEmpty(list) {
			break
		}
		choosers = append(choosers, chooser(list))
	}
	return OneOf(Anything(choosers...), options...)
}

// column is keys or values, of a map whose keys are not all known.
func column(part func(result.Member) *result.Partial) partialFunction {
	return func(_ *Holes, args []*result.Partial) *result.Partial {
		if args[0].Kind != result.Map {
			return nil
		}
		list := &result.Partial{Kind: result.List, Unordered: true, WaitsFor: args[0].WaitsFor}
		for _, m := range args[0].Members {
			list.Members = append(list.Members, result.Member{Value: part(m), Repeats: m.Repeats || hasRival(args[0], m)})
		}
		return asOrdered(list)
	}
}
