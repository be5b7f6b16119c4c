// Package project knows where a run's files are: its working directory, its
// repository, and the checkout that supplies its settings, policies and data.
package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/policysource"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
)

// The policies of a run that names none: the folder if it exists, else the built-in rules.
const (
	DefaultPolicies = "policy"
	BuiltinPolicies = "builtin"
)

// Project is a working directory with what governs it. Names start at Dir.
type Project struct {
	// Dir is absolute, and free of symbolic links.
	Dir string
	// TrustDir, if set, stands for Dir in the checkout that is trusted.
	TrustDir string
	// Repo is nil outside a repository.
	Repo *git.Repo
	// Config, Policies, Data and Facts are as the flags name them. Data has the settings' too.
	Config                string
	Policies, Data, Facts []string
	// Settings are empty until they are loaded.
	Settings settings.Settings
	// Proposed, if set, are Dir's own settings, which are not trusted.
	Proposed *settings.Settings
}

// WithSettings returns the project with its settings, which stay empty if they have errors.
func (p Project) WithSettings() (*Project, []result.Diagnostic) {
	path := p.Trusted(p.SettingsFile())
	if p.Config == "" && !fspath.Exists(path) {
		return &p, nil
	}
	loaded, diags := settings.Load(path, p.SettingsFile())
	if !result.HasErrors(diags) {
		p.Settings, p.Data = *loaded, slices.Clone(p.Data)
		for _, dir := range loaded.Data {
			if !slices.ContainsFunc(p.Data, func(given string) bool { return p.Name(given) == p.Name(dir) }) {
				p.Data = append(p.Data, dir)
			}
		}
	}
	return &p, diags
}

// WithProposed returns the project with Dir's own settings too, if they load.
func (p Project) WithProposed() *Project {
	if path := p.Abs(p.SettingsFile()); p.TrustDir != "" && !(&config.Loader{Repository: p.Top()}).Escapes(path) {
		p.Proposed, _ = settings.Load(path, p.SettingsFile())
	}
	return &p
}

// SettingsFile names the settings, which need not exist.
func (p *Project) SettingsFile() string { return p.Name(cmp.Or(p.Config, settings.DefaultFile)) }

// AllPolicies lists the sources of the run and of every target block.
func (p *Project) AllPolicies() []string {
	sources := slices.Clone(p.Policies)
	if len(sources) == 0 {
		sources = p.DefaultSources()
	}
	for _, target := range p.Settings.Targets {
		sources = append(sources, target.Policies...)
	}
	return sources
}

// IsLocal reports whether a source of policies is a path.
func IsLocal(source string) bool { return source != BuiltinPolicies && !policysource.IsRemote(source) }

// Governing names the files and folders that decide what a run lets through:
// those of Common, and the facts of particular targets.
func (p *Project) Governing() []string {
	names := p.Common()
	for _, target := range p.Settings.Targets {
		facts := slices.Clone(target.Facts)
		for _, d := range target.Deployments {
			facts = append(facts, d.Facts...)
		}
		if len(facts) == 0 {
			continue
		}
		dirs, _ := doublestar.Glob(os.DirFS(cmp.Or(p.TrustDir, p.Dir)), target.Pattern, doublestar.WithNoFollow())
		for _, dir := range dirs {
			for _, file := range facts {
				if name := p.Name(fspath.Abs(p.Abs(dir), file)); fspath.Exists(p.Trusted(name)) {
					names = append(names, name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Common names the files and folders that bear on every target: the settings,
// the local policies, the data and the run's facts. Some may not exist.
func (p *Project) Common() []string {
	names := []string{p.SettingsFile()}
	for _, source := range slices.Concat(p.AllPolicies(), p.Data, p.Facts, p.conftestFiles()) {
		if IsLocal(source) {
			names = append(names, p.Name(source))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Trusted returns where a settings file, policy or data is read from.
func (p *Project) Trusted(name string) string {
	if p.TrustDir == "" {
		return p.Abs(name)
	}
	return p.Counterpart(p.TrustDir, name)
}

// Counterpart finds a path in another checkout, given the directory there that
// stands for Dir. What lies outside the repository is the same for both.
func (p *Project) Counterpart(dir, name string) string {
	top, path := cmp.Or(p.Top(), p.Dir), p.Abs(name)
	if resolved, err := filepath.EvalSymlinks(path); err == nil && !fspath.Within(top, path) {
		path = resolved
	}
	if !fspath.Within(top, path) {
		return p.Abs(name)
	}
	return fspath.Abs(dir, p.Name(path))
}

// Top is the top of the work tree, or empty outside a repository.
func (p *Project) Top() string {
	if p.Repo == nil {
		return ""
	}
	return p.Repo.Top
}

// Abs returns the place of a name.
func (p *Project) Abs(name string) string { return fspath.Abs(p.Dir, name) }

// Name is what reports call a path.
func (p *Project) Name(path string) string { return fspath.Name(p.Dir, p.Abs(path)) }
