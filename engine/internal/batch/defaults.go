package batch

import (
	"slices"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// settleDefaults names each type that the stand-in planned without the provider's defaults,
// at its first resource, and marks the resources that have them.
func (j *Job) settleDefaults(changes []*planjson.Change, arguments map[string]standin.Arguments) {
	noted := map[string]bool{}
	for _, c := range changes {
		r, reason := c.Subject, arguments[c.Address].NoDefaults
		if r == nil || !j.StandIn {
			continue
		}
		inherit(r, arguments[c.Address])
		if r.DefaultsKnown = reason == ""; !r.DefaultsKnown && !noted[r.Type] {
			noted[r.Type] = true
			j.report(result.Notef(r.At.Locate(""), "No defaults for "+r.Type,
				"The provider gave none, because %s. Policies see the arguments that are left out as not set.", reason))
		}
	}
}

// inherited names, by provider, the setting that takes the place of a default of the same name. Defaults were asked for without it.
var inherited = map[string]string{"google": "deletion_policy", "google-beta": "deletion_policy"}

func inherit(r *result.Resource, arguments standin.Arguments) {
	if r.Provider == nil || r.Action != result.Create {
		return
	}
	name := inherited[r.Provider.Type]
	if name == "" || rawjson.Get(r.After, name) == nil || !arguments.Unset([]any{name}) {
		return
	}
	setting := rawjson.Get(r.Provider.Config, name)
	unknown := slices.ContainsFunc(r.Provider.Unknown, func(path result.Path) bool { return len(path) == 0 || path[0] == name })
	if unknown {
		r.Unknown = append(r.Unknown, result.Path{name})
	}
	if unknown || setting != nil {
		after := rawjson.Split(r.After)
		after[name] = setting
		r.After = after.Join()
	}
}
