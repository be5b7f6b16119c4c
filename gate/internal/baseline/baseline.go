// Package baseline lays the plan of a base commit beside that of the change.
//
// It tells each subject what it was before, so that old findings can be told
// from new ones. Where there is no state, the base stands in for it: what only
// the base has is deleted, and what differs is updated or replaced. It opens
// no file: where an unknown value comes from is for the subjects' tracers to say.
package baseline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
)

// Side is a target's plan in one checkout.
type Side struct {
	Plan *result.Plan
	// WorkDir and Repository are absolute.
	WorkDir, Repository string
}

// Comparison is one target at two commits.
type Comparison struct {
	Head, Base Side
	// Kept names the deployments that the head's configuration has. The base's others were dropped.
	Kept []string
	// Remains gives the place in the head for a dropped deployment that the base declared in a file.
	Remains func(file string) result.Position
}

// Gap is a deployment that the base could not vouch for.
type Gap struct {
	Deployment string
	// Cause is the base's first error.
	Cause string
	// Stateless is set when its deletes can therefore not all be known.
	Stateless bool
	At        result.Position
}

// Apply changes the head's plan, and returns where the base fell short.
func (c Comparison) Apply() []Gap {
	head, base := c.Head.Plan, c.Base.Plan
	same := newSameness(c.Head, c.Base)
	var gaps []Gap
	for _, d := range head.Deployments {
		name, before := d.Context.Deployment, find(base, d.Context.Deployment)
		p := pair{sameness: same, head: d, base: before, stateless: stateless(d, before), headFailed: failure(head, name) != ""}
		cause := failure(base, name)
		if cause != "" {
			gaps = append(gaps, Gap{Deployment: name, Cause: cause, Stateless: p.stateless, At: locate(d.At)})
		}
		if p.baseFailed = cause != ""; before != nil {
			p.compare()
			if !p.excuses() && !p.baseFailed && !p.headFailed {
				head.Diagnostics = append(head.Diagnostics, otherState(d))
			}
		}
		if cause == "" {
			dropUncheckedWarnings(head, d)
		}
	}
	return append(gaps, c.deleteDropped(same)...)
}

func otherState(d *result.Deployment) result.Diagnostic {
	note := result.Notef(result.Position{}, "The base commit has another state",
		"Its backend, workspace or program differs, so it does not show that any finding was there before.")
	note.Target, note.Deployment = d.Context.Target, d.Context.Deployment
	return note
}

func (c Comparison) deleteDropped(same *sameness) []Gap {
	head, base := c.Head.Plan, c.Base.Plan
	var gaps []Gap
	if cause := failure(base, ""); len(base.Deployments)+len(head.Deployments) == 0 {
		gaps = append(gaps, Gap{Cause: cause, Stateless: true})
	}
	for _, before := range base.Deployments {
		name := before.Context.Deployment
		if slices.Contains(c.Kept, name) || find(head, name) != nil {
			continue
		}
		if cause := failure(base, name); cause != "" {
			gaps = append(gaps, Gap{Deployment: name, Cause: cause, Stateless: true})
		}
		context := *before.Context
		context.Destroy = true
		d := &result.Deployment{Context: &context, Schemas: before.Schemas, Stateless: true, At: c.remainsOf(before)}
		pair{sameness: same, head: d, base: before, stateless: true}.compare()
		if len(d.Units) > 0 {
			head.Deployments = append(head.Deployments, d)
		}
	}
	return gaps
}

// remainsOf is the top of the file that declared a dropped deployment. For a
// dropped target nothing remains, so findings keep the base's lines.
func (c Comparison) remainsOf(before *result.Deployment) result.Locator {
	if len(c.Kept) == 0 || c.Remains == nil {
		return nil
	}
	return c.Remains(locate(before.At).File)
}

func find(plan *result.Plan, name string) *result.Deployment {
	for _, d := range plan.Deployments {
		if d.Context.Deployment == name {
			return d
		}
	}
	return nil
}

// failure describes the first thing that went wrong in a deployment, or is empty.
func failure(plan *result.Plan, deployment string) string {
	for _, d := range plan.Diagnostics {
		if d.Severity == result.SeverityError && (d.Deployment == "" || deployment == "" || d.Deployment == deployment) {
			if d.File != "" {
				return fmt.Sprintf("%s:%d: %s. %s", d.File, d.Line, d.Summary, d.Detail)
			}
			return d.Summary + ". " + d.Detail
		}
	}
	if d := find(plan, deployment); d != nil {
		for _, u := range d.Units {
			if !planned(u) {
				return cmp.Or(u.Reason, "A unit was not planned.")
			}
		}
	}
	return ""
}

func planned(u *result.PlannedUnit) bool {
	return u.Status == result.Planned || u.Status == result.Deferred
}

// stateless also holds for a plain root whose backend is empty.
func stateless(head, base *result.Deployment) bool {
	if head.Stateless || len(head.Units) != 1 || head.Units[0].Component != "" {
		return head.Stateless
	}
	hasState := func(r *result.Resource) bool { return r.Action != result.Create && !r.Importing }
	return !slices.ContainsFunc(head.Input().Resources, hasState) && (base == nil || !slices.ContainsFunc(base.Input().Resources, hasState))
}

// dropUncheckedWarnings takes back the engine's warning that a removed block's
// deletes were not checked, now that they are.
func dropUncheckedWarnings(plan *result.Plan, d *result.Deployment) {
	removals := slices.Clone(d.Removals)
	for _, u := range d.Units {
		removals = append(removals, u.Removals...)
	}
	plan.Diagnostics = slices.DeleteFunc(plan.Diagnostics, func(diag result.Diagnostic) bool {
		at := result.Position{File: diag.File, Line: diag.Line}
		return diag.Severity == result.SeverityWarning && (diag.Deployment == "" || diag.Deployment == d.Context.Deployment) &&
			slices.ContainsFunc(removals, func(removal result.Removal) bool { return removal.At == at })
	})
}

func locate(at result.Locator) result.Position {
	if at == nil {
		return result.Position{}
	}
	return at.Locate("")
}
