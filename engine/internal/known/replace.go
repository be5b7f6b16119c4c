package known

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/pieces"
)

// replaceCall is Terraform's replace.
func replaceCall(h *Holes, args []*result.Partial) *result.Partial {
	if len(args) != 3 || !isText(args[0]) {
		return nil
	}
	old, known := stringOf(args[1])
	if isPattern := len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/'; known && old != "" && !isPattern {
		return h.replace(args[0], old, args[2])
	} else if isPattern {
		if pattern, err := pieces.Compile(old[1 : len(old)-1]); err == nil {
			if found, known := pattern.Match(piecesOf(args[0])); known && !found {
				return asString(args[0])
			}
		}
	}
	changed := someText(false, args[0], args[2])
	changed.Pieces[0].Hole.WaitsFor = waitsOf(args...)
	return changed
}

// replace is strings.ReplaceAll, for an old text that is not empty.
func (h *Holes) replace(p *result.Partial, old string, with *result.Partial) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		if !isText(p) {
			return Anything(p)
		}
		changed := h.join(replacePieces(piecesOf(p), old, piecesOf(with))...)
		if changed.Kind == result.Text && changed.Document == nil && p.Document != nil && staysInStrings(p, old, with) {
			return h.someJSON(h.replaceInStrings(p.Document, old, with))
		}
		return changed
	})
}

// replacePieces cuts a text wherever no occurrence can reach across, and replaces in each part by itself.
func replacePieces(text []result.Piece, old string, with []result.Piece) (changed []result.Piece) {
	var open []result.Piece
	flush := func() {
		if has, known := pieces.Contains(pieces.Join(open), pieces.Known(old)); !known || has {
			part, replacement := &result.Partial{Kind: result.Text, Pieces: open}, &result.Partial{Kind: result.Text, Pieces: with}
			open = someText(IsSet(part) && IsSet(replacement), part, replacement).Pieces
		}
		changed, open = append(changed, open...), nil
	}
	for i, piece := range text {
		first, last, ok := cuts(text, i, old)
		if piece.Hole != nil || !ok {
			open = append(open, piece)
			continue
		}
		open = append(open, pieces.Known(piece.Text[:first])...)
		flush()
		for j, part := range strings.Split(piece.Text[first:last], old) {
			if j > 0 {
				changed = append(changed, with...)
			}
			changed = append(changed, result.Piece{Text: part})
		}
		open = pieces.Known(piece.Text[last:])
	}
	flush()
	return changed
}

// cuts gives the first and the last place in a known piece that no occurrence of old can reach across.
func cuts(text []result.Piece, i int, old string) (first, last int, ok bool) {
	s := text[i].Text
	// goesOn reports whether the neighbour may have a byte next to this piece.
	goesOn := func(neighbour int, char byte) bool {
		return neighbour >= 0 && neighbour < len(text) &&
			(text[neighbour].Hole == nil || !text[neighbour].Hole.NotEmpty || char >= 0x80 || strings.IndexByte(text[neighbour].Hole.Lacks, char) < 0)
	}
	crossed := func(at int) bool {
		for start := at - len(old) + 1; start < at; start++ {
			from, to := max(start, 0), min(start+len(old), len(s))
			if s[from:to] == old[from-start:to-start] && (start >= 0 || goesOn(i-1, old[-start-1])) && (to == start+len(old) || goesOn(i+1, old[to-start])) {
				return true
			}
		}
		return false
	}
	for first <= len(s) && crossed(first) {
		first++
	}
	for last = len(s); last > first && crossed(last); {
		last--
	}
	return first, last, first <= len(s)
}

var (
	// unescaped matches a text that JSON writes as it is, and that cannot be the end of an escape.
	unescaped = regexp.MustCompile(`^[^0-9a-fnrtu/]` + `[ !#-%'-.0-;=?-\[\]-~]*$`)
	// onlyInStrings matches a character that JSON has nowhere else.
	onlyInStrings = regexp.MustCompile(`[^\s{}\[\],:0-9+.Eaeflnrstu-]`)
	usualEscapes  = strings.NewReplacer(`\u003c`, "", `\u003e`, "", `\u0026`, "")
)

// staysInStrings reports whether replacing in a JSON text is the same as replacing in each of its strings.
func staysInStrings(p *result.Partial, old string, with *result.Partial) bool {
	return unescaped.MatchString(old) && unescaped.MatchString("_"+old) && onlyInStrings.MatchString(old) && lacking(quotes, with) == quotes &&
		!slices.ContainsFunc(textsOf(p), func(s string) bool { return strings.Contains(usualEscapes.Replace(s), `\u`) })
}

func (h *Holes) replaceInStrings(document *result.Partial, old string, with *result.Partial) *result.Partial {
	return eachOption(document, func(p *result.Partial) *result.Partial {
		if _, isString := stringOf(p); isString || p.Kind == result.Text {
			return h.replace(p, old, with)
		}
		changed := withValues(p, func(m result.Member) *result.Partial { return h.replaceInStrings(m.Value, old, with) })
		for i, m := range changed.Members {
			if m.Key == nil {
				break
			}
			key := h.replace(m.Key, old, with)
			if key.Kind == result.Primitive && !same(key, m.Key) {
				return Anything(p, with) // it may have taken another member's place
			}
			changed.Members[i].Key = key
		}
		return changed
	})
}
