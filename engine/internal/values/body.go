package values

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Body is an evaluated provider configuration, or a block within one.
type Body struct {
	// Attributes also holds, as unknown, the blocks of a type whose number is not known.
	Attributes map[string]cty.Value
	Blocks     map[string][]*Body
	literal    []string
}

// Evaluate evaluates a provider's configuration, apart from the arguments to
// skip. Without a schema, values keep the types that they were written in and
// names go unchecked. Whatever fails to evaluate is unknown.
func Evaluate(block *config.Block, schema *tfjson.SchemaBlock, ctx *hcl.EvalContext, skip ...string) (*Body, hcl.Diagnostics) {
	body := &Body{Attributes: map[string]cty.Value{}, Blocks: map[string][]*Body{}}
	var diags hcl.Diagnostics
	attrs, blockTypes := block.Attributes(), block.BlockTypes()
	inJSON := hclfile.IsJSON(block.Range.Filename)
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		switch {
		case slices.Contains(skip, name) || inJSON && name == "dynamic":
		case inJSON && schema != nil && schema.NestedBlocks[name] != nil:
			blockTypes = append(blockTypes, name)
		default:
			diags = diags.Extend(body.setAttribute(attrs[name], schema, ctx))
		}
	}
	slices.Sort(blockTypes)
	for _, blockType := range slices.Compact(blockTypes) {
		diags = diags.Extend(body.setBlocks(blockType, block.Blocks(blockType), schema, ctx))
	}
	return body, diags
}

func (b *Body) setAttribute(attr *hcl.Attribute, schema *tfjson.SchemaBlock, ctx *hcl.EvalContext) hcl.Diagnostics {
	v, diags := attr.Expr.Value(ctx)
	if diags.HasErrors() {
		v = cty.DynamicVal
	}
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
		b.literal = append(b.literal, attr.Name)
	}
	b.Attributes[attr.Name] = MarkCredentials(attr.Name, v)
	return diags
}

func (b *Body) setBlocks(blockType string, blocks []*config.Block, schema *tfjson.SchemaBlock, ctx *hcl.EvalContext) hcl.Diagnostics {
	var inner *tfjson.SchemaBlock
	if schema != nil && len(blocks) > 0 {
		if declared := schema.NestedBlocks[blockType]; declared != nil {
			inner = declared.Block
		} else if schema.Attributes[blockType] == nil { // older providers take some attributes as blocks
			return unsupported("block", blockType, blocks[0].Range, schema)
		}
	}
	var diags hcl.Diagnostics
	var bodies []*Body
	for _, block := range blocks {
		contexts, known, more := repeat(block.Dynamic, ctx)
		diags = diags.Extend(more)
		if !known {
			b.Attributes[blockType] = cty.DynamicVal
			return diags
		}
		for _, ctx := range contexts {
			body, more := Evaluate(block, inner, ctx)
			bodies, diags = append(bodies, body), diags.Extend(more)
		}
	}
	if len(bodies) > 0 {
		b.Blocks[blockType] = bodies
	}
	return diags
}

// repeat gives a context for each block that a dynamic block stands for.
func repeat(dynamic *config.Dynamic, ctx *hcl.EvalContext) (contexts []*hcl.EvalContext, known bool, diags hcl.Diagnostics) {
	if dynamic == nil {
		return []*hcl.EvalContext{ctx}, true, nil
	}
	collection, diags := dynamic.ForEach.Value(ctx)
	collection, marks := collection.Unmark()
	if diags.HasErrors() || !collection.IsKnown() {
		return nil, false, diags
	}
	if collection.IsNull() || !collection.CanIterateElements() {
		return nil, false, hclfile.Errorf(dynamic.ForEach.Range(), "Invalid dynamic for_each value", "It must be a list, set or map.")
	}
	for key, element := range collection.Elements() {
		child := ctx.NewChild()
		child.Variables = map[string]cty.Value{
			dynamic.Iterator: cty.ObjectVal(map[string]cty.Value{"key": key.WithMarks(marks), "value": element.WithMarks(marks)}),
		}
		contexts = append(contexts, child)
	}
	return contexts, collection.Length().IsKnown(), diags
}

func unsupported(kind, name string, at hcl.Range, schema *tfjson.SchemaBlock) hcl.Diagnostics {
	if schema.NestedBlocks[name] != nil {
		return hclfile.Errorf(at, "Unsupported argument", "%q is a block. Write it without the equals sign.", name)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(schema.Attributes)), maps.Keys(schema.NestedBlocks))
	return hclfile.Errorf(at, "Unsupported "+kind, "The provider has no %s named %q here. %s", kind, name, suggest.Hint(name, names))
}

// Value is the body as an object, in which a nested block is a list of objects.
func (b *Body) Value() cty.Value {
	object := maps.Clone(b.Attributes)
	for blockType, bodies := range b.Blocks {
		list := make([]cty.Value, len(bodies))
		for i, body := range bodies {
			list[i] = body.Value()
		}
		object[blockType] = cty.TupleVal(list)
	}
	return cty.ObjectVal(object)
}

// Describe fills in a provider subject's configuration, and records its secrets.
func (b *Body) Describe(provider *result.Provider, secrets *result.Secrets) {
	v := b.Value()
	CollectSecrets(secrets, "", v)
	encoded := Encode(v)
	provider.Config, provider.Unknown, provider.Sensitive = encoded.Object, encoded.Unknown, encoded.Sensitive
	provider.Literal = b.literals([]result.Path{}, nil)
}

func (b *Body) literals(found []result.Path, at result.Path) []result.Path {
	for _, name := range b.literal {
		found = append(found, append(slices.Clone(at), name))
	}
	for _, blockType := range slices.Sorted(maps.Keys(b.Blocks)) {
		for i, body := range b.Blocks[blockType] {
			found = body.literals(found, append(at, blockType, i))
		}
	}
	return found
}
