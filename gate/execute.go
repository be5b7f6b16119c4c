package gate

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/memory"
)

// How long work may take to stop before the run ends without it.
const (
	grace             = 4 * time.Second
	graceWhileGrowing = 500 * time.Millisecond
)

// execute runs a command's stages. However they end, the result is sealed and
// nothing temporary is left. The answer is the zero value if they did not finish.
func execute[T any](ctx context.Context, o Options, stages func(context.Context, inputs) (T, verdict.Draft)) (T, *result.Result) {
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("the --timeout of %s has passed", o.Timeout))
		defer cancel()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go memory.Watch(ctx, memory.HeapLimit(), stop)

	in := resolve(o)
	ctx = debuglog.Start(ctx, in.LogLevel, in.Env, in.redactor.Text, in.Log)
	defer debuglog.Stage(ctx, "all")()

	type outcome struct {
		in     inputs
		answer T
		draft  verdict.Draft
	}
	running, done := &outcome{in: in}, make(chan struct{})
	go func() {
		defer close(done)
		defer recoverInto(&running.draft, "")
		var diags []result.Diagnostic
		if running.in, diags = load(ctx, running.in); !result.HasErrors(diags) {
			running.answer, running.draft = stages(ctx, running.in)
		}
		running.draft.Note(diags...)
	}()
	// Stages that are left behind may still be changing their outcome.
	out := &outcome{in: in}
	if wait(ctx, done) {
		out = running
	}
	if ctx.Err() != nil {
		out.draft.Note(result.Errorf(nowhere, "Stopped before the end", "Not everything was checked: %v.%s", context.Cause(ctx), in.life.unfinished()))
	}
	out.draft.Add(in.life.close())

	defer debuglog.Stage(ctx, "seal")()
	// A merge has not met the secrets that the shards hid, so it quotes nothing.
	if len(out.draft.Sealed) == 0 {
		addExcerpts(out.in, out.draft.Findings, out.draft.Diagnostics)
	}
	return out.answer, verdict.Seal(out.draft, terms(out.in), in.redactor)
}

// judged is execute for a command whose answer is its result.
func judged(ctx context.Context, o Options, stages func(context.Context, inputs) verdict.Draft) (*result.Result, error) {
	_, r := execute(ctx, o, func(ctx context.Context, in inputs) (struct{}, verdict.Draft) { return struct{}{}, stages(ctx, in) })
	return r, errorOf(ctx, r)
}

// load adds the commit, which is empty outside a repository, and the settings.
func load(ctx context.Context, in inputs) (inputs, []result.Diagnostic) {
	if in.CI.Commit == "" && in.project.Repo != nil {
		in.CI.Commit, _ = in.project.Repo.Resolve(ctx, "HEAD")
	}
	diags := in.problems()
	if diags == nil {
		in.project, diags = in.project.WithSettings()
		s := &in.project.Settings
		in.Data, in.ShowValues, in.AllowTouched = in.project.Data, in.ShowValues || s.ShowValues, in.AllowTouched || s.AllowTouched
		if in.CI.AddedDeployments {
			in.project = in.project.WithProposed()
		}
		learnDeploymentSecrets(in)
		diags = append(diags, work.CheckEnvironments(s)...)
	}
	return in, diags
}

func wait(ctx context.Context, done <-chan struct{}) (finished bool) {
	select {
	case <-done:
		return true
	case <-ctx.Done():
	}
	patience := grace
	if errors.Is(context.Cause(ctx), memory.ErrLimit) {
		patience = graceWhileGrowing
	}
	select {
	case <-done:
		return true
	case <-time.After(patience):
		return false
	}
}

// recoverInto turns our own failure into an error, so that it is never a pass.
func recoverInto(draft *verdict.Draft, target string) {
	if cause := recover(); cause != nil {
		crash := result.Errorf(nowhere, "Internal error", "This is a bug in stackgate; please report it. %v\n%s", cause, debug.Stack())
		crash.Target = target
		draft.Note(crash)
	}
}

// lifetime holds what must be known of a run even if its stages never return.
type lifetime struct {
	mu      sync.Mutex
	closers []func() error
	// inProgress keeps the targets that were under way when the run was stopped.
	inProgress []string
}

// working marks a target as in progress until the returned function is called.
func (l *lifetime) working(ctx context.Context, target string) (done func()) {
	if ctx.Err() != nil {
		return func() {}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inProgress = append(l.inProgress, target)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if ctx.Err() == nil {
			i := slices.Index(l.inProgress, target)
			l.inProgress = slices.Delete(l.inProgress, i, i+1)
		}
	}
}

func (l *lifetime) unfinished() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.inProgress) == 0 {
		return ""
	}
	return "\nIn progress: " + strings.Join(slices.Sorted(slices.Values(l.inProgress)), ", ")
}

func (l *lifetime) onClose(cleanup func() error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closers = append(l.closers, cleanup)
}

func (l *lifetime) close() (draft verdict.Draft) {
	defer recoverInto(&draft, "")
	l.mu.Lock()
	closers := slices.Clone(l.closers)
	l.mu.Unlock()
	var err error
	for _, cleanup := range slices.Backward(closers) {
		err = errors.Join(err, cleanup())
	}
	if err != nil {
		draft.Note(result.Warningf(nowhere, "Could not clean up", "Temporary files may be left: %v.", err))
	}
	return draft
}
