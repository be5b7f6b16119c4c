package plugin

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// MaxProcesses bounds the live providers of a run. Only a single lease that
// needs more than this goes past it.
const MaxProcesses = 14

// Pool keeps providers running between plans, since starting and configuring
// one costs more than most plans do. It is safe for concurrent use.
type Pool struct {
	env  []string
	room *semaphore.Weighted
	// work counts the goroutines that start, configure and stop processes.
	work sync.WaitGroup

	mu sync.Mutex
	// members are ordered from least to most recently used.
	members []*member
	closed  bool
}

// NewPool returns a pool whose providers get env as their whole environment.
func NewPool(env []string) *Pool {
	return &Pool{env: env, room: semaphore.NewWeighted(MaxProcesses)}
}

// Close ends every provider and waits for them.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.remove(func(*member) bool { return true })
	p.mu.Unlock()
	p.work.Wait()
}

// Retire ends the idle providers that run in a directory, and waits for them.
func (p *Pool) Retire(dir string) {
	var stopping sync.WaitGroup
	p.mu.Lock()
	p.members = slices.DeleteFunc(p.members, func(m *member) bool {
		idle := m.dir == dir && m.leases == 0
		if idle {
			stopping.Go(m.stop)
		}
		return idle
	})
	p.mu.Unlock()
	stopping.Wait()
}

// use returns the member for a configuration, as the most recently used. A new
// one takes the place of the longest idle one if the pool is full.
func (p *Pool) use(log *slog.Logger, program Program, request Message) (m *member, running bool) {
	p.remove((*member).dead)
	wanted := identity{program.Executable, program.Dir, string(request)}
	if i := slices.IndexFunc(p.members, func(m *member) bool { return m.identity == wanted }); i >= 0 {
		m := p.members[i]
		p.members = append(slices.Delete(p.members, i, i+1), m)
		return m, true
	}
	full := len(p.members) >= MaxProcesses
	p.shrink(MaxProcesses - 1)
	ctx, kill := context.WithCancel(context.Background())
	m = &member{identity: wanted, kill: kill, ready: make(chan struct{})}
	p.work.Go(func() {
		began := time.Now()
		m.start(ctx, program, p.env, request)
		log.Debug("provider process started", "provider", program.Type, "configured", len(request) > 0,
			"pool_was_full", full, "failed", m.err != nil, "duration", time.Since(began))
	})
	p.members = append(p.members, m)
	return m, false
}

// shrink removes the longest idle members until there are at most size, or all are in use.
func (p *Pool) shrink(size int) {
	surplus := len(p.members) - size
	p.remove(func(m *member) bool {
		if m.leases > 0 || surplus <= 0 {
			return false
		}
		surplus--
		return true
	})
}

// remove takes members out of the pool and stops them in the background.
func (p *Pool) remove(unwanted func(*member) bool) {
	p.members = slices.DeleteFunc(p.members, func(m *member) bool {
		if !unwanted(m) {
			return false
		}
		p.work.Go(m.stop)
		return true
	})
}
