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
	// NotComparedArguments names the attributes in NotCompared that are set. The others are left to the provider.
	NotComparedArguments []string `json:"not_compared_arguments,omitempty"`
	// Digests holds, by path, what is compared on its own: each attribute that an update
	// changes, and each element of a list or set that has a part in NotCompared.
	Digests map[string]string `json:"digests,omitempty"`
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

// Proposal is a resource's change as the plan has it, before anything is added from the code.
type Proposal struct {
	Action Action
	After  Object
	// Unknown lists all that the plan calls unknown, whoever is to set it. Resources may share one list.
	Unknown []Path
	// ReplacePaths force the replacement, and Reason is as in ResourceChange.
	ReplacePaths []Path
	Reason       string
	// Code is nil for a resource that the engine did not plan.
	Code Code
}

// Code answers what a plan's values do not show. In doubt, it answers false.
type Code interface {
	// Sets reports whether the author gave an attribute a value.
	Sets(name string) bool
	// IsList reports whether the array at a path has an order of its own, as no set does.
	IsList(Path) bool
}
