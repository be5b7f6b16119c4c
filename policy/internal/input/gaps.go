package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/jsonast"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// gaps gathers the unknown parts of an input that a shape reads. In its methods,
// at is the path of an object, shape is what is read of that object, and owner
// names the object in messages unless it is the subject itself.
type gaps []tristate.Gap

func (g *gaps) add(at []any, kind tristate.GapKind, name, owner string) *gap {
	if owner != "" {
		name += " of " + owner
	}
	*g = append(*g, tristate.Gap{Path: at, Kind: kind, Cause: tristate.Cause{Name: name}})
	return (*gap)(&(*g)[len(*g)-1])
}

// gap is the one that was just added.
type gap tristate.Gap

// about points a gap at an attribute, if that is the subject's own.
func (g *gap) about(attribute result.Path, owner string) {
	if owner == "" {
		g.Cause.Attribute = Attribute(attribute)
	}
}

func below(at []any, steps ...any) []any { return append(slices.Clip(at), steps...) }

func (g *gaps) field(at []any, shape *jsonast.Shape, name, owner string) {
	if shape.Field(name) != nil {
		g.add(below(at, name), tristate.UnknownValue, "the "+name, owner)
	}
}

// unknowns are the unknown paths into before, after or config. The tracer and the resource may be nil.
type unknowns struct {
	paths  []result.Path
	tracer result.Tracer
	of     *result.Resource
}

// attributes adds the unknown paths into a section, of which shape is what is read.
func (g *gaps) attributes(at []any, shape *jsonast.Shape, section string, unknown unknowns, owner string) {
	for _, p := range unknown.paths {
		if shape.At(p) == nil {
			continue
		}
		name := Attribute(p)
		if section == "before" || len(p) == 0 {
			name = Attribute(below([]any{section}, p...))
		}
		g.add(below(below(at, section), p...), tristate.UnknownValue, name, owner).from(unknown.tracer, p, unknown.of).about(p, owner)
	}
}

// withSets widens what is read of a resource's attributes, if that takes in a set that may
// shrink. Whether its members can coincide depends on all of their parts.
func withSets(shape *jsonast.Shape, r *result.Resource) *jsonast.Shape {
	if r != nil && slices.ContainsFunc(r.MayShrink, func(p result.Path) bool { return shape.At(p) != nil }) {
		return jsonast.Whole
	}
	return shape
}

// planned adds what is not known of a resource's planned attributes, which are in a section.
func (g *gaps) planned(at []any, r *result.Resource, shape *jsonast.Shape, section, owner string) {
	shape = shape.Field(section)
	// What leaves was described by another block than the one that its tracer follows.
	var tracer result.Tracer
	if section == "after" {
		tracer = r.Tracer
	}
	g.attributes(at, withSets(shape, r), section, unknowns{r.Unknown, tracer, r}, owner)
	for _, set := range r.MayShrink {
		if shape.At(set) == nil {
			continue
		}
		path, name := below(below(at, section), set...), "the membership of "+Attribute(set)
		g.add(path, tristate.SetMembers, name, owner).from(tracer, set, r).about(set, owner)
		for _, p := range r.Unknown {
			if len(p) == len(set)+1 && slices.Equal(p[:len(set)], set) && slices.ContainsFunc(r.MayGrow, func(o result.Path) bool { return slices.Equal(o, set) }) {
				g.add(below(path, p[len(set)]), tristate.AnyNumber, name, owner).from(tracer, set, r).about(set, owner)
			}
		}
	}
}

func (g *gaps) resource(at []any, r *result.Resource, shape *jsonast.Shape, owner string) {
	if len(r.After) == 0 && (r.Action == result.Delete || r.Action == result.Forget) {
		g.planned(at, r, shape, "before", owner)
	} else {
		g.planned(at, r, shape, "after", owner)
	}
	g.attributes(at, shape.Field("before"), "before", unknowns{paths: r.BeforeUnknown}, owner)
	keys := len(*g)
	g.keys(at, shape, "address", r.Address, owner)
	g.keys(at, shape, "module", r.Module, owner)
	g.context(at, r.Context, shape)
	if r.IndexUnknown {
		g.field(at, shape, "index", owner)
	}
	g.expanding(keys, r)
	if r.Lifecycle == nil {
		g.field(at, shape, "lifecycle", owner)
	}
	if r.Provisioners == nil {
		g.field(at, shape, "provisioners", owner)
	}
	// A resource policy is asked about each action in turn instead.
	if r.MayReplace && owner != "" {
		g.field(at, shape, "action", owner)
	}
	if s := shape.Field("provider"); s != nil && r.Provider != nil {
		g.provider(below(at, "provider"), r.Provider, s, r.Provider.Address)
	}
	if s := shape.Field("referrers").Element(); s != nil {
		g.referrers(below(at, "referrers"), r, s, owner)
	}
}

func (g *gaps) referrers(at []any, r *result.Resource, shape *jsonast.Shape, owner string) {
	for i, ref := range r.Referrers {
		if ref.Of == nil {
			continue
		}
		if len(ref.After) > 0 {
			g.planned(below(at, i), ref.Of, shape, "after", ref.Address)
		}
		keys := len(*g)
		g.keys(below(at, i), shape, "address", ref.Address, ref.Address)
		// Within one instance of a module, whichever that is, the referrer is there.
		if end := lastUnknownKey(ref.Address); ref.Of.IndexUnknown || !strings.HasPrefix(r.Address, ref.Address[:end]) {
			g.add(below(at, i), tristate.AnyNumber, "the number of instances", ref.Address)
		}
		g.expanding(keys, ref.Of)
	}
	if r.ReferrersUnknown {
		g.add(at, tristate.MoreElements, "the list of referrers", owner)
	}
}

func (g *gaps) provider(at []any, p *result.Provider, shape *jsonast.Shape, owner string) {
	g.attributes(at, shape.Field("config"), "config", unknowns{paths: p.Unknown, tracer: p.Tracer}, owner)
	g.keys(at, shape, "address", p.Address, owner)
	if p.Address == "" { // state does not show which instance it was
		for _, name := range []string{"address", "alias", "literal", "unknown"} {
			g.field(at, shape, name, owner)
		}
	}
	if p.KeyUnknown {
		g.field(at, shape, "key", owner)
	}
	if p.VersionUnknown {
		g.field(at, shape, "version", owner)
	}
}

func (g *gaps) deployment(d *result.Deployment, in result.DeploymentInput, shape *jsonast.Shape) {
	unplanned := slices.ContainsFunc(d.Units, func(u *result.PlannedUnit) bool { return u.Status == result.Errored })
	if s := shape.Field("resources").Element(); s != nil {
		for i, r := range in.Resources {
			at, owner := []any{"resources", i}, r.Address
			if r.Context != nil && r.Context.Component != "" {
				owner += " in " + r.Context.Component
			}
			g.resource(at, r, s, owner)
			if anyNumber(r) {
				g.add(at, tristate.AnyNumber, "the number of instances", owner).Origin = expansions{r}
			}
		}
		if unplanned {
			g.add([]any{"resources"}, tristate.MoreElements, "the plan", "a unit that failed")
		}
	}
	if s := shape.Field("providers").Element(); s != nil {
		for i, p := range in.Providers {
			at := []any{"providers", i}
			g.provider(at, p, s, p.Address)
			if p.KeyUnknown {
				g.add(at, tristate.AnyNumber, "the number of instances", p.Address)
			}
		}
	}
	if s := shape.Field("changes"); s != nil {
		g.changes(d, in, s)
	}
	if in.Backend != nil {
		g.attributes([]any{"backend"}, shape.Field("backend").Field("config"), "config", unknowns{paths: in.Backend.Unknown}, "the backend")
	}
	if s := shape.Field("data_sources").Element(); s != nil {
		for i, source := range in.DataSources {
			at := []any{"data_sources", i}
			g.attributes(at, s.Field("config"), "config", unknowns{paths: source.Unknown, tracer: source.Tracer}, source.Address)
			if g.keys(at, s, "address", source.Address, source.Address); knownTexts(source.Address) != nil {
				g.add(at, tristate.AnyNumber, "the number of instances", source.Address)
			}
		}
		if unplanned {
			g.add([]any{"data_sources"}, tristate.MoreElements, "the plan", "a unit that failed")
		}
	}
}

// Attribute writes a path as in HCL, such as ingress[0].cidr_blocks.
func Attribute(path []any) string {
	var b strings.Builder
	for _, step := range path {
		switch name, isName := step.(string); {
		case !isName:
			fmt.Fprintf(&b, "[%d]", step)
		case !ast.IsVarCompatibleString(name):
			fmt.Fprintf(&b, "[%q]", name)
		default:
			b.WriteString("." + name)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}
