package native

import (
	"bytes"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// about starts the findings on a subject.
func about(c *result.Context, address string) result.Finding {
	f := result.Finding{Address: address}
	if c != nil {
		f.Target, f.Deployment, f.Component = c.Target, c.Deployment, c.Component
	}
	return f
}

// priorAnswer is what the policy said of a subject before this change.
func priorAnswer[S any](subject, prior *S, now answer, ask func(*S) answer) answer {
	switch prior {
	case nil:
		return answer{}
	case subject:
		return now
	}
	if before := ask(prior); before.err == nil {
		return before
	}
	return answer{}
}

func (j *judge) resource(r *result.Resource, route *route) {
	var v, was *view
	for _, p := range route.policies {
		var a answer
		if p.sees(r.Action) {
			if v == nil {
				v = newView(j.inputs.Resource(r, route.shape))
			}
			a = j.askOrRecall(p, v)
		}
		if r.MayReplace && r.Action != result.Replace && p.sees(result.Replace) && a.err == nil && a.undecided == nil {
			a = j.ifReplaced(p, r, a)
		}
		if a.passes() {
			continue
		}
		before := priorAnswer(r, r.Prior, a, func(prior *result.Resource) answer {
			if was == nil {
				was = newView(j.inputs.Resource(prior, route.shape))
			}
			if !r.MayReplace && j.looksAlike(p, v, was) {
				return a
			}
			return j.ask(p, was).moved(prior, r)
		})
		if r.Prior == nil {
			before = j.excused(p, r, a)
		}
		// An open question about a referrer that changes reads as it did, but is about another value.
		if before.undecided != nil && p.shape.Field("referrers") != nil && slices.ContainsFunc(r.Referrers, changesUnseen) {
			before.undecided = nil
		}
		subject := about(r.Context, r.Address)
		subject.Action, subject.Deposed = r.Action, r.Deposed
		j.findings = append(j.findings, a.findings(p, before, subject, r.At)...)
	}
}

func changesUnseen(r result.Referrer) bool {
	return r.Of != nil && r.Of.Prior == nil && len(r.Of.Unknown) > 0
}

// looksAlike reports whether all that a policy reads of two inputs is known, and the same.
func (j *judge) looksAlike(p *Policy, a, b *view) bool {
	if a.err != nil || b.err != nil || a.reachesGap(p) || b.reachesGap(p) {
		return false
	}
	j.key = p.shape.AppendKey(j.key[:0], a.Term)
	n := len(j.key)
	j.key = p.shape.AppendKey(j.key, b.Term)
	return bytes.Equal(j.key[:n], j.key[n:])
}

// moved adds the denials as they would read at a new address, so that a move
// alone does not make an old finding new.
func (a answer) moved(from, to *result.Resource) answer {
	if from.Address == to.Address {
		return a
	}
	for _, d := range a.denials {
		byAddress, byName := d, d
		byAddress.text = strings.ReplaceAll(d.text, from.Address, to.Address)
		byName.text = strings.ReplaceAll(d.text, from.Name, to.Name)
		a.denials = append(a.denials, byAddress, byName)
	}
	return a
}

func (p *Policy) sees(action result.Action) bool { return slices.Contains(p.Actions, action) }

// ifReplaced adds to the answer for an update what the policy would say if it is a replacement.
func (j *judge) ifReplaced(p *Policy, r *result.Resource, a answer) answer {
	replaced := *r
	replaced.Action = result.Replace
	other := j.ask(p, newView(j.inputs.Resource(&replaced, p.shape)))
	a.undecided, a.err = other.undecided, other.err
	if i := slices.IndexFunc(other.denials, func(d denial) bool { return !slices.Contains(a.denials, d) }); i >= 0 {
		a.undecided = &undecided{
			level:    other.denials[i].level,
			causes:   []tristate.Cause{{Name: "whether this change replaces the resource"}},
			possible: other.denials[i].text,
		}
	}
	return a
}

func (j *judge) provider(subject *result.Provider, policies []*Policy) {
	for _, p := range policies {
		ask := func(s *result.Provider) answer { return j.ask(p, newView(j.inputs.Provider(s, p.shape))) }
		if a := ask(subject); !a.passes() {
			f := about(subject.Context, subject.Address)
			f.Component = ""
			j.findings = append(j.findings, a.findings(p, priorAnswer(subject, subject.Prior, a, ask), f, subject.At)...)
		}
	}
}

func (j *judge) module(subject *result.Module, policies []*Policy) {
	for _, p := range policies {
		ask := func(s *result.Module) answer { return j.ask(p, newView(j.inputs.Module(s, p.shape))) }
		if a := ask(subject); !a.passes() {
			f := about(subject.Context, subject.Address)
			j.findings = append(j.findings, a.findings(p, priorAnswer(subject, subject.Prior, a, ask), f, subject.At)...)
		}
	}
}

// deployment takes views that were built beforehand, since they are large.
func (j *judge) deployment(subject *result.Deployment, policies []*Policy, views map[*result.Deployment]*view) {
	for _, p := range policies {
		ask := func(s *result.Deployment) answer { return j.ask(p, views[s]) }
		if a := ask(subject); !a.passes() {
			f := about(subject.Context, "")
			j.findings = append(j.findings, a.findings(p, priorAnswer(subject, subject.Prior, a, ask), f, subject.At)...)
		}
	}
}
