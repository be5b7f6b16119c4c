package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// Block is a block as written, read without a schema, with its overrides applied.
type Block struct {
	Type   string
	Labels []string
	// Range is the block's header.
	Range hcl.Range
	// Bodies holds the block's own body, then those that override it.
	Bodies []hcl.Body
	// Keywords holds where the type of each of those is written.
	Keywords []hcl.Range
	// Dynamic is set for the content of a dynamic block.
	Dynamic *Dynamic
}

// Dynamic says how a dynamic block repeats its content.
type Dynamic struct {
	ForEach  hcl.Expression
	Iterator string
}

// NewBlock wraps a parsed block.
func NewBlock(b *hcl.Block) *Block {
	return &Block{Type: b.Type, Labels: b.Labels, Range: b.DefRange, Bodies: []hcl.Body{b.Body}, Keywords: []hcl.Range{b.TypeRange}}
}

// Address is the block's type and labels, joined by dots.
func (b *Block) Address() string { return strings.Join(append([]string{b.Type}, b.Labels...), ".") }

// Attribute returns the named argument, or nil. JSON syntax does not tell
// blocks from arguments, so there it returns a nested block too.
func (b *Block) Attribute(name string) *hcl.Attribute {
	for _, body := range slices.Backward(b.Bodies) {
		if attr := attribute(body, name); attr != nil {
			return attr
		}
	}
	return nil
}

func attribute(body hcl.Body, name string) *hcl.Attribute {
	if native, ok := body.(*hclsyntax.Body); ok {
		if attr := native.Attributes[name]; attr != nil {
			return attr.AsHCLAttribute()
		}
		return nil
	}
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	return content.Attributes[name]
}

// Attributes returns every argument, meta-arguments included. In JSON syntax
// that takes in the nested blocks, and "dynamic".
func (b *Block) Attributes() hcl.Attributes {
	all := hcl.Attributes{}
	for _, body := range b.Bodies {
		attrs, _ := body.JustAttributes() // it complains of nested blocks, and returns the rest
		maps.Copy(all, attrs)
	}
	return all
}

// BlockTypes lists the types of the nested blocks, dynamic ones included.
// In JSON syntax it knows only the dynamic ones.
func (b *Block) BlockTypes() []string {
	var types []string
	for _, body := range b.Bodies {
		for _, dynamic := range nested(body, "dynamic", "type") {
			types = append(types, dynamic.Labels[0])
		}
		if native, ok := body.(*hclsyntax.Body); ok {
			for _, block := range native.Blocks {
				if block.Type != "dynamic" {
					types = append(types, block.Type)
				}
			}
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// Blocks returns the nested blocks of a type in the order written. A dynamic
// block stands for its content.
func (b *Block) Blocks(blockType string) []*Block {
	for _, body := range slices.Backward(b.Bodies) {
		var found []*Block
		for _, block := range nested(body, blockType) {
			found = append(found, NewBlock(block))
		}
		for _, block := range nested(body, "dynamic", "type") {
			if block.Labels[0] == blockType {
				found = append(found, dynamicContent(block)...)
			}
		}
		if len(found) > 0 {
			slices.SortStableFunc(found, func(x, y *Block) int { return x.Range.Start.Byte - y.Range.Start.Byte })
			return found
		}
	}
	return nil
}

func nested(body hcl.Body, blockType string, labels ...string) hcl.Blocks {
	if native, ok := body.(*hclsyntax.Body); ok {
		var found hcl.Blocks
		for _, block := range native.Blocks {
			if block.Type == blockType && len(block.Labels) >= len(labels) {
				found = append(found, block.AsHCLBlock())
			}
		}
		return found
	}
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: labels}}})
	return content.Blocks
}

func dynamicContent(block *hcl.Block) []*Block {
	dynamic := &Dynamic{Iterator: block.Labels[0]}
	forEach := attribute(block.Body, "for_each")
	if forEach == nil {
		return nil
	}
	dynamic.ForEach = forEach.Expr
	if iterator := attribute(block.Body, "iterator"); iterator != nil {
		dynamic.Iterator = hcl.ExprAsKeyword(iterator.Expr)
	}
	var found []*Block
	for _, content := range nested(block.Body, "content") {
		found = append(found, &Block{Type: block.Labels[0], Range: block.DefRange, Bodies: []hcl.Body{content.Body}, Dynamic: dynamic})
	}
	return found
}

// Expressions returns every expression in the block, at any depth.
func (b *Block) Expressions() []hcl.Expression {
	var all []hcl.Expression
	if b.Dynamic != nil {
		all = append(all, b.Dynamic.ForEach)
	}
	attrs := b.Attributes()
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		all = append(all, attrs[name].Expr)
	}
	if attrs["dynamic"] != nil {
		return all // JSON syntax, whose attributes took in the blocks
	}
	for _, blockType := range b.BlockTypes() {
		for _, block := range b.Blocks(blockType) {
			all = append(all, block.Expressions()...)
		}
	}
	return all
}

// Iterators lists the names that dynamic blocks bring into scope, at any depth.
func (b *Block) Iterators() []string {
	var names []string
	blockTypes := b.BlockTypes()
	if hclfile.IsJSON(b.Range.Filename) {
		blockTypes = slices.AppendSeq(blockTypes, maps.Keys(b.Attributes()))
	}
	for _, blockType := range slices.Compact(slices.Sorted(slices.Values(blockTypes))) {
		for _, block := range b.Blocks(blockType) {
			if block.Dynamic != nil {
				names = append(names, block.Dynamic.Iterator)
			}
			if blockType != "dynamic" {
				names = append(names, block.Iterators()...)
			}
		}
	}
	return names
}
