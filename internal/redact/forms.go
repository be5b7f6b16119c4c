package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/credential"
)

// shortestPart keeps the braces and indentation of a secret document visible elsewhere.
const shortestPart = 4

// parts returns a secret with the pieces that could be shown by themselves:
// its lines, the password of a URL and the credentials in a JSON document.
func parts(secret string) []string {
	found := []string{secret}
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if line != secret && len(line) >= shortestPart && strings.ContainsFunc(line, isAlphanumeric) {
			found = append(found, line)
		}
	}
	if password := URLPassword(secret); password != "" {
		found = append(found, password)
	}
	var document map[string]any
	if strings.HasPrefix(secret, "{") && json.Unmarshal([]byte(secret), &document) == nil {
		found = appendCredentials(found, document)
	}
	return found
}

// decodedParts returns the parts of what a secret was encoded from.
func decodedParts(secret string) (found []string) {
	for _, plain := range credential.Spellings(secret)[1:] {
		// In HTTP's user:password, a token may stand for the user.
		user, password, isPair := strings.Cut(plain, ":")
		if found = append(append(found, parts(plain)...), password); isPair && len(user) > len(password) {
			found = append(found, user)
		}
	}
	return slices.DeleteFunc(found, func(part string) bool { return len(part) < shortestPart })
}

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// URLPassword returns the password in a URL, or "".
func URLPassword(s string) string {
	if !strings.Contains(s, "://") {
		return ""
	}
	address, err := url.Parse(strings.TrimPrefix(s, "git::"))
	if err != nil {
		return ""
	}
	password, _ := address.User.Password()
	return password
}

func appendCredentials(found []string, document map[string]any) []string {
	for name, value := range document {
		switch value := value.(type) {
		case string:
			if result.CredentialName(name) {
				found = append(found, parts(value)...)
			}
		case map[string]any:
			found = appendCredentials(found, value)
		}
	}
	return found
}

// forms returns the ways in which policies, Terraform and providers write a value.
func forms(secret string) []string {
	found := []string{secret}
	if strings.ContainsFunc(secret, needsEscaping) {
		for _, once := range escaped(secret) {
			// A JSON document inside a quoted string is escaped twice.
			found = append(found, once, unquoted(strconv.Quote(once)))
		}
		query := url.QueryEscape(secret)
		found = append(found, query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(secret), url.User(secret).String())
	}
	if len(secret) >= shortestPart {
		found = append(found, base64.StdEncoding.EncodeToString([]byte(secret)), base64.URLEncoding.EncodeToString([]byte(secret)),
			base64.RawURLEncoding.EncodeToString([]byte(secret)))
	}
	if len(secret) >= longSecret {
		found = append(found, strings.ToLower(secret), strings.ToUpper(secret), hex.EncodeToString([]byte(secret)))
		found = append(found, embeddedBase64(secret)...)
	}
	return found
}

func needsEscaping(c rune) bool {
	return c > unicode.MaxASCII || !isAlphanumeric(c) && !strings.ContainsRune("-_.~", c)
}

var templateEscapes = strings.NewReplacer("${", "$${", "%{", "%%{")

// escaped returns the secret as it stands between quotes in Go, HCL and JSON.
func escaped(secret string) []string {
	var plain strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(secret) // A string always encodes.
	forHTML, _ := json.Marshal(secret)
	quoted := unquoted(strconv.Quote(secret))
	return []string{quoted, templateEscapes.Replace(quoted), unquoted(strconv.QuoteToASCII(secret)),
		unquoted(strings.TrimSpace(plain.String())), unquoted(string(forHTML))}
}

func unquoted(s string) string { return s[1 : len(s)-1] }

// embeddedBase64 returns the characters that the secret alone decides when a
// longer text, such as user:password, is encoded. They depend on its offset.
func embeddedBase64(secret string) []string {
	var found []string
	for offset := range 3 {
		shifted := append(make([]byte, offset), secret...)
		first, last := (offset*8+5)/6, len(shifted)*8/6
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			found = append(found, encoding.EncodeToString(shifted)[first:last])
		}
	}
	return found
}
