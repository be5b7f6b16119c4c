package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
)

const (
	textListLimit    = 30
	textExcerptLimit = 240
)

// color is the argument of a terminal's "select graphic rendition" escape.
type color string

const (
	bold   color = "1"
	dim    color = "2"
	red    color = "1;31"
	green  color = "1;32"
	yellow color = "1;33"
	blue   color = "1;34"
)

// Diagnostics writes diagnostics alone, as Text shows them.
func Diagnostics(w io.Writer, diags []result.Diagnostic, opts Options) error {
	t := terminal{colored: opts.Color}
	t.problems(diags, result.SeverityNote, blue)
	t.problems(diags, result.SeverityWarning, yellow)
	t.problems(diags, result.SeverityError, red)
	_, err := w.Write(t.Bytes())
	return err
}

// renderText ends with what matters most, since the end is what stays on the screen.
func renderText(r *result.Result, opts Options) []byte {
	t := terminal{colored: opts.Color, audit: r.Audit}
	by := byStanding(r)
	for _, s := range []standing{existing, waived, overridden} {
		t.findings(r, by[s], dim)
	}
	t.findings(r, by[advisory], yellow)
	t.findings(r, by[undecided], yellow)
	t.problems(r.Diagnostics, result.SeverityNote, blue)
	t.problems(r.Diagnostics, result.SeverityWarning, yellow)
	t.findings(r, by[blocking], red)
	t.findings(r, by[failed], red)
	t.problems(r.Diagnostics, result.SeverityError, red)
	t.caveats(r.Units)
	destroyed, plans := planOf(r)
	t.destructions(destroyed, Count(r).Destroyed)
	t.plan(plans)
	if !r.Audit && len(r.Units) > Count(r).Unplanned {
		t.line("Plan: " + describeChanges(r.Changes) + ".")
	}
	verdict := red
	if r.Verdict == result.Pass {
		verdict = green
	}
	t.line(t.paint(verdict, Headline(r)))
	return t.Bytes()
}

type terminal struct {
	bytes.Buffer
	colored bool
	// audit is set for findings on what exists, which stackgate fix leaves alone.
	audit bool
	// margin is as wide as the current entry's line number.
	margin string
}

func (t *terminal) paint(c color, s string) string {
	if !t.colored {
		return s
	}
	return "\x1b[" + string(c) + "m" + s + "\x1b[0m"
}

func (t *terminal) line(s string) {
	t.WriteString(strings.TrimRight(s, " "))
	t.WriteByte('\n')
}

// open starts an entry with its heading, its place and its source line.
func (t *terminal) open(c color, kind, message string, at result.Position, excerpt string) {
	lines := plainLines(message)
	t.line(t.paint(c, Plain(kind)+":") + " " + t.paint(bold, lines[0]))
	for _, more := range lines[1:] {
		t.line("  " + more)
	}
	number := strconv.Itoa(at.Line)
	t.margin = strings.Repeat(" ", len(number))
	if at.File != "" {
		t.line(t.margin + t.paint(blue, "--> ") + Plain(position(at.File, at.Line)))
	}
	if excerpt != "" {
		t.line(t.paint(blue, t.margin+" |"))
		t.line(t.paint(blue, number+" | ") + Plain(text.Clip(excerpt, textExcerptLimit)))
		t.line(t.paint(blue, t.margin+" |"))
	}
}

// note adds a labelled remark to the entry. Its further lines line up under the first.
func (t *terminal) note(name string, lines []string) {
	if name != "" {
		name += ": "
	}
	for i, line := range lines {
		if i == 0 {
			t.line(t.margin + t.paint(blue, " = ") + name + line)
		} else {
			t.line(t.margin + strings.Repeat(" ", len(name)+3) + line)
		}
	}
}

func (t *terminal) findings(r *result.Result, all findings, c color) {
	rules := rulesByName(r)
	for _, same := range byCause(all) {
		if waits(same) {
			t.open(c, "waiting", describeWait(same, Plain), result.Position{}, "")
			t.note("to settle", []string{settlement(r, same, Plain)})
			t.line("")
		}
		for _, ofRule := range byRule(same) {
			for _, entry := range byLine(ofRule) {
				t.entry(entry, rules[entry[0].Rule], c)
			}
		}
	}
}

func (t *terminal) entry(entry findings, rule result.Rule, c color) {
	first, messages := entry[0], byMessage(entry)
	heading := first.Message
	if len(messages) > 1 {
		heading = join(": ", rule.Title, count(len(entry), "finding"))
	}
	t.open(c, label(first)+"["+first.Rule+"]", heading, result.Position{File: first.File, Line: first.Line}, first.Excerpt)
	t.messages(messages)
	if rule.Title != "" {
		t.note("rule", []string{Plain(rule.Title + " (" + list(string(first.Level), severityWords(first)) + ")")})
	} else if first.Level == result.Overridable {
		t.note("level", []string{string(first.Level)})
	}
	if fix := fixFor(rule, entry); fix != "" {
		t.note("fix", plainLines(fix))
	}
	t.edits(fixesOf(entry))
	t.line("")
}

func (t *terminal) edits(fixes []*result.Fix) {
	for i, fix := range fixes {
		if i == textListLimit {
			t.note("", []string{andMore(len(fixes) - i)})
			return
		}
		lines := []string{Plain(position(fix.File, fix.StartLine))}
		if !t.audit {
			lines[0] += ", which stackgate fix makes"
		}
		for _, line := range diffLines(fix) {
			lines = append(lines, t.paint(map[byte]color{'-': red, '+': green, ' ': dim}[line[0]], line))
		}
		if warning := FixWarning(fix); warning != "" {
			lines = append(lines, warning)
		}
		t.note("edit", lines)
	}
}

// messages lists the instances of each message, unless the message has named its only one.
func (t *terminal) messages(messages []findings) {
	for i, same := range messages {
		if i == textListLimit {
			t.note("", []string{andMore(len(slices.Concat(messages[i:]...)))})
			return
		}
		only := describeInstance(same[0])
		if len(messages) > 1 {
			t.note("", plainLines(same[0].Message))
		}
		if len(same) > 1 || only != "." && (len(messages) == 1 || !strings.Contains(same[0].Message, only)) {
			t.note("for", shortList(same, describeInstance))
		}
	}
}

func describeInstance(f *result.Finding) string {
	if text := remark(f); text != "" {
		return subject(f) + " (" + text + ")"
	}
	return subject(f)
}

func (t *terminal) problems(diags []result.Diagnostic, severity result.Severity, c color) {
	for _, same := range sameProblems(diags, severity) {
		d := same[0]
		t.open(c, string(severity), d.Summary, result.Position{File: d.File, Line: d.Line}, d.Excerpt)
		if d.Detail != "" {
			t.note("", plainLines(d.Detail))
		}
		t.note("in", shortList(scopesOf(same), func(s string) string { return s }))
		t.line("")
	}
}

func (t *terminal) caveats(units []result.Unit) {
	partial := slices.DeleteFunc(slices.Clone(units), func(u result.Unit) bool { return caveat(u) == "" })
	for _, same := range groupBy(partial, func(u result.Unit) string { return statusWords(u) + caveat(u) }) {
		c := yellow
		if unplanned(same[0]) {
			c = red
		}
		t.open(c, statusWords(same[0]), caveat(same[0]), result.Position{}, "")
		t.note(count(len(same), "unit"), unitLines(same))
		if same[0].Status == result.Planned {
			t.note("", []string{previewLimits})
		}
		t.line("")
	}
}

// unitLines names every unit, since a reader must know which were not planned
// in full. Many take one line for each deployment.
func unitLines(units []result.Unit) []string {
	if len(units) <= textListLimit {
		return shortList(units, unitWords)
	}
	var lines []string
	for _, same := range groupBy(units, func(u result.Unit) unitKey { return unitKey{target: u.Target, deployment: u.Deployment} }) {
		var components []string
		for _, u := range same {
			components = append(components, u.Component)
		}
		lines = append(lines, Plain(join(" / ", UnitName(same[0].Target, same[0].Deployment, ""), list(components...))))
	}
	return lines
}

func shortList[T any](items []T, describe func(T) string) []string {
	var lines []string
	for i, item := range items {
		if i == textListLimit {
			return append(lines, andMore(len(items)-i))
		}
		lines = append(lines, Plain(describe(item)))
	}
	return lines
}

func andMore(n int) string {
	return fmt.Sprintf("and %d more, which the JSON result lists", n)
}
