package batch

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// blame is whom one of Terraform's diagnostics is about, and where in their files.
type blame struct {
	job *Job
	at  result.Position
	// repeated is the block whose count or for_each it points at, and imported the import block.
	repeated string
	imported *config.Block
	provider bool
}

// unitCall finds the calls of the generated root in addresses and messages.
var unitCall = regexp.MustCompile(`(^|[^.\w])module\.u(\d+)\b(\.?)`)

// notYetKnown is how Terraform and OpenTofu say that a value is only known after apply.
var notYetKnown = regexp.MustCompile(`(?i)cannot\s+be\s+determined\s+until\s+apply|known\s+only\s+after\s+apply|must\s+be\s+known|won.t\s+be\s+known\s+until`)

// settle hands a command's diagnostics to the jobs, and reports whether it succeeded.
// If not, it leaves at least one job failed or changed, so that trying again gets further.
func (a *attempt) settle(diags terraform.Diagnostics) bool {
	var stray []terraform.Diagnostic
	progressed := false
	for _, d := range diags {
		blamed := a.blame(d)
		if len(blamed) == 0 && d.IsError() {
			stray = append(stray, d)
		}
		for _, b := range blamed {
			switch {
			case !d.IsError() && diags.HasErrors(): // it will come again
			case !d.IsError() && strings.Contains(d.Address, shadow.Added): // such as of the deprecated attributes that an answer is given
			case d.IsError() && notYetKnown.MatchString(d.Detail) && a.deferUnknown(b):
				progressed = true
			case d.IsError() && d.Summary == standin.CrashSummary && len(a.jobs) > 1:
				b.job.alone, progressed = true, true
			default:
				b.job.report(a.convert(d, b))
				progressed = progressed || d.IsError()
			}
		}
	}
	for _, d := range stray {
		for _, job := range a.jobs {
			if !progressed || job.failed {
				job.report(a.convert(d, blame{job: job, at: job.At.Locate("")}))
			}
		}
	}
	return !diags.HasErrors()
}

// deferUnknown sets aside a count, for_each or import that is unknown, and reports whether that is what it was.
func (a *attempt) deferUnknown(b blame) bool {
	switch {
	case b.repeated != "" && (!b.job.widened[b.repeated] || a.justWidened[b]):
		if b.job.widened == nil {
			b.job.widened = map[string]bool{}
		}
		b.job.widened[b.repeated], a.justWidened[b] = true, true
	case b.imported != nil:
		b.job.unknownImports = append(b.job.unknownImports, b.imported)
	default:
		return false
	}
	return true
}

func (a *attempt) blame(d terraform.Diagnostic) []blame {
	if d.Range != nil {
		path := fspath.Abs(a.Runner.Dir, d.Range.Filename)
		if filepath.Base(path) == rootFile && !fspath.Within(a.dir, path) {
			if blamed := a.root.blame(d.Range.Start.Byte); blamed != nil {
				return blamed
			}
		}
		if b, ok := a.blameCopy(path, d.Range.Start.Byte); ok {
			return []blame{b}
		}
	}
	var blamed []blame
	for _, match := range unitCall.FindAllStringSubmatch(d.Address+" "+d.Summary+" "+d.Detail, -1) {
		if i, err := strconv.Atoi(match[2]); err == nil && i < len(a.jobs) {
			blamed = append(blamed, blame{job: a.jobs[i], at: a.jobs[i].At.Locate("")})
		}
	}
	return blamed
}

func (a *attempt) blameCopy(path string, offset int) (blame, bool) {
	for i, job := range a.jobs {
		if a.copies[i] == nil || !fspath.Within(filepath.Join(a.dir, callName(i)), path) {
			continue
		}
		b := blame{job: job, at: job.At.Locate("")}
		if place, ok := a.copies[i].Origin(path, offset); ok {
			b.at, b.repeated = locate(place, job), place.Repeated()
		}
		return b, true
	}
	return blame{}, false
}

func locate(place shadow.Place, job *Job) result.Position {
	return place.Module.Locator(&config.Block{Range: place.Range}, job.At).Locate("")
}

func (r *rootModule) blame(offset int) []blame {
	i := slices.IndexFunc(r.spans, func(s span) bool { return offset < s.end })
	if i < 0 {
		return nil
	}
	s := r.spans[i]
	if s.configuration == nil {
		return []blame{{job: s.job, at: s.at, imported: s.imported}}
	}
	var blamed []blame
	for job, instance := range s.configuration.users {
		b := blame{job: job, at: job.At.Locate(""), provider: !r.standIn}
		if instance != nil {
			b.at = instance.Subject.At.Locate(s.argument)
		}
		blamed = append(blamed, b)
	}
	return blamed
}

// convert puts a diagnostic in the user's terms.
func (a *attempt) convert(d terraform.Diagnostic, b blame) result.Diagnostic {
	out := result.Diagnostic{
		Severity: result.SeverityWarning, Summary: a.translate(d.Summary, b.job), Detail: a.translate(d.Detail, b.job), File: b.at.File, Line: b.at.Line,
	}
	if d.IsError() {
		out.Severity = result.SeverityError
	}
	if d.Address != "" && !b.provider {
		out.Detail = strings.TrimSpace("With " + a.translate(d.Address, b.job) + ". " + out.Detail)
	}
	if d.IsError() && b.provider {
		out.Detail = strings.TrimSpace(out.Detail + "\n\nIf this provider has no credentials here, --preview judges the stack without them.")
	}
	return out
}

func (a *attempt) translate(text string, job *Job) string {
	var pairs []string
	if copied := a.copies[slices.Index(a.jobs, job)]; copied != nil {
		pairs = copied.Names()
	}
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(a.root.configurations))) {
		if c := a.root.configurations[key]; c.alias != "" && c.users[job] != nil {
			pairs = append(pairs, `provider["`+a.stateSource(c.Source)+`"].`+c.alias, c.users[job].Subject.Address)
		}
	}
	text = generatedPlace.ReplaceAllString(strings.NewReplacer(pairs...).Replace(text), "the stack")
	text = unitCall.ReplaceAllStringFunc(text, func(found string) string {
		match := unitCall.FindStringSubmatch(found)
		if match[3] == "." {
			return match[1]
		}
		return match[1] + job.Address.String()
	})
	return strings.ReplaceAll(job.planner.Mirror.Rewrite(text), a.Runner.TempDir, "(temporary directory)")
}

// generatedPlace is how Terraform cites a range of the generated root.
var generatedPlace = regexp.MustCompile(`\S*` + regexp.QuoteMeta(rootFile) + `(:[\d,-]*\d)?`)
