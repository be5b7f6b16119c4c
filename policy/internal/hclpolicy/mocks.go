package hclpolicy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/ref"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// testFile is a .policytest.hcl file.
type testFile struct {
	source.Dir
	targets *hcl.Attribute
	inputs  hcl.Attributes
	// mocks has the data blocks too, which are no tests.
	mocks []*mock
	// named holds what a mock may refer to: a local, or the attrs of the first mock with those labels.
	named     map[ref.Declaration]*hcl.Attribute
	values    map[*hcl.Attribute]*evaluated
	functions map[string]function.Function
	// shared is what its mocks see of each other, once that is needed.
	shared *scope
}

type mock struct {
	*hcl.Block
	arguments, inputs hcl.Attributes
}

var (
	inputsBlock    = []hcl.BlockHeaderSchema{{Type: "inputs"}}
	testFileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "policytest"}, {Type: "inputs"}, {Type: "locals"}, {Type: "data", LabelNames: twoLabels},
		{Type: "resource", LabelNames: twoLabels}, {Type: "provider", LabelNames: twoLabels}, {Type: "module", LabelNames: twoLabels},
	}}
	testBlockSchemas = map[string]*hcl.BodySchema{
		"policytest": {Attributes: arguments("targets"), Blocks: []hcl.BlockHeaderSchema{{Type: "plugins"}, {Type: "terraform_config"}}},
		"resource":   {Attributes: arguments("attrs", "prior_attrs", "meta", "expect_failure", "skip"), Blocks: inputsBlock},
		"provider":   {Attributes: arguments("attrs", "meta", "expect_failure"), Blocks: inputsBlock},
		"module":     {Attributes: arguments("attrs", "meta", "expect_failure"), Blocks: inputsBlock},
		"data":       {Attributes: arguments("attrs", "meta", "skip")},
	}
)

func readTestFile(at source.Dir, functions map[string]function.Function) (*testFile, hcl.Diagnostics) {
	parsed, diags := hclfile.Parse(at.Path, at.Name)
	if diags.HasErrors() {
		return nil, diags
	}
	t := &testFile{Dir: at, inputs: hcl.Attributes{}, named: map[ref.Declaration]*hcl.Attribute{}, values: map[*hcl.Attribute]*evaluated{}, functions: functions}
	content, diags := parsed.Body.Content(testFileSchema)
	addAll := func(into hcl.Attributes, block *hcl.Block) {
		attributes, problems := block.Body.JustAttributes()
		maps.Copy(into, attributes)
		diags = diags.Extend(problems)
	}
	locals := hcl.Attributes{}
	for _, block := range content.Blocks {
		if into := map[string]hcl.Attributes{"inputs": t.inputs, "locals": locals}[block.Type]; into != nil {
			addAll(into, block)
			continue
		}
		body, problems := block.Body.Content(testBlockSchemas[block.Type])
		if diags = diags.Extend(problems); block.Type == "policytest" {
			t.targets = body.Attributes["targets"]
			continue
		}
		m := &mock{Block: block, arguments: body.Attributes, inputs: hcl.Attributes{}}
		for _, inner := range body.Blocks {
			addAll(m.inputs, inner)
		}
		name := ref.Declaration{Kind: ref.Kind(block.Type), Type: block.Labels[0], Name: block.Labels[1]}
		t.mocks, t.named[name] = append(t.mocks, m), cmp.Or(t.named[name], m.arguments["attrs"], m.arguments["prior_attrs"])
	}
	for name, attribute := range locals {
		t.named[ref.Declaration{Kind: ref.Local, Name: name}] = attribute
	}
	return t, diags
}

// value evaluates an argument once. One that is absent is null.
func (t *testFile) value(attribute *hcl.Attribute) (cty.Value, hcl.Diagnostics) {
	if attribute == nil {
		return null, nil
	}
	if t.values[attribute] == nil {
		// This is what a reference finds if it leads back here.
		t.values[attribute] = &evaluated{value: cty.DynamicVal, diags: hclfile.Errorf(attribute.NameRange, "Cycle in mocks", "%s needs its own value.", attribute.Name)}
		value, diags := t.evaluate(attribute.Expr)
		t.values[attribute] = &evaluated{value: value, diags: diags}
	}
	return t.values[attribute].value, t.values[attribute].diags
}

// namespace is a tree of names, as the variables of an expression.
type namespace struct {
	value cty.Value
	names map[string]*namespace
}

func (n *namespace) put(path []string, value cty.Value) {
	for _, name := range path {
		if n.names[name] == nil {
			n.names[name] = &namespace{names: map[string]*namespace{}}
		}
		n = n.names[name]
	}
	n.value = value
}

func (n *namespace) variables() map[string]cty.Value {
	variables := map[string]cty.Value{}
	for name, inner := range n.names {
		if variables[name] = inner.value; !isSet(inner.value) {
			variables[name] = cty.ObjectVal(inner.variables())
		}
	}
	return variables
}

func (t *testFile) evaluate(x hcl.Expression) (cty.Value, hcl.Diagnostics) {
	names, viaAttrs := &namespace{names: map[string]*namespace{}}, map[ref.Declaration]bool{}
	for _, traversal := range x.Variables() {
		r, diags := ref.Parse(traversal)
		if !diags.HasErrors() && t.named[r.Declaration] == nil {
			diags = hclfile.Errorf(traversal.SourceRange(), "Invalid reference", "This test has no %s.", r.Declaration)
		}
		var value cty.Value
		if !diags.HasErrors() {
			value, diags = t.value(t.named[r.Declaration])
		}
		if diags.HasErrors() {
			return cty.DynamicVal, diags
		}
		// HashiCorp's guides write both TYPE.name.id and TYPE.name.attrs.id.
		steps := ref.LeadingNames(r.Rest)
		viaAttrs[r.Declaration] = viaAttrs[r.Declaration] || r.Kind != ref.Local && len(steps) > 0 && steps[0] == "attrs"
		if viaAttrs[r.Declaration] && isPlain(value) && isMapping(value) {
			value = overlay(map[string]cty.Value{"attrs": value}, value.AsValueMap())
		}
		names.put(ref.Names(r.Start), value)
	}
	return x.Value(&hcl.EvalContext{Variables: names.variables(), Functions: t.functions})
}

// object evaluates attrs, prior_attrs or meta. It is empty if that is absent.
func (t *testFile) object(m *mock, name string) (map[string]cty.Value, hcl.Diagnostics) {
	value, diags := t.value(m.arguments[name])
	if value, _ = value.Unmark(); diags.HasErrors() || value.IsNull() {
		return nil, diags
	}
	if !isMapping(value) || !value.IsKnown() {
		return nil, hclfile.Errorf(m.arguments[name].Range, "Invalid mock", "%s must be an object.", name)
	}
	return value.AsValueMap(), nil
}

func (t *testFile) flag(m *mock, name string) (bool, hcl.Diagnostics) {
	value, diags := t.value(m.arguments[name])
	if !diags.HasErrors() && !value.IsNull() && value != cty.True && value != cty.False {
		diags = hclfile.Errorf(m.arguments[name].Range, "Invalid mock", "%s must be true or false.", name)
	}
	return value == cty.True, diags
}

// scope has the mocks that remain. One that cannot be evaluated is left out, and fails as a test of its own.
func (t *testFile) scope() *scope {
	s := &scope{mocks: map[string][]*member{}, dataMocks: map[string][]*member{}}
	for _, m := range t.mocks {
		attrs, problems := t.object(m, "attrs")
		into := map[string]map[string][]*member{"resource": s.mocks, "data": s.dataMocks}[m.Type]
		if into != nil && (len(attrs) > 0 || m.arguments["prior_attrs"] == nil) && !problems.HasErrors() {
			into[m.Labels[0]] = append(into[m.Labels[0]], &member{attrs: given(cty.ObjectVal(attrs))})
		}
	}
	return s
}

// subject builds what a mock stands for, and says which policies apply. It is nil for a resource without values.
func (t *testFile) subject(m *mock) (*subject, func(*Policy) bool, hcl.Diagnostics) {
	attrs, diags := t.object(m, "attrs")
	prior, more := t.object(m, "prior_attrs")
	written, rest := t.object(m, "meta")
	if diags = slices.Concat(diags, more, rest); diags.HasErrors() || m.Type == "resource" && len(attrs)+len(prior) == 0 {
		return nil, nil, diags
	}
	text := func(name, otherwise string) string {
		if value, ok := written[name]; ok && isText(value) {
			return value.AsString()
		}
		return otherwise
	}
	label, s := m.Labels[0], &subject{attrs: given(cty.ObjectVal(attrs))}
	var meta map[string]cty.Value
	fits := func(p *Policy) bool { return p.fits(label) }
	switch Kind(m.Type) {
	case Resource:
		operation := result.Action(text("operation", string(impliedOperation(attrs, prior))))
		if !slices.Contains(allOperations, operation) {
			return nil, nil, hclfile.Errorf(m.arguments["meta"].Range, "Unknown operation", "There is no operation %q. Choose from: create, update, delete, no-op.", operation)
		}
		if s.prior = given(cty.ObjectVal(prior)); len(attrs) == 0 {
			s.attrs = nullThroughout(s.prior)
		}
		meta, fits = resourceMeta(label, "", "", operation), func(p *Policy) bool { return p.fits(label) && p.sees(operation) }
	case Provider:
		meta = providerMeta(&result.Provider{Type: label, Source: text("source", registryHost+"hashicorp/"+label)})
	default:
		meta = moduleMeta(&result.Module{Address: "module." + m.Labels[1], Source: label})
		fits = func(p *Policy) bool { return p.fitsSource(label) || p.fitsSource(text("source", label)) }
	}
	meta["tfe_stack"], meta["tfe_workspace"] = outsideStacks, cty.ObjectVal(map[string]cty.Value{"tags": cty.EmptyObjectVal})
	whole := overlay(meta, written)
	s.meta = func() cty.Value { return whole }
	return s, func(p *Policy) bool { return p.Kind == Kind(m.Type) && fits(p) }, nil
}

func impliedOperation(attrs, prior map[string]cty.Value) result.Action {
	switch {
	case len(prior) == 0:
		return result.Create
	case len(attrs) == 0:
		return result.Delete
	}
	return result.Update
}

func overlay(base, top map[string]cty.Value) cty.Value {
	for name, value := range top {
		if below, ok := base[name]; ok && isPlain(value) && isMapping(value) && isMapping(below) && below.LengthInt() > 0 {
			value = overlay(below.AsValueMap(), value.AsValueMap())
		}
		base[name] = value
	}
	return cty.ObjectVal(base)
}

// mockFunctions has each function with its prefix and without.
func mockFunctions(table map[string]function.Function) map[string]function.Function {
	functions := maps.Clone(table)
	for name, f := range table {
		functions[strings.TrimPrefix(name, "core::")] = f
	}
	return functions
}
