package funcs

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// BuiltinProvider returns the functions of terraform.io/builtin/terraform by
// their bare names. A configuration calls them as provider::<local name>::<name>.
func BuiltinProvider() map[string]function.Function {
	return map[string]function.Function{
		"encode_tfvars": guard(hclEncoder(encodeTFVars), weighAll),
		"encode_expr":   guard(hclEncoder(encodeExpr), weighAll),
		"decode_tfvars": guard(decoder("src", decodeTFVars), nil),
	}
}

func hclEncoder(encode func(cty.Value) ([]byte, error)) function.Function {
	params := []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType}}
	return typed(cty.String, params, func(args []cty.Value) (cty.Value, error) {
		if !args[0].IsWhollyKnown() {
			return unknownString, nil
		}
		source, err := encode(args[0])
		return cty.StringVal(string(source)), err
	})
}

func encodeExpr(v cty.Value) ([]byte, error) { return hclwrite.TokensForValue(v).Bytes(), nil }

func encodeTFVars(v cty.Value) ([]byte, error) {
	if !isMapping(v.Type()) {
		return nil, function.NewArgErrorf(0, "an object whose attributes are the variables is required")
	}
	file := hclwrite.NewEmptyFile()
	for name, value := range v.Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return nil, function.NewArgErrorf(0, "%q cannot name a variable", name.AsString())
		}
		file.Body().SetAttributeValue(name.AsString(), value)
	}
	return file.Bytes(), nil
}

func decodeTFVars(source cty.Value) (cty.Value, error) {
	file, diags := hclfile.ParseBytes([]byte(source.AsString()), "tfvars")
	if diags.HasErrors() {
		return cty.NilVal, function.NewArgError(0, diags)
	}
	attributes, diags := file.Body.JustAttributes()
	values := make(map[string]cty.Value, len(attributes))
	for name, attribute := range attributes {
		value, more := attribute.Expr.Value(nil)
		values[name], diags = value, diags.Extend(more)
	}
	if diags.HasErrors() {
		return cty.NilVal, function.NewArgError(0, diags)
	}
	return cty.ObjectVal(values), nil
}
