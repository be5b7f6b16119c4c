package hclpolicy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// file is a .policy.hcl file, to which its inputs and outer locals belong.
type file struct {
	src      []byte
	inputs   map[string]*input
	locals   map[string]*local
	policies []*Policy
	// invalidReferences are errors where a verdict needs them, and warnings elsewhere.
	invalidReferences hcl.Diagnostics
}

// local is a local value. It is compiled when something first refers to it.
type local struct {
	*hcl.Attribute
	// policy is nil for one at the top of its file.
	policy    *Policy
	compiled  *expression
	compiling bool
}

var (
	twoLabels  = []string{"type", "name"}
	kindOf     = map[string]Kind{"resource_policy": Resource, "provider_policy": Provider, "module_policy": Module}
	fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "policy"}, {Type: "input", LabelNames: []string{"name"}}, {Type: "locals"},
		{Type: "resource_policy", LabelNames: twoLabels}, {Type: "provider_policy", LabelNames: twoLabels}, {Type: "module_policy", LabelNames: twoLabels},
	}}
	headerSchema = &hcl.BodySchema{
		Attributes: arguments("required_providers", "terraform_config", "plugins"),
		Blocks:     []hcl.BlockHeaderSchema{{Type: "required_providers"}, {Type: "terraform_config"}, {Type: "plugins"}},
	}
	enforceSchema = &hcl.BodySchema{Attributes: append(arguments("error_message", "info_message"), hcl.AttributeSchema{Name: "condition", Required: true})}

	allOperations = []result.Action{result.Create, result.Update, result.Delete, result.NoOp}
)

func arguments(names ...string) (schemas []hcl.AttributeSchema) {
	for _, name := range names {
		schemas = append(schemas, hcl.AttributeSchema{Name: name})
	}
	return schemas
}

// read decodes and compiles a file, and gives its inputs their values. The file is never nil.
func (s *Set) read(at source.Dir) (*file, hcl.Diagnostics) {
	f := &file{inputs: map[string]*input{}, locals: map[string]*local{}}
	parsed, diags := hclfile.Parse(at.Path, at.Name)
	if diags.HasErrors() {
		return f, diags
	}
	f.src = parsed.Bytes
	content, diags := parsed.Body.Content(fileSchema)
	for _, block := range content.Blocks {
		switch block.Type {
		case "policy":
			_, problems := block.Body.Content(headerSchema)
			diags = diags.Extend(problems)
		case "input":
			diags = diags.Extend(s.declare(f, block))
		case "locals":
			diags = diags.Extend(addLocals(f.locals, block, nil))
		}
	}
	c := &compiler{set: s, file: f}
	c.locals(f.locals)
	for _, block := range content.Blocks {
		if kindOf[block.Type] != "" {
			f.policies = append(f.policies, c.policy(block))
		}
	}
	if diags = diags.Extend(c.diags); len(f.policies) == 0 && !diags.HasErrors() {
		diags = hclfile.Warningf(hclfile.Start(at.Name), "File holds no policy",
			"%s has no resource_policy, provider_policy or module_policy block, and no other file can read its inputs or locals.", at.Name)
	}
	return f, diags
}

func addLocals(locals map[string]*local, block *hcl.Block, p *Policy) hcl.Diagnostics {
	attributes, diags := block.Body.JustAttributes()
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if first := locals[name]; first != nil {
			diags = diags.Extend(hclfile.Errorf(attributes[name].NameRange, "Repeated local", "local.%s is also set on line %d.", name, first.Range.Start.Line))
		}
		locals[name] = &local{Attribute: attributes[name], policy: p}
	}
	return diags
}

func (c *compiler) policy(block *hcl.Block) *Policy {
	p := &Policy{Kind: kindOf[block.Type], Pattern: block.Labels[0], At: hclfile.Position(block.DefRange), file: c.file, locals: map[string]*local{}}
	p.Name, p.Level = block.Labels[1], result.Mandatory
	p.label = fmt.Sprintf("The policy %s (%s:%d)", p.Name, p.At.File, p.At.Line)
	p.Description = fmt.Sprintf("A Terraform policy for each %s that matches %q.", p.Kind, p.Pattern)
	if p.Pattern == "" || p.Name == "" {
		c.report(hclfile.Errorf(block.DefRange, "Empty label", "A policy needs what it applies to, or \"*\", and a name."))
	}
	schema := &hcl.BodySchema{Attributes: arguments("enforcement_level", "filter"), Blocks: []hcl.BlockHeaderSchema{{Type: "locals"}, {Type: "enforce"}}}
	if p.Kind == Resource {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: "operations"})
	}
	content, diags := block.Body.Content(schema)
	c.report(diags)
	for _, inner := range content.Blocks.OfType("locals") {
		c.report(addLocals(p.locals, inner, p))
	}
	c.locals(p.locals)
	p.level, p.filter = c.argument(p, content.Attributes["enforcement_level"], true), c.argument(p, content.Attributes["filter"], true)
	for _, inner := range content.Blocks.OfType("enforce") {
		p.enforces = append(p.enforces, c.enforce(p, inner))
	}
	if len(p.enforces) == 0 && !diags.HasErrors() {
		c.report(hclfile.Errorf(block.DefRange, "Policy has no enforce block", "%q could never fail. Add enforce { condition = ... }.", p.Name))
	}
	if p.Kind == Resource {
		c.report(p.decodeOperations(content.Attributes["operations"], block.DefRange))
	}
	return p
}

func (c *compiler) enforce(p *Policy, block *hcl.Block) enforce {
	content, diags := block.Body.Content(enforceSchema)
	c.report(diags)
	e := enforce{condition: c.argument(p, content.Attributes["condition"], true), message: c.argument(p, content.Attributes["error_message"], false)}
	c.argument(p, content.Attributes["info_message"], false) // It is checked, and never shown.
	if e.condition != nil {
		e.attribute = e.condition.uses.attribute()
	}
	return e
}

// argument compiles an argument of a policy, which may be absent.
func (c *compiler) argument(p *Policy, attribute *hcl.Attribute, decides bool) *expression {
	if attribute == nil {
		return nil
	}
	x := c.compile(attribute.Expr.(hclsyntax.Expression), p, nil)
	p.uses.add(x.uses, true)
	for _, mistake := range x.uses.mistakes {
		if decides {
			mistake.Severity = hcl.DiagError
		}
	}
	return x
}

func (p *Policy) decodeOperations(attribute *hcl.Attribute, at hcl.Range) hcl.Diagnostics {
	p.operations = []result.Action{result.Create, result.Update, result.NoOp}
	if attribute != nil {
		at = attribute.Range
		if diags := gohcl.DecodeExpression(attribute.Expr, nil, &p.operations); diags.HasErrors() {
			return diags
		}
	}
	for _, operation := range p.operations {
		if !slices.Contains(allOperations, operation) {
			return hclfile.Errorf(at, "Unknown operation", "There is no operation %q. Choose from: create, update, delete, no-op.", operation)
		}
	}
	withoutPrior := p.sees(result.Create) || p.sees(result.NoOp)
	switch {
	case withoutPrior && p.sees(result.Delete):
		return hclfile.Errorf(at, "Forbidden operations", "delete cannot be listed with create or no-op. Write one policy for each.")
	case p.uses.prior && (withoutPrior || len(p.operations) == 0):
		return hclfile.Errorf(at, "Forbidden operations", "%q reads prior_attrs, so its operations must be [\"update\"], [\"delete\"] or both.", p.Name)
	case len(p.operations) == 0:
		p.operations = allOperations
	}
	return nil
}
