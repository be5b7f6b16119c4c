package plugin

import (
	"context"
	"errors"
	"time"

	"github.com/stackgate/stackgate/internal/debuglog"
)

var errReleased = errors.New("the run's providers have been stopped")

// Lease keeps the processes that one plan uses from being stopped.
//
// All of its room is claimed before its first process, and nothing waits for
// room after that, so leases cannot deadlock one another.
type Lease struct {
	pool *Pool
	room int64
	// The pool's mutex guards these.
	held     map[*member]bool
	released bool
}

// Lease waits until the pool has room for so many processes.
func (p *Pool) Lease(ctx context.Context, processes int) (*Lease, error) {
	room := int64(min(processes, MaxProcesses))
	if room > 0 && !p.room.TryAcquire(room) {
		began := time.Now()
		if err := p.room.Acquire(ctx, room); err != nil {
			return nil, err
		}
		debuglog.From(ctx).Debug("waited for room in the provider pool", "processes", room, "limit", MaxProcesses, "duration", time.Since(began))
	}
	return &Lease{pool: p, room: room, held: map[*member]bool{}}, nil
}

// Release leaves the lease's processes running for later plans, unless ctx,
// the context of the plan, has ended.
func (l *Lease) Release(ctx context.Context) {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.released {
		return
	}
	l.released = true
	for m := range l.held {
		m.leases--
	}
	p.remove(func(m *member) bool { return ctx.Err() != nil && l.held[m] && m.leases == 0 })
	p.shrink(MaxProcesses)
	p.room.Release(l.room)
}

// Unconfigured returns the process for calls that need no configuration. It is
// never configured, so one deployment's settings cannot sway another's validation,
// and aws spends a second on checking its own schema only here.
func (l *Lease) Unconfigured(ctx context.Context, program Program) (*Process, error) {
	m, err := l.take(ctx, program, nil)
	if err != nil {
		return nil, err
	}
	return m.wait(ctx)
}

// Configured returns the process that has received this ConfigureProvider
// request, and what it answered.
func (l *Lease) Configured(ctx context.Context, program Program, request Message) (*Process, Message, error) {
	m, err := l.take(ctx, program, request)
	if err != nil {
		return nil, nil, err
	}
	process, err := m.wait(ctx)
	if err != nil {
		return nil, nil, err
	}
	return process, m.response, nil
}

func (l *Lease) take(ctx context.Context, program Program, request Message) (*member, error) {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || l.released {
		return nil, errReleased
	}
	log := debuglog.From(ctx)
	m, running := p.use(log, program, request)
	if !l.held[m] {
		if running {
			log.Debug("provider process reused", "provider", program.Type, "configured", len(request) > 0)
		}
		l.held[m] = true
		m.leases++
	}
	return m, nil
}

// Run hands work the program's unconfigured process, outside any plan. The process is ended if ctx has by then.
func (p *Pool) Run(ctx context.Context, program Program, work func(*Process) error) error {
	lease, err := p.Lease(ctx, 0)
	if err != nil {
		return err
	}
	defer lease.Release(ctx)
	process, err := lease.Unconfigured(ctx, program)
	if err != nil {
		return err
	}
	return work(process)
}

// Call makes one call that needs no configuration, outside any plan.
func (p *Pool) Call(ctx context.Context, program Program, method Method, request Message) (response Message, err error) {
	err = p.Run(ctx, program, func(process *Process) (err error) {
		response, err = process.CallOnce(ctx, method, request)
		return err
	})
	return response, err
}
