package terragrunt

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/source"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
	"github.com/stackgate/stackgate/internal/process"
)

// roleVariables are the variables that stand in for a unit's own arguments.
var roleVariables = map[string]string{
	"iam_role": "TG_IAM_ASSUME_ROLE", "iam_assume_role_duration": "TG_IAM_ASSUME_ROLE_DURATION",
	"iam_assume_role_session_name": "TG_IAM_ASSUME_ROLE_SESSION_NAME", "iam_web_identity_token": "TG_IAM_ASSUME_ROLE_WEB_IDENTITY_TOKEN",
}

var credentials = []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"}

// assumeRole has Terragrunt assume the unit's role, and gives the credentials to its module.
// With the run's own, the plan would be of another account, in which there is nothing to change or delete.
func (u *unit) assumeRole(ctx context.Context, m *source.Target) source.Diagnostics {
	role := maps.Clone(u.Role)
	for name, variable := range roleVariables {
		if text := process.Getenv(u.target.Env, variable); text != "" {
			role[name] = cty.StringVal(text)
		}
	}
	if _, set := role["iam_role"]; !set || m.Preview {
		return nil
	}
	at := cmp.Or(u.Blocks["iam_role"], u.At)
	if !cty.ObjectVal(role).IsWhollyKnown() {
		return errorf(at, "Role is not known", "It waits for %s, so the unit's account cannot be reached. Use --preview.", strings.Join(u.Waits, ", "))
	}
	token, _ := tg.Text(role["iam_web_identity_token"])
	u.target.Secrets.Add(token)
	// Terragrunt tells credentials only to a program that it starts, and starts one only in a module.
	out, err := u.program.run(ctx, alone(map[string]string{tg.UnitFile: arguments(role), "main.tf": ""}), "exec", "--", "env")
	if err != nil {
		return errorf(at, "Cannot assume the role", "%v", err)
	}
	m.Env = slices.Clip(m.Env)
	for line := range strings.Lines(string(out)) {
		if entry := strings.TrimSpace(line); process.Named(entry, credentials) {
			_, value, _ := strings.Cut(entry, "=")
			u.target.Secrets.Add(value)
			m.Env = append(m.Env, entry)
		}
	}
	return nil
}
