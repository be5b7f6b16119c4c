// Package pieces answers questions about text that has holes.
package pieces

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// maxCompared bounds the product of two texts' lengths. Past it they may be equal.
const maxCompared = 1 << 20

// token is a known character, or one that a hole allows, or any number of those.
type token struct {
	char    rune
	hole    *result.Hole
	repeats bool
}

func tokens(text []result.Piece) (all []token) {
	for _, piece := range text {
		for _, char := range piece.Text {
			all = append(all, token{char: char})
		}
		if piece.Hole != nil {
			all = append(all, token{hole: piece.Hole, repeats: true})
		}
	}
	return all
}

// Equal reports whether two texts are the same, if that holds whatever fills their holes.
func Equal(a, b []result.Piece) (equal, known bool) {
	x, y := tokens(a), tokens(b)
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	if len(x)+len(y) == 0 {
		return true, true
	}
	return false, len(x)*len(y) <= maxCompared && !overlap(filled(x), filled(y))
}

// filled puts one character before each hole that is not empty.
func filled(text []token) (all []token) {
	for _, t := range text {
		if t.hole != nil && t.hole.NotEmpty {
			all = append(all, token{hole: t.hole})
		}
		all = append(all, t)
	}
	return all
}

// overlap reports whether some text matches both patterns.
func overlap(x, y []token) bool {
	row := make([]bool, len(y)+1) // row[j] is whether x[:i] and y[:j] can be one text
	row[0] = true
	for i := 0; ; i++ {
		for j, t := range y {
			row[j+1] = row[j+1] || row[j] && (t.repeats || i < len(x) && x[i].repeats && t.meets(x[i]))
		}
		if i == len(x) || !slices.Contains(row, true) {
			return row[len(y)]
		}
		next := make([]bool, len(row))
		for j, reached := range row {
			switch {
			case !reached:
			case x[i].repeats:
				next[j] = true
			case j < len(y) && y[j].meets(x[i]) && y[j].repeats:
				next[j] = true
			case j < len(y) && y[j].meets(x[i]):
				next[j+1] = true
			}
		}
		row = next
	}
}

func (t token) meets(other token) bool {
	switch {
	case t.hole == nil && other.hole == nil:
		return t.char == other.char
	case t.hole == nil:
		return !strings.ContainsRune(other.hole.Lacks, t.char)
	default:
		return other.hole != nil || other.meets(t)
	}
}
