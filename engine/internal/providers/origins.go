package providers

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/stackgate/stackgate/internal/process"
)

// origins is where init would get providers from, as far as that shows on this machine.
// It only tells when a remembered answer is stale: it decides nothing of what to install.
type origins struct {
	settings string
	mirrors  []string
}

// mirrorPath finds filesystem mirrors. CLI configuration is HCL 1 or JSON.
var mirrorPath = regexp.MustCompile(`\bpath"?\s*[=:]\s*("(?:[^"\\]|\\.)*")`)

var (
	devOverrides = regexp.MustCompile(`(?s)\bdev_overrides"?\s*[=:]?\s*\{(.*?)\}`)
	quotedPair   = regexp.MustCompile(`(?m)(?:^|,)\s*"([^"]+)"\s*[=:]\s*("(?:[^"\\]|\\.)*")`)
)

// override is the folder that dev_overrides gives for a provider, or "".
func (o origins) override(address tfaddr.Provider) string {
	for _, block := range devOverrides.FindAllStringSubmatch(o.settings, -1) {
		for _, pair := range quotedPair.FindAllStringSubmatch(block[1], -1) {
			if source := strings.ToLower(pair[1]); source == address.String() || source == address.Namespace+"/"+address.Type {
				dir, _ := strconv.Unquote(pair[2])
				return dir
			}
		}
	}
	return ""
}

// settingsFiles lists what either program may read as its CLI configuration.
func settingsFiles(env []string) []string {
	return expand(env, "$TF_CLI_CONFIG_FILE", "$TERRAFORM_CONFIG",
		"$HOME/.terraformrc", "$HOME/.tofurc", "$HOME/.terraform.d/*.tfrc",
		"$XDG_CONFIG_HOME/opentofu/*rc", "$APPDATA/terraform.rc", "$APPDATA/tofu.rc")
}

func findOrigins(env []string) origins {
	var o origins
	for _, path := range settingsFiles(env) {
		content, _ := os.ReadFile(path)
		o.settings += string(content)
	}
	for _, match := range mirrorPath.FindAllStringSubmatch(o.settings, -1) {
		if path, err := strconv.Unquote(match[1]); err == nil {
			o.mirrors = append(o.mirrors, path)
		}
	}
	o.mirrors = append(o.mirrors, expand(env, "$HOME/.terraform.d/plugins", "$APPDATA/terraform.d/plugins",
		"$HOME/.local/share/terraform/plugins", "$XDG_DATA_HOME/terraform/plugins", "$XDG_DATA_HOME/opentofu/plugins",
		"$HOME/Library/Application Support/io.terraform/plugins", "$APPDATA/HashiCorp/Terraform/plugins")...)
	o.mirrors = append(o.mirrors, "/usr/local/share/terraform/plugins", "/usr/share/terraform/plugins")
	return o
}

// expand lists the files that match patterns of the form $VARIABLE/glob.
func expand(env []string, patterns ...string) []string {
	var paths []string
	for _, pattern := range patterns {
		variable, glob, below := strings.Cut(pattern[1:], "/")
		base := process.Getenv(env, variable)
		switch {
		case base == "":
		case !below:
			paths = append(paths, base)
		default:
			matches, _ := fs.Glob(os.DirFS(base), glob)
			for _, match := range matches {
				paths = append(paths, filepath.Join(base, match))
			}
		}
	}
	return paths
}

// fingerprint changes with the settings, and with what any mirror has of the provider.
func (o origins) fingerprint(address tfaddr.Provider) string {
	var b strings.Builder
	b.WriteString(o.settings)
	for _, mirror := range o.mirrors {
		dir := filepath.Join(mirror, address.String())
		// Archives are at the first level, and unpacked executables at the third.
		for _, glob := range []string{"*", "*/" + platform + "/*"} {
			names, _ := fs.Glob(os.DirFS(dir), glob)
			for _, name := range names {
				fmt.Fprintln(&b, stamp(filepath.Join(dir, name)))
			}
		}
	}
	return b.String()
}
