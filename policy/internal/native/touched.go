package native

import (
	"bytes"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

// excused is the part of a policy's answer for an update that is not the update's doing.
func (j *judge) excused(p *Policy, r *result.Resource, now answer) answer {
	if r.Former == nil || now.err != nil || !j.allowTouched && len(r.ReadBack) == 0 {
		return answer{}
	}
	former := *r.Former
	former.Action, former.Before, former.BeforeUnknown = r.Action, r.Before, r.BeforeUnknown
	former.Secrets = slices.DeleteFunc(slices.Clone(former.Secrets), func(s result.WrittenSecret) bool {
		name, _, _ := strings.Cut(strings.ReplaceAll(s.Attribute, "[", "."), ".")
		was := rawjson.Get(former.After, name)
		return was == nil || !bytes.Equal(was, rawjson.Get(r.After, name))
	})
	// A plan does not say how the provider was configured before, but the base commit may.
	if r.Provider != nil && r.Provider.Prior != nil {
		former.Provider = r.Provider
	}
	old := j.beforeUpdate(p, former)
	if old.passes() || j.allowTouched && !j.readsChange(p, r, &former) {
		return old
	}
	// What the policy says of the code alone is the change's to answer for.
	written := *r
	written.After = rawjson.Without(r.After, func(name string) bool { return slices.Contains(r.ReadBack, name) })
	own := j.ask(p, newView(j.inputs.Resource(&written, p.shape)))
	if own.err != nil || own.undecided != nil {
		return answer{}
	}
	return answer{denials: slices.DeleteFunc(old.denials, func(d denial) bool {
		return slices.ContainsFunc(own.denials, func(o denial) bool { return o.text == d.text })
	})}
}

// beforeUpdate asks about a resource at rest, or else as it was created. A rule about updates as such said nothing then.
func (j *judge) beforeUpdate(p *Policy, r result.Resource) answer {
	if r.Action, r.Before, r.BeforeUnknown = result.NoOp, r.After, r.Unknown; !p.sees(result.NoOp) {
		r.Action, r.Before, r.BeforeUnknown = result.Create, nil, nil
	}
	if !p.sees(r.Action) {
		return answer{}
	}
	if a := j.ask(p, newView(j.inputs.Resource(&r, p.shape))); a.err == nil {
		return a
	}
	return answer{}
}

// readsChange reports whether a policy looks at any part of a resource that has changed, or may.
// That is found by running it, since a rule that picks attributes from a table could read any.
func (j *judge) readsChange(p *Policy, r, former *result.Resource) bool {
	is, was := newView(j.inputs.Resource(r, p.shape)), newView(j.inputs.Resource(former, p.shape))
	if is.err != nil || was.err != nil {
		return true
	}
	c := &tristate.Change{Gaps: slices.Clone(is.Gaps)}
	c.Compare(nil, was.Term, is.Term)
	c.CompareGaps(was.Gaps, is.Gaps)
	c.CompareGaps(is.Gaps, was.Gaps)
	if slices.ContainsFunc(r.Referrers, func(r result.Referrer) bool { return changesUnseen(r) && r.Of.Former == nil }) {
		c.Add([]any{"referrers"})
	}
	builtins := p.program.BuiltinContext(j.watch)
	builtins.PrintHook = nil
	tracker := tristate.New(p.program.Compiler, p.program.Data(), builtins)
	tracker.Exhaustive = true
	j.watch.Begin(p.label)
	in := tristate.WithGaps(is.Term, c.Gaps)
	for _, set := range p.sets {
		if got, err := tracker.Members(set.path, in); err != nil || got.Lost || c.Read {
			return true
		}
	}
	return false
}
