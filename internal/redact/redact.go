// Package redact hides secrets by value, wherever they turn up in text.
package redact

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/stackgate/stackgate/engine/result"
)

// Hidden stands in the place of a secret.
const Hidden = "(sensitive)"

// Redactor hides the values of a collection that may still be growing. It is
// safe for concurrent use.
type Redactor struct {
	secrets *result.Secrets

	mu        sync.Mutex
	indexed   int
	shortest  int
	index     index
	whole     map[string]bool
	addresses map[[2]string]bool
}

// New returns a redactor for the secrets, present and future.
func New(secrets *result.Secrets) *Redactor {
	return &Redactor{secrets: secrets, shortest: math.MaxInt, index: newIndex(), whole: map[string]bool{}, addresses: map[[2]string]bool{}}
}

// Text replaces each secret in s and keeps the rest. A secret that is part of
// one of the names, such as an address or a path, stays where that name is
// spelt out: a gap there would alter the name and give the secret away.
func (r *Redactor) Text(s string, names ...string) string {
	return r.Message(s, nil, names...)
}

// Message is Text for what a policy says. wording, if set, returns that policy's source.
func (r *Redactor) Message(s string, wording func() string, names ...string) string {
	if s == "" {
		return s
	}
	r.mu.Lock()
	r.catchUp()
	found := slices.DeleteFunc(r.index.find(s), func(secret span) bool { return r.inAddress(s, secret) })
	r.mu.Unlock()
	if len(found) == 0 {
		return s
	}
	kept := occurrences(s, names)
	found = slices.DeleteFunc(found, func(secret span) bool {
		return slices.ContainsFunc(kept, func(name span) bool { return name.surrounds(secret) }) ||
			wording != nil && inWording(s, secret, wording)
	})
	return replace(s, found)
}

// Holds reports whether a value is a secret, or has one in it.
func (r *Redactor) Holds(value string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.catchUp()
	return r.indexed > 0 && (r.whole[value] || len(r.index.find(value)) > 0)
}

// Any reports whether there is any secret to hide.
func (r *Redactor) Any() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.catchUp()
	return r.indexed > 0
}

// Shortest is the length below which Holds is false of every value, until another secret is added.
func (r *Redactor) Shortest() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.catchUp()
	return r.shortest
}

// isSecret reports whether s as a whole is a secret, however short.
func (r *Redactor) isSecret(s string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.catchUp()
	return r.whole[s]
}

// catchUp indexes late, so that a run with nothing to say pays nothing.
func (r *Redactor) catchUp() {
	for _, secret := range r.secrets.Since(r.indexed) {
		r.indexed++
		r.whole[secret], r.shortest = true, min(r.shortest, len(secret))
		for _, part := range append(parts(secret), decodedParts(secret)...) {
			for _, form := range forms(part) {
				r.index.add(form)
				r.shortest = min(r.shortest, len(form))
			}
		}
	}
}

// span is the bytes from start up to end.
type span struct{ start, end int }

func (s span) surrounds(inner span) bool {
	return s != inner && s.start <= inner.start && inner.end <= s.end
}

func occurrences(s string, names []string) []span {
	var spans []span
	for _, name := range names {
		for from := 0; name != ""; {
			i := strings.Index(s[from:], name)
			if i < 0 {
				break
			}
			spans = append(spans, span{from + i, from + i + len(name)})
			from += i + len(name)
		}
	}
	return spans
}

// replace hides spans that are sorted by their start. Those that overlap become one.
func replace(s string, spans []span) string {
	var b strings.Builder
	done := 0
	for _, secret := range spans {
		if secret.start >= done {
			b.WriteString(s[done:secret.start])
			b.WriteString(Hidden)
		}
		done = max(done, secret.end)
	}
	b.WriteString(s[done:])
	return b.String()
}
