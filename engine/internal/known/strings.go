package known

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/stackgate/stackgate/engine/result"
)

// Template joins values as a template does. A choice among its parts gives a choice among texts.
func (h *Holes) Template(parts []*result.Partial) *result.Partial {
	texts := [][]result.Piece{nil}
	var choosers []*result.Partial
	for _, part := range parts {
		options := []*result.Partial{part}
		if rest := slices.DeleteFunc(slices.Clone(part.Options), isNull); len(rest) > 0 && len(texts)*len(rest) <= maxOptions {
			options, choosers = rest, append(choosers, chooser(part)) // a null would fail the apply
		}
		if len(options) == 1 {
			pieces := piecesOf(options[0])
			for i := range texts {
				texts[i] = append(texts[i], pieces...)
			}
			continue
		}
		var longer [][]result.Piece
		for _, start := range texts {
			for _, option := range options {
				longer = append(longer, slices.Concat(start, piecesOf(option)))
			}
		}
		texts = longer
	}
	options := make([]*result.Partial, len(texts))
	for i, pieces := range texts {
		options[i] = h.join(pieces...)
	}
	return OneOf(Anything(choosers...), options...)
}

// someText is a string that is made of the characters of the others.
func someText(notEmpty bool, from ...*result.Partial) *result.Partial {
	hole := &result.Hole{NotEmpty: notEmpty, Lacks: lacking(plain, from...), WaitsFor: waitsOf(from...)}
	return &result.Partial{Kind: result.Text, Pieces: []result.Piece{{Hole: hole}}}
}

// Join is Terraform's join, of a list whose members need not be known.
func (h *Holes) Join(separator, lists *result.Partial) *result.Partial {
	list := asList(lists)
	if !isPlain(list) {
		return someText(slices.ContainsFunc(list.Members, func(m result.Member) bool { return !m.Repeats && IsSet(m.Value) }), separator, list)
	}
	var parts []*result.Partial
	for i, m := range list.Members {
		if i > 0 {
			parts = append(parts, separator)
		}
		parts = append(parts, m.Value)
	}
	return h.Template(parts)
}

var verb = regexp.MustCompile(`%([-+# 0]*\d*(?:\.\d*)?)(?:\[(\d+)\])?([a-zA-Z%])`)

// format is Terraform's.
func (h *Holes) format(args []*result.Partial) *result.Partial {
	spec, known := stringOf(args[0])
	if !known {
		return Anything(args...)
	}
	var parts []*result.Partial
	next, done := 1, 0
	for _, at := range verb.FindAllStringSubmatchIndex(spec, -1) {
		parts, done = append(parts, text(spec[done:at[0]])), at[1]
		flags, letter := spec[at[2]:at[3]], spec[at[6]:at[7]]
		if letter == "%" {
			parts = append(parts, text("%"))
			continue
		}
		if at[4] >= 0 {
			next, _ = strconv.Atoi(spec[at[4]:at[5]])
		}
		if next < 1 || next >= len(args) {
			return Anything(args...)
		}
		parts, next = append(parts, eachOption(args[next], func(arg *result.Partial) *result.Partial { return h.formatOne(flags, letter, arg) })), next+1
	}
	return h.Template(append(parts, text(spec[done:])))
}

func (h *Holes) formatOne(flags, letter string, arg *result.Partial) *result.Partial {
	switch {
	case arg.Kind == result.Text && flags == "" && (letter == "s" || letter == "v"):
		return arg
	case arg.Kind == result.Text && flags == "" && letter == "q":
		return h.join(h.encode(arg)...)
	case arg.Kind == result.Primitive:
		if v, err := stdlib.Format(cty.StringVal("%"+flags+letter), h.Value(arg)); err == nil {
			return h.Partial(v)
		}
	}
	return Anything(arg)
}

// formatList is Terraform's, for one list among the arguments.
func (h *Holes) formatList(args []*result.Partial) *result.Partial {
	isList := func(p *result.Partial) bool {
		return p.Kind == result.List || p.Kind == result.Anything || p.Kind == result.Choice
	}
	i := slices.IndexFunc(args, isList)
	if i < 1 || args[i].Kind != result.List || slices.ContainsFunc(args[i+1:], isList) {
		return Anything(args...)
	}
	return withValues(args[i], func(m result.Member) *result.Partial {
		return h.format(slices.Replace(slices.Clone(args), i, i+1, m.Value))
	})
}

// changeCase is lower or upper.
func (h *Holes) changeCase(p *result.Partial, change func(string) string) *result.Partial {
	var pieces []result.Piece
	for _, piece := range piecesOf(p) {
		if hole := piece.Hole; hole != nil {
			piece = someText(hole.NotEmpty, &result.Partial{Kind: result.Text, Pieces: []result.Piece{piece}}).Pieces[0]
		}
		pieces = append(pieces, result.Piece{Text: change(piece.Text), Hole: piece.Hole})
	}
	return h.join(pieces...)
}

// replace is strings.ReplaceAll. The pieces stay apart only if no hole can hold any of what is sought.
func (h *Holes) replace(p *result.Partial, old, replacement string) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		if p.Kind != result.Text && p.Kind != result.Primitive {
			return Anything(p)
		}
		pieces := slices.Clone(piecesOf(p))
		for i, piece := range pieces {
			if hole := piece.Hole; hole == nil {
				pieces[i].Text = strings.ReplaceAll(piece.Text, old, replacement)
			} else if old == "" || strings.Trim(old, hole.Lacks) != "" || !hole.NotEmpty {
				return h.replaceInside(p, old, replacement)
			}
		}
		return h.join(pieces...)
	})
}

// replaceInside keeps the known ends of a text, as far as they have no character of what is sought.
func (h *Holes) replaceInside(p *result.Partial, old, replacement string) *result.Partial {
	start, end := p.Pieces[0].Text, p.Pieces[len(p.Pieces)-1].Text
	if i := strings.IndexAny(start, old); i >= 0 {
		start = start[:i]
	}
	end = end[len(strings.TrimRightFunc(end, func(char rune) bool { return !strings.ContainsRune(old, char) })):]
	if old == "" {
		start, end = "", ""
	}
	return h.join(result.Piece{Text: start}, someText(false, p, text(replacement)).Pieces[0], result.Piece{Text: end})
}

// trimEnds applies trim to each end of a text. It must leave some known text at an end that it can change.
func (h *Holes) trimEnds(p *result.Partial, start, end func(string) string) *result.Partial {
	if document := p.Document; document != nil && len(p.Pieces) == 1 {
		return p // JSON that was encoded has no space around it
	}
	pieces := slices.Clone(piecesOf(p))
	first, last := &pieces[0], &pieces[len(pieces)-1]
	first.Text = start(first.Text)
	last.Text = end(last.Text)
	if first.Text == "" && start(" \nx") != " \nx" || last.Text == "" {
		return someText(false, p)
	}
	return h.join(pieces...)
}

func (h *Holes) trimSpace(p *result.Partial) *result.Partial {
	return h.trimEnds(p, func(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }, func(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) })
}

func (h *Holes) chomp(p *result.Partial) *result.Partial {
	return h.trimEnds(p, strings.Clone, func(s string) string { return strings.TrimRight(s, "\r\n") })
}
