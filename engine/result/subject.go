package result

import "encoding/json"

// Action is what a plan does to a resource instance.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Forget  Action = "forget"
	NoOp    Action = "no-op"
)

// Object is a JSON object as policies see it: compact, with sorted keys, and
// without attributes that are null, not set or unknown. An unknown list element
// is null. Bytes keep 50,000 resources small, and equal objects are equal bytes.
type Object = json.RawMessage

// Path leads into an Object. Each step is a string key or an int index.
// The empty path is the whole object.
type Path []any

// Context says where a subject belongs.
type Context struct {
	Target      string       `json:"target"`
	Deployment  string       `json:"deployment"`
	Component   string       `json:"component"`
	Destroy     bool         `json:"destroy"`
	PullRequest *PullRequest `json:"pull_request,omitempty"`
}

// PullRequest is what policies learn about the pull request under the Action.
type PullRequest struct {
	Number int      `json:"number"`
	Title  string   `json:"title"`
	Author string   `json:"author"`
	Base   string   `json:"base"`
	Head   string   `json:"head"`
	Labels []string `json:"labels"`
	Draft  bool     `json:"draft"`
	Fork   bool     `json:"fork"`
}

// Resource is a managed resource instance. Its JSON form is the input of
// resource policies, so Unknown and Referrers are never nil.
type Resource struct {
	// Address is relative to the unit.
	Address string `json:"address"`
	Type    string `json:"type"`
	Name    string `json:"name"`
	// Module is the address of the module instance; empty at the unit's root.
	Module string `json:"module"`
	// Index is the instance key as JSON: a number or a string.
	Index  json.RawMessage `json:"index,omitempty"`
	Action Action          `json:"action"`
	Before Object          `json:"before,omitempty"`
	After  Object          `json:"after,omitempty"`
	// Unknown lists the paths into After that are set but not known yet. For a
	// delete that was assumed from the configuration, they lead into Before.
	Unknown  []Path `json:"unknown"`
	Deferred bool   `json:"deferred"`
	// Provider is nil for the built-in provider.
	Provider  *Provider  `json:"provider,omitempty"`
	Referrers []Referrer `json:"referrers"`
	Context   *Context   `json:"context"`
	// Lifecycle and Provisioners are nil when the resource's block is not at hand.
	Lifecycle    *Lifecycle    `json:"lifecycle,omitempty"`
	Provisioners []Provisioner `json:"provisioners,omitzero"`
	// Secrets lists the credentials in After that are written in the code.
	Secrets []WrittenSecret `json:"secrets,omitempty"`

	// BeforeUnknown lists the paths into Before that are not known, which
	// happens when Before comes from a configuration instead of a state.
	BeforeUnknown []Path `json:"-"`
	// MayShrink lists the paths into After of the sets that have a member with an
	// unknown part. That may turn out equal to another, so their size is unknown.
	// Like Unknown, they lead into Before for a delete that was assumed.
	MayShrink []Path `json:"-"`
	// MayGrow lists the paths into After of the sets that have a member which stands
	// for any number of them, or for none. That member is in Unknown, and the set in MayShrink.
	MayGrow []Path `json:"-"`
	// IndexUnknown is set for the placeholder of an unknown expansion.
	IndexUnknown bool `json:"-"`
	// ReferrersUnknown is set when there may be more referrers than are listed.
	ReferrersUnknown bool `json:"-"`
	// BeforeSensitive and AfterSensitive list the paths that are marked sensitive.
	BeforeSensitive []Path `json:"-"`
	AfterSensitive  []Path `json:"-"`

	Deposed   string `json:"-"`
	Importing bool   `json:"-"`
	MovedFrom string `json:"-"`
	// Proposal is what a unit's list of changes is made from.
	Proposal Proposal `json:"-"`
	// DefaultsKnown is set for a previewed resource that has its provider's defaults.
	DefaultsKnown bool `json:"-"`
	// ForgetsPrior is set for a create whose old object is forgotten.
	ForgetsPrior bool `json:"-"`
	// MayReplace is set for a change that could be an update or a replacement.
	// A delete rule that would deny the replacement has the outcome unknown.
	MayReplace bool `json:"-"`
	// Prior is the subject as it was before this change, if the change leaves it
	// alone. A denial that Prior gets too is existing. It is the resource itself
	// when nothing in its input differs, and nil when every finding is new.
	Prior *Resource `json:"-"`
	// Former is an updated resource as it was, amid the surroundings that it had: its After holds the old values.
	// A path that is unknown in both has one value. It is nil where that cannot be shown.
	Former *Resource `json:"-"`
	// ReadBack lists the attributes of an updated resource that the code leaves out, and that only state has.
	ReadBack []string `json:"-"`
	// At is never nil.
	At Locator `json:"-"`
	// Tracer is set for every resource that the engine plans.
	Tracer Tracer `json:"-"`
}

// Lifecycle is a resource's lifecycle block, with its defaults.
type Lifecycle struct {
	PreventDestroy      bool `json:"prevent_destroy"`
	CreateBeforeDestroy bool `json:"create_before_destroy"`
	// IgnoreChanges holds paths as "a[0].b", or "all" alone. It is never nil.
	IgnoreChanges []string `json:"ignore_changes"`
}

// Provisioner is a provisioner block. When is "create" or "destroy".
type Provisioner struct {
	Type string `json:"type"`
	When string `json:"when"`
}

// WrittenSecret is where a resource gets a credential from the code. It never holds the value.
type WrittenSecret struct {
	// Attribute is a path as "a[0].b".
	Attribute string `json:"attribute"`
	// Kind says what was recognised, such as "password" or "AWS access key".
	Kind string `json:"kind"`
}

// Referrer is a resource whose configuration points at another.
type Referrer struct {
	Address   string `json:"address"`
	Type      string `json:"type"`
	Attribute string `json:"attribute"`
	After     Object `json:"after,omitempty"`
	// Of is the referring resource, whose Unknown and AfterSensitive apply to After.
	Of *Resource `json:"-"`
}

// Provider is a provider instance. Its JSON form is the input of provider policies.
type Provider struct {
	Address string `json:"address"`
	Type    string `json:"type"`
	Alias   string `json:"alias,omitempty"`
	Key     string `json:"key,omitempty"`
	Source  string `json:"source"`
	Version string `json:"version,omitempty"`
	Config  Object `json:"config"`
	// Unknown lists the paths into Config that are not known yet. It is never nil.
	Unknown []Path `json:"unknown"`
	// Literal lists the paths into Config whose values are written in the code
	// as constants. It is never nil.
	Literal []Path   `json:"literal"`
	Context *Context `json:"context"`

	// KeyUnknown is set for the placeholder of an unknown for_each.
	KeyUnknown bool `json:"-"`
	// VersionUnknown is set when the selected version cannot be told, as in a saved plan.
	VersionUnknown bool `json:"-"`
	// Sensitive lists the paths into Config that are sensitive or ephemeral.
	Sensitive []Path `json:"-"`
	// Prior is as in Resource.
	Prior *Provider `json:"-"`
	At    Locator   `json:"-"`
	// Tracer is nil unless the provider's block is at hand.
	Tracer Tracer `json:"-"`
}

// Module is a module call, component or embedded stack. Its JSON form is the
// input of module policies.
type Module struct {
	Address string   `json:"address"`
	Source  string   `json:"source"`
	Version string   `json:"version,omitempty"`
	Context *Context `json:"context"`
	// Caller is the address of the module that calls it; empty at the root.
	Caller string `json:"caller"`
	// CallerRemote is set inside a module that was downloaded.
	CallerRemote bool `json:"caller_remote"`

	// Prior is as in Resource.
	Prior *Module `json:"-"`
	At    Locator `json:"-"`
}
