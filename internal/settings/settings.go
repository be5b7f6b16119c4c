// Package settings reads .stackgate.hcl.
//
// The file is a stored format: names are added, and never changed or reused.
package settings

import (
	"encoding/json"
	"iter"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stackgate/stackgate/engine/result"
)

// DefaultFile is read when --config names no other.
const DefaultFile = ".stackgate.hcl"

// Settings is a settings file. The zero value is what no file means.
type Settings struct {
	// Exclude holds patterns of directories that are not targets, nor is anything below them.
	Exclude []string
	Waivers []Waiver
	Rules   []Rule
	Targets []Target
	// Data holds folders, as --data names them.
	Data []string `json:",omitempty"`
	// PolicyInputs is a JSON object: the values of the input blocks of .policy.hcl files.
	PolicyInputs json.RawMessage `json:",omitempty"`
	// ShowValues and AllowTouched turn on the flags of those names.
	ShowValues, AllowTouched bool `json:",omitempty"`

	// Audiences are those for which a stack may get an identity token.
	Audiences []string
	// StoreKeys are the environment variables that store blocks may read.
	StoreKeys []string
	// Upstream maps each upstream_input label to its outputs.
	Upstream map[string]json.RawMessage

	Access Access
	// RunMetadata maps "hcp", "spacelift" and "scalr" to what their policies learn about the run.
	RunMetadata map[string]json.RawMessage

	Override Override
	// FailForks makes the Action fail a fork's pull request instead of previewing it.
	FailForks bool
}

// Rule turns off or re-levels the rules that its name matches. Later ones win.
type Rule struct {
	// Name may hold *.
	Name string
	// Enabled is nil where the block does not say.
	Enabled   *bool
	Level     result.Level
	OnUnknown result.OnUnknown
	At        result.Position
}

// Access says what is opened to policies.
type Access struct {
	HTTPSend     bool
	LookupIPAddr bool
	// Environment lists the variables that opa.runtime() shows.
	Environment []string
}

// Override says whose approving review lifts overridable findings.
type Override struct {
	Users []string
	// Teams are written org/slug.
	Teams []string
}

// Deployments goes through the deployment blocks of every target block.
func (s *Settings) Deployments() iter.Seq[Deployment] {
	return func(yield func(Deployment) bool) {
		for _, t := range s.Targets {
			for _, d := range t.Deployments {
				if !yield(d) {
					return
				}
			}
		}
	}
}

// Excludes reports whether a directory, or one above it, is excluded.
func (s *Settings) Excludes(dir string) bool {
	for {
		if slices.ContainsFunc(s.Exclude, func(pattern string) bool { return matchesDir(pattern, dir) }) {
			return true
		}
		parent := path.Dir(dir)
		if parent == dir || parent == "." {
			return false
		}
		dir = parent
	}
}

func matchesDir(pattern, dir string) bool {
	if dir == "." {
		return pattern == "." || pattern == "**"
	}
	return pattern == dir || doublestar.MatchUnvalidated(pattern, dir)
}
