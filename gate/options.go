// Package gate is the pipeline behind the command line and the Action: it finds
// targets, has them planned and judged, and turns the answers into a result.
package gate

import (
	"context"
	"io"
	"time"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
)

// Options describes a run. Bind ties its fields to the flags of the same names.
// Relative paths start at WorkDir.
type Options struct {
	Paths []string

	Policies      []string
	Data          []string
	Namespaces    []string
	AllNamespaces bool
	Config        string

	Plan        string
	Deployments []string
	Variables   []engine.Variable
	State       string
	Destroy     bool
	Preview     bool
	Terraform   string
	Parallel    int
	Timeout     time.Duration

	Base         string
	ChangedSince string
	Shard        Shard
	// Shards is how many parts List divides the work into. Zero is one for each deployment.
	Shards int

	OnUnknown     result.OnUnknown
	BlockExisting bool

	// Format and Output are for the caller, who renders the result.
	Format string
	Output string

	// Dir is the working directory. Empty is the process's own.
	Dir string
	// Env is the whole environment, as KEY=value. Nil is the process's own.
	Env   []string
	Stdin io.Reader
	Now   func() time.Time
	// Progress is told each time a unit's status changes, one call at a time.
	Progress func(result.Unit)
	// Log gets what policies print, one call at a time and free of secrets.
	Log func(message string)
	// Secrets receives every secret that the run meets. Those already in it are hidden too.
	Secrets *result.Secrets

	// TrustDir is the absolute counterpart of WorkDir in a checkout of the base
	// commit. When it is set, settings, policies and data are read from there.
	TrustDir    string
	PullRequest *result.PullRequest
	// IdentityToken is only asked for audiences that the settings list.
	IdentityToken func(ctx context.Context, audiences []string) (string, error)
	// Commit is the commit being checked. The default is HEAD.
	Commit string
	// StatelessBase stands in for an empty Base, but is planned only for stacks without state.
	StatelessBase string
	// StateFrom may name another folder to read in place of an absolute state folder.
	StateFrom func(dir string) string
	// ExactChangedSince compares with ChangedSince itself, not with the commit
	// where HEAD parted from it, which a shallow clone may lack.
	ExactChangedSince bool
}
