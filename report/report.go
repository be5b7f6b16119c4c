// Package report renders a result as text, JSON, Markdown, SARIF or JUnit.
//
// Every renderer is a pure function of a result that is already sorted and free
// of secrets. Text that came from policies, plans and Terraform stays text: it
// cannot become a terminal escape, a workflow command, markup or a mention.
package report

import (
	"fmt"
	"io"

	"github.com/stackgate/stackgate/engine/result"
)

// Format is a kind of report.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	SARIF    Format = "sarif"
	JUnit    Format = "junit"
)

// Formats lists every format, the default first.
func Formats() []Format {
	return []Format{Text, JSON, Markdown, SARIF, JUnit}
}

// Options adjusts a report. The zero value suits every format.
type Options struct {
	// Color adds terminal colours to Text.
	Color bool
	// Version is stackgate's version, for SARIF.
	Version string
	// Dir is the working directory's path in the repository, which SARIF puts before file names.
	Dir string
	// CodeScanning fits SARIF to GitHub, which would show a suppressed result as an
	// open alert, and wants to compute its own fingerprint of each line.
	CodeScanning bool

	// Title names the gate in Markdown. The default is "stackgate".
	Title string
	// Link returns the address of a line, or "" when it has none. Markdown uses it.
	Link func(file string, line int) string
	// RunURL is where Markdown sends its readers for the whole log.
	RunURL string
	// Limit is the most bytes that Markdown may take; it drops the least important
	// parts to fit, and says so. Zero is no limit. The frame needs about 4,000.
	Limit int
}

// Write renders r to w.
func Write(w io.Writer, format Format, r *result.Result, opts Options) error {
	var out []byte
	var err error
	switch format {
	case Text:
		out = renderText(r, opts)
	case JSON:
		return writeResult(w, r)
	case Markdown:
		out = renderMarkdown(r, opts)
	case SARIF:
		return writeJSON(w, sarifReport(r, opts))
	case JUnit:
		out, err = renderJUnit(r)
	default:
		err = fmt.Errorf("unknown format %q: choose from %v", format, Formats())
	}
	if err != nil {
		return err
	}
	_, err = w.Write(out)
	return err
}
