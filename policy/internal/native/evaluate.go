package native

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/input"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
)

// batchSize is how many resources share a goroutine and its Watch.
const batchSize = 256

// ErrTooManyFindings is the error of a deployment that passes its limit.
var ErrTooManyFindings = errors.New("too many findings")

// batch is work for one judge. items is the number of resources in its input, if that holds many.
type batch struct {
	items int
	work  func(j *judge, more func() bool)
}

// Evaluate judges every subject of a deployment. The findings are in the order of the subjects.
func (s *Set) Evaluate(ctx context.Context, d *result.Deployment, maxFindings int) ([]result.Finding, []result.Diagnostic, error) {
	batches := s.batches(d)
	found := make([][]result.Finding, len(batches))
	var budget atomic.Int64
	budget.Store(int64(maxFindings))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, b := range batches {
		group.Go(func() (err error) {
			found[i], err = s.run(ctx, b, &budget)
			return err
		})
	}
	err := group.Wait()
	diags := s.checkSpelling(d)
	for _, p := range s.policies {
		diags = append(diags, p.unsetWarnings()...)
		if stopped := p.stopped.Load(); stopped != nil {
			diags = append(diags, result.Errorf(p.At, "Policy stopped", "%v", stopped))
		}
	}
	if err != nil {
		return nil, diags, err
	}
	return slices.Concat(found...), diags, nil
}

func (s *Set) batches(d *result.Deployment) []batch {
	var resources []*result.Resource
	modules := slices.Clone(d.Modules)
	for _, u := range d.Units {
		resources, modules = append(resources, u.Resources...), append(modules, u.Modules...)
	}
	batches := inBatches(resources, func(j *judge, r *result.Resource) { j.resource(r, s.routeFor(j, r.Type)) })
	if policies := s.ofKind(providerKind); len(policies) > 0 {
		batches = append(batches, inBatches(d.Providers, func(j *judge, p *result.Provider) { j.provider(p, policies) })...)
	}
	if policies := s.ofKind(moduleKind); len(policies) > 0 {
		batches = append(batches, inBatches(modules, func(j *judge, m *result.Module) { j.module(m, policies) })...)
	}
	if policies := s.ofKind(deploymentKind); len(policies) > 0 {
		views := deploymentViews(d, newRoute(policies))
		batches = append(batches, batch{len(resources), func(j *judge, _ func() bool) { j.deployment(d, policies, views) }})
	}
	return batches
}

func inBatches[S any](subjects []S, put func(*judge, S)) []batch {
	var batches []batch
	for some := range slices.Chunk(subjects, batchSize) {
		batches = append(batches, batch{work: func(j *judge, more func() bool) {
			for i := 0; i < len(some) && more(); i++ {
				put(j, some[i])
			}
		}})
	}
	return batches
}

func deploymentViews(d *result.Deployment, r *route) map[*result.Deployment]*view {
	var inputs input.Builder
	views := map[*result.Deployment]*view{}
	for _, subject := range []*result.Deployment{d, d.Prior} {
		if subject != nil && views[subject] == nil {
			views[subject] = newView(inputs.Deployment(subject, r.shape))
			views[subject].withGaps()
		}
	}
	return views
}

// run does a batch. When a policy has to be stopped, it starts again without
// that one, so that the others still have their say.
func (s *Set) run(ctx context.Context, b batch, budget *atomic.Int64) ([]result.Finding, error) {
	skipped := map[*Policy]bool{}
	for {
		var j *judge
		var spent int64
		err := s.box.Watch(ctx, b.items, func(w *sandbox.Watch) error {
			j, spent = &judge{watch: w, allowTouched: s.AllowTouched}, 0
			counted := 0
			more := func() bool {
				spent, counted = spent+weight(j.findings[counted:]), len(j.findings)
				return !w.Cancelled() && spent <= budget.Load()
			}
			b.work(j, more)
			more()
			return nil
		})
		stopped, ok := errors.AsType[*sandbox.Stopped](err)
		switch {
		case err == nil && budget.Add(-spent) < 0:
			return nil, ErrTooManyFindings
		case err == nil:
			return j.findings, nil
		case !ok:
			return nil, err
		}
		i := slices.IndexFunc(s.policies, func(p *Policy) bool { return p.label == stopped.Name })
		if i < 0 || skipped[s.policies[i]] {
			return nil, fmt.Errorf("between two policies: %w", err)
		}
		skipped[s.policies[i]] = true
		s.policies[i].stopped.CompareAndSwap(nil, stopped)
	}
}

// weight counts a long message as several findings, so that the limit bounds memory.
func weight(findings []result.Finding) int64 {
	const bytesPerFinding = 2048
	total := 0
	for _, f := range findings {
		total += 1 + len(f.Message)/bytesPerFinding
	}
	return int64(total)
}
