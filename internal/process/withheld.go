package process

import (
	"path"
	"runtime"
	"slices"
	"strings"
)

// withheld names the variables that neither Terraform, a provider nor a configuration gets.
var withheld = []string{
	// The runner's credentials for GitHub, and the files through which a step steers its job.
	"GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN", "INPUT_*", "ACTIONS_*",
	"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",
	// These would change what is planned, or where.
	"TF_CLI_ARGS*", "TF_DATA_DIR", "TF_REATTACH_PROVIDERS",
	// Logs hold secrets.
	"TF_LOG*", "TF_TEMP_LOG_PATH",
}

// Withheld reports whether a name, or an entry of the form KEY=value, is among them.
func Withheld(entry string) bool { return Named(entry, withheld) }

// Named reports whether an entry's name matches one of the patterns.
func Named(entry string, patterns []string) bool {
	name, _, _ := strings.Cut(entry, "=")
	if runtime.GOOS == "windows" {
		name = strings.ToUpper(name)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
