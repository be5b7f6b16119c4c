package action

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

	"github.com/stackgate/stackgate/action/internal/runner"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/markdown"
	"github.com/stackgate/stackgate/internal/text"
	"github.com/stackgate/stackgate/report"
)

// mishapLimit bounds what the summary says about each thing that could not be posted.
const mishapLimit = 1000

// publish shows one result everywhere. The files come first, since failing to
// write them is an error that the rest must show. Failing to post changes no verdict.
func (j *job) publish(ctx context.Context, r *result.Result) int {
	unsaved := func(err error) {
		if err != nil {
			r.Diagnostics = append(r.Diagnostics, result.Errorf(result.Position{}, "The result could not be saved", "%v", err))
			r.Verdict = r.Decide()
			_ = j.runner.SetOutput("verdict", string(r.Verdict))
		}
	}
	format := report.Format(cmp.Or(j.opts.Format, string(report.Text)))
	if j.opts.Output != "" && j.opts.Output != "-" {
		unsaved(j.save(fspath.Abs(j.opts.Dir, j.opts.Output), format, r))
		format = report.Text
	}
	unsaved(j.saveOutputs(r))
	_ = report.Write(j.Stdout, format, r, j.reportOptions())

	lines := j.mapLines(ctx)
	var mishaps []error
	if !j.isShard() {
		var posted bool
		if posted, mishaps = j.post(ctx, r, lines); !posted {
			j.annotateRun(r, lines, len(mishaps))
		}
	}
	summary := j.markdown(r, j.name, lines, runner.SummaryLimit/10*9)
	for _, mishap := range mishaps {
		message := report.Plain(text.Clip(sentence(mishap), mishapLimit)) + "."
		j.runner.Annotate(runner.Annotation{Level: runner.Warning, Title: j.name, Message: message})
		summary += "\n> [!WARNING]\n> " + markdown.Text(message) + "\n"
	}
	if err := j.runner.AddSummary(summary); err != nil {
		j.runner.Annotate(runner.Annotation{Level: runner.Warning, Title: j.name, Message: fmt.Sprintf("The job summary could not be written: %v", err)})
	}
	if r.Verdict != result.Pass && !j.isShard() {
		j.runner.Annotate(runner.Annotation{Level: runner.Error, Title: j.name, Message: report.Headline(r)})
	}
	return r.Verdict.ExitCode()
}

// saveOutputs writes outside the checkout, in a folder of this step's own.
func (j *job) saveOutputs(r *result.Result) error {
	temp := cmp.Or(j.runner.Getenv("RUNNER_TEMP"), os.TempDir())
	if err := os.MkdirAll(temp, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(temp, "stackgate-result-")
	if err != nil {
		return err
	}
	resultFile, sarifFile := filepath.Join(dir, "result.json"), filepath.Join(dir, "result.sarif")
	if err := errors.Join(j.save(resultFile, report.JSON, r), j.save(sarifFile, report.SARIF, r)); err != nil {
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
		if err := j.runner.SetOutput(output[0], output[1]); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) save(file string, format report.Format, r *result.Result) error {
	return text.WriteFile(file, func(w io.Writer) error { return report.Write(w, format, r, j.reportOptions()) })
}

func (j *job) reportOptions() report.Options {
	opts := report.Options{Version: j.Version, Title: j.name, RunURL: j.runURL()}
	if j.checkout != nil {
		opts.Dir = j.checkout.dir
	}
	return opts
}

func (j *job) markdown(r *result.Result, title string, lines *lineMap, limit int) string {
	opts := j.reportOptions()
	opts.Title, opts.Link, opts.Limit = title, lines.link, limit
	var out bytes.Buffer
	_ = report.Write(&out, report.Markdown, r, opts) // Neither Markdown nor a buffer can fail.
	return out.String()
}

func (j *job) repositoryURL() string {
	return j.serverURL() + "/" + j.runner.Getenv("GITHUB_REPOSITORY")
}

func (j *job) runURL() string {
	if id := j.runner.Getenv("GITHUB_RUN_ID"); id != "" {
		return j.repositoryURL() + "/actions/runs/" + id
	}
	return ""
}
