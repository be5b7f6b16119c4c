package terraform

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Diagnostic is a problem that Terraform reported, or the failure of a command
// that reported none. Its text may hold secrets and temporary paths.
type Diagnostic struct {
	// Severity is "error" or "warning".
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	// Address is the resource or provider instance concerned, if Terraform names one.
	Address string `json:"address"`
	// Range is nil when the problem has no place.
	Range *Range `json:"range"`
}

// Range is a stretch of a file.
type Range struct {
	// Filename is absolute, or relative to the directory that the command ran in.
	Filename string `json:"filename"`
	Start    Pos    `json:"start"`
	End      Pos    `json:"end"`
}

// Pos is a place in a file. Where Terraform gave only a line, the rest is zero.
type Pos struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

// IsError reports whether the diagnostic is more than a warning.
func (d Diagnostic) IsError() bool { return d.Severity != "warning" }

// Diagnostics is all that a command reported. It holds an error whenever the
// command did not finish, for whatever reason.
type Diagnostics []Diagnostic

// HasErrors reports whether the command failed.
func (ds Diagnostics) HasErrors() bool { return slices.ContainsFunc(ds, Diagnostic.IsError) }

func failure(summary, detail string) Diagnostic {
	return Diagnostic{Severity: "error", Summary: summary, Detail: detail}
}

var (
	// preamble only announces the errors that follow it.
	preamble = regexp.MustCompile(`^\w+ encountered problems during initiali[sz]ation`)
	colour   = regexp.MustCompile(`\x1b\[[0-9;]*m|\[(reset|bold|red|yellow|green)\]`)
	heading  = regexp.MustCompile(`(?m)^(Error|Warning): `)
	snippet  = regexp.MustCompile(`(?m)^  on (.+?) line (\d+)\b.*\n( .*\n)*`)
	// callSite is how Terraform places a module that it cannot read or download.
	callSite = regexp.MustCompile(`\bmodule "[^"]+" (?:at |\()(\S+\.(?:tf|tofu)(?:\.json)?):(\d+)`)
)

// tidy gives a diagnostic a one-line summary, and a place if its text names one.
func (d Diagnostic) tidy() Diagnostic {
	summary, rest, _ := strings.Cut(strings.TrimSpace(colour.ReplaceAllString(d.Summary, "")), "\n")
	d.Summary, d.Detail = summary, strings.TrimSpace(rest+"\n"+d.Detail)
	// A provider with no block of its own has this for its file.
	if d.Range != nil && d.Range.Filename == "<empty>" {
		d.Range = nil
	}
	if match := callSite.FindStringSubmatch(d.Detail); match != nil && d.Range == nil {
		d.Range = lineRange(match[1], match[2])
	}
	return d
}

func lineRange(filename, digits string) *Range {
	line, _ := strconv.Atoi(digits)
	return &Range{Filename: filename, Start: Pos{Line: line}, End: Pos{Line: line}}
}

// parseText reads the diagnostics of the commands that have no JSON form for them.
func parseText(output string) Diagnostics {
	output = colour.ReplaceAllString(output, "") + "\n"
	var diags Diagnostics
	starts := heading.FindAllStringSubmatchIndex(output, -1)
	for i, at := range starts {
		end := len(output)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		d := Diagnostic{Severity: strings.ToLower(output[at[2]:at[3]]), Summary: output[at[1]:end]}
		if match := snippet.FindStringSubmatch(d.Summary); match != nil {
			d.Range = lineRange(match[1], match[2])
			d.Summary = snippet.ReplaceAllString(d.Summary, "")
		}
		diags = append(diags, d.tidy())
	}
	return diags
}
