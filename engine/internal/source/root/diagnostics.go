package root

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// overridesFile passes --var and --var-file to Terraform.
const overridesFile = "overrides.tfvars.json"

var (
	aboutCredentials = regexp.MustCompile(`(?i)credential|authenticat|unauthori[sz]ed|access.?denied|expired.?token|az login`)
	wrongVersion     = regexp.MustCompile(`^(Unsupported (Terraform|OpenTofu) Core version|Incompatible module)$`)
	// generatedValue is how Terraform cites a value in overridesFile.
	generatedValue = regexp.MustCompile(`\S*` + regexp.QuoteMeta(overridesFile) + `(:[\d,-]*\d)?`)
	// ruleSite is how Terraform cites the validation that a variable failed.
	ruleSite = regexp.MustCompile(`validation rule at (.+?):(\d+),`)
)

// Failure reports an error in the directory, if there is one.
func (d Dir) Failure(summary string, err error) source.Diagnostics {
	if err == nil {
		return nil
	}
	return source.Diagnostics{result.Errorf(result.Position{File: d.target.Dir}, summary, "%s", d.WithoutTemp(err.Error()))}
}

// Explain puts a command's diagnostics in the user's terms.
func (d Dir) Explain(tree *config.Tree, output terraform.Diagnostics) (diags source.Diagnostics) {
	for _, said := range output {
		// A warning with no place is about our own set-up, or repeats one about the variables.
		if !said.IsError() && said.Range == nil {
			continue
		}
		converted := d.convert(tree, said)
		if said.IsError() && d.advisePreview {
			converted.Detail = strings.TrimSpace(converted.Detail + "\n\n" + previewAdvice(said))
		}
		diags.Add(converted)
	}
	return diags
}

func previewAdvice(said terraform.Diagnostic) string {
	switch {
	case strings.Contains(said.Address, "provider[") || aboutCredentials.MatchString(said.Summary+said.Detail):
		return "If this run has no credentials, --preview judges the root without them."
	case strings.Contains(said.Detail, "cannot be determined until apply"):
		return "Until then, --preview judges what is known of it."
	default:
		return ""
	}
}

func (d Dir) convert(tree *config.Tree, said terraform.Diagnostic) result.Diagnostic {
	converted := result.Diagnostic{Severity: result.SeverityWarning, Summary: said.Summary, Detail: said.Detail}
	if said.IsError() {
		converted.Severity = result.SeverityError
	}
	if said.Address != "" {
		converted.Detail = strings.TrimSpace("With " + said.Address + ". " + said.Detail)
	}
	if binary := d.Runner.Binary; wrongVersion.MatchString(said.Summary) {
		converted.Detail += fmt.Sprintf("\n\n%s %s ran, from %s. Choose another with --terraform. "+
			"A .terraform-version file counts only when neither terraform nor tofu is on PATH.", binary.Product(), binary.Version, binary.Path)
	}
	var file string
	if said.Range != nil {
		file, converted.Line = said.Range.Filename, said.Range.Start.Line
	}
	// The rule says more than the value's line, which may be generated, and shows no secret.
	if site := ruleSite.FindStringSubmatch(said.Detail); site != nil {
		file = site[1]
		converted.Line, _ = strconv.Atoi(site[2])
	}
	if file != "" {
		file = d.Mirror.Original(fspath.Abs(d.Runner.Dir, file))
	}
	return d.inUsersTerms(tree, converted, file)
}

// inUsersTerms places a diagnostic about the file at an absolute path. One in a
// downloaded module goes to the call that brought the module in.
func (d Dir) inUsersTerms(tree *config.Tree, said result.Diagnostic, path string) result.Diagnostic {
	switch {
	case path == "" || filepath.Base(path) == overridesFile:
		said.File, said.Line = d.target.Dir, 0
	case fspath.Within(d.Runner.DataDir, path):
		said.Detail = fmt.Sprintf("In %s, line %d. %s", path, said.Line, said.Detail)
		at := d.callOf(tree, path)
		said.File, said.Line = at.File, at.Line
	default:
		said.File = d.Mirror.Name(path)
	}
	said.Summary, said.Detail = d.WithoutTemp(said.Summary), d.WithoutTemp(said.Detail)
	return said
}

// callOf finds the call by the folder of its download, which is named after the calls that lead to it.
func (d Dir) callOf(tree *config.Tree, path string) result.Position {
	rel, _ := filepath.Rel(filepath.Join(d.Runner.DataDir, "modules"), path)
	key, _, _ := strings.Cut(filepath.ToSlash(rel), "/")
	at, module := Start(d.target, tree.Module), tree
	for name := range strings.SplitSeq(key, ".") {
		if module == nil || module.Downloaded || module.Calls[name] == nil {
			break
		}
		at, module = module.Calls[name].Locate(""), module.Children[name]
	}
	return at
}

// WithoutTemp names temporary files as they would be named had the user run Terraform.
func (d Dir) WithoutTemp(text string) string {
	text = d.Mirror.Rewrite(generatedValue.ReplaceAllString(text, "--var or --var-file"))
	return strings.NewReplacer(d.Runner.DataDir, ".terraform", d.Runner.TempDir, "(temporary directory)").Replace(text)
}
