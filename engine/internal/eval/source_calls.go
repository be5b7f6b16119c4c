package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// keepsElements lists the functions whose result has elements of their first argument, or is one of them.
var keepsElements = map[string]bool{
	"element": false, "one": false,
	"compact": true, "distinct": true, "reverse": true, "slice": true, "sort": true, "tolist": true, "toset": true, "values": true,
}

func (f *Frame) callSource(call *hclsyntax.FunctionCallExpr, path []string) *result.Source {
	name, args := functionName(call), call.Args
	isCollection, keeps := keepsElements[name]
	switch {
	case len(args) == 0 || call.ExpandFinal:
	case slices.Contains([]string{"sensitive", "nonsensitive", "tomap", "tobool", "tonumber", "tostring"}, name), len(path) == 0 && (name == "toset" || name == "tolist"):
		return f.Source(args[0], path)
	case name == "try" || name == "coalesce" || name == "coalescelist" || name == "merge":
		return f.firstSource(name, args, path)
	case name == "lookup" && len(args) > 1:
		index := &hclsyntax.IndexExpr{Collection: args[0], Key: args[1]}
		return f.firstSource("try", append([]hclsyntax.Expression{index}, args[2:]...), path)
	case isShape(tail(path)) && slices.Contains([]string{"compact", "distinct", "toset"}, name): // their values decide how many there are
	case keeps && isCollection:
		return Made(f.Source(args[0], into(AnyStep, tail(path))), f.madeOf(args[1:]...))
	case keeps:
		return Made(f.Source(args[0], into(AnyStep, path)), f.madeOf(args[1:]...))
	case name == "concat":
		parts := make([]*result.Source, len(args))
		for i, arg := range args {
			parts[i] = f.Source(arg, into(AnyStep, tail(path)))
		}
		return Made(parts...)
	case name == "length" || name == "keys":
		if v := withoutMarks(f.Value(args[0])); Iterable(v) && !v.Type().IsSetType() { // no element's attributes count
			return Made(f.Source(args[0], []string{AnyStep, noAttribute}))
		}
	case config.ReadsFile(name):
		text, _ := Text(f.Value(&hclsyntax.FunctionCallExpr{Name: "file", Args: args[:1]}))
		return Made(&result.Source{Text: text, File: f.fileName(args[0])}, f.madeOf(args...))
	}
	return f.madeOf(args...)
}

// fileName is the absolute path of a file that a function reads, if that is among the user's.
func (f *Frame) fileName(path hclsyntax.Expression) string {
	if f.resolver.Downloaded() {
		return ""
	}
	name, _ := Text(f.Value(&hclsyntax.FunctionCallExpr{Name: "abspath", Args: []hclsyntax.Expression{path}}))
	return name
}

func withoutMarks(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}

// firstSource follows the argument that a function takes its value from, or for merge the value of a key.
func (f *Frame) firstSource(name string, args []hclsyntax.Expression, path []string) *result.Source {
	args = slices.Clone(args)
	if name == "merge" {
		slices.Reverse(args)
	}
	var passed []*result.Source
	sure := name != "merge" || len(path) > 0 && path[0] != AnyStep
	for _, arg := range args {
		v, diags := f.evaluateOnce(arg)
		v = withoutMarks(v)
		skipped := diags.HasErrors()
		if sure = sure && (skipped || v.IsKnown()); sure && name == "merge" {
			_, diags = hcl.Index(v, cty.StringVal(path[0]), nil)
			skipped = diags.HasErrors()
		} else if text, isText := Text(v); sure && name != "try" {
			skipped = v.IsNull() || isText && text == "" || Iterable(v) && v.LengthInt() == 0
		}
		if sure && !skipped {
			return chosen(f.Source(arg, path), passed...)
		}
		passed = append(passed, f.Source(arg, path))
	}
	return Made(passed...)
}
