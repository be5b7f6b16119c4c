// Package approval holds a plan to the results of earlier reviews.
package approval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/changes"
	"github.com/stackgate/stackgate/gate/internal/verdict"
)

// Rule is the rule of a change that no review listed. Nothing re-levels, waives or overrides it.
var Rule = result.Rule{
	Name: verdict.UnapprovedChange, Level: result.Mandatory, Title: "The change was not reviewed",
	Description: "The plan that is about to be applied does something that the reviewed plan did not.",
	Fix:         "Have the change reviewed in a pull request, and give its result to --approved. If it is from an earlier pull request that was not applied, give that result too.",
}

// Set unites reviewed results. Its zero value approves nothing. Once they are added, any goroutine may use it.
type Set struct {
	// Folder, if set, gives the target that a saved plan stands for when no result names the plan itself.
	Folder func(plan string) string

	reader    changes.Reader
	targets   map[string]bool
	units     map[unitKey]*unit
	overrides map[findingKey]*result.Override
}

type unitKey struct{ target, deployment, component string }

type resourceKey struct{ address, deposed string }

type findingKey struct {
	unitKey
	resourceKey
	rule, message string
	outcome       result.Outcome
}

// unit is what all the reviews say of one unit.
type unit struct {
	// planned came from real providers, and previewed from the stand-in.
	planned, previewed map[resourceKey][]changes.Reviewed
	// real is set if a review did more than preview it.
	real        bool
	invocations int
}

// Add takes in a result, or says why it approves nothing. After an error the set is not to be used.
func (s *Set) Add(r *result.Result) error {
	if err := refusal(r); err != nil {
		return err
	}
	if s.units == nil {
		s.targets, s.units, s.overrides = map[string]bool{}, map[unitKey]*unit{}, map[findingKey]*result.Override{}
	}
	for i := range r.Units {
		if err := s.addUnit(&r.Units[i]); err != nil {
			return err
		}
	}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Override != nil {
			s.overrides[keyOf(f, f.Target)] = f.Override
		}
	}
	return nil
}

func refusal(r *result.Result) error {
	switch {
	case r.Verdict != result.Pass:
		return fmt.Errorf("its verdict is %s, and only a pass approves", r.Verdict)
	case r.Audit:
		return errors.New("it is an audit, which lists no change")
	case slices.ContainsFunc(r.Units, func(u result.Unit) bool { return u.ResourceChanges == nil }):
		return errors.New("it has no resources, as it was written by an earlier version of stackgate")
	case len(r.Units) > 0 && !slices.ContainsFunc(r.Units, func(u result.Unit) bool { return !u.Preview }):
		return errors.New("it is a preview, which saw neither the state nor the cloud")
	}
	return nil
}

func (s *Set) addUnit(reviewed *result.Unit) error {
	key := unitKey{reviewed.Target, reviewed.Deployment, reviewed.Component}
	u := s.units[key]
	if u == nil {
		u = &unit{planned: map[resourceKey][]changes.Reviewed{}, previewed: map[resourceKey][]changes.Reviewed{}}
		s.units[key], s.targets[key.target] = u, true
	}
	entries := u.previewed
	if !reviewed.Preview {
		entries, u.invocations = u.planned, max(u.invocations, reviewed.Changes.ActionInvocation)
	}
	u.real = u.real || !reviewed.Preview || reviewed.Status == result.Deferred
	all := append(slices.Clip(reviewed.ResourceChanges), reviewed.Assumed...)
	for i := range all {
		e := &all[i]
		entry, err := s.reader.Read(e)
		if err != nil {
			return fmt.Errorf("the entry for %s is damaged: %w", e.Address, err)
		}
		at := resourceKey{e.Address, e.Deposed}
		entries[at] = append(entries[at], entry)
	}
	return nil
}

func keyOf(f *result.Finding, target string) findingKey {
	return findingKey{unitKey{target, f.Deployment, f.Component}, resourceKey{f.Address, f.Deposed}, f.Rule, f.Message, f.Outcome}
}

func (s *Set) reviewedAs(target string) string {
	if s.Folder != nil && !s.targets[target] {
		return s.Folder(target)
	}
	return target
}

// Override returns the override that a review gave the same finding, or nil. The message must be as a result shows it.
func (s *Set) Override(f *result.Finding) *result.Override {
	return s.overrides[keyOf(f, s.reviewedAs(f.Target))]
}

// Judge denies each change of a plan that the reviews do not cover.
func (s *Set) Judge(plan *result.Plan) (findings []result.Finding, diags []result.Diagnostic) {
	for _, d := range plan.Deployments {
		for _, u := range d.Units {
			switch reviewed := s.units[unitKey{s.reviewedAs(u.Target), u.Deployment, u.Component}]; {
			case u.Status == result.Errored:
			case reviewed != nil && !reviewed.real:
				problem := result.Errorf(u.At.Locate(""), "Only a preview was reviewed",
					"A preview saw neither the state nor the cloud, so it approves nothing. Have a real plan of this reviewed.")
				problem.Target, problem.Deployment, problem.Component = u.Target, u.Deployment, u.Component
				diags = append(diags, problem)
			default:
				findings = append(findings, reviewed.judge(u)...)
			}
		}
	}
	return findings, diags
}

// judge takes a nil unit for one that no review covers.
func (reviewed *unit) judge(u *result.PlannedUnit) (findings []result.Finding) {
	deny := func(at result.Position, message string) *result.Finding {
		findings = append(findings, result.Finding{
			Rule: Rule.Name, Level: Rule.Level, Outcome: result.OutcomeDeny, Message: message,
			Target: u.Target, Deployment: u.Deployment, Component: u.Component, File: at.File, Line: at.Line,
		})
		return &findings[len(findings)-1]
	}
	for change := range changes.Of(u) {
		if difference := reviewed.compare(change); difference != nil {
			f := deny(change.Resource.At.Locate(difference.Attribute), "This resource "+difference.Text+".")
			f.Address, f.Deposed, f.Action, f.Attribute = change.Address, change.Deposed, change.Action, difference.Attribute
		}
	}
	if n := u.Changes.ActionInvocation; n > 0 && (reviewed == nil || n > reviewed.invocations) {
		deny(u.At.Locate(""), "The plan invokes more actions than the reviewed plan did.")
	}
	return findings
}

func (reviewed *unit) compare(change changes.Planned) *changes.Difference {
	if reviewed == nil {
		return &changes.Difference{Text: happens(change) + ", but no reviewed result covers its target, deployment and component"}
	}
	at := resourceKey{change.Address, change.Deposed}
	entries := reviewed.planned[at]
	if change.Deferred {
		entries = slices.Concat(entries, reviewed.previewed[at])
	}
	switch {
	case len(entries) > 0:
		return change.Compare(entries)
	case reviewed.previewed[at] != nil:
		return &changes.Difference{Text: happens(change) + ", which was deferred and only previewed at review"}
	case change.Action == result.NoOp && change.MovedFrom == "" && !change.Importing:
		return nil // it is listed only because it waits
	}
	return &changes.Difference{Text: happens(change) + ", which the reviewed plan did not list"}
}

var participles = map[result.Action]string{
	result.Create: "created", result.Update: "updated", result.Replace: "replaced", result.Delete: "deleted", result.Forget: "forgotten",
}

func happens(change changes.Planned) string {
	switch {
	case change.Action != result.NoOp:
		return "is " + participles[change.Action]
	case change.Importing:
		return "is imported"
	case change.MovedFrom != "":
		return "is moved"
	}
	return "is deferred"
}
