package known

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// asString converts a number or a bool, as Terraform does for an argument.
func asString(p *result.Partial) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		if p.Kind == result.Primitive && !isNull(p) {
			return asKey(p)
		}
		return p
	})
}

// stringsOf takes a value for a list of strings. A provider may drop a null, or take it for an empty string.
func stringsOf(p *result.Partial) *result.Partial {
	list := withValues(asList(p), func(m result.Member) *result.Partial { return asString(orDefault(m.Value, "")) })
	for i, m := range asList(p).Members {
		if isNull(m.Value) || slices.ContainsFunc(m.Value.Options, isNull) {
			list.Members[i].Repeats, list.WaitsFor = true, waitsOf(chooser(list), m.Value)
		}
	}
	return list
}

// sorted puts a list of strings in order, if they are all known.
func sorted(list *result.Partial, backwards bool) *result.Partial {
	ordered := *list
	ordered.Members = slices.Clone(list.Members)
	if ordered.Unordered = slices.ContainsFunc(list.Members, func(m result.Member) bool {
		_, isString := stringOf(m.Value)
		return m.Repeats || !isString
	}); ordered.Unordered {
		ordered.WaitsFor = waitsOf(list)
		return &ordered
	}
	slices.SortFunc(ordered.Members, func(a, b result.Member) int {
		x, _ := stringOf(a.Value)
		y, _ := stringOf(b.Value)
		return strings.Compare(x, y)
	})
	if backwards {
		slices.Reverse(ordered.Members)
	}
	return &ordered
}

// distinct drops the members that certainly repeat an earlier one.
func distinct(list *result.Partial) *result.Partial {
	var h Holes
	rest, seen := *list, map[string]bool{}
	rest.Members = slices.DeleteFunc(slices.Clone(list.Members), func(m result.Member) bool {
		if m.Repeats || m.Value.Kind != result.Primitive && m.Value.Kind != result.Text {
			return false
		}
		key := string(m.Value.Value) + h.marked(m.Value.Pieces)
		defer func() { seen[key] = true }()
		return seen[key]
	})
	return &rest
}

// concat joins lists.
func concat(lists ...*result.Partial) *result.Partial {
	all := &result.Partial{Kind: result.List}
	for _, p := range lists {
		list := asList(p)
		all.Members, all.Unordered = append(all.Members, list.Members...), all.Unordered || list.Unordered && len(list.Members) > 1
		all.WaitsFor = waitsOf(chooser(all), chooser(list))
	}
	return all
}

// mayBeEmpty reports whether a collection has no certain member.
func mayBeEmpty(p *result.Partial) bool { return !slices.ContainsFunc(p.Members, certain) }

// oneOrMany writes a list of one as that one. With merges set, equal members count once.
func oneOrMany(list *result.Partial, merges bool) *result.Partial {
	sure := slices.DeleteFunc(slices.Clone(list.Members), repeats)
	switch {
	case len(list.Members) == 0:
		return list
	case len(list.Members) == 1 && len(sure) == 1:
		return sure[0].Value
	case len(sure) == 0:
		return OneOf(chooser(list), append(valuesOf(list.Members), list)...)
	case len(sure) > 1 && !merges || anyTwoDiffer(valuesOf(sure[:min(len(sure), maxCompared)])):
		return list
	}
	// If they are all one, any of them says what that is.
	best := max(0, slices.IndexFunc(sure, func(m result.Member) bool { return m.Value.Kind == result.Primitive }))
	if sure[best].Value.Kind == result.Anything {
		return OneOf(Anything(list), asKey(sure[best].Value), list)
	}
	return OneOf(Anything(list), sure[best].Value, list)
}

func anyTwoDiffer(values []*result.Partial) bool {
	for i, p := range values {
		if slices.ContainsFunc(values[:i], func(other *result.Partial) bool { return differ(p, other) }) {
			return true
		}
	}
	return false
}

// group is the members of a list that a provider gathers under one key.
type group struct {
	key     *result.Partial
	members []result.Member
	// doubtful is set when members may belong to it or to another.
	doubtful bool
}

// groupBy gathers a list's members by a string. The groups are in the order of their keys, as far as those are known.
func groupBy(list *result.Partial, key func(*result.Partial) *result.Partial) []*group {
	var groups []*group
	for _, m := range list.Members {
		k := asKey(key(m.Value))
		i := slices.IndexFunc(groups, func(g *group) bool { return same(g.key, k) })
		if i < 0 {
			i, groups = len(groups), append(groups, &group{key: k})
		}
		groups[i].members = append(groups[i].members, m)
	}
	// Where two keys may turn out equal, each group may have the other's members too.
	own := make([][]result.Member, len(groups))
	for i, g := range groups {
		own[i] = slices.Clone(g.members)
	}
	for i, g := range groups {
		for j, other := range groups {
			if i != j && !differ(g.key, other.key) {
				g.members, g.doubtful = append(g.members, perhaps(own[j])...), true
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		x, _ := stringOf(a.key)
		y, _ := stringOf(b.key)
		return strings.Compare(x, y)
	})
	return groups
}

func (g *group) optional() bool { return !slices.ContainsFunc(g.members, certain) }

// gather joins a list that each of the group's members has.
func (g *group) gather(list func(*result.Partial) *result.Partial) *result.Partial {
	lists := make([]*result.Partial, len(g.members))
	for i, m := range g.members {
		if lists[i] = list(m.Value); m.Repeats {
			lists[i] = &result.Partial{Kind: result.List, Members: perhaps(lists[i].Members), WaitsFor: lists[i].WaitsFor}
		}
	}
	all := concat(lists...)
	// Blocks are a set, in an order that comes from their hashes.
	all.Unordered = all.Unordered || len(lists) > 1
	return all
}
