package gate

import (
	"context"
	"slices"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/process"
)

const (
	azureAudience = "api://AzureADTokenExchange"
	azureVariable = "ARM_OIDC_TOKEN"
)

// withAzureToken gives Azure's backend and providers the OIDC token that they would ask the runner for,
// if they had its credentials. Each target gets a new one, since a token lasts only minutes.
func withAzureToken(ctx context.Context, in inputs, target engine.Target) (engine.Target, []result.Diagnostic) {
	s := &in.project.Settings
	if in.CI.IdentityToken == nil || !slices.Contains(s.Audiences, azureAudience) || target.Preview || target.Kind == engine.SavedPlan {
		return target, nil
	}
	env := target.Env
	if env == nil {
		env = work.CommonEnv(in.Env, s)
	}
	if process.Getenv(env, azureVariable) != "" {
		return target, nil
	}
	token, err := outside(in.Options, s).IdentityToken(ctx, []string{azureAudience})
	if err != nil {
		return target, []result.Diagnostic{result.Errorf(nowhere, "Cannot get an identity token", "The settings list the audience %s: %v.", azureAudience, err)}
	}
	if token != "" {
		target.Env = append(slices.Clip(env), azureVariable+"="+token)
	}
	return target, nil
}
