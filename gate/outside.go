package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/redact"
)

// collectSecrets records the credentials that the run itself was given, which
// Terraform's errors may repeat.
func (r *run) collectSecrets() {
	// Short values of such variables are switches, as in NEEDS_TOKEN=false.
	const shortestInEnvironment = 8
	for _, entry := range r.Env {
		name, value, _ := strings.Cut(entry, "=")
		if len(value) >= shortestInEnvironment || strings.HasPrefix(name, "TF_VAR_") {
			r.hideIfCredential(name, value)
		}
		if strings.HasPrefix(name, "TF_TOKEN_") {
			r.Secrets.Add(value)
		}
	}
	for _, variable := range r.Variables {
		r.hideIfCredential(variable.Name, variable.Text)
	}
}

func (r *run) hideIfCredential(name, value string) {
	if result.CredentialName(name) {
		r.Secrets.Add(value)
	}
	r.Secrets.Add(redact.URLPassword(value))
}

// outside gives a stack only what the settings list, since the stack itself
// may come from a pull request.
func (r *run) outside() engine.Outside {
	outside := engine.Outside{Store: map[string]string{}, Upstream: r.settings.Upstream}
	for _, entry := range r.environment(r.settings.StoreKeys) {
		key, value, _ := strings.Cut(entry, "=")
		outside.Store[key] = value
	}
	if r.IdentityToken != nil {
		outside.IdentityToken = r.identityToken
	}
	return outside
}

func (r *run) identityToken(ctx context.Context, audiences []string) (string, error) {
	unlisted := func(audience string) bool { return !slices.Contains(r.settings.Audiences, audience) }
	if len(audiences) == 0 || slices.ContainsFunc(audiences, unlisted) {
		return "", nil
	}
	token, err := r.IdentityToken(ctx, audiences)
	r.Secrets.Add(token)
	return token, err
}

// environment returns the entries of the named variables. An empty one is left
// out, because that is how a runner passes a secret that it does not have.
func (r *run) environment(names []string) []string {
	entries := []string{}
	for _, entry := range r.Env {
		if name, value, _ := strings.Cut(entry, "="); value != "" && slices.Contains(names, name) {
			entries = append(entries, entry)
		}
	}
	return entries
}
