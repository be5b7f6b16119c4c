package gate_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestAzureGetsATokenOnlyForAListedAudience(t *testing.T) {
	t.Parallel()
	for audience, want := range map[string]string{"api://AzureADTokenExchange": "15 (sensitive)", "sts.amazonaws.com": "0 "} {
		options := gate.Options{Env: testenv.Env(t), Dir: testenv.Dir(t, `
-- .stackgate.hcl --
identity_token { audiences = ["`+audience+`"] }
-- main.tf --
data "external" "token" {
  program = ["sh", "-c", "printf '{\"seen\":\"%s %s\"}' $${#ARM_OIDC_TOKEN} \"$ARM_OIDC_TOKEN\""]
}
resource "terraform_data" "a" { input = data.external.token.result.seen }
-- policy/say.rego --
package stackgate.resource.say

deny contains input.after.input
`)}
		options.CI.IdentityToken = func(context.Context, []string) (string, error) { return "token-for-azure", nil }
		got, err := gate.Check(t.Context(), options)
		if err != nil || len(got.Findings) != 1 || strings.TrimSpace(got.Findings[0].Message) != strings.TrimSpace(want) {
			t.Errorf("with %s: %+v, %v; want the message %q", audience, got.Findings, err, want)
		}
	}
}
