package datasource

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Fact is a mock_data or override_data block.
type Fact struct {
	// Type is that of the data sources. Target is nil for mock_data, which is about all of them.
	Type   string
	Target address.Address
	Range  hcl.Range

	values map[string]cty.Value
	// written says where each value is.
	written map[string]hcl.Range
	// matched is set once a data block has been found that it may be about.
	matched bool
}

// String names what the fact is about.
func (f *Fact) String() string {
	if f.Target == nil {
		return f.Type
	}
	return f.Target.String()
}

// Facts are those of one deployment, weakest first.
type Facts []*Fact

var factsSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "mock_data", LabelNames: []string{"type"}}, {Type: "override_data"},
	{Type: "mock_resource", LabelNames: []string{"type"}}, {Type: "override_resource"}, {Type: "override_module"},
}}

// Add reads a file, which reports call name. Its facts win over the earlier ones that are no more specific.
func (facts *Facts) Add(path, name string, functions map[string]function.Function) hcl.Diagnostics {
	file, diags := hclfile.Parse(path, name)
	if diags.HasErrors() {
		return diags
	}
	content, diags := file.Body.Content(factsSchema)
	declared, ignored := config.Declared{}, false
	for _, block := range content.Blocks {
		if !strings.HasSuffix(block.Type, "_data") {
			if !ignored {
				diags = diags.Extend(hclfile.Warningf(block.DefRange, "Facts are only for data sources",
					"This file's mock_resource, override_resource and override_module blocks were ignored: a preview judges what the code plans."))
			}
			ignored = true
			continue
		}
		fact, more := decodeFact(block, &hcl.EvalContext{Functions: functions})
		if diags = diags.Extend(more); !more.HasErrors() {
			diags = diags.Extend(declared.Add(block.Type+" "+fact.String(), block.DefRange))
			*facts = append(*facts, fact)
		}
	}
	slices.SortStableFunc(*facts, func(a, b *Fact) int { return a.specificity() - b.specificity() })
	return diags
}

func (f *Fact) specificity() (n int) {
	for _, step := range f.Target {
		if n++; !step.Key.IsNone() {
			n++
		}
	}
	return n
}

func decodeFact(block *hcl.Block, ctx *hcl.EvalContext) (*Fact, hcl.Diagnostics) {
	fact, argument := &Fact{Range: block.DefRange, written: map[string]hcl.Range{}}, "defaults"
	// A preview has no apply, so override_during changes nothing.
	schema := &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "override_during"}}}
	if block.Type == "override_data" {
		argument, schema.Attributes = "values", append(schema.Attributes, hcl.AttributeSchema{Name: "target", Required: true})
	}
	schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: argument})
	content, diags := block.Body.Content(schema)
	if diags.HasErrors() {
		return nil, diags
	}
	if target := content.Attributes["target"]; target == nil {
		fact.Type = block.Labels[0]
	} else if fact.Target = config.StaticAddress(target.Expr); fact.Target.Last().Kind == address.Data {
		fact.Type = fact.Target.Last().Type
	} else {
		return nil, hclfile.Errorf(target.Expr.Range(), "Invalid target", "Give the address of a data source, such as module.net.data.aws_availability_zones.up.")
	}
	if attr := content.Attributes[argument]; attr != nil {
		diags = fact.decodeValues(attr, ctx)
	}
	return fact, diags
}

func (f *Fact) decodeValues(attr *hcl.Attribute, ctx *hcl.EvalContext) hcl.Diagnostics {
	v, diags := attr.Expr.Value(ctx)
	if diags.HasErrors() {
		return diags
	}
	if v, _ = v.UnmarkDeep(); v.IsNull() || !v.IsKnown() || !isKeyed(v.Type()) {
		return hclfile.Errorf(attr.Expr.Range(), "Invalid "+attr.Name, "Give an object of the data source's attributes, such as { account_id = \"111122223333\" }.")
	}
	f.values = v.AsValueMap()
	for name := range f.values {
		f.written[name] = attr.Expr.Range()
	}
	pairs, _ := hcl.ExprMap(attr.Expr)
	for _, pair := range pairs {
		if key, _ := pair.Key.Value(nil); key.IsKnown() && !key.IsNull() && key.Type() == cty.String {
			f.written[key.AsString()] = pair.Key.Range()
		}
	}
	return nil
}

func isKeyed(ty cty.Type) bool { return ty.IsObjectType() || ty.IsMapType() }

// For returns the facts that may be about a data block, given its address
// without keys. In a stack, component is the address of its unit.
func (facts Facts) For(component, block address.Address) (about Facts) {
	for _, f := range facts {
		// A target that names no component holds in each.
		named, rest := f.split()
		if f.Type == block.Last().Type && named.Contains(component) && (rest == nil || slices.Equal(rest.Static(), block)) {
			about, f.matched = append(about, f), true
		}
	}
	return about
}

// split parts the target into the steps that lead to a unit and those within it.
func (f *Fact) split() (component, rest address.Address) {
	n := slices.IndexFunc(f.Target, func(s address.Step) bool { return s.Kind != address.Stack && s.Kind != address.Component })
	if n < 0 {
		return nil, nil
	}
	return f.Target[:n], f.Target[n:]
}

// NameModuleInstances reports whether any is about only some instances of a module.
func (facts Facts) NameModuleInstances() bool {
	return slices.ContainsFunc(facts, func(f *Fact) bool {
		return slices.ContainsFunc(f.Target, func(s address.Step) bool { return s.Kind == address.Module && !s.Key.IsNone() })
	})
}

// Unmatched warns of each override_data for which For has met no block, and
// of each mock_data whose provider is in use and lacks its type.
func (facts Facts) Unmatched(lacks func(dataSourceType string) bool) (diags hcl.Diagnostics) {
	for _, f := range facts {
		if !f.matched && (f.Target != nil || lacks(f.Type)) {
			diags = diags.Extend(hclfile.Warningf(f.Range, "No such data source", "Nothing that was previewed has %s, so these values were not used.", f))
		}
	}
	return diags
}
