package gate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/policy"
)

// nowhere is the position of a problem that is in no file.
var nowhere result.Position

// run is one command in progress.
type run struct {
	Options
	repo     *git.Repo
	redactor *redact.Redactor
	settings *settings.Settings
	// quotesSource is set when findings and diagnostics get their source lines.
	quotesSource bool

	// mu guards what follows, and serialises the calls to Progress and Log.
	mu       sync.Mutex
	result   *result.Result
	cleanups []func() error
	// rules holds those that have findings, by name.
	rules map[string]policy.Rule
	// inProgress keeps the targets that were under way when the run was stopped.
	inProgress []string
	// nowModules holds the base's targets that are now called as modules, until a plan shows that they are used.
	nowModules []string
}

func newRun(o Options) *run {
	if o.Secrets == nil {
		o.Secrets = &result.Secrets{}
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Env == nil {
		o.Env = os.Environ()
	}
	o.Dir, _ = filepath.Abs(o.Dir)
	if resolved, err := filepath.EvalSymlinks(o.Dir); err == nil {
		o.Dir = resolved
	}
	if o.OnUnknown == "" && o.Preview && o.PullRequest != nil && o.PullRequest.Fork {
		o.OnUnknown = result.UnknownBlocks
	}
	return &run{Options: o, repo: git.Find(o.Dir, o.Env), redactor: redact.New(o.Secrets), result: Failed(), quotesSource: true,
		rules: map[string]policy.Rule{}}
}

// Failed returns the result of a run that stopped at these problems.
func Failed(diags ...result.Diagnostic) *result.Result {
	return &result.Result{
		FormatVersion: result.FormatVersion, Verdict: result.Error,
		Units: []result.Unit{}, Findings: []result.Finding{}, Diagnostics: append([]result.Diagnostic{}, diags...),
	}
}

func (r *run) validOptions() bool {
	for _, variable := range r.Variables {
		if variable.Name == "" && variable.File == "" {
			r.errorf("Invalid variable", "Write --var NAME=VALUE, or --var-file FILE.")
		}
	}
	if r.Timeout < 0 || r.Parallel < 0 || r.Shards < 0 {
		r.errorf("Invalid flag", "--timeout, --parallel and --shards cannot be negative.")
	}
	if slices.Contains(slices.Concat(r.Paths, r.Policies, r.Data, r.Deployments), "") {
		r.errorf("Empty argument", "A PATH, --policy, --data or --deployment is empty. Is a shell variable not set?")
	}
	return !r.failed()
}

// note records diagnostics, and reports whether they are free of errors.
func (r *run) note(diags ...result.Diagnostic) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Diagnostics = append(r.result.Diagnostics, diags...)
	return !result.HasErrors(diags)
}

// noteIfWhole records what holds only if no part of the work says otherwise.
// A shard cannot know that, so it leaves the matter to merge.
func (r *run) noteIfWhole(d result.Diagnostic) {
	if shard := r.result.Shard; shard != nil {
		shard.IfAllAgree = append(shard.IfAllAgree, d)
	} else {
		r.note(d)
	}
}

func (r *run) errorf(summary, detail string, args ...any) {
	r.note(result.Errorf(nowhere, summary, detail, args...))
}

func (r *run) failed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.result.Decide() == result.Error
}

func (r *run) log(message string) {
	if r.Log == nil {
		return
	}
	message = r.redactor.Text(message)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Log(message)
}

func (r *run) progress(unit result.Unit) {
	if r.Progress == nil {
		return
	}
	unit.Reason = r.redactor.Text(unit.Reason, unit.Target, unit.Component)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Progress(unit)
}

// commit is empty outside a repository, and before its first commit.
func (r *run) commit(ctx context.Context) string {
	if r.Commit == "" && r.repo != nil {
		r.Commit, _ = r.repo.Resolve(ctx, "HEAD")
	}
	return r.Commit
}

func (r *run) top() string {
	if r.repo == nil {
		return ""
	}
	return r.repo.Top
}

func (r *run) abs(name string) string { return fspath.Abs(r.Dir, name) }

// name is what reports call an absolute path.
func (r *run) name(path string) string { return fspath.Name(r.Dir, path) }
