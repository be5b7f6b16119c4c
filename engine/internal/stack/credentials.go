package stack

import (
	"regexp"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
)

// signIn matches the arguments and blocks with which a provider proves who it is,
// beside those that are named like secrets. None says where resources go.
var signIn = regexp.MustCompile(`^(assume_role.*|auth_login.*|app_auth|external_credentials|exec|profile|shared_credentials_files|` +
	`impersonate_service_account.*|oidc_.*|client_(id|secret|certificate|key).*|tenant_id|username|.*(token|jwt)_file(_path|name)?)$`)

// onlyCredentials reports whether all the paths into a provider's configuration lead to credentials.
func onlyCredentials(paths []result.Path) bool {
	for _, path := range paths {
		if len(path) == 0 || path[0] == "default_tags" || !slices.ContainsFunc(path, isCredential) {
			return false
		}
	}
	return true
}

func isCredential(step any) bool {
	name, _ := step.(string)
	return result.CredentialName(name) || signIn.MatchString(name)
}

// CanStart reports whether all of the instance's configuration is known.
func (p *ProviderInstance) CanStart() bool { return p.Waits == "" && !p.lacksCredentials }
