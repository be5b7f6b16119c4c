package redact

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/credential"
)

// Source is read with patterns and not with a parser, since the files that
// diagnostics quote are often those that do not parse.
var (
	assignment = regexp.MustCompile(`([\w.-]+)"?\s*(?::=|[=:])\s*(?:(?:sensitive|base64encode|base64decode)\(\s*)?(?:"((?:[^"\\\n]|\\.)*)|'([^'\n]*)|(\d\w*))`)
	heredoc    = regexp.MustCompile(`([\w.-]+)"?\s*=\s*<<-?(\w+)\s*$`)
	literal    = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"?`)
	marked     = regexp.MustCompile(`\bsensitive\(\s*"(?:[^"\\\n]|\\.)*"?`)
	header     = regexp.MustCompile(`^\s*(resource|data|ephemeral|module|component|stack|provider|variable|output|deployment)(\s+"[\w-]+")+`)
	anyValue   = regexp.MustCompile(`^(\s*"?([\w.-]+)"?\s*[=:]\s*)(.*)$`)
)

// Credentials returns the constants that a file gives to arguments named like
// credentials. They are secrets even if the file was never planned.
func Credentials(source string) []string {
	var found []string
	for _, token := range credential.Tokens(source) {
		found = append(found, token.Text)
	}
	var closing string
	for line := range strings.Lines(source) {
		if closing != "" {
			if line = strings.TrimSpace(line); line == closing {
				closing = ""
			} else {
				found = append(found, line)
			}
			continue
		}
		if !strings.ContainsAny(line, "=:") {
			continue
		}
		if match := heredoc.FindStringSubmatch(line); match != nil && result.CredentialName(match[1]) {
			closing = match[2]
		}
		for _, value := range credentialValues(line) {
			found = append(found, decoded(line[value.start:value.end]))
		}
	}
	return found
}

func decoded(written string) string {
	if value, err := strconv.Unquote(`"` + written + `"`); err == nil {
		return value
	}
	return written
}

var onlyReference = regexp.MustCompile(`^\$\{[^"}]*\}$`)

func credentialValues(line string) []span {
	var values []span
	for _, match := range assignment.FindAllStringSubmatchIndex(line, -1) {
		if !result.CredentialName(line[match[2]:match[3]]) {
			continue
		}
		for group := 4; group < len(match); group += 2 {
			if value := (span{match[group], match[group+1]}); value.start < value.end && !onlyReference.MatchString(line[value.start:value.end]) {
				values = append(values, value)
			}
		}
	}
	return values
}

// Line hides secrets in a line of source, and whatever constants it gives to
// an argument named like a credential.
func (r *Redactor) Line(line string) string {
	if match := anyValue.FindStringSubmatch(line); match != nil && result.CredentialName(match[2]) {
		line = match[1] + literal.ReplaceAllLiteralString(match[3], `"`+Hidden+`"`)
	}
	line = marked.ReplaceAllLiteralString(line, `sensitive("`+Hidden+`"`)
	return r.Text(replace(line, credentialValues(line)), header.FindString(line))
}

// Value hides all but the name on a line that sets a variable. When planning
// has failed, nothing tells whether that variable is sensitive.
func Value(line string) string {
	if match := anyValue.FindStringSubmatch(line); match != nil {
		return match[1] + Hidden
	}
	return ""
}

// Literals leaves out the quoted text that a line assigns.
func Literals(line string) string {
	name, value, assigns := strings.Cut(line, "=")
	if !assigns && strings.HasSuffix(strings.TrimSpace(line), "{") {
		return line
	}
	if !assigns {
		return literal.ReplaceAllLiteralString(line, `"..."`)
	}
	return name + "=" + literal.ReplaceAllLiteralString(value, `"..."`)
}

// Learn records what is secret in a setting: a value that is named like a credential, and a URL's password.
func (r *Redactor) Learn(name, value string) {
	if result.CredentialName(name) {
		r.secrets.Add(value)
	}
	r.secrets.Add(URLPassword(value))
}
