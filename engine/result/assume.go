package result

import "github.com/stackgate/stackgate/internal/plandoc"

// AssumedDelete returns the deletion of a resource that was planned from
// nothing, on the assumption that what its configuration describes exists.
func (r *Resource) AssumedDelete() *Resource {
	gone := *r
	if r.Action == Delete || r.Action == Forget {
		return &gone
	}
	gone.Action = Delete
	gone.Before, gone.BeforeUnknown, gone.BeforeSensitive = r.After, r.Unknown, r.AfterSensitive
	gone.After, gone.AfterSensitive = nil, nil
	gone.Referrers, gone.ReferrersUnknown = []Referrer{}, false
	gone.Importing, gone.MovedFrom, gone.ForgetsPrior, gone.MayReplace, gone.Prior = false, "", false, false, nil
	gone.Former, gone.ReadBack = nil, nil
	return &gone
}

// AssumeDeleted turns a unit that was planned from nothing into its destruction.
func (u *PlannedUnit) AssumeDeleted() {
	for i, r := range u.Resources {
		u.Resources[i] = r.AssumedDelete()
	}
	u.Modules, u.Changes = nil, Changes{}
	for i := range u.Outputs {
		u.Outputs[i].Action = Delete
	}
	u.Count()
	if u.Document != nil {
		u.Document = plandoc.Destruction(u.Document)
	}
}
