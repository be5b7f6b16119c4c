package credential

import (
	"encoding/base64"
	"encoding/json"
	"math/bits"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Found is a credential in a text.
type Found struct {
	// Kind says what was recognised, such as "password" or "AWS access key".
	Kind string
	Text string
	// Encoded is the base64 that it was found in, if it was.
	Encoded string
}

// Spellings lists a credential, and then what base64encode or urlencode would have made it from.
func Spellings(text string) []string {
	all := []string{text}
	if plain, ok := fromBase64(text); ok && plain != "" {
		all = append(all, plain)
	}
	if plain, err := url.QueryUnescape(text); err == nil && plain != text {
		all = append(all, plain)
	}
	return all
}

// fromBase64 decodes a text, and no other bytes.
func fromBase64(value string) (string, bool) {
	decoded, err := base64.StdEncoding.DecodeString(value)
	return string(decoded), err == nil && utf8.Valid(decoded)
}

// form is a kind of credential that its issuer makes recognisable. The pattern
// is tried only on a text that has the mark, and its last group is the credential.
type form struct {
	kind, mark string
	pattern    func() *regexp.Regexp
}

func newForm(kind, mark, pattern string) form {
	return form{kind, mark, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

// basic is HTTP's user and password, in base64.
const basic = "basic authentication"

var forms = []form{
	newForm("private key", "PRIVATE KEY", `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)*((?s:[^-]{16}.*?))-----END`),
	newForm("AWS access key", "IA", `\b(A[KS]IA[A-Z0-9]{16})\b`),
	newForm("AWS secret key", "ecret_access_key ", `secret_access_key +["']?([A-Za-z0-9/+]{40})`),
	newForm("GitHub token", "gh", `\b(gh[pousr]_[A-Za-z0-9]{36,})`),
	newForm("GitHub token", "github_pat_", `(github_pat_\w{60,})`),
	newForm("GitLab token", "gl", `\b(gl(?:pat|rt|dt|ptt)-[\w-]{20,})`),
	newForm("Slack token", "xox", `\b(xox[abeprs]-\d[\w-]{15,})`),
	newForm("Slack webhook", "hooks.slack.com", `hooks\.slack\.com/services/T\w+/B\w+/([A-Za-z0-9]{20,})`),
	newForm("Stripe key", "k_live_", `\b([sr]k_live_[A-Za-z0-9]{20,})`),
	newForm("Google API key", "AIza", `\b(AIza[\w-]{35})`),
	newForm("Google client secret", "GOCSPX-", `(GOCSPX-[\w-]{28})`),
	newForm("SendGrid key", "SG.", `\b(SG\.[\w-]{22}\.[\w-]{43})`),
	newForm("npm token", "npm_", `\b(npm_[A-Za-z0-9]{36})\b`),
	newForm("Docker Hub token", "dckr_pat_", `(dckr_pat_[\w-]{20,})`),
	newForm("Vault token", "hv", `\b(hv[sb]\.[\w-]{24,})`),
	newForm("HCP Terraform token", ".atlasv1.", `\b([A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,})`),
	newForm("API key", "sk-", `\b(sk-(?:proj|ant)-[\w-]{40,})`),
	newForm("Azure key", "Key=", `(?:Account|SharedAccess)Key=([A-Za-z0-9/+]{40,}={0,2})`),
	newForm("bearer token", "Bearer ", `Bearer ([\w.~+/-]{20,})`),
	newForm(basic, "Basic ", `\bBasic ([A-Za-z0-9/+]{10,}={0,2})`),
	newForm("password", "://", `[a-z0-9]://[^\s:/@"']*:([^\s/@"']+)@`),
	newForm("password", "chpasswd", `echo +["']?\w+:([^\s"']+)["']? *\| *(?:sudo +)?chpasswd`),
	newForm("password", "--password", `--password[= ]["']?([^\s"'-][^\s"']*)`),
	newForm("password", "mysql", `\bmysql(?:admin|dump)? (?:[^\n|;&]*? )?-p["']?([^\s"'-][^\s"']*)`),
	newForm("password", "net user ", `net user +\S+ +["']?([^\s"'/*][^\s"']*)["']? +/`),
	newForm("Azure function key", "code=", `\.azurewebsites\.net/[^\s"']*[?&]code=([\w%/+=-]{20,})`),
	newForm("password", "IDENTIFIED BY", `IDENTIFIED BY '([^']+)'`),
}

// openings gives, for the first and the second byte of a mark, a bit for each form whose mark has it.
var openings = func() (table [2][256]uint64) {
	for i, f := range forms {
		table[0][f.mark[0]] |= 1 << i
		table[1][f.mark[1]] |= 1 << i
	}
	return table
}()

// formsIn has a bit for each form whose mark may be in the text. Every string of a plan comes by, and one pass rules out nearly all.
func formsIn(text string) (candidates uint64) {
	for i := 1; i < len(text); i++ {
		candidates |= openings[0][text[i-1]] & openings[1][text[i]]
	}
	return candidates
}

// assignment matches NAME=value in a script or a connection string, and NAME: value on a line of YAML.
var assignment = regexp.MustCompile(`(?m)(?:(\$?[\w.-]+)(?:=| = )|^[ \t-]*["']?([\w.-]+)["']?: +)(?:"([^"\n]*)"|'([^'\n]*)'|([^\s;&"']+))`)

// call matches the start of a call or a look-up, such as os.environ["NAME"].
var call = regexp.MustCompile(`^[A-Za-z_][\w.]*(\[$|\($|\([\w.]*\)?,?$)|^(process\.env|var|local|self)\.`)

// shortest is the length below which only its name makes a value a credential.
const shortest = 10

// InValue lists the credentials in a value with a name, which may be empty.
func InValue(name, value string) []Found { return find(strengthOf(name), name, value, 0) }

// maxNesting bounds documents and encodings inside one another.
const maxNesting = 4

func find(s strength, name, value string, depth int) (found []Found) {
	if len(value) >= shortest && depth < maxNesting {
		if trimmed := strings.TrimSpace(value); strings.IndexAny(trimmed, "{[") == 0 && json.Valid([]byte(trimmed)) {
			var path [128]byte
			for _, in := range (walker{depth + 1}).value(nil, path[:0], nil, []byte(trimmed)) {
				found = append(found, in.Found)
			}
			return found
		}
		found = append(InText(value), inBase64(value, depth)...)
	}
	if len(found) == 0 && plausible(s, value) {
		return []Found{{Kind: kindOf(name), Text: value}}
	}
	return found
}

// InText lists the credentials that their form, or an assignment in the text, gives away.
func InText(text string) []Found {
	found := Tokens(text)
	if !strings.Contains(text, "=") && !strings.Contains(text, ": ") || !hasCredentialWord(text) {
		return found
	}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		name, value := match[1]+match[2], match[3]+match[4]+match[5]
		s := strengthOf(name)
		if bare := match[5]; bare != "" && (strings.HasPrefix(name, "$") || call.MatchString(bare)) { // a program works it out
			continue
		}
		if strings.EqualFold(name, "pwd") && strings.Contains(text, ";") { // as in a connection string
			s = strong
		}
		if plausible(s, value) && !slices.ContainsFunc(found, func(f Found) bool { return f.Text == value }) {
			found = append(found, Found{Kind: kindOf(name), Text: value})
		}
	}
	return found
}

// Tokens lists the credentials that their form gives away.
func Tokens(text string) (found []Found) {
	for left := formsIn(text); left != 0; left &= left - 1 {
		f := forms[bits.TrailingZeros64(left)]
		if !strings.Contains(text, f.mark) {
			continue
		}
		for _, match := range f.pattern().FindAllStringSubmatch(text, -1) {
			if secret := strings.TrimSpace(match[1]); f.holds(secret) {
				found = append(found, Found{Kind: f.kind, Text: secret})
			}
		}
	}
	return found
}

// holds reports whether what the pattern matched is a credential.
func (f form) holds(match string) bool {
	if f.kind == basic {
		pair, ok := fromBase64(match)
		_, password, _ := strings.Cut(pair, ":")
		return ok && plausible(strong, password)
	}
	return f.kind == "private key" || plausible(strong, match) || len(match) == 40
}

func hasCredentialWord(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc([]string{"pass", "pwd", "psk", "secret", "token", "key", "credential"}, func(word string) bool { return strings.Contains(lower, word) })
}

func inBase64(value string, depth int) (found []Found) {
	if len(value) < 24 || len(value)%4 != 0 || strings.ContainsAny(value, ":-") {
		return nil
	}
	decoded, ok := fromBase64(value)
	if !ok {
		return nil
	}
	for _, f := range find(none, "", decoded, depth+1) {
		f.Encoded = value
		found = append(found, f)
	}
	return found
}
