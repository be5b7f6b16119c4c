// Package credential recognises passwords, keys and tokens, by their names and by their form.
package credential

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// strength is how sure a name makes it that its value is a credential.
type strength uint8

const (
	none strength = iota
	// weak names, such as secret or token, often hold the name of one.
	weak
	strong
)

var (
	wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)
	suffixes  = `(_(wo|pem|base64|b64|value|[0-9]+))?$`
	strongKey = regexp.MustCompile(`(^|_)(password|passwd|passphrase|(db|database|mysql|pg|admin|root|user|smtp)_?(pass|pwd)|pgpassword|psk|` +
		`client_secret|raw_key|key_raw|key_material|rsa_encrypted_key|secret_access_key|api_?key|auth_token|(pre_?)?shared_(key|secret)|secret_(string|binary|data)|private_key)` + suffixes)
	weakKey = regexp.MustCompile(`(^|_)(secret|token|jwt|credentials?|(secret|access|account|auth|license|master|signing|encryption|app|client|subscription)_?key|secret_key_base)` + suffixes)
	// otherKey matches the names that end like those, and hold none.
	otherKey = regexp.MustCompile(`(^|_)(existing_|(creation|request|idempotency|next|page|continuation|validation|verification|lock|change|uniqueness)_token$|` +
		`client_token$|(kms|ssh|public)_(master_|encryption_)?key$|(allow|require|enable|disable|manage|use|has|generate|rotate|reset|change)_\w*password$)`)

	strengths   = map[string]strength{}
	strengthsMu sync.RWMutex
)

// strengthOf takes a name in any style: db_password, DB_PASSWORD, auth.rootPassword.
func strengthOf(name string) strength {
	strengthsMu.RLock()
	s, known := strengths[name]
	strengthsMu.RUnlock()
	if known {
		return s
	}
	// The copy lets a caller's name stay on its stack.
	return learnStrength(strings.Clone(name))
}

func learnStrength(name string) strength {
	words := strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return '_'
	}, wordBreak.ReplaceAllString(name, "$1${3}_$2$4"))
	s := none
	switch {
	case otherKey.MatchString(words):
	case strongKey.MatchString(words):
		s = strong
	case weakKey.MatchString(words):
		s = weak
	}
	strengthsMu.Lock()
	defer strengthsMu.Unlock()
	strengths[name] = s
	return s
}

var (
	// reference matches what says where a credential is, or stands in its place in a template.
	reference = regexp.MustCompile(`^(arn:|/|\./|\.\./|~/|(\$[A-Za-z_]\w*)+$|\$\d$|\$env:|\$\$?\.|\$[({]|\{\{|<.*>$|%\w+%$|#\{|` + "`" + `|@Microsoft\.|projects/|alias/|secretref:|[a-z0-9+]+://|(vault|ssm|kms|file|env|ref\+\w+):|ENC\[)|` +
		`\$\{|\.(pem|key|json|txt|p12|pfx|crt|ya?ml)$`)
	setting = regexp.MustCompile(`(?i)^(true|false|yes|no|on|off|none|null|nil|auto|enabled?|disabled?|required|optional|default|n/?a|[01]|[*x.-]+)$`)
	// identifier matches words that are joined as in the name of an object.
	identifier = regexp.MustCompile(`^([A-Za-z][a-z]*\d{0,2}|[A-Z]+|v?\d{1,4})([-_./:]([A-Za-z][a-z]*\d{0,2}|[A-Z]+|v?\d{1,4}))*$|^[a-z]+([A-Z][a-z]+)+$`)
	// placeholder matches what is stored only until the real secret is put in by hand.
	placeholder = regexp.MustCompile(`(?i)placeholder|dummy|change[-_ ]?(me|it|this)|replace[-_ ]?(me|this|with)|to[-_ ]?be[-_ ]|^(todo|tbd|unset|initial|empty|\{\})$|manually|not[-_ ]?set`)
)

// plausible reports whether a value under a name of that strength is a credential.
func plausible(s strength, value string) bool {
	switch {
	case s == none || strings.TrimSpace(value) == "" || reference.MatchString(value) || setting.MatchString(value):
		return false
	case s == strong:
		return true
	default:
		return len(value) >= 8 && !identifier.MatchString(value) && !strings.Contains(strings.TrimSpace(value), " ")
	}
}

// kindOf says what a name calls its value.
func kindOf(name string) string {
	switch name = strings.ToLower(name); {
	case strings.Contains(name, "pass") || strings.Contains(name, "pwd"):
		return "password"
	case strings.Contains(name, "token"):
		return "token"
	case strings.Contains(name, "key"):
		return "key"
	default:
		return "secret"
	}
}
