// Package hclfile parses users' HCL within stated limits.
package hclfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
)

// MaxSize is the largest HCL file, in bytes.
const MaxSize = 8 << 20

// Parse reads the file at path, and calls it name in ranges.
// The file is nil if it could not be read.
func Parse(path, name string) (*hcl.File, hcl.Diagnostics) {
	src, err := text.ReadFile(path, MaxSize)
	if err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return nil, Errorf(Start(name), "Cannot read file", "%s: %v.", name, err)
	}
	return ParseBytes(src, name)
}

// ParseBytes parses UTF-8 text, as JSON syntax if name ends in .json.
func ParseBytes(src []byte, name string) (*hcl.File, hcl.Diagnostics) {
	if IsJSON(name) {
		if diags := checkJSON(src, name); diags != nil {
			return nil, diags
		}
		return parseJSON(src, name)
	}
	if diags := checkLineEnds(src, name).Extend(check(src, name, hclsyntax.LexConfig)); diags != nil {
		return nil, diags
	}
	file, diags := hclsyntax.ParseConfig(src, name, hcl.InitialPos)
	// Terraform evaluates a module first, so its loops are known to end.
	if extension := filepath.Ext(name); extension != ".tf" && extension != ".tofu" && !diags.HasErrors() {
		boundLoops(file.Body.(*hclsyntax.Body), src)
	}
	return file, diags
}

// checkLineEnds refuses lines that end in a bare CR. HCL takes that for no line
// end, so a comment would swallow the rest of the file without a word.
func checkLineEnds(src []byte, name string) hcl.Diagnostics {
	bare := func(b []byte) bool { return bytes.Count(b, []byte("\r")) > bytes.Count(b, []byte("\r\n")) }
	if !bare(src) {
		return nil
	}
	tokens, _ := hclsyntax.LexConfig(src, name, hcl.InitialPos)
	for _, token := range tokens {
		written := token.Bytes
		if token.Type == hclsyntax.TokenComment {
			written = bytes.TrimSpace(written)
		}
		if bare(written) && !bytes.HasPrefix(written, []byte("/*")) {
			return Errorf(token.Range, "Lines end in a bare CR",
				"%s has a carriage return with no line feed after it, which HCL does not take for the end of a line. Save it with LF or CRLF line ends.", name)
		}
	}
	return nil
}

func parseJSON(src []byte, name string) (*hcl.File, hcl.Diagnostics) {
	file, diags := json.Parse(src, name)
	for _, d := range diags {
		// The library repeats the word, which may be a secret that lacks its quotes.
		if d.Summary == "Invalid JSON keyword" {
			d.Detail = "Put text in double quotes. The only bare words are true, false and null."
		}
	}
	return file, diags
}

// ParseExpression parses one expression. It is nil when there are errors.
func ParseExpression(src []byte, name string) (hclsyntax.Expression, hcl.Diagnostics) {
	return parseChecked(src, name, hclsyntax.LexExpression, hclsyntax.ParseExpression)
}

// ParseTemplate parses a string template. It is nil when there are errors.
func ParseTemplate(src []byte, name string) (hclsyntax.Expression, hcl.Diagnostics) {
	return parseChecked(src, name, hclsyntax.LexTemplate, hclsyntax.ParseTemplate)
}

func parseChecked(src []byte, name string, lex lexer,
	parse func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics),
) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := check(src, name, lex); diags != nil {
		return nil, diags
	}
	expr, diags := parse(src, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	boundLoops(expr, src)
	return expr, diags
}

// IsJSON reports whether a file's name calls for HCL's JSON syntax.
func IsJSON(name string) bool { return strings.HasSuffix(name, ".json") }

// Start is the beginning of the named file.
func Start(name string) hcl.Range {
	return hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}
}

// Line is the beginning of a line.
func Line(at result.Position) hcl.Range {
	pos := hcl.Pos{Line: at.Line, Column: 1}
	return hcl.Range{Filename: at.File, Start: pos, End: pos}
}

// Errorf makes one error with a formatted detail.
func Errorf(at hcl.Range, summary, detail string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(detail, args...), Subject: &at}}
}

// Warningf makes one warning with a formatted detail.
func Warningf(at hcl.Range, summary, detail string, args ...any) hcl.Diagnostics {
	diags := Errorf(at, summary, detail, args...)
	diags[0].Severity = hcl.DiagWarning
	return diags
}

// Position is the first line of a range.
func Position(r hcl.Range) result.Position {
	return result.Position{File: r.Filename, Line: r.Start.Line}
}

// Diagnostics converts HCL's diagnostics, dropping repeats. One slip can make
// a parser stumble over all that follows, so a long list is cut, and says so.
func Diagnostics(diags hcl.Diagnostics) []result.Diagnostic {
	const most = 100
	var out []result.Diagnostic
	seen := map[result.Diagnostic]bool{}
	for i, d := range diags {
		converted := result.Diagnostic{Severity: result.SeverityWarning, Summary: d.Summary, Detail: d.Detail}
		if d.Subject != nil {
			converted.File, converted.Line = d.Subject.Filename, d.Subject.Start.Line
		}
		if d.Severity == hcl.DiagError {
			converted.Severity = result.SeverityError
		}
		if len(out) == most && diags[i:].HasErrors() {
			return append(out, result.Errorf(result.Position{File: converted.File, Line: converted.Line},
				"Too many problems", "%d more are not listed. Fix those above first.", len(diags)-i))
		}
		if !seen[converted] {
			seen[converted] = true
			out = append(out, converted)
		}
	}
	return out
}
