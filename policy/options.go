// Package policy loads policies and judges planned deployments with them.
//
// A native policy looks at one subject and has three answers: it passes, it
// denies, or its answer rests on a value that is not known yet. Policies
// written for conftest, HCP Terraform, Spacelift and Scalr run beside them,
// once for each unit, and so do those in HashiCorp's Terraform policy language.
package policy

import (
	"encoding/json"
	"time"

	"github.com/stackgate/stackgate/engine/result"
)

// Options says which policies to load, and what they may do.
type Options struct {
	// WorkDir is the directory that relative paths start at.
	WorkDir string
	// TrustDir is the copy of WorkDir that Dirs come from, if they come from one. parse_config_file may read it too.
	TrustDir string
	// Dirs hold the policies. They are compiled together, so they can share helpers.
	Dirs []Dir
	// Builtin adds the built-in rules.
	Builtin bool
	// Data holds JSON and YAML files, which policies read under data.
	Data []Dir
	// Namespaces and AllNamespaces choose conftest's packages. The default is main.
	Namespaces    []string
	AllNamespaces bool
	// DefaultNamespaces take the place of main, and like it need not exist.
	DefaultNamespaces []string
	// Inputs is a JSON object of values for the input blocks of .policy.hcl files.
	Inputs json.RawMessage
	// InputEnv is KEY=value. TFPOLICY_INPUT_name sets an input that Inputs does not. Nothing else in it is read.
	InputEnv []string
	// Excluded reports whether a file that cannot run, such as a .sentinel file, is left out on purpose.
	Excluded func(name string) bool
	// AllowTouched lets a finding on an updated resource be existing, if nothing that its rule read has changed.
	AllowTouched bool
	// Rules turn rules off or change them. Later ones win.
	Rules []RuleSetting
	// Allow opens built-ins that are closed by default.
	Allow Allow
	// Run holds, as a JSON object for each of "hcp", "spacelift" and "scalr",
	// what those tools would tell a policy about the run.
	Run map[string]json.RawMessage
	// Commit is the commit under test, if there is one.
	Commit string
	// Now is the time that policies see. The default is the time of loading.
	Now time.Time
	// Print receives each call of print, from any goroutine. The text may hold secrets.
	Print  func(line string)
	Limits Limits
	// KeepSecrets leaves messages as the policies wrote them, for a caller that hides secrets itself.
	KeepSecrets bool
}

// Dir is a folder, or a single file.
type Dir struct {
	// Path is absolute, or relative to Options.WorkDir.
	Path string
	// Name is what messages call it, when Path is a temporary copy. The default is Path.
	Name string
}

// RuleSetting changes the rules whose names match.
type RuleSetting struct {
	// Name may hold *, which matches any text. It is an error if no rule matches.
	Name string
	Off  bool
	// Level and OnUnknown replace the rule's own, unless they are empty.
	Level     result.Level
	OnUnknown result.OnUnknown
	// Optional allows a name that matches nothing, for a run in which targets
	// have different policies.
	Optional bool
	// At is where the setting is written.
	At result.Position
}

// Allow opens the network and the environment to policies.
type Allow struct {
	HTTPSend     bool
	LookupIPAddr bool
	// Env opens opa.runtime unless it is nil, and is all that it shows, as KEY=value.
	Env []string
}

// Limits bound what a policy may use. A zero field takes its default.
type Limits struct {
	// Time is for one rule and one subject: 10 seconds. A rule that sees a whole
	// plan or deployment gets 5 ms more for each resource.
	Time time.Duration
	// Memory is how many bytes one evaluation may add to the heap: 512 MiB.
	Memory uint64
	// Findings is for one deployment: 200,000.
	Findings int
}

// Kind is what a native policy looks at.
type Kind string

// The kinds. WholePlan is that of policies written for other tools.
const (
	Resource   Kind = "resource"
	Provider   Kind = "provider"
	Module     Kind = "module"
	Deployment Kind = "deployment"
	WholePlan  Kind = "plan"
)

// Rule describes an active policy.
type Rule struct {
	result.Rule
	Kind Kind `json:"kind"`
	// Actions are those that a resource policy sees.
	Actions   []result.Action  `json:"actions,omitempty"`
	OnUnknown result.OnUnknown `json:"on_unknown,omitempty"`
	Builtin   bool             `json:"builtin"`
	// Types are those that it is run for, sorted. There are none if it may apply to any.
	Types []string `json:"types,omitempty"`
	// File and Line are where it is written.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}
