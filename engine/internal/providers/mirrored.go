package providers

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/process"
)

// For a provider that lies unpacked in a filesystem mirror, all that init does is
// to link it and hash it, which takes over a second for aws. With no hash to
// compare, that is skipped wherever it is plain what init would choose.

// installation is a method in the CLI configuration's provider_installation block.
type installation struct {
	Path    string   `hcl:"path,optional"`
	URL     string   `hcl:"url,optional"`
	Include []string `hcl:"include,optional"`
	Exclude []string `hcl:"exclude,optional"`
}

var (
	// plainConstraint matches those that go-version and Terraform read alike.
	plainConstraint = regexp.MustCompile(`^\s*((>=|<)\s*\d+(\.\d+){0,2}|~>\s*\d+(\.\d+){1,2}|(=|!=|>|<=)?\s*\d+\.\d+\.\d+)\s*$`)
	plainVersion    = regexp.MustCompile(`^\d+\.\d+\.\d+$`)
)

// mirrored finds the package that init would link. It is not ok in any doubt, and for what init would refuse.
func mirrored(w want, env []string) (pkg installed, ok bool) {
	constraints := strings.Split(strings.Join(append([]string{">= 0"}, w.constraints...), ","), ",")
	if w.lock.Version != "" {
		constraints = append(constraints, w.lock.Version)
	}
	allowed, err := version.NewConstraint(strings.Join(constraints, ","))
	if err != nil || len(w.lock.Hashes) > 0 || slices.ContainsFunc(constraints, func(c string) bool { return !plainConstraint.MatchString(c) }) {
		return pkg, false
	}
	var newest *version.Version
	for _, mirror := range onlyMirrors(w.address.String(), env) {
		dir := filepath.Join(mirror, w.address.String())
		// Terraform does not look behind a link here.
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
			return pkg, false
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.IsDir() || !plainVersion.MatchString(entry.Name()) {
				return pkg, false
			}
			v, err := version.NewVersion(entry.Name())
			executable, missing := findExecutable(filepath.Join(dir, entry.Name(), platform), w.address.Type)
			if err == nil && missing == nil && allowed.Check(v) && (newest == nil || v.GreaterThan(newest)) {
				newest, pkg = v, installed{Version: entry.Name(), File: stamp(executable), Chosen: time.Now()}
			}
		}
	}
	return pkg, newest != nil
}

// onlyMirrors returns the filesystem mirrors for a provider, if it can come from nowhere else.
func onlyMirrors(source string, env []string) (mirrors []string) {
	for _, block := range installationMethods(env) {
		var method installation
		if gohcl.DecodeBody(block.Body, nil, &method).HasErrors() || block.Type == "dev_overrides" ||
			slices.ContainsFunc(slices.Concat(method.Include, method.Exclude), func(p string) bool { return strings.Count(p, "/") != 2 }) {
			return nil
		}
		matches := func(pattern string) bool {
			matched, _ := path.Match(strings.ToLower(pattern), source)
			return matched
		}
		switch {
		case slices.ContainsFunc(method.Exclude, matches), len(method.Include) > 0 && !slices.ContainsFunc(method.Include, matches):
		case block.Type == "filesystem_mirror" && filepath.IsAbs(method.Path):
			mirrors = append(mirrors, method.Path)
		default:
			return nil
		}
	}
	return mirrors
}

// installationMethods reads the CLI configuration, where that is one file in the syntax that HCL 1 and 2 share.
func installationMethods(env []string) hclsyntax.Blocks {
	name := process.Getenv(env, "TF_CLI_CONFIG_FILE")
	if name == "" {
		files := settingsFiles(env)
		if len(files) != 1 || filepath.Base(files[0]) != ".terraformrc" {
			return nil
		}
		name = files[0]
	}
	file, diags := hclfile.Parse(name, "terraformrc")
	if diags.HasErrors() {
		return nil
	}
	blocks := slices.DeleteFunc(slices.Clone(file.Body.(*hclsyntax.Body).Blocks), func(b *hclsyntax.Block) bool { return b.Type != "provider_installation" })
	if len(blocks) != 1 {
		return nil
	}
	return blocks[0].Body.Blocks
}
