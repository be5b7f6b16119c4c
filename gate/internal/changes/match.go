package changes

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/attrpath"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// maxPaired bounds the pairing of partly known members of one set, which is
// quadratic. Past it they are equal only if they have kept their places.
const maxPaired = 500

// matcher compares the parts of a later plan with the digests of one reviewed entry.
type matcher struct {
	digests map[string]string
	code    result.Code
}

func (m matcher) matches(p part, digest string) bool {
	var arrays []part
	return knownWhereReviewed(p.skipped, p.unknown) && sum(p.canonical(make([]byte, 0, usualSize), &arrays)) == digest &&
		!slices.ContainsFunc(arrays, func(array part) bool { return !m.sameElements(array) })
}

// knownWhereReviewed reports whether nothing has become unknown. Elements are left to sameElements.
func knownWhereReviewed(skipped, unknown *mask) bool {
	switch {
	case unknown == nil || skipped.isAll() || skipped == unknown:
		return true
	case skipped == nil || unknown.all:
		return false
	}
	for name, within := range unknown.fields {
		if !knownWhereReviewed(skipped.fields[name], within) {
			return false
		}
	}
	return true
}

// elements holds an array as it is now, and the digests of its elements at review.
type elements struct {
	matcher
	array    part
	now      [][]byte
	reviewed []string
}

// fits reports whether the element that is now at one index may be the one that was reviewed at another.
func (e elements) fits(reviewed, now int) bool {
	a := e.array
	element := part{e.now[now], a.skipped.item(reviewed), attrpath.Item(a.at, reviewed), a.unknown.item(now), append(slices.Clip(a.path), now)}
	return e.matches(element, e.reviewed[reviewed])
}

func (m matcher) sameElements(array part) bool {
	e := elements{matcher: m, array: array, now: rawjson.List(array.value)}
	for digest := m.digests[attrpath.Item(array.at, 0)]; digest != ""; digest = m.digests[attrpath.Item(array.at, len(e.reviewed))] {
		e.reviewed = append(e.reviewed, digest)
	}
	inPlace := len(e.now) == len(e.reviewed)
	for i := 0; inPlace && i < len(e.now); i++ {
		inPlace = e.fits(i, i)
	}
	return inPlace || 0 < len(e.now) && len(e.now) <= len(e.reviewed) && e.sameMembers() && (m.code == nil || !m.code.IsList(array.path))
}

// sameMembers compares as a set. Members that were wholly known keep their order among
// themselves. The others may lie anywhere now, and may have turned out equal to another.
func (e elements) sameMembers() bool {
	var partial []int
	taken, free, next := make([]bool, len(e.now)), 0, 0
	for i := range e.reviewed {
		switch skipped := e.array.skipped.item(i); {
		case skipped.isAll():
			free++
		case skipped != nil:
			partial = append(partial, i)
		default:
			for next < len(e.now) && !e.fits(i, next) {
				next++
			}
			if next == len(e.now) {
				return false
			}
			taken[next], next = true, next+1
		}
	}
	if len(partial) > maxPaired {
		return false
	}
	candidates := make([][]int, len(partial))
	for n, i := range partial {
		for j := range e.now {
			if e.fits(i, j) {
				candidates[n] = append(candidates[n], j)
			}
		}
		if candidates[n] == nil {
			return false
		}
	}
	known := len(e.reviewed) - len(partial) - free
	return len(e.now)-known-mostPairs(candidates, taken) <= free
}

// mostPairs is the size of a maximum matching, in which nothing that is taken has a part.
func mostPairs(candidates [][]int, taken []bool) (pairs int) {
	partner := slices.Repeat([]int{-1}, len(taken))
	var place func(n int, tried []bool) bool
	place = func(n int, tried []bool) bool {
		if i := slices.IndexFunc(candidates[n], func(j int) bool { return !taken[j] && partner[j] < 0 }); i >= 0 {
			partner[candidates[n][i]] = n
			return true
		}
		for _, j := range candidates[n] {
			if !tried[j] {
				if tried[j] = true; place(partner[j], tried) {
					partner[j] = n
					return true
				}
			}
		}
		return false
	}
	for n := range candidates {
		if place(n, slices.Clone(taken)) {
			pairs++
		}
	}
	return pairs
}
