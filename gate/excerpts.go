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
func (r *run) addExcerpts(outcome *result.Result) {
	sources := map[string]source{}
	governing := r.governing()
	read := func(name string) {
		if _, ok := sources[name]; !ok {
			sources[name] = r.readSource(name, governing)
		}
	}
	for i := range outcome.Findings {
		read(outcome.Findings[i].File)
	}
	for _, d := range outcome.Diagnostics {
		read(d.File)
	}

	quoted := map[result.Position]string{}
	for i := range outcome.Findings {
		f := &outcome.Findings[i]
		at := result.Position{File: f.File, Line: f.Line}
		if _, ok := quoted[at]; !ok {
			quoted[at] = r.excerpt(sources[f.File], at)
		}
		f.Excerpt = quoted[at]
	}
	for i := range outcome.Diagnostics {
		d := &outcome.Diagnostics[i]
		d.Excerpt = r.excerpt(sources[d.File], result.Position{File: d.File, Line: d.Line})
	}
}

// excerpt hides the values given to variables: if planning failed, nothing has
// told which of them are sensitive.
func (r *run) excerpt(s source, at result.Position) string {
	line := s.line(at.Line)
	switch {
	case path.Ext(at.File) == ".tfvars":
		line = redact.Value(line)
	case strings.HasSuffix(at.File, ".tfdeploy.hcl"), s.hasSecrets && setsDefault.MatchString(line):
		line = redact.Literals(line)
	case s.hasSecrets && s.belowDefault(at.Line):
		line = redact.Value(line)
	}
	return r.redactor.Line(line)
}

// wordings gives the source of each rule, which is read only if it is asked for.
func (r *run) wordings() map[string]func() string {
	all := map[string]func() string{}
	for name, rule := range r.rules {
		all[name] = sync.OnceValue(func() string {
			if rule.Builtin {
				content, _ := builtin.FS.ReadFile("rules/" + strings.TrimPrefix(rule.File, "builtin/"))
				return string(content)
			}
			return strings.Join(r.readSource(rule.File, r.governing()).lines, "\n")
		})
	}
	return all
}

func (r *run) readSource(name string, governing []string) source {
	if !slices.Contains(quotable, path.Ext(name)) {
		return source{}
	}
	file := r.abs(name)
	governs := func(dir string) bool { return fspath.Within(r.abs(dir), file) }
	if name == r.name(r.abs(r.settingsFile())) || path.Ext(name) == ".rego" && slices.ContainsFunc(governing, governs) {
		file = r.trusted(name)
	}
	if loader := (config.Loader{Repository: r.top()}); loader.Escapes(file) {
		return source{}
	}
	content, err := text.ReadFile(file, hclfile.MaxSize)
	if err != nil {
		return source{}
	}
	whole := string(content)
	if path.Ext(name) != ".rego" {
		for _, credential := range redact.Credentials(whole) {
			r.Secrets.Add(credential)
		}
	}
	return source{lines: strings.Split(whole, "\n"), hasSecrets: strings.Contains(whole, "sensitive") || strings.Contains(whole, "ephemeral")}
}
