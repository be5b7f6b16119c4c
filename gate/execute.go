package gate

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/stackgate/stackgate/engine/result"
)

// How long work may take to stop before the run ends without it.
const (
	grace             = 4 * time.Second
	graceWhileGrowing = 500 * time.Millisecond
)

// execute runs a command's steps. However they end, the result is finished
// and nothing temporary is left.
func execute(ctx context.Context, o Options, steps func(*run, context.Context)) *result.Result {
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("the --timeout of %s has passed", o.Timeout))
		defer cancel()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go watchMemory(ctx, heapLimit(), stop)

	r := newRun(o)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer r.recoverPanic("")
		r.result.Commit = r.commit(ctx)
		if r.Shard.Count > 0 {
			r.result.Shard = &result.Shard{Index: r.Shard.Index, Count: r.Shard.Count}
		}
		r.collectSecrets()
		if r.validOptions() && r.loadSettings() {
			steps(r, ctx)
		}
	}()
	finished := wait(ctx, done)
	if ctx.Err() != nil {
		r.errorf("Stopped before the end", "Not everything was checked: %v.%s", context.Cause(ctx), r.unfinished())
	}
	r.cleanUp()

	r.mu.Lock()
	defer r.mu.Unlock()
	outcome := r.result
	if !finished {
		// The steps may still be changing everything else.
		outcome = Failed(outcome.Diagnostics...)
	}
	r.finish(outcome)
	return outcome
}

// produce is execute for steps that have an answer beside the result. The
// answer is the zero value if they did not finish.
func produce[T any](ctx context.Context, o Options, steps func(*run, context.Context) T) (answer T, outcome *result.Result) {
	answers := make(chan T, 1)
	outcome = execute(ctx, o, func(r *run, ctx context.Context) { answers <- steps(r, ctx) })
	select {
	case answer = <-answers:
	default:
	}
	return answer, outcome
}

func wait(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-ctx.Done():
	}
	patience := grace
	if errors.Is(context.Cause(ctx), errMemory) {
		patience = graceWhileGrowing
	}
	select {
	case <-done:
		return true
	case <-time.After(patience):
		return false
	}
}

// working marks a target as in progress until the returned function is called.
func (r *run) working(ctx context.Context, target string) (done func()) {
	if ctx.Err() != nil {
		return func() {}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inProgress = append(r.inProgress, target)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if ctx.Err() == nil {
			i := slices.Index(r.inProgress, target)
			r.inProgress = slices.Delete(r.inProgress, i, i+1)
		}
	}
}

func (r *run) unfinished() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.inProgress) == 0 {
		return ""
	}
	return "\nIn progress: " + strings.Join(slices.Sorted(slices.Values(r.inProgress)), ", ")
}

// recoverPanic turns our own failure into an error, so that it is never a pass.
func (r *run) recoverPanic(target string) {
	if cause := recover(); cause != nil {
		r.note(Crash(cause, target))
	}
}

// Crash describes a recovered panic. Call it from the deferred function.
func Crash(cause any, target string) result.Diagnostic {
	crash := result.Errorf(nowhere, "Internal error", "This is a bug in stackgate; please report it. %v\n%s", cause, debug.Stack())
	crash.Target = target
	return crash
}

func (r *run) later(cleanup func() error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cleanups = append(r.cleanups, cleanup)
}

func (r *run) cleanUp() {
	defer r.recoverPanic("")
	r.mu.Lock()
	cleanups := slices.Clone(r.cleanups)
	r.mu.Unlock()
	var err error
	for _, cleanup := range slices.Backward(cleanups) {
		err = errors.Join(err, cleanup())
	}
	if err != nil {
		r.note(result.Warningf(nowhere, "Could not clean up", "Temporary files may be left: %v.", err))
	}
}
