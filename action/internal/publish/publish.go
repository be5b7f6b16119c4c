// Package publish shows a result as files, outputs, a status, check runs, a comment, suggestions and a job summary.
package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/action/internal/checkout"
	"github.com/stackgate/stackgate/action/internal/event"
	"github.com/stackgate/stackgate/action/internal/runner"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/gate/flags"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/markdown"
	"github.com/stackgate/stackgate/internal/text"
	"github.com/stackgate/stackgate/report"
)

// mishapLimit bounds what the summary says about each thing that could not be posted.
const mishapLimit = 1000

// Place is where a run's result goes.
type Place struct {
	Runner *runner.Runner
	Stdout io.Writer
	Event  event.Event
	// Client is nil without a token, and Checkout outside a repository.
	Client   *github.Client
	Checkout *checkout.Checkout
	// Name is the gate's: that of its status, and what its comment is found by.
	Name, CommentAuthor string
	Version             string
	flags.Values
	// IsShard leaves to the merge whatever concerns the whole.
	IsShard bool
}

// Result shows one result everywhere. The files come first, since failing to
// write them is an error that the rest must show. Failing to post changes no verdict.
func (p Place) Result(ctx context.Context, r *result.Result) int {
	unsaved := func(err error) {
		if err != nil {
			r = gate.Amend(p.Options, r, gate.Amendment{Diagnostics: []result.Diagnostic{result.Errorf(result.Position{}, "The result could not be saved", "%v", err)}})
			_ = p.Runner.SetOutput("verdict", string(r.Verdict))
		}
	}
	format := cmp.Or(p.Format, report.Text)
	if p.Output != "" && p.Output != "-" {
		unsaved(save(fspath.Abs(p.Dir, p.Output), format, r, p.reportOptions()))
		format = report.Text
	}
	unsaved(p.saveOutputs(r))
	_ = report.Write(p.Stdout, format, r, p.reportOptions())

	lines := p.mapLines(ctx)
	var mishaps []error
	if !p.IsShard {
		var posted bool
		if posted, mishaps = p.post(ctx, r, lines); !posted {
			p.annotateRun(r, lines, len(mishaps))
		}
	}
	summary := p.markdown(r, p.Name, lines, runner.SummaryLimit/10*9)
	for _, mishap := range mishaps {
		message := report.Plain(text.Clip(text.Sentence(mishap), mishapLimit)) + "."
		p.Runner.Annotate(runner.Annotation{Level: runner.Warning, Title: p.Name, Message: message})
		summary += "\n> [!WARNING]\n> " + markdown.Text(message) + "\n"
	}
	if err := p.Runner.AddSummary(summary); err != nil {
		p.Runner.Annotate(runner.Annotation{Level: runner.Warning, Title: p.Name, Message: fmt.Sprintf("The job summary could not be written: %v", err)})
	}
	if r.Verdict != result.Pass && !p.IsShard {
		p.Runner.Annotate(runner.Annotation{Level: runner.Error, Title: p.Name, Message: report.Headline(r)})
	}
	return r.Verdict.ExitCode()
}

// saveOutputs writes outside the checkout, in a folder of this step's own.
func (p Place) saveOutputs(r *result.Result) error {
	temp := cmp.Or(p.Runner.Getenv("RUNNER_TEMP"), os.TempDir())
	if err := os.MkdirAll(temp, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(temp, "stackgate-result-")
	if err != nil {
		return err
	}
	resultFile, sarifFile := filepath.Join(dir, "result.json"), filepath.Join(dir, "result.sarif")
	opts := p.reportOptions()
	opts.CodeScanning = true
	if err := errors.Join(save(resultFile, report.JSON, r, opts), save(sarifFile, report.SARIF, r, opts)); err != nil {
		return err
	}
	counts := report.Count(r)
	for _, output := range [][2]string{
		{"blocking", strconv.Itoa(len(filter(r.Findings, func(f *result.Finding) bool { return f.Blocking })))},
		{"warnings", strconv.Itoa(counts.Advisory)},
		{"unknown", strconv.Itoa(counts.Unknown)},
		{"result-file", resultFile},
		{"sarif-file", sarifFile},
		{"matrix", encodeMatrix(checked(r))},
		{"verdict", string(r.Verdict)},
	} {
		if err := p.Runner.SetOutput(output[0], output[1]); err != nil {
			return err
		}
	}
	return nil
}

func save(file string, format report.Format, r *result.Result, opts report.Options) error {
	return text.WriteFile(file, func(w io.Writer) error { return report.Write(w, format, r, opts) })
}

func (p Place) reportOptions() report.Options {
	opts := report.Options{Version: p.Version, Title: p.Name, RunURL: p.runURL()}
	if p.Checkout != nil {
		opts.Dir = p.Checkout.Dir
	}
	return opts
}

func (p Place) markdown(r *result.Result, title string, lines *lineMap, limit int) string {
	opts := p.reportOptions()
	opts.Title, opts.Link, opts.Limit = title, lines.link, limit
	var out bytes.Buffer
	_ = report.Write(&out, report.Markdown, r, opts) // Neither Markdown nor a buffer can fail.
	return out.String()
}

func (p Place) repositoryURL() string {
	return p.Event.Server + "/" + p.Event.Repository
}

func (p Place) runURL() string {
	if id := p.Event.RunID; id != "" {
		return p.repositoryURL() + "/actions/runs/" + id
	}
	return ""
}
