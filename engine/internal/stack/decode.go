package stack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// schema describes a body. An argument that ends in * is required, and a block
// is its type followed by the names of its labels.
func schema(arguments string, blocks ...string) *hcl.BodySchema {
	s := &hcl.BodySchema{}
	for argument := range strings.FieldsSeq(arguments) {
		name, required := strings.CutSuffix(argument, "*")
		s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: name, Required: required})
	}
	for _, block := range blocks {
		words := strings.Fields(block)
		s.Blocks = append(s.Blocks, hcl.BlockHeaderSchema{Type: words[0], LabelNames: words[1:]})
	}
	return s
}

var (
	componentFile = schema("language", "required_providers", "provider type name", "component name", "stack name",
		"variable name", "locals", "output name", "removed")
	componentBlocks = map[string]*hcl.BodySchema{
		"provider":   schema("for_each", "config"),
		"component":  schema("source* version for_each inputs providers depends_on"),
		"stack":      schema("source* version for_each inputs depends_on"),
		"variable":   schema("type* default description sensitive ephemeral", "validation"),
		"validation": schema("condition* error_message*"),
		"output":     schema("type* value description sensitive ephemeral"),
		"removed":    schema("from* source* version for_each providers inputs", "lifecycle"),
		"lifecycle":  schema("destroy"),
	}
)

// decoder gathers the blocks of several files, and every problem with them.
type decoder struct {
	diags    hcl.Diagnostics
	declared map[string]hcl.Range
}

func (d *decoder) errorf(at hcl.Range, summary, detail string, args ...any) {
	d.diags = d.diags.Extend(hclfile.Errorf(at, summary, detail, args...))
}

// blocks returns a body's well-formed blocks, leaving out those that repeat a name.
func (d *decoder) blocks(content *hcl.BodyContent, schemas map[string]*hcl.BodySchema) []*config.Block {
	var blocks []*config.Block
	for _, block := range content.Blocks {
		before := len(d.diags)
		if i := slices.IndexFunc(block.Labels, func(l string) bool { return !hclsyntax.ValidIdentifier(l) }); i >= 0 {
			d.errorf(block.LabelRanges[i], "Invalid name",
				"%q must start with a letter or underscore, and hold only letters, digits, underscores and hyphens.", block.Labels[i])
		}
		if expected := schemas[block.Type]; expected != nil {
			inner, diags := block.Body.Content(expected)
			if block.Type == "provider" {
				offerConfigBlock(diags)
			}
			d.diags = d.diags.Extend(diags)
			d.blocks(inner, schemas)
		}
		if len(block.Labels) > 0 {
			d.declare(block.Type+"."+strings.Join(block.Labels, "."), block.DefRange)
		}
		if len(d.diags) == before {
			blocks = append(blocks, config.NewBlock(block))
		}
	}
	return blocks
}

func (d *decoder) declare(name string, at hcl.Range) {
	if first, taken := d.declared[name]; taken {
		d.errorf(at, "Duplicate declaration", "%s is already declared at %s:%d. Rename or remove one.", name, first.Filename, first.Start.Line)
		return
	}
	d.declared[name] = at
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

func decodeConfig(dir string, files []*config.File) (*componentFiles, hcl.Diagnostics) {
	c := &componentFiles{
		dir: dir, first: hclfile.Start(files[0].Name), providerFunctions: config.ProviderFunctions(files),
		required: map[string]*config.Requirement{}, variables: map[string]*config.Variable{}, locals: map[string]*hcl.Attribute{},
		outputs: map[string]*output{}, providers: map[string]*provider{}, components: map[string]*call{}, stacks: map[string]*call{},
	}
	d := &decoder{declared: map[string]hcl.Range{}}
	for _, file := range files {
		content, diags := file.Body.Content(componentFile)
		d.diags = d.diags.Extend(diags)
		if language := content.Attributes["language"]; language != nil && hcl.ExprAsKeyword(language.Expr) != "TFStack2023" {
			d.errorf(language.Range, "Invalid language edition", "The only edition is the keyword TFStack2023.")
		}
		for _, block := range d.blocks(content, componentBlocks) {
			d.add(c, block)
		}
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
