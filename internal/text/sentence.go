package text

import "strings"

// Sentence starts an error with a capital, and takes off its full stop.
func Sentence(err error) string {
	s := strings.TrimSuffix(err.Error(), ".")
	return strings.ToUpper(s[:min(1, len(s))]) + s[min(1, len(s)):]
}
