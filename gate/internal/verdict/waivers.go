package verdict

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/internal/text"
)

// waive applies the waivers that are in force, and warns of the others. It
// returns a warning for each that matched nothing although all that it could cover was checked.
func (d *Draft) waive(now time.Time) (unused []result.Diagnostic) {
	var inForce []*settings.Waiver
	for i := range d.Waivers {
		if w := &d.Waivers[i]; w.Expired(now) {
			d.Note(result.Warningf(w.At, "Waiver has expired", "The waiver of %s for %s expired after %s, and waives nothing. Remove it, or agree on a new date.",
				w.Rule, w.Address, w.Expires.Format(time.DateOnly)))
		} else {
			inForce = append(inForce, w)
		}
	}
	used := map[*settings.Waiver]bool{}
	for i := 0; i < len(d.Findings) && len(inForce) > 0; i++ {
		f := &d.Findings[i]
		switch covering, left := cover(f, inForce, used); {
		case len(left) == 0:
			var reasons []string
			for _, w := range covering {
				if !slices.Contains(reasons, w.Reason) {
					reasons = append(reasons, w.Reason)
				}
			}
			f.Waived, f.WaiverReason = true, strings.Join(reasons, " ")
		case len(covering) > 0:
			d.Note(result.Warningf(covering[0].At, "Waiver covers only part of a finding",
				"A finding of %s also names %s, so it is not waived. Mend or waive those too, or have the policy give one message for each resource.",
				f.Rule, text.Clip(strings.Join(left, ", "), namesLimit)))
		}
	}
	for _, w := range inForce {
		if !used[w] && d.Checked != nil && d.Checked(w) {
			unused = append(unused, result.Warningf(w.At, "Waiver is unused",
				"No finding of %s matches %s. Remove the waiver, or correct its rule and address.", w.Rule, w.Address))
		}
	}
	return unused
}

const namesLimit = 500

// cover returns the first waiver for each address that a finding names, and
// the addresses that have none. It marks every waiver that matches as used.
func cover(f *result.Finding, waivers []*settings.Waiver, used map[*settings.Waiver]bool) (covering []*settings.Waiver, left []string) {
	addresses := f.AlsoNames.List()
	if f.Address != "" || len(addresses) == 0 {
		addresses = append([]string{f.Address}, addresses...)
	}
	for _, address := range addresses {
		var first *settings.Waiver
		for _, w := range waivers {
			if w.CoversAt(f, address) {
				first, used[w] = cmp.Or(first, w), true
			}
		}
		if first == nil {
			left = append(left, address)
		} else {
			covering = append(covering, first)
		}
	}
	return covering, left
}
