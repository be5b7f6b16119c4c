package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// AnyStep stands in a path for a key or a position that is not known.
const AnyStep = "\x00"

// noAttribute is a step that leads to nothing, so that a path ends at the shape of a value.
const noAttribute = "\x00\x00"

func pathKey(path []string) string { return strings.Join(append(slices.Clip(path), ""), "\x01") }

func into(step string, path []string) []string { return append([]string{step}, path...) }

// Made is the source of a value that is computed from the others, and so is written nowhere.
func Made(from ...*result.Source) *result.Source {
	from = slices.DeleteFunc(from, func(s *result.Source) bool { return s == nil })
	switch {
	case len(from) == 0:
		return nil
	case len(from) == 1 && from[0].Written == nil:
		return from[0]
	default:
		return &result.Source{From: from}
	}
}

// chosen is the source of a value that is passed on as it is, because of the others.
func chosen(value *result.Source, choosers ...*result.Source) *result.Source {
	switch because := Made(choosers...); {
	case because == nil:
		return value
	case value == nil:
		return because
	default:
		return &result.Source{Written: value.Written, From: []*result.Source{value, because}}
	}
}

// Source follows a part of an expression's value back to where it is written.
func (f *Frame) Source(expr hcl.Expression, path []string) *result.Source {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if b, bound := f.bound[e.Traversal.RootName()]; bound {
			return b.sourceAt(append(ref.Names(e.Traversal[1:]), path...))
		}
		r, _ := f.resolver.Language().Parse(e.Traversal)
		return f.resolver.Source(r.Declaration, append(ref.Names(r.Rest), path...))
	case *hclsyntax.RelativeTraversalExpr:
		return f.Source(e.Source, append(ref.Names(e.Traversal), path...))
	case *hclsyntax.IndexExpr:
		return chosen(f.Source(e.Collection, into(f.step(e.Key), path)), f.Source(e.Key, nil))
	case *hclsyntax.SplatExpr:
		item := fixed(cty.DynamicVal, nil)
		item.source = func(inner []string) *result.Source {
			if v := f.Value(e.Source); Keyed(v) || v.Type().IsPrimitiveType() {
				return f.Source(e.Source, inner)
			}
			return f.Source(e.Source, into(AnyStep, inner))
		}
		return Made(f.with(splatItem, item).Source(e.Each, tail(path)))
	case *hclsyntax.AnonSymbolExpr:
		return f.bound[splatItem].sourceAt(path)
	case *hclsyntax.ConditionalExpr:
		return f.conditionalSource(e, path)
	case *hclsyntax.ForExpr:
		return f.loopSource(e, path)
	case *hclsyntax.FunctionCallExpr:
		return f.callSource(e, path)
	case *hclsyntax.ObjectConsKeyExpr:
		if !e.ForceNonLiteral && hcl.ExprAsKeyword(e.Wrapped) != "" {
			return nil
		}
		return f.Source(e.Wrapped, nil)
	}
	if inner := unwrap(expr); inner != nil {
		if _, native := expr.(hclsyntax.Expression); !native { // a template in JSON has no ranges of its own
			return f.whole(expr, withoutSite(f.Source(inner, path), inner), len(path) == 0)
		}
		return f.Source(inner, path)
	}
	return f.literalSource(expr, path)
}

func withoutSite(s *result.Source, template hcl.Expression) *result.Source {
	if _, passesOn := unwrap(template).(*hclsyntax.ScopeTraversalExpr); passesOn {
		return s
	}
	return Made(s)
}

func tail(path []string) []string { return path[min(1, len(path)):] }

// step is the name of the element that an expression picks.
func (f *Frame) step(key hcl.Expression) string {
	if name, known := Text(f.Value(key)); known {
		return name
	}
	return AnyStep
}

func (f *Frame) madeOf(exprs ...hclsyntax.Expression) *result.Source {
	from := make([]*result.Source, len(exprs))
	for i, expr := range exprs {
		from[i] = f.Source(expr, nil)
	}
	return Made(from...)
}

// whole makes a constant the site of its value.
func (f *Frame) whole(expr hcl.Expression, parts *result.Source, wanted bool) *result.Source {
	if !wanted || len(expr.Variables()) > 0 {
		return parts
	}
	v, diags := expr.Value(nil)
	if diags.HasErrors() {
		return parts
	}
	s := &result.Source{Written: f.site(expr.Range())}
	if v.Type() == cty.String {
		s.Text, _ = Text(v)
	} else if parts != nil {
		s.From = []*result.Source{parts}
	}
	return s
}

// site is nil where there is nothing for the user to edit.
func (f *Frame) site(at hcl.Range) *result.Site {
	if f.resolver.Downloaded() || at.Empty() {
		return nil
	}
	return &result.Site{File: at.Filename, Start: at.Start.Byte, End: at.End.Byte}
}

func (f *Frame) literalSource(expr hcl.Expression, path []string) *result.Source {
	var parts []*result.Source
	switch e := expr.(type) {
	case *hclsyntax.TemplateJoinExpr:
		return f.madeOf(e.Tuple)
	case *hclsyntax.TemplateExpr:
		return f.whole(e, f.madeOf(e.Parts...), true)
	case *hclsyntax.BinaryOpExpr:
		return f.whole(e, f.madeOf(e.LHS, e.RHS), true)
	case *hclsyntax.UnaryOpExpr:
		return f.whole(e, f.madeOf(e.Val), true)
	}
	some := len(path) == 0 || path[0] == AnyStep
	items, notList := hcl.ExprList(expr)
	for i, item := range items {
		if some {
			parts = append(parts, f.Source(item, tail(path)))
		} else if strconv.Itoa(i) == path[0] {
			return f.Source(item, path[1:])
		}
	}
	pairs, notMap := hcl.ExprMap(expr)
	for _, pair := range slices.Backward(pairs) {
		switch key := f.step(pair.Key); {
		case some || key == AnyStep:
			parts = append(parts, f.Source(pair.Value, tail(path)), Made(f.Source(pair.Key, nil)))
		case key == path[0] && len(parts) == 0:
			return f.Source(pair.Value, path[1:])
		case key == path[0]:
			parts = append(parts, f.Source(pair.Value, path[1:]))
		}
	}
	if notList.HasErrors() && notMap.HasErrors() && len(path) > 0 && path[0] != noAttribute {
		return Made(f.whole(expr, nil, true))
	}
	return f.whole(expr, Made(parts...), len(path) == 0)
}

func (f *Frame) conditionalSource(e *hclsyntax.ConditionalExpr, path []string) *result.Source {
	switch condition := f.Source(e.Condition, nil); f.step(e.Condition) {
	case "true":
		return chosen(f.Source(e.TrueResult, path), condition)
	case "false":
		return chosen(f.Source(e.FalseResult, path), condition)
	default:
		return Made(condition, f.Source(e.TrueResult, path), f.Source(e.FalseResult, path))
	}
}

// maxFollowed bounds the elements of a loop that are followed one by one.
const maxFollowed = 2_000

func (f *Frame) loopSource(e *hclsyntax.ForExpr, path []string) *result.Source {
	collection := f.Place(e.CollExpr)
	enter := func(key, value cty.Value, step string) *Frame {
		k, v := fixed(key, nil), fixed(value, nil)
		v.source = func(inner []string) *result.Source { return collection.Source(into(step, inner)) }
		if step == AnyStep {
			k.source = v.source
		}
		return f.with(e.KeyVar, k).with(e.ValVar, v)
	}
	all, _ := f.Value(e.CollExpr).Unmark()
	frames := []*Frame{enter(cty.DynamicVal, cty.DynamicVal, AnyStep)}
	if Iterable(all) && all.LengthInt() <= maxFollowed {
		frames = nil
		for key, value := range all.Elements() {
			frames = append(frames, enter(key, value, elementStep(all, key)))
		}
	}
	var parts []*result.Source
	position, sure := 0, len(path) > 0 && path[0] != AnyStep && !e.Group
	for _, inner := range frames {
		kept, name := "true", strconv.Itoa(position)
		var choosers []hclsyntax.Expression
		if e.CondExpr != nil {
			kept, choosers = inner.step(e.CondExpr), append(choosers, e.CondExpr)
		}
		if e.KeyExpr != nil && kept != "false" {
			name, choosers = inner.step(e.KeyExpr), append(choosers, e.KeyExpr)
		}
		switch sure = sure && kept != AnyStep && name != AnyStep && Iterable(all); {
		case kept == "false":
			parts = append(parts, inner.madeOf(choosers...))
		case sure && name == path[0]:
			return chosen(inner.Source(e.ValExpr, path[1:]), inner.madeOf(choosers...))
		case sure:
			position++
		case e.Group:
			parts = append(parts, inner.madeOf(append(choosers, e.ValExpr)...))
		default:
			parts = append(parts, inner.Source(e.ValExpr, tail(path)), inner.madeOf(choosers...))
		}
	}
	return Made(parts...)
}

// elementStep names an element in a path. The members of a set have no place in what is written.
func elementStep(collection, key cty.Value) string {
	if name, known := Text(key); known && !collection.Type().IsSetType() {
		return name
	}
	return AnyStep
}

func (b binding) sourceAt(path []string) *result.Source {
	switch {
	case b.source != nil:
		return b.source(path)
	case b.at == nil:
		return nil
	}
	step := elementStep(b.at.of.value(), b.at.key)
	if len(path) > 0 && path[0] == "key" && step != AnyStep {
		return nil
	}
	return b.at.of.Source(into(step, tail(path)))
}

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
		if Iterable(withoutMarks(f.Value(args[0]))) { // no element's attributes count
			return Made(f.Source(args[0], []string{AnyStep, noAttribute}))
		}
	case config.ReadsFile(name):
		text, _ := Text(f.Value(&hclsyntax.FunctionCallExpr{Name: "file", Args: args[:1]}))
		return Made(&result.Source{Text: text}, f.madeOf(args...))
	}
	return f.madeOf(args...)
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
		v, diags := f.Evaluate(arg)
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
