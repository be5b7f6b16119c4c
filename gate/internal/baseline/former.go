package baseline

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// tagAttributes are where the clouds keep tags, which they change in place.
var tagAttributes = []string{"tags", "tags_all", "labels", "effective_labels", "terraform_labels"}

// apartFromTags is the graph of what the change touches beside tags, or nil if it changes no resource's tags alone.
// Without state only a provider knows what replaces a resource, so no other change counts as a plain update.
func (g *graph) apartFromTags(p pair) *graph {
	lenient := *p.sameness
	lenient.ignored = tagAttributes
	for _, m := range g.byHead {
		if p.stateless && p.excuses() && m.touched && !g.sameValues(m.now, m.old) && lenient.sameValues(m.now, m.old) {
			p.sameness = &lenient
			return newGraph(p)
		}
	}
	return nil
}

// setFormer gives an inferred update its former self, if the graph leaves it untouched.
func (g *graph) setFormer(r, old *result.Resource) {
	if g != nil && r.Action == result.Update && !g.byHead[instanceOf(r)].touched {
		r.Former = priorOf(r, old)
		r.Former.After = r.Before
	}
}

// compared is what sameValues compares of an object.
func (s *sameness) compared(object result.Object) result.Object {
	if s.ignored == nil {
		return object
	}
	return rawjson.Without(object, func(name string) bool { return slices.Contains(s.ignored, name) })
}
