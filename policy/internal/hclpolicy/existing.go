package hclpolicy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
)

// before is what a policy said before this change of a subject that the change leaves alone.
// alike is set if the subject itself looked as it does now. Whatever goes wrong excuses nothing.
func (j *judge) before(p *Policy, now answer, alike bool, was *subject) answer {
	if alike && now.read&(readChanged|readOutside) == 0 {
		return now
	}
	if j.earlier == nil {
		j.earlier = j.set.newEvaluator(j.watch, j.now.scope.earlier())
	}
	a := j.earlier.ask(p, was)
	if a.failure != "" || j.earlier.scope.rewound && a.read&readOutside != 0 {
		return answer{}
	}
	return a
}

func (j *judge) resourceBefore(p *Policy, u *unit, r *result.Resource, now answer) answer {
	switch {
	case r.Prior == nil && j.excusesUpdate(p, u, r, now):
		return now
	case r.Prior == nil && r.Former != nil && len(r.ReadBack) > 0:
		return j.readBack(p, u, r, now)
	case r.Prior == nil || r.Action == result.Replace || r.Action == result.Delete:
		return answer{}
	case u.base == nil:
		was := *r
		was.Module = r.Prior.Module
		return j.before(p, now, was.Module == r.Module, j.around.resource(u, &was, r.Action))
	}
	// References at the base lead to the base's own resources.
	old := u.base.byAddress()[r.Prior.Address]
	if old == nil {
		return answer{}
	}
	return j.before(p, now, old.Module == r.Module, j.around.resource(u.base, old, r.Action))
}

// readBack is the denials that an updated resource had before, and has only for values that the code leaves out.
func (j *judge) readBack(p *Policy, u *unit, r *result.Resource, now answer) answer {
	if len(now.denials) == 0 || !p.sees(result.NoOp) || p.uses.operation || p.uses.meta && r.Former.Module != r.Module {
		return answer{}
	}
	was, written := j.around.resource(u, r, result.Update), j.around.resource(u, r, result.Update)
	was.attrs, was.resource, written.attrs = was.prior, nil, written.attrs.without(r.ReadBack)
	old, own := j.before(p, now, false, was), j.now.ask(p, written)
	if own.failure != "" || own.undecided {
		return answer{}
	}
	return answer{level: old.level, denials: slices.DeleteFunc(old.denials, func(d denial) bool { return slices.Contains(own.denials, d) })}
}

// excusesUpdate reports whether --allow-touched applies: the policy saw the
// resource before, and nothing that it can read of it has changed.
func (j *judge) excusesUpdate(p *Policy, u *unit, r *result.Resource, now answer) bool {
	if !j.set.config.AllowTouched || r.Former == nil || !p.sees(result.NoOp) && !p.sees(result.Create) ||
		p.uses.operation || p.uses.meta && r.Former.Module != r.Module || now.read&(readChanged|readOutside) != 0 {
		return false
	}
	before := &object{owner: &owner{}, root: part{value: r.Former.After, unknown: r.Former.Unknown}}
	after := u.after(r)
	for _, path := range p.uses.paths {
		was, is := valueAt(before.value(withoutNulls), path), valueAt(after.value(withoutNulls), path)
		if !is.IsWhollyKnown() || !is.RawEquals(was) {
			return false
		}
	}
	return true
}

// valueAt gives null for what is not there.
func valueAt(v cty.Value, path result.Path) cty.Value {
	v, _ = v.UnmarkDeep()
	for _, step := range path {
		key := cty.NilVal
		switch step := step.(type) {
		case string:
			key = cty.StringVal(step)
		case int:
			key = cty.NumberIntVal(int64(step))
		}
		var diags hcl.Diagnostics
		if v, diags = hcl.Index(v, key, nil); diags.HasErrors() {
			return null
		}
	}
	return v
}
