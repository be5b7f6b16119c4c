package hclpolicy

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// scope is what getresources and getdatasource see: a unit, all the units of a deployment, or a file of mocks.
type scope struct {
	units []*unit
	// rewound is set if it shows the prior state.
	rewound bool
	// mocks and dataMocks are nil for a plan.
	mocks, dataMocks map[string][]*member

	types   map[string]*group
	targets map[link][]*result.Resource
	sources map[[2]string]*object
}

// unit is a planned unit, with the index of its standard plan.
type unit struct {
	*result.PlannedUnit
	// changes holds each entry's "change", by its address and deposed key.
	changes func() map[[2]string][]byte
	// blocks holds the same for the blocks that have one instance, by their addresses without keys.
	blocks func() map[string][]byte
	// byAddress leaves out deposed objects.
	byAddress func() map[string]*result.Resource
	// identifiers is the result of indexIdentifiers.
	identifiers func() map[[2]string]bool
	// base is nil unless the base commit was planned.
	base      *unit
	stateless bool
}

func newUnit(planned *result.PlannedUnit, stateless bool) *unit {
	u := &unit{PlannedUnit: planned, stateless: stateless}
	u.changes = sync.OnceValue(func() map[[2]string][]byte { return indexChanges(planned.Document) })
	u.blocks = sync.OnceValue(func() map[string][]byte {
		index := map[string][]byte{}
		for key, change := range u.changes() {
			block := address.StripKeys(key[0])
			if _, several := index[block]; several {
				change = nil
			}
			index[block] = change
		}
		return index
	})
	u.byAddress = sync.OnceValue(func() map[string]*result.Resource {
		index := make(map[string]*result.Resource, len(planned.Resources))
		for _, r := range planned.Resources {
			if r.Deposed == "" {
				index[r.Address] = r
			}
		}
		return index
	})
	u.identifiers = sync.OnceValue(func() map[[2]string]bool { return indexIdentifiers(planned.Resources) })
	if planned.Prior != nil {
		u.base = newUnit(planned.Prior, stateless)
	}
	return u
}

func indexChanges(document []byte) map[[2]string][]byte {
	changes := map[[2]string][]byte{}
	for section, entries := range rawjson.Members(bytes.TrimSpace(document)) {
		if string(section) != "resource_changes" && string(section) != "deferred_changes" {
			continue
		}
		for _, entry := range rawjson.Elements(entries) {
			if string(section) == "deferred_changes" {
				entry = rawjson.Get(entry, "resource_change")
			}
			var key [2]string
			var change []byte
			for name, value := range rawjson.Members(entry) {
				switch string(name) {
				case "address":
					key[0] = string(rawjson.Text(value))
				case "deposed":
					key[1] = string(rawjson.Text(value))
				case "change":
					change = value
				}
			}
			changes[key] = change
		}
	}
	return changes
}

// change finds a resource in the standard plan, where a made-up key stands for an unknown one.
func (u *unit) change(at, deposed string) []byte {
	change := u.changes()[[2]string{at, deposed}]
	if change == nil && strings.Contains(at, "[*]") {
		return u.blocks()[address.StripKeys(at)]
	}
	return change
}

// after is a resource's planned values.
func (u *unit) after(r *result.Resource) *object {
	o := &object{
		owner: &owner{address: r.Address, context: r.Context, tracer: r.Tracer, resource: r, unit: u},
		root:  part{value: r.After, unknown: r.Unknown, sensitive: r.AfterSensitive, mayShrink: r.MayShrink, mayGrow: r.MayGrow},
	}
	for name, value := range rawjson.Members(u.change(r.Address, r.Deposed)) {
		switch string(name) {
		case "after":
			o.root.planned = value
		case "after_unknown":
			o.root.later = value
		}
	}
	switch {
	case rawjson.IsObject(o.root.planned):
	case r.Deferred:
		o.unlisted = cty.DynamicVal.Mark(&hole{owner: o.owner, name: "what the provider fills in", filledIn: true})
	default:
		o.unlisted = null
	}
	return o
}

// before is a resource's present values. Without state they are what the base commit would create.
func (u *unit) before(r *result.Resource) *object {
	o := &object{owner: &owner{address: r.Address, context: r.Context}, root: part{value: r.Before, unknown: r.BeforeUnknown, sensitive: r.BeforeSensitive}}
	if len(r.After) == 0 {
		o.root.unknown, o.root.mayShrink, o.root.mayGrow = slices.Concat(r.BeforeUnknown, r.Unknown), r.MayShrink, r.MayGrow
	}
	var created []byte
	if u.stateless && u.base != nil {
		created = u.base.change(cmp.Or(r.MovedFrom, r.Address), "")
	}
	if created != nil {
		o.root.planned, o.root.later = rawjson.Get(created, "after"), rawjson.Get(created, "after_unknown")
		return o
	}
	if o.root.planned = rawjson.Get(u.change(r.Address, r.Deposed), "before"); u.stateless {
		o.unlisted = cty.DynamicVal.Mark(&hole{owner: o.owner, name: "what only the state has"})
	} else if !rawjson.IsObject(o.root.planned) {
		o.unlisted = null
	}
	return o
}

// earlier is the scope before this change: the base commit's plan, or else the prior state.
func (s *scope) earlier() *scope {
	before := &scope{}
	for _, u := range s.units {
		if u.base == nil {
			return &scope{units: s.units, rewound: true}
		}
		before.units = append(before.units, u.base)
	}
	return before
}

// member is a resource or a mock that getresources may list.
type member struct {
	attrs *object
	// resource is nil for a mock, and in the prior state.
	resource *result.Resource
}

// anyNumber reports whether it stands for none, one or many.
func (m *member) anyNumber() bool { return m.resource != nil && standsForAnyNumber(m.resource) }

func standsForAnyNumber(r *result.Resource) bool {
	return r.IndexUnknown || r.Deferred && strings.Contains(r.Address, "[*]")
}

func remains(r *result.Resource) bool {
	return r.Deposed == "" && r.Action != result.Delete && r.Action != result.Forget
}

// group is the resources of one type that remain.
type group struct {
	members []*member
	// changed is set if this change adds, alters, moves or removes one.
	changed bool
	indexes map[indexKey]*index
	// lists holds the long results of getresources, by their filters.
	lists map[indexKey]cty.Value
}

func (s *scope) group(resourceType string) *group {
	if s.types == nil {
		s.gather()
	}
	if s.types[resourceType] == nil {
		s.types[resourceType] = &group{indexes: map[indexKey]*index{}, lists: map[indexKey]cty.Value{}}
	}
	return s.types[resourceType]
}

func (s *scope) gather() {
	s.types, s.targets = map[string]*group{}, map[link][]*result.Resource{}
	for resourceType, mocks := range s.mocks {
		s.group(resourceType).members = mocks
	}
	for _, u := range s.units {
		for _, r := range u.Resources {
			g := s.group(r.Type)
			g.changed = g.changed || r.Prior == nil || r.Prior.Address != r.Address
			switch {
			case r.Deposed != "":
			case s.rewound && len(r.Before) > 0 && !r.Importing:
				g.members = append(g.members, &member{attrs: u.before(r)})
			case !s.rewound && remains(r):
				g.members = append(g.members, &member{attrs: u.after(r), resource: r})
			}
			for _, referrer := range r.Referrers {
				from := link{referrer.Of, referrer.Attribute}
				s.targets[from] = append(s.targets[from], r)
			}
		}
		if u.base != nil {
			for _, old := range u.base.Resources {
				g := s.group(old.Type)
				g.changed = g.changed || u.byAddress()[old.Address] == nil
			}
		}
	}
}

// link is a top-level argument of a resource.
type link struct {
	from      *result.Resource
	attribute string
}

// incomplete reports whether a unit failed, so that there may be more resources.
func (s *scope) incomplete() bool {
	return slices.ContainsFunc(s.units, func(u *unit) bool { return u.Status == result.Errored })
}
