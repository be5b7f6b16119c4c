package known

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// partialFunction takes at least one argument, of which none is a choice. It returns nil if it cannot tell.
type partialFunction func(h *Holes, args []*result.Partial) *result.Partial

// functions are Terraform's, for arguments with unknown parts.
var functions = map[string]partialFunction{
	"chomp":        trimming(pieces.TrimRight, "\r\n"),
	"coalesce":     coalesce,
	"coalescelist": coalesceList,
	"compact":      func(_ *Holes, args []*result.Partial) *result.Partial { return compact(args[0]) },
	"concat":       func(_ *Holes, args []*result.Partial) *result.Partial { return concat(args...) },
	"contains":     contains,
	"distinct":     func(h *Holes, args []*result.Partial) *result.Partial { return asOrdered(asSet(h, args)) },
	"element":      elementCall,
	"endswith":     searching(pieces.HasSuffix),
	"flatten":      func(_ *Holes, args []*result.Partial) *result.Partial { return flatten(args[0]) },
	"format":       (*Holes).format,
	"formatlist":   (*Holes).formatList,
	"join":         func(h *Holes, args []*result.Partial) *result.Partial { return h.Join(args[0], concat(args[1:]...)) },
	"jsondecode":   func(h *Holes, args []*result.Partial) *result.Partial { return h.documentOf(args[0]) },
	"jsonencode": func(h *Holes, args []*result.Partial) *result.Partial {
		return h.join(h.encode(inKeyOrder(args[0]))...)
	},
	"keys":     column(func(m result.Member) *result.Partial { return m.Key }),
	"lower":    editing(func(text []result.Piece, _ string) []result.Piece { return pieces.Lower(text) }),
	"md5":      digest,
	"merge":    merge,
	"one":      one,
	"replace":  replaceCall,
	"setunion": asSet,
	"sha1":     digest,
	"sha256":   digest,
	"slice":    slice,
	"sort": func(_ *Holes, args []*result.Partial) *result.Partial {
		return asOrdered(sorted(stringsOf(args[0]), false))
	},
	"split":       split,
	"startswith":  searching(pieces.HasPrefix),
	"strcontains": searching(pieces.Contains),
	"substr":      substr,
	"tolist":      func(_ *Holes, args []*result.Partial) *result.Partial { return asOrdered(unified(args[0])) },
	"toset":       asSet,
	"tostring":    func(_ *Holes, args []*result.Partial) *result.Partial { return asString(args[0]) },
	"trim":        editing(trim),
	"trimprefix":  editing(pieces.TrimPrefix),
	"trimspace":   trimming(trim, spaces),
	"trimsuffix":  editing(pieces.TrimSuffix),
	"upper":       editing(func(text []result.Piece, _ string) []result.Piece { return pieces.Upper(text) }),
	"values":      column(func(m result.Member) *result.Partial { return m.Value }),
}

// rearranging functions move elements about, and never look into them.
var rearranging = []string{"chunklist", "coalescelist", "element", "keys", "nonsensitive", "one", "reverse", "sensitive", "setproduct", "slice", "tomap", "values", "zipmap"}

// Call gives the result of a function, of whose arguments some have unknown parts and none
// is a choice. real is the function itself.
func (h *Holes) Call(name string, args []cty.Value, real func([]cty.Value) (cty.Value, error)) cty.Value {
	if slices.Contains(rearranging, name) && !slices.ContainsFunc(args, hidesOrder) && (name != "zipmap" || !Inexact(args[0])) &&
		(name != "element" && name != "slice" && name != "chunklist" || !Inexact(args[1:]...)) {
		if v, err := real(args); err == nil && v.IsKnown() {
			return v
		}
	}
	if (name == "sensitive" || name == "nonsensitive") && len(args) == 1 && Boxed(args[0]) {
		return h.Value(h.hide(h.Partial(args[0]), name == "sensitive"))
	}
	if name == "length" && len(args) == 1 {
		return h.length(args[0])
	}
	if f := functions[name]; f != nil && len(args) > 0 {
		given := h.Partial(cty.TupleVal(args))
		if p := f(h, valuesOf(given.Members)); p != nil {
			return h.Value(h.made(p, given))
		}
	}
	return h.Unknown(args...)
}

// hidesOrder reports whether a value is a box, or a set whose real order and size cty does not have.
func hidesOrder(v cty.Value) bool { return Boxed(v) || v.Type().IsSetType() && Inexact(v) }

func (h *Holes) length(v cty.Value) cty.Value {
	if bare, _ := v.Unmark(); bare.IsKnown() && !bare.IsNull() && bare.CanIterateElements() && !hidesOrder(bare) {
		if bare.Type().IsObjectType() {
			return cty.NumberIntVal(int64(bare.LengthInt()))
		}
		return bare.Length()
	}
	p, least := h.Partial(v), cty.Zero
	if p.Kind == result.Text && IsSet(p) || !mayBeEmpty(p) {
		least = cty.NumberIntVal(1)
	}
	if len(p.Members) == 1 && !mayBeEmpty(p) {
		return least
	}
	return Waiting(cty.UnknownVal(cty.Number).Refine().NotNull().NumberRangeLowerBound(least, true).NewValue(), waitsOf(p)...)
}

// inKeyOrder sorts the maps in a value, as cty would have.
func inKeyOrder(p *result.Partial) *result.Partial {
	if len(p.Members) == 0 {
		return p
	}
	ordered := withValues(p, func(m result.Member) *result.Partial { return inKeyOrder(m.Value) })
	if p.Kind == result.Map {
		slices.SortStableFunc(ordered.Members, func(a, b result.Member) int {
			x, _ := stringOf(a.Key)
			y, _ := stringOf(b.Key)
			return strings.Compare(x, y)
		})
	}
	return ordered
}

// unified gives a list's members one type: beside a string, a number or a bool becomes one.
func unified(p *result.Partial) *result.Partial {
	if p.Kind != result.List {
		return Anything(p)
	}
	isString := func(m result.Member) bool { return m.Value.Kind == result.Text || rawjson.IsString(m.Value.Value) }
	if !slices.ContainsFunc(p.Members, isString) {
		return p
	}
	return withValues(p, func(m result.Member) *result.Partial { return asString(m.Value) })
}

func asSet(_ *Holes, args []*result.Partial) *result.Partial {
	list := distinct(unified(concat(args...)))
	list.Unordered, list.WaitsFor = true, waitsOf(list)
	return list
}

func compact(p *result.Partial) *result.Partial {
	list := concat(p)
	list.Members = slices.DeleteFunc(list.Members, func(m result.Member) bool { return isBlank(m.Value) })
	for i, m := range list.Members {
		if list.Members[i].Value = asString(m.Value); !IsSet(m.Value) {
			list.Members[i].Repeats, list.WaitsFor = true, waitsOf(chooser(list), m.Value)
			if rest := slices.DeleteFunc(slices.Clone(m.Value.Options), isBlank); len(rest) > 0 {
				list.Members[i].Value = asString(OneOf(chooser(m.Value), rest...))
			}
		}
	}
	return list
}

func flatten(p *result.Partial) *result.Partial {
	list := asList(p)
	parts := []*result.Partial{{Kind: result.List, WaitsFor: list.WaitsFor}}
	mayBeList := func(p *result.Partial) bool { return p.Kind == result.List || p.Kind == result.Anything }
	for _, m := range list.Members {
		part := &result.Partial{Kind: result.List, Members: []result.Member{m}}
		switch {
		case m.Value.Kind == result.List:
			part = flatten(m.Value)
		case m.Value.Kind == result.Anything:
			part = asList(m.Value)
		case slices.ContainsFunc(m.Value.Options, mayBeList):
			options := make([]result.Member, len(m.Value.Options))
			for i, option := range m.Value.Options {
				options[i] = result.Member{Value: option, Repeats: true}
			}
			part = flatten(&result.Partial{Kind: result.List, Members: options, WaitsFor: m.Value.WaitsFor})
		}
		if m.Repeats {
			part.Members = perhaps(part.Members)
		}
		parts = append(parts, part)
	}
	all := concat(parts...)
	all.Unordered = all.Unordered || list.Unordered && len(list.Members) > 1
	return all
}

func coalesce(_ *Holes, args []*result.Partial) *result.Partial {
	var options []*result.Partial
	for _, arg := range unified(&result.Partial{Kind: result.List, Members: asMembers(args)}).Members {
		if !isBlank(arg.Value) {
			options = append(options, arg.Value)
		}
		if IsSet(arg.Value) {
			return OneOf(Anything(options[:len(options)-1]...), options...)
		}
	}
	return nil // it may fail, which try would catch
}

func asMembers(values []*result.Partial) []result.Member {
	members := make([]result.Member, len(values))
	for i, p := range values {
		members[i].Value = p
	}
	return members
}

func contains(_ *Holes, args []*result.Partial) *result.Partial {
	members, sought := asList(args[0]).Members, args[len(args)-1]
	switch {
	case slices.ContainsFunc(members, func(m result.Member) bool { return !m.Repeats && same(m.Value, sought) }):
		return &result.Partial{Kind: result.Primitive, Value: []byte("true")}
	case slices.ContainsFunc(members, func(m result.Member) bool { return !differ(m.Value, sought) }):
		return nil
	default:
		return &result.Partial{Kind: result.Primitive, Value: []byte("false")}
	}
}

func merge(_ *Holes, args []*result.Partial) *result.Partial {
	merged, places := &result.Partial{Kind: result.Map}, map[string]int{}
	for _, arg := range slices.DeleteFunc(args, isNull) {
		members := arg.Members
		if arg.Kind != result.Map {
			members = []result.Member{{Key: asKey(Anything(arg)), Value: Anything(arg), Repeats: true}}
		}
		merged.WaitsFor = waitsOf(chooser(merged), chooser(arg))
		for _, m := range members {
			key, known := stringOf(m.Key)
			if i, listed := places[key]; known && listed && !m.Repeats {
				merged.Members[i] = m
				continue
			}
			if known {
				places[key] = len(merged.Members)
			}
			merged.Members = append(merged.Members, m)
		}
	}
	return merged
}
