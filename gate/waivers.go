package gate

import (
	"context"
	"slices"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/settings"
)

// waivers applies those that are in force, and remembers which were of use.
type waivers struct {
	*run
	inForce []*settings.Waiver
	used    map[*settings.Waiver]bool
}

func (r *run) newWaivers() *waivers {
	w := &waivers{run: r, used: map[*settings.Waiver]bool{}}
	now := r.Now()
	for i := range r.settings.Waivers {
		waiver := &r.settings.Waivers[i]
		if !waiver.Expired(now) {
			w.inForce = append(w.inForce, waiver)
			continue
		}
		r.note(result.Warningf(waiver.At, "Waiver has expired", "The waiver of %s for %s expired after %s, and waives nothing. Remove it, or agree on a new date.",
			waiver.Rule, waiver.Address, waiver.Expires.Format(time.DateOnly)))
	}
	return w
}

func (w *waivers) apply(f *result.Finding) {
	for _, waiver := range w.inForce {
		if !waiver.Covers(f) {
			continue
		}
		w.used[waiver] = true
		if !f.Waived {
			f.Waived, f.WaiverReason = true, waiver.Reason
		}
	}
}

// reportUnused warns of a waiver only if everything that it could cover was checked.
func (w *waivers) reportUnused(ctx context.Context, s *selection) {
	unused := slices.DeleteFunc(slices.Clone(w.inForce), func(waiver *settings.Waiver) bool { return w.used[waiver] })
	if len(unused) == 0 {
		return
	}
	checked := map[string]bool{}
	for _, j := range s.jobs {
		checked[j.Dir] = true
	}
	everything, _ := s.tree.Find(ctx, []string{"."})
	for _, target := range everything {
		if !checked[target.Dir] {
			unused = slices.DeleteFunc(unused, func(waiver *settings.Waiver) bool { return waiver.CoversPart(target.Dir, waiver.Deployment) })
		}
	}
	for _, waiver := range unused {
		if len(w.Deployments) > 0 && !slices.Contains(w.Deployments, waiver.Deployment) {
			continue
		}
		w.noteIfWhole(result.Warningf(waiver.At, "Waiver is unused",
			"No finding of %s matches %s. Remove the waiver, or correct its rule and address.", waiver.Rule, waiver.Address))
	}
}
