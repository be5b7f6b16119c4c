// Package known works out what holds of a value before the apply: the known
// parts of a text, what an id or ARN looks like, and the policy documents that
// providers put together from their arguments.
package known

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// maxOptions bounds a choice. Past it, the value is unknown.
const maxOptions = 16

var null = &result.Partial{Kind: result.Primitive, Value: json.RawMessage("null")}

// Anything is a value of which nothing is known, but that it rests on what the others rest on.
func Anything(from ...*result.Partial) *result.Partial {
	return &result.Partial{WaitsFor: waitsOf(from...)}
}

func waitsOf(values ...*result.Partial) (waits []string) {
	var gather func(p *result.Partial)
	gather = func(p *result.Partial) {
		if p == nil {
			return
		}
		waits = append(waits, p.WaitsFor...)
		for _, piece := range p.Pieces {
			if piece.Hole != nil {
				waits = append(waits, piece.Hole.WaitsFor...)
			}
		}
		for _, m := range p.Members {
			gather(m.Key)
			gather(m.Value)
		}
		for _, option := range p.Options {
			gather(option)
		}
	}
	for _, p := range values {
		gather(p)
	}
	return slices.Compact(slices.Sorted(slices.Values(waits)))
}

func text(s string) *result.Partial {
	quoted, _ := json.Marshal(s)
	return &result.Partial{Kind: result.Primitive, Value: quoted}
}

func isNull(p *result.Partial) bool { return p.Kind == result.Primitive && rawjson.IsNull(p.Value) }

// stringOf returns a wholly known string.
func stringOf(p *result.Partial) (string, bool) {
	if p.Kind != result.Primitive || !rawjson.IsString(p.Value) {
		return "", false
	}
	return string(rawjson.Text(p.Value)), true
}

// isText reports whether a value is certainly a string, or converts to one.
func isText(p *result.Partial) bool {
	return p.Kind == result.Text || p.Kind == result.Primitive && !isNull(p)
}

// isBlank reports whether a value is certainly null or the empty string.
func isBlank(p *result.Partial) bool {
	s, isString := stringOf(p)
	return isNull(p) || isString && s == ""
}

// IsSet reports whether a value is certainly neither null nor the empty string.
func IsSet(p *result.Partial) bool {
	switch p.Kind {
	case result.Anything:
		return false
	case result.Text:
		return slices.ContainsFunc(p.Pieces, func(piece result.Piece) bool { return piece.Text != "" || piece.Hole != nil && piece.Hole.NotEmpty })
	case result.Choice:
		return !slices.ContainsFunc(p.Options, func(option *result.Partial) bool { return !IsSet(option) })
	default:
		return !isBlank(p)
	}
}

// piecesOf is a value as a template writes it.
func piecesOf(p *result.Partial) []result.Piece {
	if s, isString := stringOf(p); isString {
		return []result.Piece{{Text: s}}
	}
	switch p.Kind {
	case result.Primitive:
		return []result.Piece{{Text: string(p.Value)}}
	case result.Text:
		return p.Pieces
	default:
		return []result.Piece{{Hole: &result.Hole{NotEmpty: IsSet(p), Lacks: lacking(plain, p), WaitsFor: waitsOf(p)}}}
	}
}

// lacking returns those of the characters that none of the strings in the values can hold.
func lacking(chars string, values ...*result.Partial) string {
	keep := func(lacks func(rune) bool) {
		chars = strings.Map(func(char rune) rune {
			if lacks(char) {
				return char
			}
			return -1
		}, chars)
	}
	for _, p := range values {
		switch p.Kind {
		case result.Anything:
			return ""
		case result.Choice:
			chars = lacking(chars, p.Options...)
		case result.List, result.Map:
			chars = lacking(chars, valuesOf(p.Members)...)
		default:
			for _, piece := range piecesOf(p) {
				keep(func(char rune) bool {
					return !strings.ContainsRune(piece.Text, char) && (piece.Hole == nil || strings.ContainsRune(piece.Hole.Lacks, char))
				})
			}
		}
	}
	return chars
}

func valuesOf(members []result.Member) []*result.Partial {
	values := make([]*result.Partial, len(members))
	for i, m := range members {
		values[i] = m.Value
	}
	return values
}

// Equal reports whether two values are equal, if that is certain. Two
// collections never are, since Terraform compares their types too.
func Equal(a, b *result.Partial) (equal, known bool) {
	_, aIsString := stringOf(a)
	_, bIsString := stringOf(b)
	switch {
	case a.Kind == result.Choice:
		return false, !slices.ContainsFunc(a.Options, func(option *result.Partial) bool { return !differ(option, b) })
	case b.Kind == result.Choice:
		return Equal(b, a)
	case a.Kind == result.Anything || b.Kind == result.Anything:
		return false, false
	case (aIsString || a.Kind == result.Text) && (bIsString || b.Kind == result.Text):
		return pieces.Equal(piecesOf(a), piecesOf(b))
	case a.Kind == result.Primitive && b.Kind == result.Primitive:
		return string(a.Value) == string(b.Value), true
	default:
		return false, a.Kind != b.Kind
	}
}

func differ(a, b *result.Partial) bool {
	equal, known := Equal(a, b)
	return known && !equal
}

func same(a, b *result.Partial) bool {
	equal, known := Equal(a, b)
	return known && equal
}

// OneOf is a value that is one of the options. What chooses may be nil.
func OneOf(chooser *result.Partial, options ...*result.Partial) *result.Partial {
	choice := &result.Partial{Kind: result.Choice, WaitsFor: waitsOf(chooser)}
	for _, option := range options {
		inner := []*result.Partial{option}
		if option.Kind == result.Choice {
			inner, choice.WaitsFor = option.Options, waitsOf(&result.Partial{WaitsFor: slices.Concat(choice.WaitsFor, option.WaitsFor)})
		}
		for _, p := range inner {
			if p.Kind == result.Anything || len(choice.Options) > maxOptions {
				return Anything(append(options, chooser)...)
			}
			if !slices.ContainsFunc(choice.Options, func(listed *result.Partial) bool { return listed == p || same(listed, p) }) {
				choice.Options = append(choice.Options, p)
			}
		}
	}
	switch len(choice.Options) {
	case 0:
		return Anything(chooser)
	case 1:
		return choice.Options[0]
	}
	if len(choice.WaitsFor) == 0 {
		choice.WaitsFor = waitsOf(choice)
	}
	return choice
}

// chooser stands for whatever decides a choice, or the order and number of members.
func chooser(p *result.Partial) *result.Partial { return &result.Partial{WaitsFor: p.WaitsFor} }

// eachOption changes a value, or each that it may be.
func eachOption(p *result.Partial, change func(*result.Partial) *result.Partial) *result.Partial {
	if p.Kind != result.Choice {
		return change(p)
	}
	options := make([]*result.Partial, len(p.Options))
	for i, option := range p.Options {
		options[i] = change(option)
	}
	return OneOf(chooser(p), options...)
}

// asList takes any value for a list, and null for an empty one.
func asList(p *result.Partial) *result.Partial {
	list := &result.Partial{Kind: result.List, WaitsFor: p.WaitsFor}
	switch {
	case p.Kind == result.List:
		return p
	case p.Kind == result.Choice:
		for _, option := range p.Options {
			inner := asList(option)
			list.Members, list.Unordered = append(list.Members, perhaps(inner.Members)...), list.Unordered || inner.Unordered
		}
	case !isNull(p):
		list.Members = []result.Member{{Value: Anything(p), Repeats: true}}
	}
	return list
}

// perhaps returns the members, with none of them certain.
func perhaps(members []result.Member) []result.Member {
	members = slices.Clone(members)
	for i := range members {
		members[i].Repeats = true
	}
	return members
}

func repeats(m result.Member) bool { return m.Repeats }

func certain(m result.Member) bool { return !m.Repeats }

// field is the value of a key, which is null if the key is certainly not there.
func field(p *result.Partial, key string) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		if p.Kind != result.Map {
			return Anything(p)
		}
		var options []*result.Partial
		missing, name := true, text(key)
		for _, m := range p.Members {
			if !differ(m.Key, name) {
				options, missing = append(options, m.Value), missing && (m.Repeats || !same(m.Key, name))
			}
		}
		if missing {
			options = append(options, null)
		}
		return OneOf(chooser(p), options...)
	})
}

// put adds a member to a map that is being built.
func put(object *result.Partial, key string, value *result.Partial, optional bool) {
	object.Members = append(object.Members, result.Member{Key: text(key), Value: value, Repeats: optional})
}

// putText adds a string, unless it is empty.
func putText(object *result.Partial, key string, value *result.Partial) {
	if !isBlank(value) {
		put(object, key, value, !IsSet(value))
	}
}

// withValues returns a collection with its members' values changed.
func withValues(p *result.Partial, change func(result.Member) *result.Partial) *result.Partial {
	changed := *p
	changed.Members = slices.Clone(p.Members)
	for i, m := range p.Members {
		changed.Members[i].Value = change(m)
	}
	return &changed
}
