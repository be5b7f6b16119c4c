package terraform

import (
	"errors"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/process"
)

// rootInputs names the variables that are meant for the user's own root module.
var rootInputs = []string{"TF_VAR_*", "TF_WORKSPACE"}

// Scrub returns env as Terraform and providers get it: without the runner's
// credentials for GitHub, and without what would change a plan, log its values
// or point git at the user's repository. TF_VAR_ variables and TF_WORKSPACE are left out too.
func Scrub(env []string) []string {
	var kept []string
	for _, entry := range git.WithoutLocation(env) {
		if !process.Withheld(entry) && !named(entry, rootInputs) {
			kept = append(kept, anchored(entry))
		}
	}
	return kept
}

func named(entry string, patterns []string) bool { return process.Named(entry, patterns) }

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
