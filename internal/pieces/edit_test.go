package pieces

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

type sampler struct{ *rand.Rand }

func (s sampler) word(least int) string {
	chars := []rune("aab:*K\u212a\n")
	word := make([]rune, least+s.IntN(3))
	for i := range word {
		word[i] = chars[s.IntN(len(chars))]
	}
	return string(word)
}

// text gives one with holes, and one of its fillings.
func (s sampler) text() (text []result.Piece, filled string) {
	for range 1 + s.IntN(3) {
		known, inside := s.word(0), s.word(0)
		hole := &result.Hole{NotEmpty: inside != "" && s.IntN(2) == 0}
		for _, char := range "ab:*Kk\n" {
			if !strings.ContainsRune(inside, char) && s.IntN(3) > 0 {
				hole.Lacks += string(char)
			}
		}
		text, filled = append(text, result.Piece{Text: known}, result.Piece{Hole: hole}), filled+known+inside
	}
	end := s.word(0)
	return Join(text, Known(end)), filled + end
}

// fits reports whether a string is a filling of a text.
func fits(s string, text []result.Piece) bool {
	equal, known := Equal(text, Known(s))
	return equal || !known
}

func TestEditsCoverEveryFilling(t *testing.T) {
	s := sampler{rand.New(rand.NewPCG(1, 1))}
	for range 5000 {
		text, filled := s.text()
		a, b := s.word(1), s.word(0)
		for name, c := range map[string]struct {
			got  []result.Piece
			want string
		}{
			"Lower": {Lower(text), strings.ToLower(filled)}, "Upper": {Upper(text), strings.ToUpper(filled)},
			"TrimPrefix": {TrimPrefix(text, a), strings.TrimPrefix(filled, a)}, "TrimSuffix": {TrimSuffix(text, a), strings.TrimSuffix(filled, a)},
			"TrimLeft": {TrimLeft(text, a), strings.TrimLeft(filled, a)}, "TrimRight": {TrimRight(text, a), strings.TrimRight(filled, a)},
			"Replace": {Replace(text, a, b), strings.ReplaceAll(filled, a, b)},
		} {
			if !fits(c.want, c.got) {
				t.Fatalf("%s of %q with %q and %q is %q, which does not fit %v", name, filled, a, b, c.want, c.got)
			}
		}
		if parts := Split(text, a); !fitParts(strings.Split(filled, a), parts) {
			t.Fatalf("%q split at %q does not fit %v", filled, a, parts)
		}
	}
}

func fitParts(got []string, parts []Part) bool {
	switch {
	case len(parts) == 0:
		return len(got) == 0
	case parts[0].Repeats:
		return fitParts(got, parts[1:]) || len(got) > 0 && fits(got[0], parts[0].Text) && fitParts(got[1:], parts)
	}
	return len(got) > 0 && fits(got[0], parts[0].Text) && fitParts(got[1:], parts[1:])
}

func TestSearchesAgreeWithEveryFilling(t *testing.T) {
	s := sampler{rand.New(rand.NewPCG(2, 1))}
	expressions := []string{`^a`, `b$`, `(?m)^b`, `\ba\b`, `(?i)k`, `^[^*]*$`, `a.*:`, `^(a|b)+:`, `^.{3,}$`, `:\B`}
	decided := 0
	for i := range 5000 {
		text, filled := s.text()
		check := func(what string, want, got, known bool) {
			if known && got != want {
				t.Fatalf("%s: got %t for %v, which may be %q", what, got, text, filled)
			} else if known {
				decided++
			}
		}
		word, expression := s.word(0), expressions[i%len(expressions)]
		has, known := HasPrefix(text, Known(word))
		check("prefix "+word, strings.HasPrefix(filled, word), has, known)
		has, known = HasSuffix(text, Known(word))
		check("suffix "+word, strings.HasSuffix(filled, word), has, known)
		has, known = Contains(text, Known(word))
		check("part "+word, strings.Contains(filled, word), has, known)
		pattern, err := Compile(expression)
		if err != nil {
			t.Fatal(err)
		}
		has, known = pattern.Match(text)
		check(expression, regexp.MustCompile(expression).MatchString(filled), has, known)
	}
	if decided < 5000 {
		t.Errorf("only %d answers were decided", decided)
	}
}
