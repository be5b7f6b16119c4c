package input

import (
	"math"
	"regexp"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// starOrKey matches a quoted key too, so that a star in one is passed over.
var starOrKey = regexp.MustCompile(`\*|"(?:[^"\\]|\\.)*"`)

// knownTexts splits an address at the stars of its unknown keys. It returns nil if it has none.
func knownTexts(address string) (texts []string) {
	if !strings.Contains(address, "[*]") {
		return nil
	}
	from := 0
	for _, match := range starOrKey.FindAllStringIndex(address, -1) {
		if address[match[0]] == '*' {
			texts, from = append(texts, address[from:match[0]]), match[1]
		}
	}
	if texts == nil {
		return nil
	}
	return append(texts, address[from:])
}

// lastUnknownKey returns where that ends in an address, or 0 if there is none.
func lastUnknownKey(address string) int {
	if texts := knownTexts(address); texts != nil {
		return len(address) - len(texts[len(texts)-1])
	}
	return 0
}

// anyNumber reports whether a resource stands for none, one or many.
func anyNumber(r *result.Resource) bool {
	return r.IndexUnknown || knownTexts(r.Address) != nil || r.Context != nil && knownTexts(r.Context.Component) != nil
}

// keys adds the unknown keys of a field that holds an address.
func (g *gaps) keys(at []any, shape *jsonast.Shape, field, address, owner string) {
	if texts := knownTexts(address); texts != nil && shape.Field(field) != nil {
		g.add(below(at, field), tristate.Holes, "the key in the "+field, owner).Texts = texts
	}
}

func (g *gaps) context(at []any, c *result.Context, shape *jsonast.Shape) {
	if c != nil && knownTexts(c.Component) != nil {
		g.keys(below(at, "context"), shape.Field("context"), "component", c.Component, "")
	}
}

// changes bounds the counts that a deferred resource, or one that may be replaced, leaves open.
func (g *gaps) changes(d *result.Deployment, in result.DeploymentInput, shape *jsonast.Shape) {
	counts := func(c result.Changes) []int {
		return []int{c.Add, c.Change, c.Remove, c.Import, c.Move, c.Forget, c.Total}
	}
	names := []string{"add", "change", "remove", "import", "move", "forget", "total"}
	bounds := make([]tristate.Gap, len(names))
	for i, n := range counts(in.Changes) {
		bounds[i] = tristate.Gap{Path: []any{"changes", names[i]}, Kind: tristate.Bounded, Low: float64(n), High: float64(n)}
	}
	var open expansions
	for _, r := range in.Resources {
		if !r.Deferred && !r.MayReplace {
			continue
		}
		planned, cause, instances := *r, "the action of ", 1.0
		planned.Deferred = false
		most, least := planned.Changes(), result.Changes{Total: 1}
		if anyNumber(r) {
			cause, instances, open = "the number of instances of ", math.Inf(1), append(open, r)
		}
		// The state may hold instances that an unknown count or for_each no longer has.
		if r.MayReplace || r.Action != result.Create || anyNumber(r) && !d.Stateless {
			most.Add, most.Change, most.Remove, most.Total = 1, 1, 1, most.Total+2
		}
		if r.Deferred && (anyNumber(r) || r.Action != result.Create) {
			least.Total = 0
		}
		counted, lows, highs := counts(r.Changes()), counts(least), counts(most)
		for i := range bounds {
			b := &bounds[i]
			b.Low, b.High = b.Low+float64(lows[i]-counted[i]), b.High-float64(counted[i])
			if highs[i] > 0 {
				b.High += float64(highs[i]) * instances
			}
			if b.Cause.Name == "" && b.Low != b.High {
				b.Cause.Name = cause + r.Address
			}
		}
	}
	for i, b := range bounds {
		if b.Low != b.High && shape.Field(names[i]) != nil {
			b.Origin = open
			*g = append(*g, b)
		}
	}
}
