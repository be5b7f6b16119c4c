package gate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// MemoryGoal is the runtime's soft limit, unless GOMEMLIMIT sets another.
const MemoryGoal = 1700 << 20

var errMemory = errors.New("the run is past its memory limit")

// heapLimit is the most that a run's own data may take. It lies well below the
// goal, near which the collector would run without pause and the run would crawl.
func heapLimit() uint64 {
	goal := debug.SetMemoryLimit(-1)
	if goal == math.MaxInt64 || goal < MemoryGoal {
		goal = MemoryGoal
	}
	return uint64(goal) / 4 * 3
}

// watchMemory stops the run when the heap passes the limit, and returns when ctx ends.
func watchMemory(ctx context.Context, limit uint64, stop context.CancelCauseFunc) {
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
				"lower --parallel or set GOMEMLIMIT higher", errMemory, limit>>20))
		}
	}
}
