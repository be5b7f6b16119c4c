package cli

import (
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/stackgate/stackgate/internal/memory"
	"github.com/stackgate/stackgate/internal/process"
)

const (
	// roomyHeap is how far the heap may grow before the collector works at its usual pace.
	roomyHeap = 192 << 20
	// mostGarbage is what a larger heap may gather between collections, unless that is under two fifths of it.
	mostGarbage = 56 << 20
)

// tuneCollector trades memory for time while the heap is small. Evaluating
// policies makes much garbage and keeps little, so the default pace collects
// dozens of times for nothing; a fixed higher one would multiply a large plan's memory.
func tuneCollector(env []string) {
	if process.Getenv(env, "GOGC") == "" {
		go pace()
	}
	if process.Getenv(env, "GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory.Goal)
	}
}

// pace keeps the next collection's goal in step with the live heap. It polls,
// since a cleanup would not run while every core is busy.
func pace() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for set, tick := 0, time.Tick(20*time.Millisecond); ; <-tick {
		metrics.Read(sample)
		if percent := growth(sample[0].Value.Uint64()); percent != set {
			set = percent
			debug.SetGCPercent(percent)
		}
	}
}

// growth is the percentage by which a live heap may grow before it is collected.
func growth(live uint64) int {
	const (
		tightest = 40
		// The runtime's smallest goal is this, scaled by the percentage.
		smallestHeap = 4 << 20
	)
	live = max(live, smallestHeap)
	return max(tightest, int(mostGarbage*100/live), int(roomyHeap*100/live)-100)
}
