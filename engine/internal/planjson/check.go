package planjson

import (
	"maps"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Check refuses a plan that leaves resources out: one that is errored, targeted
// or refresh-only. The root's files may be nil. The error is an *Error.
func (p *Plan) Check(files *config.Tree) error {
	if p.Stack != nil {
		return p.checkStack()
	}
	if p.Errored {
		return newError("The plan is errored", "is from a run of terraform plan that failed, so it is incomplete. Fix that error and plan again.")
	}
	if isFalse(p.sections["complete"]) && !slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Deferred }) {
		return newError("The plan is targeted", "has complete: false, so it is incomplete. Plan again without -target.")
	}
	if missing := p.unlisted(slices.Collect(maps.Keys(p.state)), func(instance string) string { return instance }); missing != "" {
		return newError("The plan is refresh-only or targeted",
			"lists no change, not even a no-op, for %s in its prior state. Plan again without -refresh-only, -target or -exclude.", missing)
	}
	// OpenTofu does not say whether a plan is complete.
	if p.ByOpenTofu() && p.Config != nil && slices.ContainsFunc(p.Changes, stays) {
		if missing := p.unlisted(p.Config.Root.singles(files, "", nil), address.StripKeys); missing != "" {
			return newError("The plan is targeted", "lists no change for %s, so it is incomplete. Plan again without -target or -exclude. "+
				"If that resource is turned off, with enabled or an empty for_each, give the root's PATH too.", missing)
		}
	}
	return nil
}

// Unplanned returns a configured resource when the plan has no change to any. Such
// a plan refreshes or destroys an empty state, and does not say which.
func (p *Plan) Unplanned(files *config.Tree) string {
	if p.Config == nil || slices.ContainsFunc(p.Changes, (*Change).Managed) {
		return ""
	}
	return p.unlisted(p.Config.Root.singles(files, "", nil), address.StripKeys)
}

func stays(c *Change) bool { return c.Managed() && !c.Leaves() }

// unlisted returns the first of the addresses that no change covers. name turns
// the address of a change into one of their kind.
func (p *Plan) unlisted(addresses []string, name func(string) string) (first string) {
	listed := make(map[string]bool, len(p.Changes))
	for _, c := range p.Changes {
		if c.Deferred {
			return "" // one placeholder may stand for any number of instances
		}
		listed[name(c.Address)], listed[name(c.Previous)] = true, true
	}
	for _, text := range addresses {
		if !listed[text] && (first == "" || text < first) {
			first = text
		}
	}
	return first
}

// Destroys reports whether the plan is certainly one of destruction. An ordinary
// plan does not say, but only such a plan deletes what is still configured.
func (p *Plan) Destroys(files *config.Tree) bool {
	if p.Stack != nil {
		return string(rawjson.Text(p.sections["plan_mode"])) == "destroy"
	}
	deletes := slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Action == result.Delete })
	return deletes && p.Config != nil && !slices.ContainsFunc(p.Changes, stays) && len(p.Config.Root.singles(files, "", nil)) > 0
}
