package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

const (
	defaultTime   = 10 * time.Second
	defaultMemory = 512 << 20
	// timePerItem is added to the time limit for each resource of a whole-plan input.
	timePerItem = 5 * time.Millisecond
	tick        = 10 * time.Millisecond
	// grace is how long a cancelled evaluation gets to return before it is left behind.
	grace = time.Second
)

// Stopped is the error of an evaluation that passed a limit.
type Stopped struct {
	// Name is what Begin was last told.
	Name   string
	reason string
	// heapGrew is set if the limit was that on memory.
	heapGrew bool
}

func (s *Stopped) Error() string {
	return fmt.Sprintf("%s was stopped because it %s. Look for nested loops over the same list, or a value that grows without bound.", s.Name, s.reason)
}

// Watch is a series of evaluations under the limits. It is a topdown.Cancel.
type Watch struct {
	ctx       context.Context
	memory    uint64
	cancelled atomic.Bool

	mu    sync.Mutex
	name  string
	count uint64
	// refusal is why a built-in was not even started.
	refusal *Stopped
}

// Begin names the next evaluation and restarts the clock. It costs next to nothing.
func (w *Watch) Begin(name string) {
	w.mu.Lock()
	w.name = name
	w.count++
	w.mu.Unlock()
}

func (w *Watch) current() (name string, count uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.name, w.count
}

func (w *Watch) refuse(reason string) {
	if name, _ := w.current(); w.refusal == nil {
		w.refusal = &Stopped{Name: name, reason: reason}
	}
	w.Cancel()
}

// Cancel stops the evaluation.
func (w *Watch) Cancel() { w.cancelled.Store(true) }

// Cancelled reports whether the evaluation must stop.
func (w *Watch) Cancelled() bool { return w.cancelled.Load() }

// heapUse is shared by the Watches that are running. Go measures only the heap of the
// whole process, so a Watch must hold it alone to know that the growth is its own.
var heapUse sync.RWMutex

// Watch runs work under the limits and returns its error, a *Stopped, or the
// context's error. items is the number of resources in one input, for which it
// allows more time. Build large inputs beforehand, or they count as the policy's memory.
//
// Not every built-in can be interrupted, so work runs in a goroutine that may
// outlive the call. After an error, do not read what work writes.
// If the heap grows too much, work is stopped and called again alone, so it must start afresh.
func (s *Sandbox) Watch(ctx context.Context, items int, work func(*Watch) error) error {
	ended, err := s.watch(ctx, heapUse.RLocker(), items, work)
	if stopped, ok := errors.AsType[*Stopped](err); ok && stopped.heapGrew && ended {
		_, err = s.watch(ctx, &heapUse, items, work)
	}
	return err
}

// watch also reports whether work has returned.
func (s *Sandbox) watch(ctx context.Context, turn sync.Locker, items int, work func(*Watch) error) (ended bool, err error) {
	turn.Lock()
	defer turn.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &Watch{ctx: ctx, memory: s.config.Memory}
	m := monitor{watch: w, limit: s.config.Time + time.Duration(items)*timePerItem}
	m.restart(0)
	done := make(chan error, 1)
	go func() { done <- w.run(work) }()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		var stop error
		select {
		case err := <-done:
			return true, err
		case <-ctx.Done():
			stop = context.Cause(ctx)
		case <-ticker.C:
			stop = m.check()
		}
		if stop != nil {
			w.Cancel()
			cancel()
			select {
			case <-done:
				ended = true
			case <-time.After(grace):
			}
			// What it leaves behind would otherwise widen the next evaluation's limit.
			runtime.GC()
			return ended, stop
		}
	}
}

func (w *Watch) run(work func(*Watch) error) (err error) {
	defer func() {
		name, _ := w.current()
		if r := recover(); r != nil {
			err = &Stopped{Name: name, reason: fmt.Sprintf("crashed the evaluator (%v)", r)}
		} else if w.refusal != nil {
			err = w.refusal
		}
	}()
	return work(w)
}

// monitor measures the evaluation that a Watch is in.
type monitor struct {
	watch *Watch
	limit time.Duration
	count uint64
	since time.Time
	base  uint64
}

func (m *monitor) restart(count uint64) {
	allocated, live := heap()
	// Garbage in the base would widen the limit by as much.
	m.count, m.since, m.base = count, time.Now(), min(allocated, live+m.watch.memory/2)
}

func (m *monitor) check() error {
	name, count := m.watch.current()
	if count != m.count {
		m.restart(count)
		return nil
	}
	if time.Since(m.since) > m.limit {
		return &Stopped{Name: name, reason: "ran for more than " + m.limit.Round(time.Millisecond*100).String()}
	}
	// The margin keeps a policy just under the limit from causing a collection at every tick.
	limit := m.watch.memory
	if allocated, _ := heap(); allocated < m.base+limit+limit/4 {
		return nil
	}
	runtime.GC()
	_, live := heap()
	if _, now := m.watch.current(); now != count || live < m.base+limit {
		return nil
	}
	return &Stopped{Name: name, reason: fmt.Sprintf("took more than %d MiB of memory", limit>>20), heapGrew: true}
}

func heap() (allocated, live uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64()
}
