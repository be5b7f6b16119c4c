package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/internal/hclfile"
)

var (
	moduleFile = schema("", "terraform", "locals", "moved", "removed", "import", "variable name", "output name", "module name",
		"provider name", "check name", "resource type name", "data type name", "ephemeral type name", "action type name")
	queryFile = schema("", "list type name", "provider name", "variable name", "locals")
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

func decode(dir string, files []*File) (*Module, hcl.Diagnostics) {
	m := &Module{
		Dir: dir, Files: files, Variables: map[string]*Variable{}, Locals: map[string]*hcl.Attribute{},
		Outputs: map[string]*Block{}, Resources: map[string]*Resource{}, Calls: map[string]*Call{}, Required: map[string]*Requirement{},
	}
	blocks, diags := mergeBlocks(files)
	for _, block := range blocks {
		diags = diags.Extend(m.add(block))
	}
	return m, diags
}

// mergeBlocks returns the top-level blocks, with those of override files folded in.
func mergeBlocks(files []*File) ([]*Block, hcl.Diagnostics) {
	var blocks []*Block
	var diags hcl.Diagnostics
	named := map[string]*Block{}
	for _, overrides := range []bool{false, true} {
		for _, file := range files {
			stem, _ := splitName(filepath.Base(file.Path))
			if overrides != (stem == "override" || strings.HasSuffix(stem, "_override")) {
				continue
			}
			content, _, more := file.Body.PartialContent(moduleFile)
			diags = diags.Extend(more)
			for _, parsed := range content.Blocks {
				block := NewBlock(parsed)
				key := block.Type + " " + strings.Join(block.Labels, " ")
				if block.Type == "provider" {
					key += " " + block.String("alias")
				}
				switch first := named[key]; {
				case first == nil || len(block.Labels) == 0:
					named[key] = block
					blocks = append(blocks, block)
				case overrides:
					first.Bodies, first.Keywords = append(first.Bodies, parsed.Body), append(first.Keywords, parsed.TypeRange)
				default:
					diags = diags.Extend(hclfile.Errorf(block.Range, "Duplicate "+block.Type+" block",
						"%q is already declared at %s:%d. Rename or remove one.", strings.Join(block.Labels, "."), first.Range.Filename, first.Range.Start.Line))
				}
			}
		}
	}
	return blocks, diags
}

func (m *Module) add(block *Block) hcl.Diagnostics {
	m.blocks = append(m.blocks, block)
	switch block.Type {
	case "terraform":
		m.Settings = append(m.Settings, block)
		// Override files come last, and replace the block whole.
		for _, backend := range append(nested(block.Bodies[0], "backend", "type"), nested(block.Bodies[0], "cloud")...) {
			m.Backend = &Backend{NewBlock(backend), append(slices.Clip(backend.Labels), backend.Type)[0]}
		}
		return m.addRequirements(block)
	case "locals":
		for name, attr := range block.Attributes() {
			m.Locals[name] = attr
		}
	case "variable":
		variable, diags := DecodeVariable(block)
		m.Variables[variable.Name] = variable
		return diags
	case "output":
		m.Outputs[block.Labels[0]] = block
	case "module":
		m.Calls[block.Labels[0]] = decodeCall(block)
	case "provider":
		m.Providers = append(m.Providers, &Provider{block, ProviderRef{Name: block.Labels[0], Alias: block.String("alias")}})
	case "moved":
		m.Moved = append(m.Moved, block)
	case "removed":
		m.Removed = append(m.Removed, block)
	case "import":
		m.Imports = append(m.Imports, block)
	case "check":
		m.Checks = append(m.Checks, block)
		for _, scoped := range nested(block.Bodies[0], "data", "type", "name") {
			_ = m.add(NewBlock(scoped)) // Terraform reports a name that is taken.
		}
	case "list":
		m.addResource(block, Managed)
	default:
		m.addResource(block, Mode(block.Type))
	}
	return nil
}

func (m *Module) addResource(block *Block, mode Mode) {
	r := &Resource{Block: block, Mode: mode, Type: block.Labels[0], Name: block.Labels[1]}
	r.Provider.Name, _, _ = strings.Cut(r.Type, "_")
	if attr := block.Attribute("provider"); attr != nil {
		if ref, ok := ParseProviderRef(attr.Expr); ok {
			r.Provider = ref
		}
	}
	m.Resources[r.Address()] = r
}

func decodeCall(block *Block) *Call {
	call := &Call{Block: block, Name: block.Labels[0], Source: block.String("source"), Version: block.String("version")}
	if attr := block.Attribute("providers"); attr != nil {
		call.Providers = map[string]ProviderRef{}
		pairs, _ := hcl.ExprMap(attr.Expr)
		for _, pair := range pairs {
			slot, slotOK := ParseProviderRef(pair.Key)
			if ref, ok := ParseProviderRef(pair.Value); ok && slotOK {
				call.Providers[slot.Slot()] = ref
			}
		}
	}
	return call
}

// String is the value of a constant argument, or "".
func (b *Block) String(name string) string {
	if attr := b.Attribute(name); attr != nil {
		return constantText(attr.Expr)
	}
	return ""
}

func constantText(expr hcl.Expression) string {
	if v := constant(expr, cty.String); !v.IsNull() {
		return v.AsString()
	}
	return ""
}

// Bool is the value of a constant argument, or otherwise.
func (b *Block) Bool(name string, otherwise bool) bool {
	if v := b.constant(name, cty.Bool); !v.IsNull() {
		return v.True()
	}
	return otherwise
}

func (b *Block) constant(name string, ty cty.Type) cty.Value {
	if attr := b.Attribute(name); attr != nil {
		return constant(attr.Expr, ty)
	}
	return cty.NullVal(ty)
}

func constant(expr hcl.Expression, ty cty.Type) cty.Value {
	if v, diags := expr.Value(nil); !diags.HasErrors() && v.IsKnown() {
		if v, err := convert.Convert(v, ty); err == nil {
			return v
		}
	}
	return cty.NullVal(ty)
}
