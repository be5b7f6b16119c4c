package native

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
	"github.com/stackgate/stackgate/policy/internal/reads"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// speller checks the resource types and attributes that policies name against
// providers' schemas. A name with a near neighbour is an error. One without may
// belong to another version of the provider, so it is a warning.
type speller struct {
	schemas []result.Schema
	// planned are the resource types in the deployment.
	planned []string
	shapes  map[string][]result.Shape
	diags   []result.Diagnostic
}

func (s *Set) checkSpelling(d *result.Deployment) []result.Diagnostic {
	if len(d.Schemas) == 0 {
		return nil
	}
	planned := map[string]bool{}
	for _, u := range d.Units {
		for _, r := range u.Resources {
			planned[r.Type] = true
		}
	}
	sp := speller{schemas: d.Schemas, planned: slices.Sorted(maps.Keys(planned)), shapes: map[string][]result.Shape{}}
	for _, p := range s.policies {
		if !p.Builtin && p.Kind != moduleKind {
			sp.types(p)
			sp.attributes(p)
		}
	}
	return WithoutRepeats(sp.diags)
}

// shapesOf returns what each provider that has the resource type says of it.
func (sp *speller) shapesOf(resourceType string) []result.Shape {
	shapes, done := sp.shapes[resourceType]
	if !done {
		for _, schema := range sp.schemas {
			if shape := schema.ResourceShape(resourceType); shape != nil {
				shapes = append(shapes, shape)
			}
		}
		sp.shapes[resourceType] = shapes
	}
	return shapes
}

// isResourceType reports whether a path leads to the type of a resource or referrer.
func isResourceType(kind string, path reads.Path) bool {
	switch n := len(path); {
	case n == 0 || path[n-1] != "type":
		return false
	case n == 1:
		return kind == resourceKind
	default:
		_, section, _ := path.Owner()
		return section == "" && n >= 3 && (path[n-3] == "resources" || path[n-3] == "referrers")
	}
}

func (sp *speller) types(p *Policy) {
	for _, r := range p.reads {
		text, ok := r.Against.(ast.String)
		name := string(text)
		if !ok || r.At == nil || !isResourceType(p.Kind, r.Path) || len(sp.shapesOf(name)) > 0 {
			continue
		}
		for _, schema := range sp.schemas {
			nearest := suggest.Nearest(name, schema.ResourceTypes())
			prefix, rest, _ := strings.Cut(name, "_")
			// A type of a provider that is not at hand can look like one of a provider that is.
			if prefix == schema.ProviderType() || nearest != "" && strings.HasSuffix(nearest, "_"+rest) && suggest.Nearest(prefix, []string{schema.ProviderType()}) != "" && prefix != "awscc" {
				sp.report(r.At, true, "No such resource type", nearest,
					fmt.Sprintf("The %s provider has no resource type %q, so this test in %s never matches.", schema.ProviderType(), name, p.Name))
				break
			}
		}
	}
}

// miss is an attribute that none of the shapes has.
type miss struct {
	at       *ast.Location
	name     string
	choices  []string
	subjects string
	// certain is set if the policy tests for the types that lack it.
	certain bool
}

func (sp *speller) attributes(p *Policy) {
	// A helper's line is right if it is right for any of its callers.
	type place struct {
		at   *ast.Location
		name string
	}
	right := map[place]bool{}
	var misses []miss
	for _, r := range p.reads {
		_, section, attribute := r.Path.Owner()
		if r.At == nil || len(attribute) == 0 || reads.IsEach(attribute[len(attribute)-1]) {
			continue
		}
		m := miss{at: r.At, name: attribute[len(attribute)-1], certain: r.Types != nil, subjects: strings.Join(r.Types, " or ")}
		var found bool
		if m.choices, found = lookUp(sp.shapesFor(section, r.Types), attribute); found {
			right[place{m.at, m.name}] = true
		} else {
			misses = append(misses, m)
		}
	}
	for _, m := range misses {
		nearest := suggest.Nearest(m.name, m.choices)
		switch {
		case right[place{m.at, m.name}]:
		case m.certain:
			sp.report(m.at, true, "No such attribute", nearest, fmt.Sprintf("%s has no attribute %q here, so %s always finds it not set.", m.subjects, m.name, p.Name))
		case nearest != "":
			sp.report(m.at, false, "No such attribute", nearest, fmt.Sprintf("Nothing in this plan has an attribute %q here, so %s always finds it not set.", m.name, p.Name))
		}
	}
}

// shapesFor returns nil unless every one of the types has a schema at hand.
func (sp *speller) shapesFor(section string, types []string) []result.Shape {
	var shapes []result.Shape
	if section == "config" {
		for _, schema := range sp.schemas {
			if types == nil || slices.Contains(types, schema.ProviderType()) {
				shapes = append(shapes, schema.ConfigShape())
			}
		}
		if len(shapes) < len(types) {
			return nil
		}
		return shapes
	}
	if types == nil {
		types = sp.planned
	}
	for _, t := range types {
		if len(sp.shapesOf(t)) == 0 {
			return nil
		}
		shapes = append(shapes, sp.shapesOf(t)...)
	}
	return shapes
}

// lookUp reports whether the last step of a path may exist. If not, it returns the names that do.
func lookUp(shapes []result.Shape, path reads.Path) (choices []string, found bool) {
	reached := false
	for _, shape := range shapes {
		for i, step := range path {
			if shape == nil {
				return nil, true
			}
			if reads.IsEach(step) {
				// It is a list's element, unless it is a loop over the attributes themselves.
				if i == 0 || reads.IsEach(path[i-1]) {
					return nil, true
				}
				continue
			}
			inner, has := shape[step]
			if i == len(path)-1 {
				if has {
					return nil, true
				}
				reached, choices = true, slices.AppendSeq(choices, maps.Keys(shape))
			}
			if shape = inner; !has {
				break
			}
		}
	}
	// A step before the last one is reported by the read that ends there.
	return choices, !reached
}

func (sp *speller) report(at *ast.Location, certain bool, summary, nearest, detail string) {
	d := result.Warningf(source.At(at), summary, "%s", detail)
	if nearest != "" {
		d.Detail += fmt.Sprintf(" Did you mean %q?", nearest)
		if certain {
			d.Severity = result.SeverityError
		}
	}
	sp.diags = append(sp.diags, d)
}
