package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/text"
	"github.com/stackgate/stackgate/policy"
	"github.com/stackgate/stackgate/policy/builtin"
)

// quotable leaves out JSON, where one line may be a whole plan or state.
var quotable = []string{".tf", ".tofu", ".hcl", ".tfvars", ".rego"}

var (
	setsDefault = regexp.MustCompile(`\bdefault\s*=`)
	// endsDefault matches the start of the next block.
	endsDefault = regexp.MustCompile(`^(\w+\s+"|locals\s*\{|terraform\s*\{|\s+validation\s*\{)`)
)

// source is a file that something points at.
type source struct {
	lines []string
	// hasSecrets is set when it may declare a sensitive or ephemeral variable.
	hasSecrets bool
}

func (s source) line(number int) string {
	if number < 1 || number > len(s.lines) {
		return ""
	}
	return strings.TrimRight(s.lines[number-1], "\r")
}

// belowDefault reports whether a line may go on with a variable's default.
func (s source) belowDefault(number int) bool {
	for above := min(number, len(s.lines)); above > 0 && !endsDefault.MatchString(s.line(above)); above-- {
		if above < number && setsDefault.MatchString(s.line(above)) {
			return true
		}
	}
	return false
}

// addExcerpts reads every file before it quotes any, because each may teach
// the redactor a credential that another repeats.
func addExcerpts(in inputs, findings []result.Finding, diags []result.Diagnostic) {
	sources := map[string]source{}
	read := func(name string) {
		if _, ok := sources[name]; !ok {
			sources[name] = readSource(in, name)
		}
	}
	for i := range findings {
		read(findings[i].File)
	}
	for _, d := range diags {
		read(d.File)
	}

	quoted := map[result.Position]string{}
	for i := range findings {
		f := &findings[i]
		at := result.Position{File: f.File, Line: f.Line}
		if _, ok := quoted[at]; !ok {
			quoted[at] = excerpt(in.redactor, sources[f.File], at)
		}
		f.Excerpt = quoted[at]
	}
	for i := range diags {
		d := &diags[i]
		d.Excerpt = excerpt(in.redactor, sources[d.File], result.Position{File: d.File, Line: d.Line})
	}
}

// excerpt hides the values given to variables: if planning failed, nothing has
// told which of them are sensitive.
func excerpt(redactor *redact.Redactor, s source, at result.Position) string {
	line := s.line(at.Line)
	switch {
	case path.Ext(at.File) == ".tfvars":
		line = redact.Value(line)
	case strings.HasSuffix(at.File, ".tfdeploy.hcl"), s.hasSecrets && setsDefault.MatchString(line):
		line = redact.Literals(line)
	case s.hasSecrets && s.belowDefault(at.Line):
		line = redact.Value(line)
	}
	return redactor.Line(line)
}

// sourceOf gives the text of a rule, which is read only if it is asked for.
func sourceOf(in inputs, rule policy.Rule) func() string {
	return sync.OnceValue(func() string {
		if rule.Builtin {
			content, _ := builtin.FS.ReadFile("rules/" + strings.TrimPrefix(rule.File, "builtin/"))
			return string(content)
		}
		return strings.Join(readSource(in, rule.File).lines, "\n")
	})
}

func readSource(in inputs, name string) source {
	if !slices.Contains(quotable, path.Ext(name)) {
		return source{}
	}
	p := in.project
	file := p.Abs(name)
	governs := func(dir string) bool { return fspath.Within(p.Abs(dir), file) }
	if name == p.SettingsFile() || (path.Ext(name) == ".rego" || strings.HasSuffix(name, ".policy.hcl")) && slices.ContainsFunc(p.Governing(), governs) {
		file = p.Trusted(name)
	}
	if loader := (config.Loader{Repository: p.Top()}); loader.Escapes(file) {
		return source{}
	}
	content, err := text.ReadFile(file, hclfile.MaxSize)
	if err != nil {
		return source{}
	}
	whole := string(content)
	if path.Ext(name) != ".rego" {
		for _, credential := range redact.Credentials(whole) {
			in.Secrets.Add(credential)
		}
	}
	return source{lines: strings.Split(whole, "\n"), hasSecrets: strings.Contains(whole, "sensitive") || strings.Contains(whole, "ephemeral")}
}
