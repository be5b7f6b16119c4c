package fix

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
)

// Harm is how the plan after some edits is worse than the one before.
type Harm struct {
	// Text completes a sentence.
	Text      string
	destroyed map[subjectKey]bool
}

// Hits reports whether the plan newly replaces or deletes a finding's resource.
func (h *Harm) Hits(f result.Finding) bool { return h.destroyed[keyOf(&f).subjectKey] }

// HarmDone is nil if there is none.
func HarmDone(before, after *result.Result) *Harm {
	was, now := destroyed(before), destroyed(after)
	maps.DeleteFunc(now, func(key subjectKey, _ bool) bool { return was[key] })
	for _, u := range after.Units {
		for _, c := range u.ResourceChanges {
			if destroys(c) && now[subjectKey{Part{u.Target, u.Deployment}, u.Component, c.Address}] {
				return &Harm{fmt.Sprintf("the plan would %s %s", c.Action, c.Address), now}
			}
		}
	}
	for _, d := range after.Diagnostics {
		known := slices.ContainsFunc(before.Diagnostics, func(old result.Diagnostic) bool {
			return old.Summary == d.Summary && old.Target == d.Target && old.Deployment == d.Deployment && old.Component == d.Component
		})
		if d.Severity == result.SeverityError && !known {
			return &Harm{Text: "the check fails (" + d.Summary + ")"}
		}
	}
	return nil
}

// destroys leaves out a deposed object, whose end says nothing of the one in use.
func destroys(c result.ResourceChange) bool {
	return c.Deposed == "" && (c.Action == result.Replace || c.Action == result.Delete)
}

func destroyed(r *result.Result) map[subjectKey]bool {
	all := map[subjectKey]bool{}
	for _, u := range r.Units {
		for _, c := range u.ResourceChanges {
			if destroys(c) {
				all[subjectKey{Part{u.Target, u.Deployment}, u.Component, c.Address}] = true
			}
		}
	}
	return all
}
