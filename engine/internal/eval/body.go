package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Body evaluates a provider's configuration, apart from the arguments to
// skip. Without a schema, values keep the types that they were written in and
// names go unchecked. Whatever fails to evaluate is unknown.
func (f *Frame) Body(block *config.Block, schema *tfjson.SchemaBlock, skip ...string) (*values.Body, hcl.Diagnostics) {
	body := &values.Body{Attributes: map[string]cty.Value{}, Blocks: map[string][]*values.Body{}}
	var diags hcl.Diagnostics
	attrs, blockTypes := block.Attributes(), block.BlockTypes()
	inJSON := hclfile.IsJSON(block.Range.Filename)
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		switch {
		case slices.Contains(skip, name) || inJSON && name == "dynamic":
		case inJSON && schema != nil && schema.NestedBlocks[name] != nil:
			blockTypes = append(blockTypes, name)
		default:
			diags = diags.Extend(f.setAttribute(body, attrs[name], schema))
		}
	}
	slices.Sort(blockTypes)
	for _, blockType := range slices.Compact(blockTypes) {
		diags = diags.Extend(f.setBlocks(body, block, blockType, schema))
	}
	return body, diags
}

func (f *Frame) setAttribute(b *values.Body, attr *hcl.Attribute, schema *tfjson.SchemaBlock) hcl.Diagnostics {
	v, diags := f.Evaluate(attr.Expr)
	if schema != nil {
		declared := schema.Attributes[attr.Name]
		if declared == nil {
			return unsupported("argument", attr.Name, attr.NameRange, schema)
		}
		if declared.AttributeType != cty.NilType {
			converted, err := convert.Convert(v, declared.AttributeType)
			if err != nil {
				converted = cty.DynamicVal
				diags = diags.Extend(hclfile.Errorf(attr.Expr.Range(), "Incorrect attribute value type", "The value of %q does not fit: %v.", attr.Name, err))
			}
			v = converted
		}
		if declared.Sensitive && !v.IsNull() {
			v = v.Mark(funcs.Sensitive)
		}
	}
	if _, problems := attr.Expr.Value(&hcl.EvalContext{}); !problems.HasErrors() && !v.IsNull() {
		b.Literal = append(b.Literal, attr.Name)
	}
	b.Attributes[attr.Name] = values.MarkCredentials(attr.Name, v)
	return diags
}

func (f *Frame) setBlocks(b *values.Body, parent *config.Block, blockType string, schema *tfjson.SchemaBlock) hcl.Diagnostics {
	var inner *tfjson.SchemaBlock
	if blocks := parent.Blocks(blockType); schema != nil && len(blocks) > 0 {
		if declared := schema.NestedBlocks[blockType]; declared != nil {
			inner = declared.Block
		} else if schema.Attributes[blockType] == nil { // older providers take some attributes as blocks
			return unsupported("block", blockType, blocks[0].Range, schema)
		}
	}
	blocks, known, diags := f.expandBlocks(parent, blockType)
	if !known {
		b.Attributes[blockType] = cty.DynamicVal
		return diags
	}
	for _, nested := range blocks {
		body, more := nested.Frame.Body(nested.Block, inner)
		b.Blocks[blockType], diags = append(b.Blocks[blockType], body), diags.Extend(more)
	}
	return diags
}

func unsupported(kind, name string, at hcl.Range, schema *tfjson.SchemaBlock) hcl.Diagnostics {
	if schema.NestedBlocks[name] != nil {
		return hclfile.Errorf(at, "Unsupported argument", "%q is a block. Write it without the equals sign.", name)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(schema.Attributes)), maps.Keys(schema.NestedBlocks))
	return hclfile.Errorf(at, "Unsupported "+kind, "The provider has no %s named %q here. %s", kind, name, suggest.Hint(name, names))
}
