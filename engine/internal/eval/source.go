package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// AnyStep stands in a path for a key or a position that is not known.
const AnyStep = "\x00"

// noAttribute is a step that leads to nothing, so that a path ends at the shape of a value.
const noAttribute = "\x00\x00"

func isShape(path []string) bool { return len(path) > 0 && path[0] == noAttribute }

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
	if !wanted || len(expr.Variables()) > 0 || expr.Range().Filename == "" { // A value that was worked out elsewhere has no file.
		return parts
	}
	v, diags := expr.Value(nil)
	if diags.HasErrors() {
		return parts
	}
	s := &result.Source{Written: f.site(expr.Range())}
	if v.Type() == cty.String {
		s.Text, _ = Text(v)
		if _, outside := f.resolver.(varFile); outside {
			s.File = expr.Range().Filename
		}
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

// lacking is the source of what a block or an object leaves out.
func (f *Frame) lacking(kind result.SiteKind, braces hcl.Range, missing []string) *result.Source {
	site := f.site(braces)
	if site == nil {
		return nil
	}
	site.Kind, site.Missing = kind, missing
	return &result.Source{Written: site}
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
