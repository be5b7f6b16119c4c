// Package changes lists what a plan does to each resource, digests the values
// that are neither unknown nor secret, and compares a later plan with those digests.
package changes

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/attrpath"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/internal/redact"
)

// Listing is a unit's changes. It keeps no more of the plan than Finish needs.
type Listing struct {
	// Entries is never nil. It lacks digests and values until Finish is called.
	Entries    []result.ResourceChange
	values     []values
	showValues bool
}

// values are a resource's, before and after.
type values struct {
	before, after []byte
	// unknown flags all that the plan does not know, and pending the part of it that the code sets.
	unknown, pending *mask
	// beforeUnknown is nil unless before comes from a configuration.
	beforeUnknown *mask
	sensitive     *mask
}

// Planned is one change of a unit.
type Planned struct {
	// ResourceChange has no digests or values.
	result.ResourceChange
	Resource *result.Resource
	values   values
}

// changing returns, by address, the resources that are not plain no-ops.
func changing(u *result.PlannedUnit) []*result.Resource {
	resources := slices.DeleteFunc(slices.Clone(u.Resources), func(r *result.Resource) bool {
		return r.Action == result.NoOp && !r.Importing && r.MovedFrom == "" && !r.Deferred
	})
	slices.SortFunc(resources, func(a, b *result.Resource) int {
		return cmp.Or(strings.Compare(a.Address, b.Address), strings.Compare(a.Deposed, b.Deposed))
	})
	return resources
}

// Of yields, by address, what happens to each resource that is not a plain no-op.
func Of(u *result.PlannedUnit) iter.Seq[Planned] {
	return func(yield func(Planned) bool) {
		var shared masks
		for _, r := range changing(u) {
			if v := valuesOf(r, &shared); !yield(Planned{entry(r, v), r, v}) {
				return
			}
		}
	}
}

// List lists a unit's changes.
func List(u *result.PlannedUnit, showValues bool) *Listing {
	var shared masks
	resources := changing(u)
	l := &Listing{Entries: make([]result.ResourceChange, len(resources)), values: make([]values, len(resources)), showValues: showValues}
	for i, r := range resources {
		v := valuesOf(r, &shared)
		if l.Entries[i] = entry(r, v); !showValues {
			v.before = nil
		}
		l.values[i] = v
	}
	return l
}

// Assumed lists the creates that comparing with the base has turned into updates and no-ops.
// If the base was never applied, they are what the apply will do.
func Assumed(u *result.PlannedUnit) *Listing {
	var creates result.PlannedUnit
	for _, r := range u.Resources {
		if !u.Preview && r.Proposal.Action == result.Create && (r.Action == result.NoOp || r.Action == result.Update) {
			create := *r
			create.Action, create.MovedFrom, create.Before, create.BeforeUnknown = result.Create, "", nil, nil
			creates.Resources = append(creates.Resources, &create)
		}
	}
	return List(&creates, false)
}

// valuesOf takes the plan's own values, which are the same whether stackgate or
// somebody else made the plan. An action that was inferred has only the subject's.
func valuesOf(r *result.Resource, shared *masks) values {
	v := values{before: r.Before, beforeUnknown: shared.of(r.BeforeUnknown), sensitive: shared.union(shared.ofShared(r.AfterSensitive), shared.ofShared(r.BeforeSensitive))}
	for _, secret := range r.Secrets {
		if path, ok := attrpath.Parse(secret.Attribute); ok && path != nil {
			v.sensitive = v.sensitive.union(maskOf([]result.Path{path}))
		}
	}
	if leaves(r.Action) {
		return v
	}
	v.after, v.pending = r.After, shared.of(r.Unknown)
	if r.Proposal.Action == r.Action {
		v.after, v.unknown = r.Proposal.After, shared.ofShared(r.Proposal.Unknown)
	}
	// A member of these sets stands for any number of them.
	v.pending = shared.union(v.pending, shared.of(r.MayGrow))
	v.unknown = shared.union(v.unknown, v.pending)
	return v
}

func leaves(action result.Action) bool { return action == result.Delete || action == result.Forget }

func entry(r *result.Resource, v values) result.ResourceChange {
	e := result.ResourceChange{Address: r.Address, Deposed: r.Deposed, Action: r.Action, MovedFrom: r.MovedFrom, Importing: r.Importing, Deferred: r.Deferred}
	if r.Action == result.Update || r.Action == result.Replace {
		e.Changed = v.changed(r.Action)
	}
	if r.Proposal.Action == r.Action {
		e.Reason = r.Proposal.Reason
		for _, path := range r.Proposal.ReplacePaths {
			e.ReplaceBecause = append(e.ReplaceBecause, attrpath.Text(path))
		}
	}
	return e
}

// changed names the attributes that differ or may. For a replacement it leaves out
// what the provider will make anew, such as the id, which would bury the cause.
func (v values) changed(action result.Action) (names []string) {
	before, after := withoutShared(v.before, v.after)
	var unknownInBoth []string
	for _, name := range attributeNames(before, after, v.unknown.union(v.beforeUnknown)) {
		key := []byte(name)
		unknown, was := v.unknown.field(key), v.beforeUnknown.field(key)
		switch {
		case action == result.Replace && unknown.isAll() && v.pending.field(key) == nil:
		case !bytes.Equal(before[name], after[name]), !was.covers(unknown), !unknown.covers(was):
			names = append(names, name)
		case unknown != nil:
			unknownInBoth = append(unknownInBoth, name)
		}
	}
	// Between two plans from nothing, an unknown value may be all that is computed differently.
	if names == nil {
		return unknownInBoth
	}
	return names
}

// withoutShared splits two objects, and leaves out the attributes that are equal, as most are.
func withoutShared(one, other []byte) (before, after rawjson.Object) {
	type member struct{ name, value []byte }
	left := make([]member, 0, 64)
	for name, value := range rawjson.Members(one) {
		left = append(left, member{name, value})
	}
	before, after = rawjson.Object{}, rawjson.Object{}
	for name, value := range rawjson.Members(other) {
		// Both are nearly always in one order, so the search ends at once.
		i := slices.IndexFunc(left, func(m member) bool { return bytes.Equal(m.name, name) })
		if i >= 0 && bytes.Equal(left[i].value, value) {
			left[i], left = left[0], left[1:]
		} else {
			after[string(name)] = value
		}
	}
	for _, m := range left {
		before[string(m.name)] = m.value
	}
	return before, after
}

func attributeNames(before, after rawjson.Object, unknown *mask) []string {
	names := slices.AppendSeq(slices.AppendSeq(unknown.names(), maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	return slices.Compact(names)
}

// Finish adds the digests, and the values if they are to be shown. The redactor must know every secret by now.
func (l *Listing) Finish(redactor *redact.Redactor) {
	secrets := newSecretFinder(redactor)
	var shared masks
	paths := map[*mask][]string{}
	for i := range l.Entries {
		e, v := &l.Entries[i], l.values[i]
		secret := shared.like(secrets.inObject(v.after, v.unknown, v.sensitive))
		skipped := shared.union(v.unknown, secret)
		if e.Action == result.Update || e.Action == result.NoOp {
			skipped = digestAttributes(e, v.after, skipped)
		} else {
			e.Digest = digester{e}.record("", v.after, skipped)
		}
		if _, known := paths[skipped]; !known {
			paths[skipped] = slices.Clip(skipped.appendPaths(nil, ""))
		}
		e.NotCompared = paths[skipped]
		for name := range shared.union(v.pending, secret).named() {
			if skipped.field([]byte(name)).isAll() {
				e.NotComparedArguments = append(e.NotComparedArguments, name)
			}
		}
		slices.Sort(e.NotComparedArguments)
		for n, path := range e.ReplaceBecause {
			e.ReplaceBecause[n] = redactor.Attribute(path)
		}
		slices.Sort(e.ReplaceBecause)
		if e.ReplaceBecause = slices.Compact(e.ReplaceBecause); l.showValues {
			e.Values = v.shown(secret.union(secrets.inObject(v.before, v.beforeUnknown, v.sensitive)))
		}
	}
	l.values = nil
}
