package settings

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/suggest"
)

var formatVersion = cty.NumberIntVal(1)

// body reads arguments by type. It remembers which were asked for, so that any
// other is reported with the valid names.
type body struct {
	*hclsyntax.Body
	what  string
	label string
	at    hcl.Range
	asked []string
	// nested lists the types of block that it may hold.
	nested []string
	diags  *hcl.Diagnostics
}

func (b *body) errorf(at hcl.Range, summary, detail string, args ...any) {
	*b.diags = b.diags.Extend(hclfile.Errorf(at, summary, detail, args...))
}

func (b *body) rangeOf(name string) hcl.Range { return b.Attributes[name].NameRange }

func (b *body) require(names ...string) {
	for _, name := range names {
		if b.Attributes[name] == nil {
			b.errorf(b.at, "Missing argument", "Add %s to this block.", name)
		}
	}
}

// blockType says how one type of block is written and read.
type blockType struct {
	// label says what the block's label is. Most have none.
	label   string
	repeats bool
	decode  func(b *body)
}

func (b *body) blocks(types map[string]blockType) {
	b.nested = slices.Collect(maps.Keys(types))
	first := map[string]int{}
	for _, block := range b.Blocks {
		kind, known := types[block.Type]
		key := block.Type + " " + strings.Join(block.Labels, " ")
		switch {
		case !known:
		case kind.label == "" && len(block.Labels) > 0:
			b.errorf(block.TypeRange, "Unexpected label", "Write %s { ... }, with no label.", block.Type)
		case kind.label != "" && (len(block.Labels) != 1 || block.Labels[0] == ""):
			b.errorf(block.TypeRange, "One label is needed", "Write %s %q { ... }.", block.Type, kind.label)
		case !kind.repeats && first[key] > 0:
			b.errorf(block.TypeRange, "Repeated block", "Join this %s block with the one on line %d.", block.Type, first[key])
		default:
			first[key] = block.TypeRange.Start.Line
			inner := &body{Body: block.Body, what: block.Type + " blocks", label: strings.Join(block.Labels, ""), at: block.TypeRange, diags: b.diags}
			kind.decode(inner)
			inner.rejectOthers()
		}
	}
}

// rejectOthers reports the arguments and blocks that nothing asked for.
func (b *body) rejectOthers() {
	for name, attr := range b.Attributes {
		switch {
		case slices.Contains(b.nested, name):
			b.errorf(attr.NameRange, "Unknown argument", "%s is a block. Write it without the equals sign.", name)
		case !slices.Contains(b.asked, name):
			b.errorf(attr.NameRange, "Unknown argument", "There is no %q in %s. %s", name, b.what, suggest.Hint(name, b.asked))
		}
	}
	for _, block := range b.Blocks {
		switch {
		case slices.Contains(b.nested, block.Type):
		case slices.Contains(b.asked, block.Type):
			b.errorf(block.TypeRange, "Unknown block", "%s is an argument. Write it with an equals sign.", block.Type)
		case len(b.nested) == 0:
			b.errorf(block.TypeRange, "Unknown block", "There are only arguments in %s. Write name = value, with one of: %s.", b.what, strings.Join(b.asked, ", "))
		default:
			b.errorf(block.TypeRange, "Unknown block", "There is no %q block in %s. %s", block.Type, b.what, suggest.Hint(block.Type, b.nested))
		}
	}
}

// value returns an argument's value, if it is there and valid.
func (b *body) value(name string) (cty.Value, bool) {
	b.asked = append(b.asked, name)
	attr := b.Attributes[name]
	if attr == nil {
		return cty.NilVal, false
	}
	if isConstant(attr.Expr) {
		if value, diags := attr.Expr.Value(nil); !diags.HasErrors() {
			return value, true
		}
	}
	b.errorf(attr.NameRange, "Not a constant", "Write the value of %s out, with text in double quotes. Settings have no variables, functions or operators.", name)
	return cty.NilVal, false
}

// isConstant rules out whatever could take long to evaluate or print.
func isConstant(expr hclsyntax.Expression) bool {
	const largestExponent = 1024
	constant := true
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			if node.Val.Type() == cty.Number {
				number := node.Val.AsBigFloat()
				exponent := number.MantExp(nil)
				constant = constant && !number.IsInf() && -largestExponent < exponent && exponent < largestExponent
			}
		case *hclsyntax.UnaryOpExpr:
			_, literal := node.Val.(*hclsyntax.LiteralValueExpr)
			constant = constant && literal
		case *hclsyntax.TemplateExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr:
		default:
			constant = false
		}
		return nil
	})
	return constant
}

func isText(value cty.Value) bool {
	return value.Type() == cty.String && strings.TrimSpace(value.AsString()) != ""
}

func (b *body) text(name string) string {
	value, ok := b.value(name)
	if !ok {
		return ""
	}
	if !isText(value) {
		b.errorf(b.rangeOf(name), "Invalid value", "%s needs some text, in double quotes.", name)
		return ""
	}
	return strings.TrimSpace(value.AsString())
}

func (b *body) choice(name string, choices ...string) string {
	chosen := b.text(name)
	if chosen != "" && !slices.Contains(choices, chosen) {
		b.errorf(b.rangeOf(name), "Invalid value", "%s cannot be %q. %s", name, chosen, suggest.Hint(chosen, choices))
	}
	return chosen
}

func (b *body) flag(name string) *bool {
	value, ok := b.value(name)
	if !ok {
		return nil
	}
	if value.Type() != cty.Bool {
		b.errorf(b.rangeOf(name), "Invalid value", "%s is true or false, without quotes.", name)
		return nil
	}
	return new(value.True())
}

func (b *body) isOn(name string) bool {
	value := b.flag(name)
	return value != nil && *value
}

// texts reads an object of text. Numbers and true or false count as text.
func (b *body) texts(name string) map[string]string {
	value, ok := b.value(name)
	if !ok {
		return nil
	}
	var texts map[string]string
	if value, err := convert.Convert(value, cty.Map(cty.String)); err != nil || value.IsNull() || gocty.FromCtyValue(value, &texts) != nil {
		b.errorf(b.rangeOf(name), "Invalid value", `%s is an object of text, as in { NAME = "value" }.`, name)
		return nil
	}
	return texts
}

// list returns nil only if the argument is missing or invalid.
func (b *body) list(name string) []string {
	value, ok := b.value(name)
	if !ok {
		return nil
	}
	if !value.Type().IsTupleType() || slices.ContainsFunc(value.AsValueSlice(), func(v cty.Value) bool { return !isText(v) }) {
		b.errorf(b.rangeOf(name), "Invalid value", `%s is a list of text, as in ["a", "b"].`, name)
		return nil
	}
	texts := []string{}
	for _, element := range value.AsValueSlice() {
		texts = append(texts, element.AsString())
	}
	return texts
}

func (b *body) object(name string) json.RawMessage {
	value, ok := b.value(name)
	if !ok {
		return nil
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil || !value.Type().IsObjectType() {
		b.errorf(b.rangeOf(name), "Invalid value", `%s is an object, as in { name = "value" }.`, name)
	}
	return encoded
}
