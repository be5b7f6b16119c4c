package gate

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/policysource"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/settings"
)

// LoadSettings reads the settings that a run with these options would use.
// They are nil if there are errors.
func LoadSettings(o Options) (*settings.Settings, []result.Diagnostic) {
	r := newRun(o)
	r.loadSettings()
	return r.settings, r.result.Diagnostics
}

// Governing names the files and folders that decide what a run lets through:
// the settings, the local policies and the data. Some may not exist.
func Governing(o Options, s *settings.Settings) []string {
	r := newRun(o)
	r.settings = s
	return r.governing()
}

func (r *run) governing() []string {
	paths := slices.Concat([]string{r.settingsFile()}, r.Policies, r.Data)
	if len(r.Policies) == 0 {
		paths = append(paths, defaultPolicies)
	}
	if r.settings != nil {
		for _, target := range r.settings.Targets {
			paths = append(paths, target.Policies...)
		}
	}
	var names []string
	for _, path := range paths {
		if path != builtinPolicies && !policysource.IsRemote(path) {
			names = append(names, r.name(r.abs(path)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *run) settingsFile() string { return cmp.Or(r.Config, settings.DefaultFile) }

func (r *run) loadSettings() bool {
	path := r.trusted(r.settingsFile())
	if r.Config == "" && !fspath.Exists(path) {
		r.settings = &settings.Settings{}
		return true
	}
	loaded, diags := settings.Load(path, r.name(r.abs(r.settingsFile())))
	r.settings = loaded
	return r.note(diags...)
}

// trusted returns where a settings file, policy or data is read from.
func (r *run) trusted(name string) string {
	if r.TrustDir == "" {
		return r.abs(name)
	}
	return r.counterpart(r.TrustDir, name)
}

// counterpart finds a path in another checkout, given the directory there that
// stands for WorkDir. What lies outside the repository is the same for both.
func (r *run) counterpart(workDir, name string) string {
	top, path := cmp.Or(r.top(), r.Dir), r.abs(name)
	if resolved, err := filepath.EvalSymlinks(path); err == nil && !fspath.Within(top, path) {
		path = resolved
	}
	if !fspath.Within(top, path) {
		return r.abs(name)
	}
	return fspath.Abs(workDir, r.name(path))
}
