package result

// Plan is what planning one target gave. It holds real sensitive values.
type Plan struct {
	Target      string
	Deployments []*Deployment
	Diagnostics []Diagnostic
}

// Deployment is one deployment of a stack, or a plain root, or a saved plan.
type Deployment struct {
	// Context has no component.
	Context *Context
	Units   []*PlannedUnit
	// Providers are the provider instances to judge.
	Providers []*Provider
	// Modules are the components and embedded stacks. Calls inside a unit are in the unit.
	Modules []*Module
	// Removals are the stack's removed blocks.
	Removals []Removal
	// Schemas are the provider schemas that were at hand.
	Schemas []Schema
	// Variables holds what is known of the root variables' values. A saved plan has none.
	Variables Object
	// StateKey is a digest of what chooses the state: the backend, its configuration
	// and the workspace. It is equal in two checkouts only if they mean one state.
	StateKey string
	// Backend is nil for a deployment that has none.
	Backend *Backend
	// Stateless is set when the deployment was planned from nothing: a stack
	// without state, or a preview of a plain root.
	Stateless bool
	// Prior is the same deployment at the base commit, if that was planned and
	// nothing in it has changed.
	Prior *Deployment
	At    Locator
}

// Backend is a root's backend or cloud block, with its backend_config.
type Backend struct {
	Type   string `json:"type"`
	Config Object `json:"config"`
	// Unknown lists the paths into Config that are not known.
	Unknown   []Path `json:"unknown,omitempty"`
	Sensitive []Path `json:"-"`
}

// DataSource is an instance of a data block, with the arguments that it is given.
type DataSource struct {
	Address string `json:"address"`
	Type    string `json:"type"`
	Config  Object `json:"config"`
	// Unknown lists the paths into Config that are not known yet. It is never nil.
	Unknown   []Path `json:"unknown"`
	Sensitive []Path `json:"-"`
	// Values is what it gave, with nulls. It is nil unless Needs.Document is set.
	// ValuesUnknown lists the paths into it that are not known yet.
	Values        Object `json:"-"`
	ValuesUnknown []Path `json:"-"`
	// Tracer is nil unless the block is at hand.
	Tracer Tracer `json:"-"`
}

// DeploymentInput is the input of deployment policies.
type DeploymentInput struct {
	Resources []*Resource `json:"resources"`
	Providers []*Provider `json:"providers"`
	Changes   Changes     `json:"changes"`
	Context   *Context    `json:"context"`

	Backend     *Backend      `json:"backend,omitempty"`
	DataSources []*DataSource `json:"data_sources"`
}

// Input gathers the deployment as a subject.
func (d *Deployment) Input() DeploymentInput {
	in := DeploymentInput{Resources: []*Resource{}, Providers: append([]*Provider{}, d.Providers...), Context: d.Context}
	in.Backend, in.DataSources = d.Backend, []*DataSource{}
	for _, u := range d.Units {
		in.DataSources = append(in.DataSources, u.DataSources...)
		in.Resources = append(in.Resources, u.Resources...)
		in.Changes = in.Changes.Plus(u.Changes)
	}
	return in
}

// PlannedUnit is a unit with its subjects.
type PlannedUnit struct {
	Unit
	Resources []*Resource
	Modules   []*Module
	// DataSources is nil unless Needs.DataSources asked for them.
	DataSources []*DataSource
	// Drift holds, in an audit, the updates and deletes that were made outside Terraform.
	// Before is from the state, and After is what exists.
	Drift []*Resource
	// OutputValues holds each output's planned value, in a form that is only to be compared.
	OutputValues map[string]string
	// Moves are the unit's moved blocks, with addresses relative to the unit.
	Moves []Move
	// Removals are the removed blocks of the unit's modules, likewise.
	Removals []Removal
	// Document is the standard plan JSON of this unit alone, for whole-plan
	// policies. It is nil unless Needs.Document asked for it.
	Document []byte
	// Prior is the same unit at the base commit, if that was planned.
	Prior *PlannedUnit
	At    Locator
}

// Move is a moved block. From and To name resources or modules, with or without keys.
type Move struct {
	From, To string
}

// Removal is a removed block. From names a resource, module, component or embedded stack.
type Removal struct {
	From string
	// Forget is set for destroy = false.
	Forget bool
	At     Position
}

// Needs says which costly parts of the subjects the policies read.
type Needs struct {
	Referrers bool
	Document  bool
	// DataSources asks for the arguments of data sources.
	DataSources bool
	// Secrets asks for the credentials that are written in the code.
	Secrets bool
}

// Schema tells which names a provider knows, so that a misspelt one in a policy is caught.
type Schema interface {
	// ProviderType is the last part of the provider's source, such as "aws".
	ProviderType() string
	ResourceTypes() []string
	// ResourceShape returns nil for a type that the provider does not have.
	ResourceShape(resourceType string) Shape
	ConfigShape() Shape
}

// Shape maps the attributes and nested blocks of an object to their own shapes.
// A list or set has the shape of its elements. A nil Shape has no fixed names
// inside: it is a primitive, a map or a dynamic value.
type Shape map[string]Shape
