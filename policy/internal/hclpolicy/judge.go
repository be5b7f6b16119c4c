package hclpolicy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/native"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
)

// Evaluate judges every subject of a deployment. When a policy has to be stopped,
// it starts again without that one, so that the others still have their say.
func (s *Set) Evaluate(ctx context.Context, d *result.Deployment, limit int) (_ []result.Finding, diags []result.Diagnostic, _ error) {
	for policies := s.Policies; len(policies) > 0; {
		var findings []result.Finding
		err := s.config.Sandbox.Watch(ctx, 0, func(w *sandbox.Watch) error {
			j := &judge{set: s, watch: w, policies: policies, budget: limit}
			if j.deployment(d); j.budget < 0 {
				return native.ErrTooManyFindings
			} else if !w.Cancelled() {
				findings = j.findings
			}
			return nil
		})
		if err == nil {
			return findings, diags, nil
		}
		stop, ok := errors.AsType[*sandbox.Stopped](err)
		i := slices.IndexFunc(policies, func(p *Policy) bool { return ok && p.label == stop.Name })
		if i < 0 {
			return nil, diags, err
		}
		diags = append(diags, result.Errorf(policies[i].At, "Policy stopped", "%v", stop))
		policies = slices.Delete(slices.Clone(policies), i, i+1)
	}
	return nil, diags, nil
}

// judge puts the subjects of one deployment before some policies.
type judge struct {
	set      *Set
	watch    *sandbox.Watch
	policies []*Policy
	byType   map[string][]*Policy
	around   surroundings
	// now is the evaluator of the present scope, and earlier that of the same before the change, once it is needed.
	now, earlier *evaluator

	findings []result.Finding
	// budget counts down with each finding, and faster for a long one.
	budget int
	// explaining is nil unless only the subjects at an address are to be explained.
	explaining *explanation
}

func (j *judge) deployment(d *result.Deployment) {
	j.around, j.byType = j.set.surroundings(d), map[string][]*Policy{}
	var all []*unit
	for _, planned := range d.Units {
		u := newUnit(planned, d.Stateless)
		all = append(all, u)
		j.within(&scope{units: []*unit{u}}, func() {
			for _, r := range u.Resources {
				j.resource(u, r)
			}
			j.modules(u.Modules)
		})
	}
	j.within(&scope{units: all}, func() {
		for _, p := range d.Providers {
			j.provider(p, d.Schemas)
		}
		j.modules(d.Modules)
	})
}

func (j *judge) within(s *scope, work func()) {
	j.now, j.earlier = j.set.newEvaluator(j.watch, s), nil
	defer func() {
		if j.now.close(); j.earlier != nil {
			j.earlier.close()
		}
	}()
	work()
}

func (j *judge) skips(address string) bool {
	return j.budget < 0 || j.watch.Cancelled() || j.explaining != nil && !j.explaining.covers(address)
}

func (j *judge) ask(p *Policy, s *subject, address string) answer {
	a := j.now.ask(p, s)
	if j.explaining != nil {
		j.explaining.add(j.now, p, address, a)
	}
	return a
}

// operationsOf lists what a change surely comes to, and what it may.
func operationsOf(r *result.Resource) (sure, possible []result.Action) {
	replacement := []result.Action{result.Delete, result.Create}
	switch {
	case r.Action == result.Replace:
		return replacement, nil
	case r.MayReplace && r.Action == result.Create:
		return replacement[1:], replacement[:1]
	case r.MayReplace:
		return []result.Action{r.Action}, replacement
	}
	return []result.Action{r.Action}, nil
}

var replacing = &hole{name: "whether this change replaces the resource"}

func (j *judge) resource(u *unit, r *result.Resource) {
	policies, known := j.byType[r.Type]
	if !known {
		policies = slices.DeleteFunc(slices.Clone(j.policies), func(p *Policy) bool { return p.Kind != Resource || !p.fits(r.Type) })
		j.byType[r.Type] = policies
	}
	if len(policies) == 0 || j.skips(r.Address) {
		return
	}
	sure, possible := operationsOf(r)
	operations := slices.Concat(sure, possible)
	subjects := make([]*subject, len(operations))
	for _, p := range policies {
		var all answer
		for i, operation := range operations {
			if !p.sees(operation) {
				continue
			}
			if subjects[i] == nil {
				subjects[i] = j.around.resource(u, r, operation)
			}
			all.add(j.ask(p, subjects[i], r.Address), i < len(sure))
		}
		if !all.passes() {
			f := about(r.Context, r.Address)
			f.Action, f.Deposed = r.Action, r.Deposed
			j.report(p, all, j.resourceBefore(p, u, r, all), f, r.At)
		}
	}
}

// add joins the answer for one more operation, which the change may not come to.
func (a *answer) add(more answer, sure bool) {
	if more.denials = slices.DeleteFunc(more.denials, func(d denial) bool { return slices.Contains(a.denials, d) }); more.passes() {
		return
	}
	if !sure && (len(more.denials) > 0 || more.failure != "") {
		more.doubt([]*hole{replacing})
	}
	if a.passes() || more.level == result.Mandatory || a.level == result.Advisory {
		a.level = more.level
	}
	a.denials, a.holes, a.read = append(a.denials, more.denials...), append(a.holes, more.holes...), a.read|more.read
	a.undecided, a.possible, a.failure = a.undecided || more.undecided, cmp.Or(a.possible, more.possible), cmp.Or(a.failure, more.failure)
}

func (j *judge) provider(subject *result.Provider, schemas []result.Schema) {
	for _, p := range j.policies {
		if p.Kind != Provider || !p.fits(subject.Type) || j.skips(subject.Address) {
			continue
		}
		if a := j.ask(p, j.around.provider(subject, schemas), subject.Address); !a.passes() {
			var before answer
			if subject.Prior != nil {
				before = j.before(p, a, true, j.around.provider(subject.Prior, schemas))
			}
			f := about(subject.Context, subject.Address)
			f.Component = ""
			j.report(p, a, before, f, subject.At)
		}
	}
}

func (j *judge) modules(subjects []*result.Module) {
	for _, p := range j.policies {
		for _, subject := range subjects {
			if p.Kind != Module || !p.fitsSource(subject.Source) || j.skips(subject.Address) {
				continue
			}
			if a := j.ask(p, j.around.module(subject), subject.Address); !a.passes() {
				var before answer
				// Its arguments are not compared, so they may have changed.
				if subject.Prior != nil && len(p.uses.paths) == 0 {
					before = j.before(p, a, true, j.around.module(subject.Prior))
				}
				j.report(p, a, before, about(subject.Context, subject.Address), subject.At)
			}
		}
	}
}

func about(c *result.Context, address string) result.Finding {
	f := result.Finding{Address: address}
	if c != nil {
		f.Target, f.Deployment, f.Component = c.Target, c.Deployment, c.Component
	}
	return f
}

// report words an answer. before is the answer for the subject as it was, if it was.
func (j *judge) report(p *Policy, a, before answer, f result.Finding, at result.Locator) {
	const bytesPerFinding = 2048
	f.Rule, f.Level, f.OnUnknown = p.Name, a.level, p.OnUnknown
	add := func(outcome result.Outcome, message, attribute string, existing bool) {
		f.Outcome, f.Message, f.Attribute, f.Existing = outcome, message, attribute, existing && before.level == a.level
		if at != nil {
			place := at.Locate(attribute)
			f.File, f.Line = place.File, place.Line
		}
		j.findings, j.budget = append(j.findings, f), j.budget-1-len(message)/bytesPerFinding
	}
	if a.failure != "" {
		add(result.OutcomeError, fmt.Sprintf("The policy %s failed: %s", p.Name, a.failure), "", false)
		return
	}
	answered := false
	for _, d := range a.denials {
		add(result.OutcomeDeny, d.message, d.attribute, slices.Contains(before.denials, d))
		answered = answered || !f.Existing
	}
	if !a.undecided || answered {
		return
	}
	// An open question about a resource that changes reads as it did, but is about another value.
	changes := func(h *hole) bool { return h.owner != nil && h.owner.resource != nil && h.owner.resource.Prior == nil }
	message, attribute := a.question(f.Address)
	old, _ := before.question(f.Address)
	if existing := old == message && !slices.ContainsFunc(a.holes, changes); !existing || len(a.denials) == 0 {
		f.WaitsFor = waitsFor(a.holes)
		add(result.OutcomeUnknown, message, attribute, existing)
	}
}

// question words what is undecided about the subject at an address.
func (a *answer) question(address string) (message, attribute string) {
	const named = 3
	var names, own []string
	for _, h := range a.holes {
		if names = append(names, h.describe(address)); h.owner != nil && h.owner.address == address && !h.filledIn {
			own = append(own, pathText(h.path))
		}
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) == 0 {
		return "", ""
	} else if len(names) > named+1 {
		names = append(names[:named], fmt.Sprintf("%d more", len(names)-named))
	}
	list, verb := names[0], "is"
	if n := len(names) - 1; n > 0 {
		list, verb = strings.Join(names[:n], ", ")+" and "+names[n], "are"
	}
	if message = fmt.Sprintf("The answer depends on %s, which %s not known yet.", list, verb); a.possible != "" {
		message += " If it denies: " + a.possible
	}
	if len(own) > 0 {
		attribute = slices.Min(own)
	}
	return message, attribute
}

func waitsFor(holes []*hole) *result.Addresses {
	var all []string
	for _, h := range distinct(slices.Clone(holes)) {
		all = append(all, h.waitsFor()...)
	}
	if slices.Sort(all); len(all) == 0 {
		return nil
	}
	return new(result.Addresses(slices.Compact(all)))
}
