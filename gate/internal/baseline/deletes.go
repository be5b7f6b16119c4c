package baseline

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc"
)

// fate is what becomes of something that has left the configuration.
type fate struct {
	// action is Delete or Forget.
	action result.Action
	// uncertain is set when an unknown count or for_each may yet keep it.
	uncertain bool
	// at is the nearest line that remains, or nil if none does.
	at result.Locator
}

// claimedBy lets a removed block decide.
func (f fate) claimedBy(removals []result.Removal, text string) fate {
	gone, err := address.Parse(text)
	if err != nil {
		return f
	}
	for _, removal := range removals {
		from, err := address.Parse(removal.From)
		if err != nil || len(from) == 0 || !from.Contains(gone) {
			continue
		}
		// If two blocks claim it, the one that deletes is the one to judge.
		if f = (fate{action: result.Forget, at: removal.At}); !removal.Forget {
			return fate{action: result.Delete, at: removal.At}
		}
	}
	return f
}

// mayCoincide reports whether two instances of one block could be the same,
// once their unknown keys are known.
func mayCoincide(a, b string) bool {
	x, errX := address.Parse(a)
	y, errY := address.Parse(b)
	return errX == nil && errY == nil && slices.EqualFunc(x, y, func(s, t address.Step) bool {
		return s.Key == t.Key || s.Key.IsUnknown() || t.Key.IsUnknown()
	})
}

// addDeletes adds the base's resources that are gone to a unit. whole is set
// when the unit itself is gone.
func (p pair) addDeletes(u, before *result.PlannedUnit, gone []*result.Resource, whole *fate) {
	blocks := map[string][]*result.Resource{}
	for _, r := range u.Resources {
		block := address.StripKeys(r.Address)
		// One instance gives the block's line; only a placeholder can be another instance.
		if len(blocks[block]) == 0 || r.Deferred {
			blocks[block] = append(blocks[block], r)
		}
	}
	moves := address.ParseMoves(u.Moves)
	actions := map[string]result.Action{}
	for _, old := range gone {
		f := whole
		if f == nil {
			f = new(fateIn(u, blocks, moves.Apply(old.Address)))
		}
		r := removed(old, *f)
		if f.uncertain && p.excuses() {
			r.Prior = priorOf(r, old)
		}
		u.Resources = append(u.Resources, r)
		if !f.uncertain {
			actions[old.Address] = f.action
		}
	}
	u.Count()
	slices.SortFunc(u.Deletions, func(a, b result.Deletion) int { return strings.Compare(a.Address, b.Address) })
	if before.Document != nil && (len(actions) > 0 || u.Document == nil) {
		u.Document = plandoc.WithRemovals(u.Document, before.Document, actions)
	}
}

func fateIn(u *result.PlannedUnit, blocks map[string][]*result.Resource, text string) fate {
	f := fate{action: result.Delete, at: u.At}
	block := address.StripKeys(text)
	if gone, err := address.Parse(block); err == nil {
		depth := 0
		for _, module := range u.Modules {
			if call, err := address.Parse(address.StripKeys(module.Address)); err == nil && len(call) > depth && call.Contains(gone) {
				f.at, depth = module.At, len(call)
			}
		}
	}
	for _, sibling := range blocks[block] {
		f.at = sibling.At
		f.uncertain = f.uncertain || mayCoincide(sibling.Address, text)
	}
	return f.claimedBy(u.Removals, text)
}

func removed(old *result.Resource, f fate) *result.Resource {
	r := old.AssumedDelete()
	r.Action, r.Deferred = f.action, false
	if f.at != nil {
		// The attribute that a finding names is not among what remains.
		r.At = f.at.Locate("")
	}
	if f.uncertain {
		r.Action, r.Deferred, r.After, r.AfterSensitive = result.NoOp, true, old.After, old.AfterSensitive
		r.Referrers, r.ReferrersUnknown = old.Referrers, old.ReferrersUnknown
		r.MayReplace = true
	}
	return r
}
