package tristate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
)

// index finds those of many values that may equal another, by how they begin or end.
type index struct {
	starts, ends prefixes
	// byOutline lists the texts whose holes are fixed. Only two with one outline can surely be equal.
	byOutline map[outline][]int
}

// outline is a text's first hole, and what is known at its ends.
type outline struct {
	hole       *result.Hole
	start, end string
}

// prefixes lists values by what is known of their beginning.
type prefixes struct {
	byText map[string][]int
	// sorted has the keys of byText, and lengths their lengths from the longest down.
	sorted  []string
	lengths []int
}

func newIndex(n int, value func(int) Value) *index {
	x := &index{byOutline: map[outline][]int{}}
	x.starts.byText, x.ends.byText = map[string][]int{}, map[string][]int{}
	for i := range n {
		v := value(i)
		start, end := affixes(v)
		x.starts.byText[start], x.ends.byText[end] = append(x.starts.byText[start], i), append(x.ends.byText[end], i)
		if o := (outline{firstHole(v), start, end}); o.hole != nil {
			x.byOutline[o] = append(x.byOutline[o], i)
		}
	}
	for _, p := range []*prefixes{&x.starts, &x.ends} {
		p.sorted = slices.Sorted(maps.Keys(p.byText))
		for _, text := range p.sorted {
			p.lengths = append(p.lengths, len(text))
		}
		slices.Sort(p.lengths)
		p.lengths = slices.Compact(p.lengths)
		slices.Reverse(p.lengths)
	}
	return x
}

// affixes gives a value's known start, and its known end backwards. Those of a wholly known one end in a zero byte.
func affixes(v Value) (start, end string) {
	text, isString := v.knownString()
	switch {
	case isString:
		return text + "\x00", backwards(text) + "\x00"
	case v.isKnown():
		start = "\x01" + strconv.Itoa(v.term.Hash()) + "\x00"
		return start, start
	}
	return pieces.Start(v.pieces), backwards(pieces.End(v.pieces))
}

func backwards(s string) string {
	b := []byte(s)
	slices.Reverse(b)
	return string(b)
}

func firstHole(v Value) *result.Hole {
	for i := 0; !v.isKnown() && v.fixed && i < len(v.pieces); i++ {
		if v.pieces[i].Hole != nil {
			return v.pieces[i].Hole
		}
	}
	return nil
}

// find visits the positions of the values that may equal v, first those that can surely do so.
// If they are too many, it says that with the last that it visits.
func (x *index) find(v Value, visit func(i int, tooMany bool) bool) {
	start, end := affixes(v)
	groups, n := x.starts.near(start, v.isKnown())
	if byEnd, fewer := x.ends.near(end, v.isKnown()); fewer < n {
		groups = byEnd
	}
	visited := 0
	for _, group := range append([][]int{x.byOutline[outline{firstHole(v), start, end}]}, groups...) {
		for _, i := range group {
			if visited++; !visit(i, visited > maxCompared) || visited > maxCompared {
				return
			}
		}
	}
}

// near gives the values whose known beginning agrees with a text, and their number. It stops once they are too many.
func (p *prefixes) near(text string, whole bool) (groups [][]int, n int) {
	add := func(key string) {
		if group := p.byText[key]; group != nil {
			groups, n = append(groups, group), n+len(group)
		}
	}
	for _, length := range p.lengths {
		if length < len(text) || length == len(text) && whole {
			add(text[:length])
		}
	}
	i, _ := slices.BinarySearch(p.sorted, text)
	for ; !whole && n <= maxCompared && i < len(p.sorted) && strings.HasPrefix(p.sorted[i], text); i++ {
		add(p.sorted[i])
	}
	return groups, n
}
