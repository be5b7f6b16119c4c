package result

import "encoding/json"

// ResourceChange is what a plan does to one resource instance.
type ResourceChange struct {
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
	Action  Action `json:"action"`
	// Changed names the top-level attributes that an update or a replacement changes.
	Changed []string `json:"changed,omitempty"`
	// ReplaceBecause lists the paths that force a replacement, as "a[0].b".
	ReplaceBecause []string `json:"replace_because,omitempty"`
	// Reason is Terraform's word for why it replaces or deletes, such as "replace_because_tainted".
	Reason    string `json:"reason,omitempty"`
	MovedFrom string `json:"moved_from,omitempty"`
	Importing bool   `json:"importing,omitempty"`
	Deferred  bool   `json:"deferred,omitempty"`
	// Digest covers the known values, apart from the paths in NotCompared, which were unknown or secret.
	Digest      string   `json:"digest,omitempty"`
	NotCompared []string `json:"not_compared,omitempty"`
	// Values is set only when values are to be shown.
	Values []ValueChange `json:"values,omitempty"`
}

// ValueChange is one value, before and after. One that is not set is left out.
type ValueChange struct {
	Path   string          `json:"path"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

// What a ValueChange holds in place of a value that cannot be shown.
const (
	ShownSecret  = `"(sensitive)"`
	ShownUnknown = `"(known after apply)"`
)

// OutputChange is an output that is created, updated or deleted.
type OutputChange struct {
	Name   string `json:"name"`
	Action Action `json:"action"`
}
