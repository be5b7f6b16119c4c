package known

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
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
			more := piecesOf(options[0])
			for i := range texts {
				texts[i] = append(texts[i], more...)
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
	for i, text := range texts {
		options[i] = h.join(text...)
	}
	return OneOf(Anything(choosers...), options...)
}

// someText is a string that is made of the characters of the others.
func someText(notEmpty bool, from ...*result.Partial) *result.Partial {
	hole := &result.Hole{NotEmpty: notEmpty, Lacks: lacking(plain, from...), WaitsFor: waitsOf(from...)}
	return &result.Partial{Kind: result.Text, Pieces: []result.Piece{{Hole: hole}}}
}

// joining is what a hole was joined from.
type joining struct {
	separator string
	list      *result.Partial
}

// Join is Terraform's join, of a list whose members need not be known.
func (h *Holes) Join(separator, lists *result.Partial) *result.Partial {
	list := asList(lists)
	if !isPlain(list) {
		whole := someText(slices.ContainsFunc(list.Members, func(m result.Member) bool { return !m.Repeats && IsSet(m.Value) }), separator, list)
		if s, known := stringOf(separator); known {
			set(&h.joined, whole.Pieces[0].Hole, joining{s, list})
		}
		return whole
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

// edited is a text that package pieces made from another, with no character added.
func (h *Holes) edited(from *result.Partial, text []result.Piece) *result.Partial {
	text = slices.Clone(text)
	for i, piece := range text {
		if piece.Hole != nil && piece.Hole.WaitsFor == nil && !slices.Contains(from.Pieces, piece) {
			text[i].Hole = &result.Hole{NotEmpty: piece.Hole.NotEmpty, Lacks: piece.Hole.Lacks + lacking(plain, from), WaitsFor: waitsOf(from)}
		}
	}
	return h.join(text...)
}

// editing makes a function of an edit, whose second argument, if it has one, must be known.
func editing(edit func(text []result.Piece, argument string) []result.Piece) partialFunction {
	return func(h *Holes, args []*result.Partial) *result.Partial {
		argument, known := stringOf(args[len(args)-1])
		if len(args) > 1 && !known {
			return nil
		}
		return h.edited(args[0], edit(piecesOf(args[0]), argument))
	}
}

func trim(text []result.Piece, cutset string) []result.Piece {
	return pieces.TrimRight(pieces.TrimLeft(text, cutset), cutset)
}

// spaces are the characters of unicode.IsSpace.
const spaces = "\t\n\v\f\r \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"

// trimming is trimspace or chomp, neither of which changes what a JSON text decodes to.
func trimming(edit func(text []result.Piece, cutset string) []result.Piece, cutset string) partialFunction {
	return func(h *Holes, args []*result.Partial) *result.Partial {
		trimmed := h.edited(args[0], edit(piecesOf(args[0]), cutset))
		if trimmed.Document == nil && args[0].Document != nil {
			return h.someJSON(args[0].Document)
		}
		return trimmed
	}
}

// searching makes a function of a test of two texts.
func searching(test func(text, part []result.Piece) (has, known bool)) partialFunction {
	return func(_ *Holes, args []*result.Partial) *result.Partial {
		if has, known := test(pieces.Join(piecesOf(args[0])), pieces.Join(piecesOf(args[len(args)-1]))); known {
			return &result.Partial{Kind: result.Primitive, Value: strconv.AppendBool(nil, has)}
		}
		return nil
	}
}

func split(h *Holes, args []*result.Partial) *result.Partial {
	separator, _ := stringOf(args[0])
	whole := args[len(args)-1]
	if separator == "" {
		return nil
	}
	if j := h.joined[piecesOf(whole)[0].Hole]; len(whole.Pieces) == 1 && j.separator == separator && len(separator) == 1 && lacking(separator, j.list) == separator {
		list := stringsOf(j.list)
		if mayBeEmpty(list) {
			list.Members = append(list.Members, result.Member{Value: text(""), Repeats: true})
		}
		return list
	}
	list := &result.Partial{Kind: result.List, WaitsFor: waitsOf(whole)}
	for _, part := range pieces.Split(piecesOf(whole), separator) {
		list.Members = append(list.Members, result.Member{Value: h.edited(whole, part.Text), Repeats: part.Repeats})
	}
	return list
}

// substr keeps only whether it is empty, and which characters it lacks.
func substr(_ *Holes, args []*result.Partial) *result.Partial {
	part := someText(len(args) == 3 && IsSet(args[0]) && wholeNumber(args[1]) == 0 && wholeNumber(args[2]) > 0, args[0])
	part.Pieces[0].Hole.WaitsFor = waitsOf(args...)
	return part
}

// digest is a hash in hexadecimal.
func digest(_ *Holes, args []*result.Partial) *result.Partial {
	return &result.Partial{Kind: result.Text, Pieces: []result.Piece{{Hole: &result.Hole{NotEmpty: true, Lacks: plain + ",/:", WaitsFor: waitsOf(args...)}}}}
}
