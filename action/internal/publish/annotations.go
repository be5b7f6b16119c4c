package publish

import (
	"fmt"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/action/internal/runner"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/report"
)

var (
	checkLevels  = map[result.Severity]string{result.SeverityError: "failure", result.SeverityWarning: "warning", result.SeverityNote: "notice"}
	runnerLevels = map[string]runner.Level{"failure": runner.Error, "warning": runner.Warning, "notice": runner.Notice}
)

// annotations gives one for each rule and line, the gravest first. Those that
// have no line in the commit have no File.
func annotations(r *result.Result, lines *lineMap) []github.Annotation {
	var all []github.Annotation
	for _, a := range report.Annotations(r) {
		file, line, _ := lines.locate(a.File, a.Line)
		all = append(all, github.Annotation{Level: checkLevels[a.Severity], Title: a.Title, Message: a.Message, File: file, Line: line})
	}
	return all
}

// annotateRun stands in for a check run that could not be posted. The runner
// drops annotations past its limit in silence, so this stops short of it and says so.
func (p Place) annotateRun(r *result.Result, lines *lineMap, mishaps int) {
	// The headline, the mishaps and the last notice need places too.
	room := map[runner.Level]int{
		runner.Error: runner.AnnotationsPerLevel - 1, runner.Warning: runner.AnnotationsPerLevel - mishaps, runner.Notice: runner.AnnotationsPerLevel - 1,
	}
	left := 0
	for _, a := range annotations(r, lines) {
		level := runnerLevels[a.Level]
		if room[level]--; room[level] < 0 {
			left++
			continue
		}
		p.Runner.Annotate(runner.Annotation{Level: level, Title: a.Title, Message: a.Message, File: a.File, Line: a.Line})
	}
	if left > 0 {
		p.Runner.Annotate(runner.Annotation{Level: runner.Notice, Title: p.Name,
			Message: fmt.Sprintf("%d more annotations are past the runner's limit. See the job summary.", left)})
	}
}
