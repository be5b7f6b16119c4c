package engine

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
)

// overridesFile passes --var and --var-file to Terraform.
const overridesFile = "overrides.tfvars.json"

var (
	aboutCredentials = regexp.MustCompile(`(?i)credential|authenticat|unauthori[sz]ed|access.?denied|expired.?token|az login`)
	// generatedValue is how Terraform cites a value in overridesFile.
	generatedValue = regexp.MustCompile(`\S*` + regexp.QuoteMeta(overridesFile) + `(:[\d,-]*\d)?`)
	// ruleSite is how Terraform cites the validation that a variable failed.
	ruleSite = regexp.MustCompile(`validation rule at (.+?):(\d+),`)
)

func (r *root) succeeded(summary string, err error) bool {
	if err != nil {
		r.add(result.Errorf(result.Position{File: r.target.Dir}, summary, "%s", r.withoutTemp(err.Error())))
	}
	return err == nil
}

// ran adds a command's diagnostics, and reports whether it succeeded.
func (r *root) ran(diags terraform.Diagnostics) bool {
	for _, d := range diags {
		// A warning with no place is about our own set-up, or repeats one about the variables.
		if !d.IsError() && d.Range == nil {
			continue
		}
		converted := r.convert(d)
		if d.IsError() && r.target.Kind == Root {
			converted.Detail = strings.TrimSpace(converted.Detail + "\n\n" + previewAdvice(d))
		}
		r.add(converted)
	}
	return !diags.HasErrors()
}

func previewAdvice(d terraform.Diagnostic) string {
	switch {
	case strings.Contains(d.Address, "provider[") || aboutCredentials.MatchString(d.Summary+d.Detail):
		return "If this run has no credentials, --preview judges the root without them."
	case strings.Contains(d.Detail, "cannot be determined until apply"):
		return "Until then, --preview judges what is known of it."
	default:
		return ""
	}
}

func (r *root) convert(d terraform.Diagnostic) result.Diagnostic {
	converted := result.Diagnostic{Severity: result.SeverityWarning, Summary: d.Summary, Detail: d.Detail}
	if d.IsError() {
		converted.Severity = result.SeverityError
	}
	if d.Address != "" {
		converted.Detail = strings.TrimSpace("With " + d.Address + ". " + d.Detail)
	}
	var file string
	if d.Range != nil {
		file, converted.Line = d.Range.Filename, d.Range.Start.Line
	}
	// The rule says more than the value's line, which may be generated, and shows no secret.
	if site := ruleSite.FindStringSubmatch(d.Detail); site != nil {
		file = site[1]
		converted.Line, _ = strconv.Atoi(site[2])
	}
	if file != "" {
		file = r.Mirror.Original(fspath.Abs(r.Runner.Dir, file))
	}
	return r.inUsersTerms(converted, file)
}

// inUsersTerms places a diagnostic about the file at an absolute path. One in a
// downloaded module goes to the call that brought the module in.
func (r *root) inUsersTerms(d result.Diagnostic, path string) result.Diagnostic {
	switch {
	case path == "" || filepath.Base(path) == overridesFile:
		d.File, d.Line = r.target.Dir, 0
	case fspath.Within(r.Runner.DataDir, path):
		d.Detail = fmt.Sprintf("In %s, line %d. %s", path, d.Line, d.Detail)
		at := r.callOf(path)
		d.File, d.Line = at.File, at.Line
	default:
		d.File = r.Mirror.Name(path)
	}
	d.Summary, d.Detail = r.withoutTemp(d.Summary), r.withoutTemp(d.Detail)
	return d
}

// callOf finds the call by the folder of its download, which is named after the calls that lead to it.
func (r *root) callOf(path string) result.Position {
	rel, _ := filepath.Rel(filepath.Join(r.Runner.DataDir, "modules"), path)
	key, _, _ := strings.Cut(filepath.ToSlash(rel), "/")
	at, module := r.Subjects.At.Locate(""), r.tree
	for name := range strings.SplitSeq(key, ".") {
		if module == nil || module.Downloaded || module.Calls[name] == nil {
			break
		}
		at, module = module.Calls[name].Locate(""), module.Children[name]
	}
	return at
}

// withoutTemp names temporary files as they would be named had the user run Terraform.
func (r *root) withoutTemp(text string) string {
	text = r.Mirror.Rewrite(generatedValue.ReplaceAllString(text, "--var or --var-file"))
	return strings.NewReplacer(r.Runner.DataDir, ".terraform", r.Runner.TempDir, "(temporary directory)").Replace(text)
}
