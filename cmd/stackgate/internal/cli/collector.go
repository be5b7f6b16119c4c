package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/stackgate/stackgate/internal/memory"
	"github.com/stackgate/stackgate/internal/process"
)

const (
	// roomyHeap is how far the heap may grow before the collector works at its usual pace.
	roomyHeap = 128 << 20
	// mostGarbage is what a larger heap may gather between collections, unless that is under two fifths of it.
	mostGarbage = 56 << 20
)

// tuneCollector trades memory for time while the heap is small. Evaluating
// policies makes much garbage and keeps little, so the default pace collects
// dozens of times for nothing; a fixed higher one would multiply a large plan's memory.
func tuneCollector(env []string) {
	if process.Getenv(env, "GOGC") == "" {
		pace()
	}
	if process.Getenv(env, "GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory.Goal)
	}
}

// pace sets the next collection's goal, and runs again after that collection.
func pace() {
	const (
		tightest = 40
		// The runtime's smallest goal is this, scaled by the percentage.
		smallestHeap = 4 << 20
	)
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), smallestHeap)
	debug.SetGCPercent(max(tightest, int(mostGarbage*100/live), int(roomyHeap*100/live)-100))
	runtime.AddCleanup(new(*int), func(struct{}) { pace() }, struct{}{})
}
