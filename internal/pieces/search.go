package pieces

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stackgate/stackgate/engine/result"
)

// The functions of this file and of edit.go take texts as Join gives them.

// Join puts texts together, so that no known piece is empty or follows another.
func Join(texts ...[]result.Piece) (joined []result.Piece) {
	var pending strings.Builder
	flush := func() {
		if pending.Len() > 0 {
			joined = append(joined, result.Piece{Text: pending.String()})
			pending.Reset()
		}
	}
	for _, text := range texts {
		for _, piece := range text {
			if pending.WriteString(piece.Text); piece.Hole != nil {
				flush()
				joined = append(joined, result.Piece{Hole: piece.Hole})
			}
		}
	}
	flush()
	return joined
}

// Known is a text with no holes.
func Known(s string) []result.Piece {
	if s == "" {
		return nil
	}
	return []result.Piece{{Text: s}}
}

// Any is a text of which nothing is known.
func Any() []result.Piece { return []result.Piece{{Hole: &result.Hole{}}} }

// Start is what comes before the first hole.
func Start(text []result.Piece) string {
	if len(text) == 0 {
		return ""
	}
	return text[0].Text
}

// End is what comes after the last hole.
func End(text []result.Piece) string { return Start(text[max(len(text)-1, 0):]) }

// Whole gives the string of a text that has no holes.
func Whole(text []result.Piece) (s string, ok bool) {
	return Start(text), len(text) == 0 || len(text) == 1 && text[0].Hole == nil
}

// Unrelated is a text of the same form, whose holes may be filled differently.
func Unrelated(text []result.Piece) []result.Piece {
	return withHoles(text, func(hole result.Hole) *result.Hole { return &hole })
}

func withHoles(text []result.Piece, change func(result.Hole) *result.Hole) []result.Piece {
	text = slices.Clone(text)
	for i, piece := range text {
		if piece.Hole != nil {
			text[i].Hole = change(*piece.Hole)
		}
	}
	return text
}

// Apart is a quick test that two texts begin or end differently.
func Apart(a, b []result.Piece) bool {
	return diverge(Start(a), Start(b), strings.HasPrefix) || diverge(End(a), End(b), strings.HasSuffix)
}

func diverge(a, b string, has func(text, affix string) bool) bool { return !has(a, b) && !has(b, a) }

// HasPrefix is strings.HasPrefix, if the answer holds whatever fills the holes.
func HasPrefix(text, prefix []result.Piece) (has, known bool) {
	if diverge(Start(text), Start(prefix), strings.HasPrefix) {
		return false, true
	}
	if x, y := tokens(text), tokens(prefix); len(y) <= len(x) && slices.Equal(x[:len(y)], y) {
		return true, true
	}
	return false, neverEqual(text, prefix, Any())
}

// HasSuffix is like HasPrefix.
func HasSuffix(text, suffix []result.Piece) (has, known bool) {
	if diverge(End(text), End(suffix), strings.HasSuffix) {
		return false, true
	}
	if x, y := tokens(text), tokens(suffix); len(y) <= len(x) && slices.Equal(x[len(x)-len(y):], y) {
		return true, true
	}
	return false, neverEqual(text, Any(), suffix)
}

// Contains is like HasPrefix.
func Contains(text, part []result.Piece) (has, known bool) {
	if s, whole := Whole(part); whole {
		has = s == "" || slices.ContainsFunc(text, func(piece result.Piece) bool { return strings.Contains(piece.Text, s) })
	} else if x, y := tokens(text), tokens(part); len(x)*len(y) <= maxCompared {
		for i := 0; i+len(y) <= len(x) && !has; i++ {
			has = slices.Equal(x[i:i+len(y)], y)
		}
	}
	return has, has || neverEqual(text, Any(), part, Any())
}

func neverEqual(text []result.Piece, parts ...[]result.Piece) bool {
	equal, known := Equal(text, slices.Concat(parts...))
	return known && !equal
}

// MinLength is the least number of characters in a text.
func MinLength(text []result.Piece) (n int) {
	for _, piece := range text {
		if n += utf8.RuneCountInString(piece.Text); piece.Hole != nil && piece.Hole.NotEmpty {
			n++
		}
	}
	return n
}
