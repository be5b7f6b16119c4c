package subjects

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// deferral knows the widened blocks, and what depends on them.
type deferral struct {
	// placeholders holds Unit.Widened, and widened the same without keys.
	placeholders, widened map[string]bool
	dependents            *eval.Dependents
}

func newDeferral(widened []string) *deferral {
	d := &deferral{placeholders: map[string]bool{}, widened: map[string]bool{}}
	d.dependents = eval.DependentsOf(d.widened)
	for _, text := range widened {
		d.placeholders[text], d.widened[address.StripKeys(text)] = true, true
	}
	return d
}

// isPlaceholder reports whether the last step of a planned address stands for unknown instances.
func (d *deferral) isPlaceholder(path address.Address) bool {
	block := path.Last()
	block.Key = address.Key{}
	return d.placeholders[append(path.Parent(), block).String()] || d.placeholders[path.Static().String()]
}

// covers returns the first step of a planned address that is a placeholder, or -1.
func (d *deferral) covers(path address.Address) int {
	for i := 0; i < len(path) && len(d.widened) > 0; i++ {
		if d.isPlaceholder(path[:i+1]) {
			return i
		}
	}
	return -1
}

// widen returns the address to show, which has [*] for a placeholder's key and
// for those inside it. Known keys stay where they tell several instances apart.
func (b *builder) widen(i *instance) address.Address {
	if i.placeholder < 0 {
		return i.path
	}
	if i.change.Leaves() {
		// The placeholder displaced an object in the state, which may well stay.
		if !b.Context.Destroy && i.block.declared != nil && i.Deposed == "" {
			i.Action, i.MayReplace, i.After, i.AfterSensitive = result.Update, true, i.Before, i.BeforeSensitive
		}
		return i.path
	}
	shown := slices.Clone(i.path)
	for step := i.placeholder; step < len(shown); step++ {
		if shown[step].Key.IsNone() || i.block.instances[i.path[:i.placeholder+1].String()] == 1 || b.deferral.isPlaceholder(i.path[:step+1]) {
			shown[step].Key = address.UnknownKey()
		}
	}
	return shown
}

func (b *builder) status() (status result.Status, reason string) {
	first := slices.IndexFunc(b.instances, func(i *instance) bool { return i.change.Deferred })
	switch {
	case b.plan.Errored && b.call == "":
		return result.Errored, ""
	case b.Deferred:
		return result.Deferred, ""
	case len(b.Widened) > 0:
		return result.Deferred, "the count or for_each of " + strings.Join(slices.Sorted(maps.Keys(b.deferral.widened)), ", ") + " is not known until apply"
	case first >= 0:
		i := b.instances[first]
		return result.Deferred, fmt.Sprintf("Terraform deferred %s (%s)", i.Address, cmp.Or(i.change.Reason, "no reason given"))
	default:
		return result.Planned, ""
	}
}
