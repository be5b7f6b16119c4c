package stack

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// decoder gathers the blocks of several files, and every problem with them.
type decoder struct {
	diags    hcl.Diagnostics
	declared config.Declared
}

func (d *decoder) errorf(at hcl.Range, summary, detail string, args ...any) {
	d.diags = d.diags.Extend(hclfile.Errorf(at, summary, detail, args...))
}

func (d *decoder) declare(name string, at hcl.Range) {
	d.diags = d.diags.Extend(d.declared.Add(name, at))
}

func (d *decoder) attributes(block *config.Block) []*hcl.Attribute {
	attrs, diags := block.Bodies[0].JustAttributes()
	d.diags = d.diags.Extend(diags)
	return sorted(attrs)
}

func (d *decoder) locals(block *config.Block, into map[string]*hcl.Attribute) {
	for _, attr := range d.attributes(block) {
		d.declare("local."+attr.Name, attr.NameRange)
		into[attr.Name] = attr
	}
}

// flag reads a constant bool. A typo in sensitive or destroy must not read as the default.
func (d *decoder) flag(block *config.Block, name string, otherwise bool) bool {
	value := block.Bool(name, otherwise)
	if attr := block.Attribute(name); attr != nil && block.Bool(name, !otherwise) != value {
		d.errorf(attr.Expr.Range(), "Invalid "+name+" argument", "It must be the constant true or false.")
	}
	return value
}

func decodeConfig(dir string, files *config.StackFiles) (*componentFiles, hcl.Diagnostics) {
	c := &componentFiles{
		dir: dir, first: hclfile.Start(files.Files[0].Name), providerFunctions: config.ProviderFunctions(files.Files),
		required: map[string]*config.Requirement{}, variables: map[string]*config.Variable{}, locals: map[string]*hcl.Attribute{},
		outputs: map[string]*output{}, providers: map[string]*provider{}, components: map[string]*call{}, stacks: map[string]*call{},
	}
	d := &decoder{declared: config.Declared{}}
	for _, block := range files.Blocks {
		d.add(c, block)
	}
	return c, d.diags
}

func (d *decoder) add(c *componentFiles, block *config.Block) {
	switch block.Type {
	case "required_providers":
		d.declare("required_providers", block.Range)
		for _, attr := range d.attributes(block) {
			c.required[attr.Name] = d.requirement(attr)
		}
	case "locals":
		d.locals(block, c.locals)
	case "variable":
		variable, diags := config.DecodeVariable(block)
		variable.Sensitive, variable.Ephemeral = d.flag(block, "sensitive", false), d.flag(block, "ephemeral", false)
		c.variables[variable.Name], d.diags = variable, d.diags.Extend(diags)
	case "output":
		constraint, diags := config.DecodeConstraint(block)
		d.diags = d.diags.Extend(diags)
		c.outputs[block.Labels[0]] = &output{
			Block: block, Constraint: constraint, value: cmp.Or(expression(block, "value"), hcl.StaticExpr(cty.NullVal(cty.DynamicPseudoType), block.Range)),
			sensitive: d.flag(block, "sensitive", false), ephemeral: d.flag(block, "ephemeral", false),
		}
	case "provider":
		c.providers[strings.Join(block.Labels, ".")] = d.provider(block)
	case "component":
		c.components[block.Labels[0]] = d.call(block)
	case "stack":
		c.stacks[block.Labels[0]] = d.call(block)
	case "removed":
		if r := d.removed(block); r != nil {
			c.removed = append(c.removed, r)
		}
	}
}

func (d *decoder) requirement(attr *hcl.Attribute) *config.Requirement {
	required, diags := config.DecodeRequirement(attr)
	d.diags = d.diags.Extend(diags)
	if !diags.HasErrors() {
		d.declare("A name for "+required.Source, attr.NameRange)
	}
	if required.Source == config.BuiltinProvider && required.Version != "" {
		d.errorf(attr.Range, "Version for the built-in provider", "The built-in provider comes with Terraform. Remove its version.")
	}
	return required
}

func (d *decoder) provider(block *config.Block) *provider {
	p := &provider{Block: block, forEach: expression(block, "for_each"), body: &config.Block{}}
	for i, body := range block.Blocks("config") {
		if i > 0 {
			d.errorf(body.Range, "Duplicate config block", "A provider has one config block. Merge them.")
		}
		p.body = body
	}
	p.body.Range = block.Range
	return p
}

func expression(block *config.Block, name string) hcl.Expression {
	if attr := block.Attribute(name); attr != nil {
		return attr.Expr
	}
	return nil
}
