package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/process"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/text"
	"github.com/stackgate/stackgate/report"
)

// checkedWriter keeps the first error, so that no lost output ends in exit 0.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.err = cmp.Or(c.err, err)
	return n, err
}

func (a *app) wantsText() bool { return a.options.Format == "" || a.options.Format == "text" }

func (a *app) toFile() bool { return a.options.Output != "" && a.options.Output != "-" }

// render writes the report, and sets the exit code from the verdict.
func (a *app) render(outcome *result.Result) {
	a.code = max(a.code, outcome.Verdict.ExitCode())
	options := report.Options{Color: !a.toFile() && a.colored(a.Stdout), Version: a.Version, Dir: a.dirInRepository()}
	format := cmp.Or(a.options.Format, report.Text)
	written := a.write(func(w io.Writer) error { return report.Write(w, format, outcome, options) })
	if written && (a.toFile() || !a.wantsText()) {
		// Whoever reads the log still learns the verdict.
		_, _ = fmt.Fprintln(a.Stderr, report.Headline(outcome))
	}
}

// settle shows the problems of a command whose answer is not a report, and
// reports whether it is free of errors.
func (a *app) settle(outcome *result.Result) bool {
	a.complain(outcome.Diagnostics...)
	a.code = max(a.code, outcome.Verdict.ExitCode())
	return outcome.Verdict == result.Pass
}

// complain writes diagnostics to standard error. An error among them is exit 2.
func (a *app) complain(diags ...result.Diagnostic) {
	if result.HasErrors(diags) {
		a.code = exitError
	}
	if len(diags) == 0 {
		return
	}
	diags, redactor := slices.Clone(diags), redact.New(a.options.Secrets)
	for i, d := range diags {
		diags[i].Detail = redactor.Text(d.Detail, d.File, d.Target, d.Component)
	}
	// There is nowhere left to report a failure of standard error.
	_ = report.Diagnostics(a.Stderr, diags, report.Options{Color: a.colored(a.Stderr)})
}

func (a *app) print(answer string) {
	a.write(func(w io.Writer) error {
		_, err := io.WriteString(w, answer)
		return err
	})
}

func (a *app) printJSON(value any, indent string) {
	a.write(func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", indent)
		return encoder.Encode(value)
	})
}

// write sends a command's answer to --output or standard output.
func (a *app) write(produce func(io.Writer) error) bool {
	var err error
	if a.toFile() {
		err = text.WriteFile(a.outputPath(), produce)
	} else if err = produce(a.stdout); a.stdout.err != nil {
		return false // Run reports it.
	}
	if err != nil {
		a.cannotWrite(err)
	}
	return err == nil
}

func (a *app) cannotWrite(err error) {
	a.complain(result.Errorf(result.Position{}, "Cannot write the output", "%s: %v.", cmp.Or(a.options.Output, "standard output"), cmp.Or(errors.Unwrap(err), err)))
}

func (a *app) outputPath() string { return fspath.Abs(a.WorkDir, a.options.Output) }

// outputReachable fails before a long run, not after it, if --output's folder is
// missing.
func (a *app) outputReachable() bool {
	if !a.toFile() {
		return true
	}
	_, err := os.Stat(filepath.Dir(a.outputPath()))
	if err != nil {
		a.cannotWrite(err)
	}
	return err == nil
}

func (a *app) dirInRepository() string {
	repo := git.Find(a.WorkDir, nil)
	if repo == nil {
		return ""
	}
	return strings.Trim(filepath.ToSlash(strings.TrimPrefix(a.WorkDir, repo.Top)), "/")
}

// terminalWidth is zero for anything that cannot redraw a line.
func (a *app) terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || process.Getenv(a.Env, "TERM") == "dumb" {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}

func (a *app) colored(w io.Writer) bool {
	return a.terminalWidth(w) > 0 && process.Getenv(a.Env, "NO_COLOR") == ""
}
