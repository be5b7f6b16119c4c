// Package gate is the way into stackgate from Go. [Check] finds Terraform
// configurations, plans them, judges the plans and returns the result that
// the command prints: waived, sorted, decided and free of secrets.
//
// The other functions are the other commands. Package report renders a result.
package gate

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/stackgate/stackgate/engine/result"
)

// Options describes a run. Most fields are the flags of the same names, and
// the zero value of each is the command's default. Relative paths start at Dir.
type Options struct {
	// Dir is the working directory. Empty is the process's own.
	Dir string
	// Env is the whole environment, as KEY=value. Nil is the process's own.
	Env []string
	// Paths are the directories at or below which targets are found.
	Paths []string

	Policies      []string
	Data          []string
	Namespaces    []string
	AllNamespaces bool
	Config        string

	// Plan is one more of Plans, which may be globs.
	Plan       string
	Plans      []string
	Facts      []string
	Variables  []Variable
	State      string
	Destroy    bool
	Preview    bool
	Terraform  string
	Terragrunt string
	Parallel   int
	Timeout    time.Duration

	Deployments  []string
	Base         string
	ChangedSince string
	Shard        Shard

	OnUnknown     result.OnUnknown
	BlockExisting bool
	AllowTouched  bool
	ShowValues    bool
	Approved      []string
	// LogLevel is "debug" for a debug log. Empty is STACKGATE_LOG in Env.
	LogLevel string

	// Stdin supplies the plan named "-". Nil is the process's own.
	Stdin io.Reader
	// Now is the clock of waivers and policies.
	Now func() time.Time
	// Progress is told each time a unit's status changes, Print gets what policies
	// print, and Log the lines of the debug log, which otherwise go to standard
	// error. They are called one at a time, with text that is free of secrets.
	Progress func(result.Unit)
	Print    func(message string)
	Log      func(line string)
	// Secrets receives every secret that the run meets. Those already in it are hidden too.
	Secrets *result.Secrets

	CI CI
}

// CI is what a CI system knows about a run, and no flag says.
type CI struct {
	// Commit is the commit being checked. The default is HEAD.
	Commit string
	// PullRequest is shown to policies.
	PullRequest *result.PullRequest
	// TrustDir is the counterpart of Dir in a checkout of the base commit.
	// When it is set, settings, policies and data are read from there.
	TrustDir string
	// IdentityToken is only asked for audiences that the settings list.
	IdentityToken func(ctx context.Context, audiences []string) (string, error)
	// StateFrom may name another folder to read in place of an absolute state folder.
	StateFrom func(dir string) string
	// ExactChangedSince compares with ChangedSince itself, not with the commit
	// where HEAD parted from it, which a shallow clone may lack.
	ExactChangedSince bool
	// AddedDeployments, with TrustDir, also previews the deployments that only Dir's own settings have.
	AddedDeployments bool
}

// Variable is one --var, as Name and Value, or one --var-file, as File. Later ones win.
type Variable struct {
	Name, Value string
	File        string
}

func (o Options) problems() (diags []result.Diagnostic) {
	refuse := func(bad bool, summary, detail string) {
		if bad {
			diags = append(diags, result.Errorf(nowhere, summary, "%s", detail))
		}
	}
	info, err := os.Stat(o.Dir)
	refuse(err != nil || !info.IsDir(), "No such directory", "The working directory "+o.Dir+" cannot be opened.")
	refuse(slices.ContainsFunc(o.Variables, func(v Variable) bool { return (v.Name == "") == (v.File == "") }),
		"Invalid variable", "Write --var NAME=VALUE, or --var-file FILE.")
	refuse(o.Timeout < 0 || o.Parallel < 0, "Invalid flag", cannotBeNegative)
	refuse(o.Shard != Shard{} && !o.Shard.valid(), "Invalid flag", "--shard: "+errShard.Error()+".")
	refuse(!slices.Contains([]result.OnUnknown{"", result.UnknownWarns, result.UnknownBlocks}, o.OnUnknown), "Invalid flag", "--on-unknown is warn or block.")
	refuse(slices.Contains(slices.Concat(o.Paths, o.Policies, o.Data, o.Deployments, o.Facts, o.Approved), ""),
		"Empty argument", "A PATH, --policy, --data, --deployment, --facts or --approved is empty. Is a shell variable not set?")
	return diags
}

const cannotBeNegative = "--timeout, --parallel and --shards cannot be negative."
