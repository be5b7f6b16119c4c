package report

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode/utf16"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
)

// GitHub refuses a file that passes these.
const (
	sarifResultLimit      = 25000
	sarifDescriptionLimit = 1024
)

// securitySeverities lie in the ranges of scores to which GitHub gives the same names.
var securitySeverities = map[result.RuleSeverity]string{result.Critical: "9.5", result.High: "8.0", result.Medium: "5.5", result.Low: "2.0"}

func sarifReport(r *result.Result, opts Options) *sarif.Report {
	run := sarif.NewRunWithInformationURI("stackgate", "https://github.com/stackgate/stackgate")
	if opts.Version != "" {
		run.Tool.Driver.WithVersion(opts.Version)
	}
	rules, index := rulesByName(r), map[string]int{}
	left := 0
	// The gravest come first, so that they survive the limit.
	for s, same := range byStanding(r) {
		if opts.CodeScanning && (standing(s) == overridden || standing(s) == waived) {
			continue
		}
		left += max(0, len(same)+len(run.Results)-sarifResultLimit)
		for _, f := range same[:min(len(same), sarifResultLimit-len(run.Results))] {
			if _, seen := index[f.Rule]; !seen {
				index[f.Rule] = len(index)
				run.Tool.Driver.AddRule(sarifRule(f.Rule, rules[f.Rule]))
			}
			run.AddResult(sarifResult(f, opts).WithRuleIndex(index[f.Rule]))
		}
	}
	invocation := sarifInvocation(r, opts.Dir)
	if left > 0 {
		invocation.AddToolExecutionNotification(sarifNotification(sarif.LevelWarning,
			fmt.Sprintf("%s left out, past the limit of %d results. The JSON result lists them.", count(left, "finding"), sarifResultLimit)))
	}
	report := sarif.NewReport()
	report.AddRun(run.AddInvocation(invocation))
	return report
}

func sarifRule(name string, rule result.Rule) *sarif.ReportingDescriptor {
	describe := func(s string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(text.Clip(s, sarifDescriptionLimit))
	}
	title := cmp.Or(rule.Title, name)
	description := cmp.Or(rule.Description, title)
	out := sarif.NewRule(name).WithShortDescription(describe(title)).WithFullDescription(describe(description)).
		WithHelp(describe(cmp.Or(rule.Fix, description)))
	if score := securitySeverities[rule.Severity]; score != "" {
		out.WithProperties(sarif.NewPropertyBag().AddTag("security").Add("security-severity", score))
	}
	return out
}

func sarifResult(f *result.Finding, opts Options) *sarif.Result {
	s := standingOf(f)
	message := f.Message + " (" + label(f) + ": " + describeInstance(f) + ")"
	// GitHub needs a place for every result, so the target stands in for an unknown one.
	out := sarif.NewRuleResult(f.Rule).WithMessage(sarifMessage(message)).
		AddLocation(sarifLocation(opts.Dir, cmp.Or(f.File, f.Target, "."), f.Line, f.Excerpt))
	// The id keeps the instances of one line apart, and outlives the line's moves.
	key := "primaryLocationLineHash"
	if opts.CodeScanning {
		key = "stackgateFinding/v1"
	}
	out.PartialFingerprints = map[string]string{key: f.ID}
	if f.Fix != nil {
		out.AddFixe(sarifFix(f.Fix, opts.Dir))
	}
	switch s {
	case failed, blocking:
		out.WithLevel(sarif.LevelError)
	case undecided, advisory:
		out.WithLevel(sarif.LevelWarning)
	case overridden, waived:
		out.WithLevel(sarif.LevelNote).AddSuppression(sarif.NewSuppression().WithKind("external").WithStatus("accepted").WithJustification(remark(f)))
	default:
		out.WithLevel(sarif.LevelNote).WithBaselineState("unchanged")
	}
	return out
}

// sarifFix gives no columns, so that the region is the whole lines, less the last line end.
func sarifFix(fix *result.Fix, dir string) *sarif.Fix {
	description := join(" ", "Set the value that the rule asks for.", FixWarning(fix))
	replacement := sarif.NewReplacement().WithDeletedRegion(sarif.NewRegion().WithStartLine(fix.StartLine).WithEndLine(fix.EndLine)).
		WithInsertedContent(sarif.NewArtifactContent().WithText(fix.Text))
	return sarif.NewFix().WithDescription(sarifMessage(description)).
		AddArtifactChange(sarif.NewArtifactChange().WithArtifactLocation(sarifFile(dir, fix.File)).AddReplacement(replacement))
}

// sarifInvocation carries all that is not a finding. An unsuccessful execution
// tells readers that a missing result is not a fixed one.
func sarifInvocation(r *result.Result, dir string) *sarif.Invocation {
	code := r.Verdict.ExitCode()
	invocation := sarif.NewInvocation().WithExecutionSuccessful(code != result.Error.ExitCode()).
		WithExitCode(code).WithExitCodeDescription(Headline(r))
	for _, d := range r.Diagnostics {
		n := sarifNotification(string(d.Severity), join(": ", scope(d.Target, d.Deployment, d.Component), d.Summary, d.Detail))
		if d.File != "" {
			n.AddLocation(sarifLocation(dir, d.File, d.Line, d.Excerpt))
		}
		invocation.AddToolExecutionNotification(n)
	}
	for _, u := range r.Units {
		level := sarif.LevelWarning
		if unplanned(u) {
			level = sarif.LevelError
		}
		for _, remark := range unitRemarks(u) {
			invocation.AddToolExecutionNotification(sarifNotification(level, remark))
		}
	}
	return invocation
}

func sarifNotification(level, message string) *sarif.Notification {
	return sarif.NewNotification().WithLevel(level).WithMessage(sarifMessage(message))
}

// sarifMessage breaks up [text](address), which SARIF reads as a link even in plain text.
func sarifMessage(s string) *sarif.Message {
	return sarif.NewTextMessage(strings.ReplaceAll(plainBlock(s), "](", "] ("))
}

func sarifFile(dir, file string) *sarif.ArtifactLocation {
	if !path.IsAbs(file) {
		file = path.Join(dir, file)
	}
	return sarif.NewSimpleArtifactLocation((&url.URL{Path: file}).String())
}

// sarifLocation gives an end column, which GitHub lists as required.
func sarifLocation(dir, file string, line int, excerpt string) *sarif.Location {
	line = max(line, 1)
	return sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().WithArtifactLocation(sarifFile(dir, file)).
		WithRegion(sarif.NewRegion().WithStartLine(line).WithEndLine(line).WithStartColumn(1).WithEndColumn(len(utf16.Encode([]rune(excerpt))) + 1)))
}
