package terraform

import (
	"errors"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/process"
)

// withheld names the variables that neither Terraform nor a provider gets.
var withheld = []string{
	// The runner's credentials for GitHub, and the files through which a step steers its job.
	"GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN", "INPUT_*", "ACTIONS_*",
	"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",
	// These would change what is planned, or where.
	"TF_CLI_ARGS*", "TF_DATA_DIR", "TF_REATTACH_PROVIDERS",
	// Logs hold secrets.
	"TF_LOG*", "TF_TEMP_LOG_PATH",
}

// rootInputs names the variables that are meant for the user's own root module.
var rootInputs = []string{"TF_VAR_*", "TF_WORKSPACE"}

// Scrub returns env as Terraform and providers get it: without the runner's
// credentials for GitHub, and without what would change a plan, log its values
// or point git at the user's repository. TF_VAR_ variables and TF_WORKSPACE are left out too.
func Scrub(env []string) []string {
	var kept []string
	for _, entry := range git.WithoutLocation(env) {
		if !named(entry, withheld) && !named(entry, rootInputs) {
			kept = append(kept, anchored(entry))
		}
	}
	return kept
}

func named(entry string, patterns []string) bool {
	name, _, _ := strings.Cut(entry, "=")
	if runtime.GOOS == "windows" {
		name = strings.ToUpper(name)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// anchored makes Terraform's own paths absolute, since it runs in another directory.
func anchored(entry string) string {
	name, value, _ := strings.Cut(entry, "=")
	if value != "" && (name == "TF_CLI_CONFIG_FILE" || name == "TF_PLUGIN_CACHE_DIR") {
		if abs, err := filepath.Abs(value); err == nil {
			return name + "=" + abs
		}
	}
	return entry
}

// CacheDir is where stackgate keeps downloads and schemas between runs:
// $STACKGATE_CACHE, else stackgate in the user's cache directory. It may not exist yet.
func CacheDir(env []string) (string, error) {
	if dir := process.Getenv(env, "STACKGATE_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	// os.UserCacheDir has the same rules, but reads the process's environment.
	base, below := process.Getenv(env, "HOME"), ".cache"
	switch xdg := process.Getenv(env, "XDG_CACHE_HOME"); {
	case runtime.GOOS == "windows":
		base, below = process.Getenv(env, "LocalAppData"), ""
	case runtime.GOOS == "darwin":
		below = "Library/Caches"
	case filepath.IsAbs(xdg):
		base, below = xdg, ""
	}
	if base == "" {
		return "", errors.New("there is no cache directory: set STACKGATE_CACHE or HOME")
	}
	return filepath.Join(base, below, "stackgate"), nil
}
