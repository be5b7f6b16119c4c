package values

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// UnknownExpression is an unknown of any type, while planning.
const UnknownExpression = "jsondecode(timestamp())"

// Quote writes text as an HCL string in which nothing is interpolated.
func Quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range text {
		if strings.ContainsRune(`"\$%`, r) || unicode.IsControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}

// Expression writes a value as HCL that Terraform plans to the same value, with
// its type and its unknown parts. hide is given each known secret, and returns
// an expression for it, so that no secret is written out.
func Expression(v cty.Value, hide func(secret cty.Value) string) string {
	if IsSecret(v) {
		return secretExpression(v, hide)
	}
	v, _ = v.Unmark()
	ty := v.Type()
	switch {
	case !v.IsKnown():
		return unknownExpression(v)
	case v.IsNull() && ty.HasDynamicTypes():
		return "null"
	case v.IsNull():
		return "(true ? null : " + sample(ty) + ")"
	case ty.IsCollectionType() && v.LengthInt() == 0 && !ty.HasDynamicTypes():
		return "(true ? " + composite(v, nil) + " : " + sample(ty) + ")"
	case ty.IsPrimitiveType():
		return Literal(v)
	default:
		return collection(ty, composite(v, func(element cty.Value) string { return Expression(element, hide) }))
	}
}

func secretExpression(v cty.Value, hide func(cty.Value) string) string {
	bare, marks := v.Unmark()
	var text string
	switch {
	case v.IsWhollyKnown() && !v.IsNull():
		return hide(v)
	case !bare.IsKnown() || bare.IsNull():
		// What is known of an unknown, such as how it starts, is secret too.
		if !bare.IsKnown() {
			bare = cty.UnknownVal(bare.Type())
		}
		text = Expression(bare, hide)
	default:
		text = collection(bare.Type(), composite(bare, func(element cty.Value) string { return Expression(element.WithMarks(marks), hide) }))
	}
	if v.HasMark(funcs.Sensitive) {
		return "sensitive(" + text + ")"
	}
	return text
}

// Literal writes a known value with no function calls, as TF_VAR_ takes it.
func Literal(v cty.Value) string {
	v, _ = v.Unmark()
	switch ty := v.Type(); {
	case v.IsNull():
		return "null"
	case ty == cty.String:
		return Quote(v.AsString())
	case ty == cty.Bool:
		return strconv.FormatBool(v.True())
	case ty == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	default:
		return composite(v, Literal)
	}
}

func composite(v cty.Value, write func(cty.Value) string) string {
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	var parts []string
	for key, element := range v.Elements() {
		part := write(element)
		if keyed {
			part = Quote(key.AsString()) + " = " + part
		}
		parts = append(parts, part)
	}
	if keyed {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// collection gives a tuple or object its collection type.
func collection(ty cty.Type, text string) string {
	switch {
	case ty.IsListType():
		return "tolist(" + text + ")"
	case ty.IsSetType():
		return "toset(" + text + ")"
	case ty.IsMapType():
		return "tomap(" + text + ")"
	default:
		return text
	}
}

func unknownExpression(v cty.Value) string {
	switch ty := v.Type(); {
	case ty.HasDynamicTypes():
		return UnknownExpression
	case ty == cty.String && v.Range().DefinitelyNotNull():
		return strings.TrimSuffix(Quote(v.Range().StringPrefix()), `"`) + `${timestamp()}"`
	default:
		// An unknown index into a list gives an unknown of the element's type.
		return "tolist([" + sample(ty) + "])[length(timestamp())]"
	}
}

// sample is an expression that has the type, for HCL has no other way to name one.
func sample(ty cty.Type) string {
	var parts []string
	switch {
	case ty == cty.String:
		return `""`
	case ty == cty.Number:
		return "0"
	case ty == cty.Bool:
		return "false"
	case ty.IsMapType():
		return "tomap({key = " + sample(ty.ElementType()) + "})"
	case ty.IsCollectionType():
		return collection(ty, "["+sample(ty.ElementType())+"]")
	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			parts = append(parts, Quote(name)+" = "+sample(ty.AttributeType(name)))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		for _, element := range ty.TupleElementTypes() {
			parts = append(parts, sample(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
}
