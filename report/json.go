package report

import (
	"bufio"
	"bytes"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/stackgate/stackgate/engine/result"
)

// writeResult writes empty lists as [], so that a script can always iterate.
func writeResult(w io.Writer, r *result.Result) error {
	whole := *r
	whole.Units = orEmpty(r.Units)
	whole.Findings = orEmpty(r.Findings)
	whole.Diagnostics = orEmpty(r.Diagnostics)
	return writeJSON(w, &whole)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// writeJSON streams the document, whose text may be larger than the plan that it is about.
func writeJSON(w io.Writer, document any) error {
	out := bufio.NewWriterSize(w, 64<<10)
	if err := json.MarshalWrite(withoutCommands{out}, document, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_ = out.WriteByte('\n') // Flush has the error.
	return out.Flush()
}

// withoutCommands escapes ##[command], which a runner obeys anywhere in a line. The escape
// decodes to the same string. An encoder never parts a string between two writes.
type withoutCommands struct{ to io.Writer }

func (w withoutCommands) Write(text []byte) (int, error) {
	escaped := text
	if command := []byte("##["); bytes.Contains(text, command) {
		escaped = bytes.ReplaceAll(text, command, []byte(`#\u0023[`))
	}
	_, err := w.to.Write(escaped)
	return len(text), err
}
