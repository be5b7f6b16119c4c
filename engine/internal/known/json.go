package known

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

const (
	// quotes can end a JSON string, and escapable is all that jsonencode escapes in practice.
	quotes    = `"\`
	escapable = quotes + "\n\r\t<>&"
	// plain is what no generated id holds.
	plain = escapable + "*?{}"
)

// encode is jsonencode. A map's members are written in the order that they have.
func (h *Holes) encode(p *result.Partial) (pieces []result.Piece) {
	write := func(s string) { pieces = append(pieces, result.Piece{Text: s}) }
	switch {
	case p.Kind == result.Primitive:
		write(string(p.Value))
	case p.Kind == result.Text:
		write(`"`)
		for _, piece := range p.Pieces {
			pieces = append(pieces, h.escape(piece))
		}
		write(`"`)
	case p.Kind == result.Anything || !isPlain(p):
		return h.someJSON(p).Pieces
	default:
		brackets := map[result.PartialKind]string{result.List: "[]", result.Map: "{}"}[p.Kind]
		write(brackets[:1])
		for i, m := range p.Members {
			if i > 0 {
				write(",")
			}
			if m.Key != nil {
				write(string(m.Key.Value) + ":")
			}
			pieces = append(pieces, h.encode(m.Value)...)
		}
		write(brackets[1:])
	}
	return pieces
}

func (h *Holes) escape(piece result.Piece) result.Piece {
	if piece.Hole == nil {
		quoted := text(piece.Text).Value
		return result.Piece{Text: string(quoted[1 : len(quoted)-1])}
	}
	if lacking(escapable, &result.Partial{Kind: result.Text, Pieces: []result.Piece{piece}}) == escapable {
		return piece
	}
	hole := &result.Hole{NotEmpty: piece.Hole.NotEmpty, WaitsFor: piece.Hole.WaitsFor}
	set(&h.escaped, hole, piece.Hole)
	return result.Piece{Hole: hole}
}

// someJSON is a text that decodes to a value, in a layout that is not known.
func (h *Holes) someJSON(p *result.Partial) *result.Partial {
	hole := &result.Hole{NotEmpty: true, WaitsFor: waitsOf(p)}
	set(&h.encoded, hole, p)
	return &result.Partial{Kind: result.Text, Pieces: []result.Piece{{Hole: hole}}, Document: p}
}

// wholeValue starts a string that stands for a value while a text is decoded.
var wholeValue = "\uE002" + markerStart

// decode reads a text as JSON. It returns nil unless the text is JSON of one shape, whatever fills its holes.
func (h *Holes) decode(pieces []result.Piece) *result.Partial {
	var source strings.Builder
	var inString, escaping bool
	for _, piece := range pieces {
		for _, char := range []byte(piece.Text) {
			inString, escaping = inString != (char == '"' && !escaping), inString && char == '\\' && !escaping
		}
		switch hole := piece.Hole; {
		case hole == nil:
			source.WriteString(piece.Text)
		case !inString && h.encoded[hole] != nil:
			source.WriteString(`"` + wholeValue + strings.TrimPrefix(h.marker(hole), markerStart) + `"`)
		case inString && h.escaped[hole] != nil:
			source.WriteString(h.marker(h.escaped[hole]))
		case inString && strings.Contains(hole.Lacks, `"`) && strings.Contains(hole.Lacks, `\`):
			source.WriteString(h.marker(hole))
		default:
			return nil
		}
	}
	decoder := json.NewDecoder(strings.NewReader(source.String()))
	decoder.UseNumber()
	var tree any
	if !json.Valid([]byte(source.String())) || decoder.Decode(&tree) != nil {
		return nil
	}
	return h.fromJSON(tree)
}

func (h *Holes) fromJSON(tree any) *result.Partial {
	switch v := tree.(type) {
	case string:
		if marker, isValue := strings.CutPrefix(v, wholeValue); isValue {
			hole, _ := h.cutMarker(marker)
			return h.encoded[hole]
		}
		return h.fromMarked(v)
	case []any:
		list := &result.Partial{Kind: result.List}
		for _, element := range v {
			list.Members = append(list.Members, result.Member{Value: h.fromJSON(element)})
		}
		return list
	case map[string]any:
		object := &result.Partial{Kind: result.Map}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			object.Members = append(object.Members, result.Member{Key: asKey(h.fromJSON(key)), Value: h.fromJSON(v[key])})
		}
		return object
	default:
		encoded, _ := json.Marshal(v)
		return &result.Partial{Kind: result.Primitive, Value: encoded}
	}
}

// asKey makes a value a key of a map.
func asKey(p *result.Partial) *result.Partial {
	pieces := piecesOf(p)
	if p.Kind == result.Primitive {
		return text(pieces[0].Text)
	}
	return &result.Partial{Kind: result.Text, Pieces: pieces}
}

// documentOf is what a string decodes to.
func (h *Holes) documentOf(p *result.Partial) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		document := p.Document
		if _, isString := stringOf(p); isString {
			document = h.decode(piecesOf(p))
		}
		if document == nil {
			return Anything(p)
		}
		return document
	})
}

// asJSON is a document's text as a provider writes it, indented or not.
func (h *Holes) asJSON(document *result.Partial, indent bool) *result.Partial {
	encoded, exact := stringOf(h.join(h.encode(document)...))
	if !exact {
		return h.someJSON(document)
	}
	if indent {
		var out bytes.Buffer
		_ = json.Indent(&out, []byte(encoded), "", "  ") // encode writes only JSON
		encoded = out.String()
	}
	return text(encoded)
}
