package config

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
)

// Locate returns the line of an attribute such as "ingress[0].cidr_blocks",
// following the path as far as it is written out.
func (b *Block) Locate(attribute string) result.Position {
	return hclfile.Position(b.locate(Steps(attribute)))
}

// Steps splits such an attribute into its names and positions.
func Steps(attribute string) []string {
	return strings.FieldsFunc(attribute, func(r rune) bool { return strings.ContainsRune(`.[]"`, r) })
}

func (b *Block) locate(steps []string) hcl.Range {
	if len(steps) == 0 {
		return b.Range
	}
	if attr := b.Attribute(steps[0]); attr != nil {
		return locateIn(attr.Expr, steps[1:], attr.NameRange)
	}
	blocks, rest := b.Blocks(steps[0]), steps[1:]
	if len(blocks) == 0 {
		return b.Range
	}
	index := 0
	if len(rest) > 0 {
		if i, err := strconv.Atoi(rest[0]); err == nil {
			index, rest = max(0, min(i, len(blocks)-1)), rest[1:]
		}
	}
	return blocks[index].locate(rest)
}

func locateIn(expr hcl.Expression, steps []string, found hcl.Range) hcl.Range {
	if len(steps) == 0 {
		return found
	}
	index, err := strconv.Atoi(steps[0])
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		if err != nil || index < 0 || index >= len(items) {
			return found
		}
		return locateIn(items[index], steps[1:], items[index].Range())
	}
	pairs, _ := hcl.ExprMap(expr)
	for _, pair := range pairs {
		if key, diags := pair.Key.Value(nil); !diags.HasErrors() && key.RawEquals(cty.StringVal(steps[0])) {
			return locateIn(pair.Value, steps[1:], pair.Key.Range())
		}
	}
	if err == nil && index == 0 {
		return locateIn(expr, steps[1:], found) // JSON syntax may write a single block without its list
	}
	return found
}
