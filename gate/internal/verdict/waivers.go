package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/internal/text"
)

// waive applies the waivers that are in force, and warns of the others. It
// returns a warning for each that matched nothing although all that it could cover was checked.
func (d *Draft) waive(now time.Time, redactor *redact.Redactor) (unused []result.Diagnostic) {
	var inForce []*settings.Waiver
	for i := range d.Waivers {
		if w := &d.Waivers[i]; w.Expired(now) {
			d.Note(result.Warningf(w.At, "Waiver has expired", "The waiver of %s for %s expired after %s, and waives nothing. Remove it, or agree on a new date.",
				w.Rule, subject(w), w.Expires.Format(time.DateOnly)))
		} else {
			inForce = append(inForce, w)
		}
	}
	if len(inForce) == 0 {
		return nil
	}
	d.Note(expiringSoon(inForce, now)...)
	index, used, aliases := settings.IndexWaivers(inForce), map[*settings.Waiver]bool{}, map[string][]string{}
	for _, rule := range d.Rules {
		aliases[rule.Name] = rule.Aliases.List()
	}
	for i := range d.Findings {
		f := &d.Findings[i]
		if !Waivable(f) {
			continue
		}
		switch covering, left := cover(f, index, aliases[f.Rule], used); {
		case len(left) == 0:
			var reasons []string
			for _, w := range covering {
				if !slices.Contains(reasons, w.Reason) {
					reasons = append(reasons, w.Reason)
				}
			}
			f.Waived, f.WaiverReason = true, redactor.Text(strings.Join(reasons, " "))
		case len(covering) > 0:
			d.Note(result.Warningf(covering[0].At, "Waiver covers only part of a finding",
				"A finding of %s also names %s, so it is not waived. Mend or waive those too, or have the policy give one message for each resource.",
				f.Rule, text.Clip(strings.Join(left, ", "), namesLimit)))
		}
	}
	for _, w := range inForce {
		if !used[w] && d.Checked != nil && d.Checked(w) && (d.Audit || w.Rule != Drift) {
			unused = append(unused, result.Warningf(w.At, "Waiver is unused",
				"No finding of %s matches %s. Remove the waiver, or correct its rule and address.", w.Rule, subject(w)))
		}
	}
	return unused
}

// Drift names the rule that only an audit runs.
const Drift = "drift"

const namesLimit = 500

func subject(w *settings.Waiver) string { return cmp.Or(w.Address, "its message") }

// Waivable leaves out policies that failed, which checked nothing, and changes
// that were not reviewed, which could bring their own waivers.
func Waivable(f *result.Finding) bool {
	return f.Outcome != result.OutcomeError && f.Rule != UnapprovedChange
}

// Named lists the addresses that each need a waiver for the finding to be waived.
func Named(f *result.Finding) []string {
	addresses := f.AlsoNames.List()
	if f.Address != "" || len(addresses) == 0 {
		return append([]string{f.Address}, addresses...)
	}
	return addresses
}

// cover returns the first waiver for each address that a finding names, and
// the addresses that have none. It marks every waiver that matches as used.
func cover(f *result.Finding, index *settings.WaiverIndex, aliases []string, used map[*settings.Waiver]bool) (covering []*settings.Waiver, left []string) {
	for _, address := range Named(f) {
		found := index.Covering(f, address, aliases)
		for _, w := range found {
			used[w] = true
		}
		if found == nil {
			left = append(left, address)
		} else {
			covering = append(covering, found[0])
		}
	}
	return covering, left
}

// expiringSoon gives one warning for each last day, since stackgate waive gives thousands of waivers the same.
func expiringSoon(inForce []*settings.Waiver, now time.Time) (diags []result.Diagnostic) {
	const mostNamed = 25
	byDay := map[time.Time][]*settings.Waiver{}
	for _, w := range inForce {
		if w.ExpiresSoon(now) {
			byDay[w.Expires] = append(byDay[w.Expires], w)
		}
	}
	for day, waivers := range byDay {
		var names []string
		for _, w := range waivers[:min(len(waivers), mostNamed)] {
			names = append(names, fmt.Sprintf("%s for %s (line %d)", w.Rule, subject(w), w.At.Line))
		}
		if more := len(waivers) - len(names); more > 0 {
			names = append(names, fmt.Sprintf("and %d more with that date", more))
		}
		diags = append(diags, result.Warningf(waivers[0].At, "Waiver expires soon",
			"%s is the last day of: %s. Mend the findings, or agree on a new date.", day.Format(time.DateOnly), strings.Join(names, ", ")))
	}
	return diags
}

// UnapprovedChange is the one rule that no waiver covers.
const UnapprovedChange = "unapproved_change"
