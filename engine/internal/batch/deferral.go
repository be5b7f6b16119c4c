package batch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/state"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// within reports whether an address is a block's, or is inside one of the block's instances.
func within(text, block string) bool {
	rest, ok := strings.CutPrefix(text, block)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// isWidened reports whether an address without keys is a widened block, or is inside one.
func (j *Job) isWidened(static string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(j.widened)), func(block string) bool { return within(static, block) })
}

// findPlaceholders reads the markers among the job's changes. A plan that destroys has none.
func (j *Job) findPlaceholders(changes []*planjson.Change) {
	if j.placeholders = nil; j.Destroys() || len(j.widened) == 0 {
		j.placeholders = slices.Sorted(maps.Keys(j.widened))
		return
	}
	for _, c := range changes {
		if block, isMarker := shadow.Marks(c.Path.Last().Name); isMarker {
			j.placeholders = append(j.placeholders, address.Join(c.Path[1:].Parent().String(), block))
		}
	}
}

// withholds reports whether a resource in state is kept from Terraform, which
// would take all but the placeholder's key for deleted. In a destruction they are.
func (j *Job) withholds(r state.Resource) bool {
	return len(j.widened) > 0 && !j.Destroys() && !j.restored[r.Address().String()] && j.isWidened(r.Address().Static().String())
}

// restoreState stops withholding what turned out to be in no placeholder, and
// reports whether there was any, so that the job has to be planned again.
func (j *Job) restoreState() (changed bool) {
	for _, r := range j.State {
		if j.withholds(r) && !slices.ContainsFunc(j.placeholders, func(block string) bool { return within(r.Address().String(), block) }) {
			if j.restored == nil {
				j.restored = map[string]bool{}
			}
			j.restored[r.Address().String()], changed = true, true
		}
	}
	return changed
}

func (j *Job) warnOfUncheckedState() {
	for _, r := range j.State {
		if j.withholds(r) {
			j.report(result.Warningf(j.locate(r), "Objects in state were not checked",
				"Which instances of %s remain is not known until apply, so any that exist now may be changed or deleted then.", r.Address()))
		}
	}
}

// skipsImport reports whether an import's ID, or which instances its target has, is not known.
func (j *Job) skipsImport(block *config.Block) bool {
	return slices.Contains(j.unknownImports, block) || j.isWidened(shadow.ImportTarget(block))
}

// deferImports defers the resources that a skipped import may be for.
func (j *Job) deferImports() {
	for _, block := range j.skippedImports() {
		for _, r := range j.Planned.Resources {
			r.Deferred = r.Deferred || r.Action == result.Create && address.StripKeys(r.Address) == shadow.ImportTarget(block)
		}
	}
	j.Planned.Count()
}

func (j *Job) skippedImports() []*config.Block {
	if !j.configured() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(j.Module.Imports), func(block *config.Block) bool { return !j.skipsImport(block) })
}

// explainDeferral says what the job waits for. An unknown count has been explained already.
func (j *Job) explainDeferral() {
	switch skipped := j.skippedImports(); {
	case j.Waits != "":
		j.Planned.Status, j.Planned.Reason = result.Deferred, j.Waits
	case len(j.placeholders) == 0 && len(skipped) > 0:
		j.Planned.Status = result.Deferred
		j.Planned.Reason = fmt.Sprintf("what to import into %s is not known until apply", shadow.ImportTarget(skipped[0]))
	}
}

// Withheld reports whether any of the job's state was kept from Terraform.
func (j *Job) Withheld() bool { return slices.ContainsFunc(j.State, j.withholds) }
