package result

// Status is how far a unit has come.
type Status string

// A unit moves from Pending through Planning to one of the other three.
const (
	Pending  Status = "pending"
	Planning Status = "planning"
	Planned  Status = "planned"
	Deferred Status = "deferred"
	Errored  Status = "errored"
)

// Unit is one component instance in one deployment, a plain root or a saved plan.
type Unit struct {
	Target     string  `json:"target"`
	Deployment string  `json:"deployment"`
	Component  string  `json:"component"`
	Status     Status  `json:"status"`
	Changes    Changes `json:"changes"`
	// Preview is set when the stand-in planned the unit.
	Preview bool `json:"preview,omitempty"`
	// Reason says what a deferred unit waits for, or why an errored one was not planned.
	Reason string `json:"reason,omitempty"`
	// DependsOn lists the components of the same deployment that this one follows.
	DependsOn []string `json:"depends_on,omitempty"`
	// Deletions lists the resources that are deleted or replaced.
	Deletions []Deletion `json:"deletions,omitempty"`
	// ResourceChanges lists, by address, the resources that are not a plain no-op. It is
	// nil for a unit that was not planned, and in a result from before it was added.
	ResourceChanges []ResourceChange `json:"resources,omitzero"`
	// Assumed lists the creates of a real plan from nothing that were taken to exist, since the base commit has them.
	Assumed []ResourceChange `json:"assumed,omitempty"`
	// Outputs lists, by name, the outputs that change.
	Outputs []OutputChange `json:"outputs,omitempty"`
}

// Deletion is a resource instance that a plan destroys.
type Deletion struct {
	Address string `json:"address"`
	Action  Action `json:"action"`
}

// Changes counts the eight kinds of change.
type Changes struct {
	Add              int `json:"add"`
	Change           int `json:"change"`
	Import           int `json:"import"`
	Remove           int `json:"remove"`
	Defer            int `json:"defer"`
	Move             int `json:"move"`
	Forget           int `json:"forget"`
	ActionInvocation int `json:"action_invocation"`
	Total            int `json:"total"`
}

// Plus returns the sum of both counts, with Total recomputed.
func (c Changes) Plus(o Changes) Changes {
	c.Add += o.Add
	c.Change += o.Change
	c.Import += o.Import
	c.Remove += o.Remove
	c.Defer += o.Defer
	c.Move += o.Move
	c.Forget += o.Forget
	c.ActionInvocation += o.ActionInvocation
	c.Total = c.Add + c.Change + c.Import + c.Remove + c.Defer + c.Move + c.Forget + c.ActionInvocation
	return c
}

// Changes counts one resource: a replace is an add and a remove, an import or
// move counts beside its action, and a deferred resource counts as that alone.
func (r *Resource) Changes() Changes {
	var c Changes
	if r.Deferred {
		return c.Plus(Changes{Defer: 1})
	}
	switch r.Action {
	case Create:
		c.Add = 1
	case Update:
		c.Change = 1
	case Replace:
		c.Add, c.Remove = 1, 1
	case Delete:
		c.Remove = 1
	case Forget:
		c.Forget = 1
	case NoOp:
	}
	if r.ForgetsPrior {
		c.Forget = 1
	}
	if r.Importing {
		c.Import = 1
	}
	if r.MovedFrom != "" {
		c.Move = 1
	}
	return c.Plus(Changes{})
}

// Count sets the unit's Changes and Deletions from its resources.
// Action invocations are not resources, so their count is kept.
func (u *PlannedUnit) Count() {
	u.Changes = Changes{}.Plus(Changes{ActionInvocation: u.Changes.ActionInvocation})
	u.Deletions = nil
	for _, r := range u.Resources {
		u.Changes = u.Changes.Plus(r.Changes())
		if r.Action == Delete || r.Action == Replace {
			u.Deletions = append(u.Deletions, Deletion{Address: r.Address, Action: r.Action})
		}
	}
}
