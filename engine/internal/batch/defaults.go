package batch

import (
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/result"
)

// noteMissingDefaults names each type that the stand-in planned without the provider's defaults,
// at its first resource, and marks the resources that have them.
func (j *Job) noteMissingDefaults(changes []*planjson.Change, arguments map[string]standin.Arguments) {
	noted := map[string]bool{}
	for _, c := range changes {
		r, reason := c.Subject, arguments[c.Address].NoDefaults
		if r == nil || !j.StandIn {
			continue
		}
		if r.DefaultsKnown = reason == ""; !r.DefaultsKnown && !noted[r.Type] {
			noted[r.Type] = true
			j.report(result.Notef(r.At.Locate(""), "No defaults for "+r.Type,
				"The provider gave none, because %s. Policies see the arguments that are left out as not set.", reason))
		}
	}
}
