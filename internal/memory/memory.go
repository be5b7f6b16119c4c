// Package memory stops a run before it outgrows its machine.
package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Goal is the runtime's soft limit, unless GOMEMLIMIT sets another.
const Goal = 1700 << 20

// ErrLimit is the cause with which Watch stops a run.
var ErrLimit = errors.New("the run is past its memory limit")

// HeapLimit is the most that a run's own data may take. It lies well below the
// goal, near which the collector would run without pause and the run would crawl.
func HeapLimit() uint64 {
	goal := debug.SetMemoryLimit(-1)
	if goal == math.MaxInt64 || goal < Goal {
		goal = Goal
	}
	return uint64(goal) / 4 * 3
}

// Watch stops the run when the heap passes the limit, and returns when ctx ends.
func Watch(ctx context.Context, limit uint64, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if metrics.Read(sample); sample[0].Value.Uint64() > limit {
			stop(fmt.Errorf("%w of %d MiB. Look for an expression that builds a huge value; for a run that is just large, "+
				"lower --parallel or set GOMEMLIMIT higher", ErrLimit, limit>>20))
		}
	}
}
