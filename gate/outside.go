package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/internal/settings"
)

// outside gives a stack only what the settings list, since the stack itself
// may come from a pull request.
func outside(o Options, s *settings.Settings) engine.Outside {
	given := engine.Outside{Store: map[string]string{}, Upstream: s.Upstream}
	for _, entry := range environment(o.Env, s.StoreKeys) {
		key, value, _ := strings.Cut(entry, "=")
		given.Store[key] = value
	}
	if o.CI.IdentityToken != nil {
		given.IdentityToken = func(ctx context.Context, audiences []string) (string, error) {
			if len(audiences) == 0 || slices.ContainsFunc(audiences, func(audience string) bool { return !slices.Contains(s.Audiences, audience) }) {
				return "", nil
			}
			token, err := o.CI.IdentityToken(ctx, audiences)
			o.Secrets.Add(token)
			return token, err
		}
	}
	return given
}

// environment returns the entries of the named variables. An empty one is left
// out, because that is how a runner passes a secret that it does not have.
func environment(env, names []string) []string {
	entries := []string{}
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); value != "" && slices.Contains(names, name) {
			entries = append(entries, entry)
		}
	}
	return entries
}
