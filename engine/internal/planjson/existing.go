package planjson

import (
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Existing returns the plan in which every resource of the refreshed state is a
// no-op, and nothing else happens. It needs a plan from Parse.
func (p *Plan) Existing(secrets *result.Secrets) (*Plan, error) {
	existing, err := Parse(plandoc.Existing(p.sections), secrets)
	if err != nil {
		return nil, err
	}
	drift, err := Parse(rawjson.Object{"format_version": p.sections["format_version"], "resource_changes": orNone(p.sections["resource_drift"])}.Join(), secrets)
	if err != nil {
		return nil, err
	}
	existing.drift = slices.DeleteFunc(drift.Changes, func(c *Change) bool { return c.Action != result.Update && c.Action != result.Delete })
	return existing, nil
}

func orNone(array []byte) []byte {
	if rawjson.IsNull(array) {
		return []byte("[]")
	}
	return array
}

// Drift returns the updates and deletes that were made outside Terraform within
// one of the root's module calls, or all for "". It needs a plan from Existing.
func (p *Plan) Drift(call string) []*Change {
	return slices.DeleteFunc(slices.Clone(p.drift), func(c *Change) bool {
		return call != "" && c.Path[0] != address.Step{Kind: address.Module, Name: call}
	})
}
