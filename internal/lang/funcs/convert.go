package funcs

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// toFunc differs from cty's MakeToFunc in leaving marks on the parts that have them.
func toFunc(want cty.Type) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{nullable(raw("v", cty.DynamicPseudoType))},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return convertArg(args[0], want) },
	})
}

func convertArg(v cty.Value, want cty.Type) (cty.Value, error) {
	out, err := convert.Convert(v, want)
	if err != nil {
		return cty.NilVal, function.NewArgErrorf(0, "cannot convert this %s to %s: %s",
			v.Type().FriendlyName(), want.FriendlyNameForConstraint(), err)
	}
	return out, nil
}

// constraint is a type with the defaults of its optional attributes, which
// hcl's own convert function does not accept.
type constraint struct {
	ty       cty.Type
	defaults *typeexpr.Defaults
}

// constraintType makes hcl read an argument as a type expression.
func constraintType() cty.Type {
	var capsule cty.Type
	decode := func(expr hcl.Expression, _ *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		ty, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr)
		if diags.HasErrors() {
			return cty.NilVal, diags
		}
		return cty.CapsuleVal(capsule, &constraint{ty, defaults}), nil
	}
	capsule = cty.CapsuleWithOps("type constraint", reflect.TypeFor[constraint](), &cty.CapsuleOps{
		ExtensionData: func(key any) any {
			if key != customdecode.CustomExpressionDecoder {
				return nil
			}
			return customdecode.CustomExpressionDecoderFunc(decode)
		},
	})
	return capsule
}

var convertFunc = function.New(&function.Spec{
	Params: []function.Parameter{
		{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
		{Name: "type", Type: constraintType()},
	},
	Type: function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		v, want := args[0], args[1].EncapsulatedValue().(*constraint)
		if want.defaults != nil {
			v = want.defaults.Apply(v)
		}
		return convertArg(v, want.ty)
	},
})
