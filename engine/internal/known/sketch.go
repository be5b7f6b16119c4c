package known

import (
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Sketch writes the known parts of a value as JSON. A hole is ${}, any other unknown is null, and a choice is a list.
func Sketch(p *result.Partial) []byte {
	switch {
	case p.Kind == result.Anything:
		return null.Value
	case p.Kind == result.Primitive:
		return p.Value
	case p.Document != nil:
		return rawjson.Quote(string(Sketch(p.Document)))
	case p.Kind == result.Text:
		return rawjson.Quote(sketchText(p))
	case p.Kind == result.Map:
		object := rawjson.Object{}
		for _, m := range p.Members {
			object[sketchText(m.Key)] = Sketch(m.Value)
		}
		return object.Join()
	}
	var elements [][]byte
	for _, inner := range append(valuesOf(p.Members), p.Options...) {
		elements = append(elements, Sketch(inner))
	}
	return rawjson.Array(elements)
}

func sketchText(p *result.Partial) string {
	var s strings.Builder
	for _, piece := range piecesOf(p) {
		if s.WriteString(piece.Text); piece.Hole != nil {
			s.WriteString("${}")
		}
	}
	return s.String()
}
