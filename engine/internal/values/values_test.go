package values_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

var awkwardText = rapid.StringOf(rapid.RuneFrom([]rune("a$%{}\"\\\n\r\t\x00 é😀~")))

func drawType(t *rapid.T, depth int) cty.Type {
	switch rapid.IntRange(0, 2+5*min(depth, 1)).Draw(t, "kind") {
	case 0:
		return cty.String
	case 1:
		return cty.Number
	case 2:
		return cty.Bool
	case 3:
		return cty.List(drawType(t, depth-1))
	case 4:
		return cty.Set(drawType(t, depth-1))
	case 5:
		return cty.Map(drawType(t, depth-1))
	case 6:
		return cty.Tuple([]cty.Type{drawType(t, depth-1), drawType(t, depth-1)})
	default:
		return cty.Object(map[string]cty.Type{"for": drawType(t, depth-1), "${x}": drawType(t, depth-1)})
	}
}

func drawValue(t *rapid.T, ty cty.Type) cty.Value {
	switch state := rapid.IntRange(0, 6).Draw(t, "state"); {
	case state == 4:
		return cty.NullVal(ty)
	case state == 5:
		return cty.UnknownVal(ty)
	case ty == cty.String:
		return cty.StringVal(awkwardText.Draw(t, "text"))
	case ty == cty.Number:
		return cty.NumberIntVal(rapid.Int64().Draw(t, "number")).Divide(cty.NumberIntVal(4))
	case ty == cty.Bool:
		return cty.BoolVal(state == 0)
	case ty.IsTupleType():
		return cty.TupleVal([]cty.Value{drawValue(t, ty.TupleElementType(0)), drawValue(t, ty.TupleElementType(1))})
	case ty.IsObjectType():
		return cty.ObjectVal(map[string]cty.Value{"for": drawValue(t, ty.AttributeType("for")), "${x}": drawValue(t, ty.AttributeType("${x}"))})
	default:
		return drawCollection(t, ty, state == 6)
	}
}

func drawCollection(t *rapid.T, ty cty.Type, empty bool) cty.Value {
	a, b := drawValue(t, ty.ElementType()), drawValue(t, ty.ElementType())
	switch {
	case ty.IsListType() && empty:
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsListType():
		return cty.ListVal([]cty.Value{a, b})
	case ty.IsSetType() && empty:
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetVal([]cty.Value{a})
	case empty:
		return cty.MapValEmpty(ty.ElementType())
	default:
		return cty.MapVal(map[string]cty.Value{"": a, "b": b})
	}
}

func TestExpressionGivesTheValueBack(t *testing.T) {
	ctx := &hcl.EvalContext{Functions: funcs.Table(funcs.Options{BaseDir: t.TempDir()})}
	generate := rapid.Custom(func(t *rapid.T) cty.Value { return drawValue(t, drawType(t, 3)) })
	for seed := range 1000 {
		want := generate.Example(seed)
		text := values.Expression(want, nil)
		expr, diags := hclfile.ParseExpression([]byte(text), "")
		if diags.HasErrors() {
			t.Fatalf("%s: %v", text, diags)
		}
		got, diags := expr.Value(ctx)
		wrap := func(v cty.Value) values.Encoded { return values.Encode(cty.TupleVal([]cty.Value{v})) }
		summary := func(e values.Encoded) string { return string(e.Object) + strings.Repeat("?", len(e.Unknown)) }
		if diags.HasErrors() || !got.Type().Equals(want.Type()) || summary(wrap(got)) != summary(wrap(want)) {
			t.Fatalf("%s\ngave %#v\nwant %#v\n%v", text, got, want, diags)
		}
	}
}

func TestExpressionWritesNoSecret(t *testing.T) {
	v := cty.ObjectVal(map[string]cty.Value{
		"known":  cty.StringVal("canary"),
		"prefix": cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("canary").NewValue(),
	}).Mark(funcs.Sensitive)
	text := values.Expression(v, func(cty.Value) string { return "var.hidden" })
	if strings.Contains(text, "canary") || !strings.Contains(text, "var.hidden") || !strings.HasPrefix(text, "sensitive(") {
		t.Error(text)
	}
}

func TestEncodeAndSecrets(t *testing.T) {
	v := cty.ObjectVal(map[string]cty.Value{
		"null":       cty.NullVal(cty.String),
		"list":       cty.TupleVal([]cty.Value{cty.StringVal("<a>"), cty.DynamicVal}),
		"marked":     cty.StringVal("one").Mark(funcs.Ephemeral),
		"secret_key": cty.StringVal("two"),
	})
	want := values.Encoded{
		Object:  result.Object(`{"list":["<a>",null],"marked":"one","secret_key":"two"}`),
		Unknown: []result.Path{{"list", 1}}, Sensitive: []result.Path{{"marked"}},
	}
	if diff := cmp.Diff(want, values.Encode(v)); diff != "" {
		t.Error(diff)
	}
	var secrets result.Secrets
	values.CollectSecrets(&secrets, "", v)
	if got := secrets.Values(); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("secrets = %q", got)
	}
}
