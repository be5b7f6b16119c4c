package pieces

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stackgate/stackgate/engine/result"
)

// Lower is strings.ToLower.
func Lower(text []result.Piece) []result.Piece { return mapCase(text, unicode.ToLower, "ik") }

// Upper is strings.ToUpper.
func Upper(text []result.Piece) []result.Piece { return mapCase(text, unicode.ToUpper, "IS") }

// mapCase is given the ASCII letters that others outside ASCII are mapped to, as the Kelvin sign is to k.
func mapCase(text []result.Piece, to func(rune) rune, reached string) []result.Piece {
	text = withHoles(text, func(hole result.Hole) *result.Hole {
		var lacks []rune
		for char := range rune(utf8.RuneSelf) {
			lacked := strings.ContainsRune(hole.Lacks, unicode.ToLower(char)) && strings.ContainsRune(hole.Lacks, unicode.ToUpper(char))
			if to(char) != char || lacked && !strings.ContainsRune(reached, char) {
				lacks = append(lacks, char)
			}
		}
		hole.Lacks = string(lacks)
		return &hole
	})
	for i := range text {
		text[i].Text = strings.Map(to, text[i].Text)
	}
	return text
}

func lacksAll(hole *result.Hole, chars string) bool {
	return !strings.ContainsFunc(chars, func(char rune) bool { return !strings.ContainsRune(hole.Lacks, char) })
}

// isChar reports whether a string is one character.
func isChar(s string) bool { return utf8.RuneCountInString(s) == 1 }

// outside reports whether no occurrence of s can lie in a hole, reach into it or span it.
func outside(hole *result.Hole, s string) bool {
	return lacksAll(hole, s) && (hole.NotEmpty || isChar(s))
}

// Part is a result of Split. One that Repeats stands for any number of parts, or for none.
type Part struct {
	Text    []result.Piece
	Repeats bool
}

// Split is strings.Split, for a separator that is not empty.
func Split(text []result.Piece, separator string) (parts []Part) {
	var current []result.Piece
	// open is set from a hole that may hold the separator until the next known one.
	open := false
	for _, piece := range text {
		switch {
		case piece.Hole == nil:
			for i, s := range strings.Split(piece.Text, separator) {
				if i > 0 {
					if !open {
						parts = append(parts, Part{Text: Join(current)})
					}
					current, open = nil, false
				}
				current = append(current, result.Piece{Text: s})
			}
		case open || outside(piece.Hole, separator):
			current = append(current, piece)
		case !isChar(separator):
			return append(parts, Part{Text: Any()}, Part{Text: Any(), Repeats: true})
		default:
			rest := []result.Piece{{Hole: &result.Hole{Lacks: separator}}}
			parts, open = append(parts, Part{Text: Join(current, rest)}, Part{Text: Unrelated(rest), Repeats: true}), true
		}
	}
	if !open {
		parts = append(parts, Part{Text: Join(current)})
	}
	return parts
}

// Replace is strings.ReplaceAll, for an old text that is not empty.
func Replace(text []result.Piece, old, with string) []result.Piece {
	if has, known := Contains(text, Known(old)); known && !has {
		return text
	}
	text = slices.Clone(text)
	for i, piece := range text {
		switch hole := piece.Hole; {
		case hole == nil:
			text[i].Text = strings.ReplaceAll(piece.Text, old, with)
		case outside(hole, old):
		case isChar(old):
			lacks := slices.DeleteFunc([]rune(hole.Lacks+old), func(char rune) bool { return strings.ContainsRune(with, char) })
			text[i].Hole = &result.Hole{NotEmpty: hole.NotEmpty && with != "", Lacks: string(lacks)}
		default:
			return Any()
		}
	}
	return Join(text)
}

// TrimPrefix is strings.TrimPrefix.
func TrimPrefix(text []result.Piece, prefix string) []result.Piece {
	if rest, cut := strings.CutPrefix(Start(text), prefix); cut && prefix != "" {
		return Join(Known(rest), text[1:])
	}
	if _, known := HasPrefix(text, Known(prefix)); known {
		return text
	}
	// No more than the prefix's length can go.
	end := []rune(End(text))
	return Join(Any(), Known(string(end[min(max(utf8.RuneCountInString(prefix)-MinLength(text)+len(end), 0), len(end)):])))
}

// TrimSuffix is strings.TrimSuffix.
func TrimSuffix(text []result.Piece, suffix string) []result.Piece {
	return reversed(TrimPrefix(reversed(text), reversedString(suffix)))
}

// TrimLeft is strings.TrimLeft.
func TrimLeft(text []result.Piece, cutset string) []result.Piece {
	// from is the first hole that may be trimmed, which leaves unknown all up to a character that stays.
	from := -1
	for i, piece := range text {
		rest := strings.TrimLeft(piece.Text, cutset)
		switch stays := piece.Hole != nil && piece.Hole.NotEmpty && lacksAll(piece.Hole, cutset); {
		case from < 0 && stays:
			return text[i:]
		case from < 0 && rest != "":
			return Join(Known(rest), text[i+1:])
		case stays:
			return Join(Any(), text[i:])
		case rest != "":
			return Join(Any(), Known(rest), text[i+1:])
		case from < 0 && piece.Hole != nil:
			from = i
		}
	}
	return Any()
}

// TrimRight is strings.TrimRight.
func TrimRight(text []result.Piece, cutset string) []result.Piece {
	return reversed(TrimLeft(reversed(text), cutset))
}

// reversed keeps the holes as they are, so it serves only to be undone.
func reversed(text []result.Piece) []result.Piece {
	text = slices.Clone(text)
	slices.Reverse(text)
	for i := range text {
		text[i].Text = reversedString(text[i].Text)
	}
	return text
}

func reversedString(s string) string {
	chars := []rune(s)
	slices.Reverse(chars)
	return string(chars)
}
