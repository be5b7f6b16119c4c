// Package input describes and builds the input of native policies.
package input

import "slices"

// Field describes a part of an input. It serves both the JSON Schemas and the
// check that a policy reads only what exists.
type Field struct {
	Name string
	// Types are JSON Schema's names.
	Types    []string
	Doc      string
	Optional bool
	Enum     []string
	// Fields are all that an object has. An object without any may hold anything.
	Fields []Field
	Items  *Field
}

// Field returns nil if there is none of that name.
func (f *Field) Field(name string) *Field {
	if i := slices.IndexFunc(f.Fields, func(c Field) bool { return c.Name == name }); i >= 0 {
		return &f.Fields[i]
	}
	return nil
}

// Names lists an object's fields.
func (f *Field) Names() []string {
	var names []string
	for _, c := range f.Fields {
		names = append(names, c.Name)
	}
	return names
}

func text(name, doc string) Field   { return Field{Name: name, Types: []string{"string"}, Doc: doc} }
func flag(name, doc string) Field   { return Field{Name: name, Types: []string{"boolean"}, Doc: doc} }
func number(name, doc string) Field { return Field{Name: name, Types: []string{"integer"}, Doc: doc} }

func object(name, doc string, fields ...Field) Field {
	return Field{Name: name, Types: []string{"object"}, Doc: doc, Fields: fields}
}

func list(name, doc string, items Field) Field {
	return Field{Name: name, Types: []string{"array"}, Doc: doc, Items: &items}
}

func paths(name, doc string) Field {
	return list(name, doc, list("", "", Field{Types: []string{"string", "integer"}}))
}

func optional(f Field) Field {
	f.Optional = true
	return f
}

// Actions are the values of a resource's action.
var Actions = []string{"create", "update", "replace", "delete", "forget", "no-op"}

var (
	contextField = object("context", "Where the subject belongs.",
		text("target", "The stack, root module or saved plan."),
		text("deployment", "Empty for a plain root."),
		text("component", "The component instance. Empty for a plain root."),
		flag("destroy", "Whether the deployment is being destroyed."),
		optional(object("pull_request", "Present under the GitHub Action.",
			number("number", ""), text("title", ""), text("author", "The login of whoever opened it."),
			text("base", "The branch to merge into."), text("head", "The branch to merge."),
			list("labels", "", text("", "")), flag("draft", ""), flag("fork", "Whether it comes from another repository."))))

	providerField = object("provider", "A provider instance.",
		text("address", `Such as provider.aws.dr or provider.aws.zone["eu"].`),
		text("type", "Such as aws."),
		optional(text("alias", "The alias, or the block's second label in a stack.")),
		optional(text("key", "The for_each key.")),
		text("source", "In full, such as registry.terraform.io/hashicorp/aws."),
		optional(text("version", "The selected version.")),
		object("config", "The evaluated arguments. A nested block is a list of objects."),
		paths("unknown", "The paths into config that are set but not known yet."),
		paths("literal", "The paths into config that are written in the code as constants."),
		contextField)

	resourceField = object("resource", "A managed resource instance.",
		text("address", "The address within the unit."),
		text("type", "Such as aws_s3_bucket."),
		text("name", "The block's second label."),
		text("module", "The address of the module instance. Empty at the unit's root."),
		Field{Name: "index", Types: []string{"string", "integer"}, Doc: "The count index or for_each key.", Optional: true},
		Field{Name: "action", Types: []string{"string"}, Doc: "What the plan does to it.", Enum: Actions},
		optional(object("before", "The attributes before the change. Those that are not set are left out.")),
		optional(object("after", "The attributes after the change. Those that are not set are left out.")),
		paths("unknown", "The paths into after that are set but not known yet."),
		flag("deferred", "Whether its plan is provisional."),
		optional(providerField),
		list("referrers", "The resources in the unit whose configuration points at this instance.", object("", "",
			text("address", ""), text("type", ""), text("attribute", "The attribute that holds the reference."),
			optional(object("after", "The referrer's attributes after the change.")))),
		optional(object("lifecycle", "The lifecycle block, with its defaults. Unknown in a plan without its source.",
			flag("prevent_destroy", ""), flag("create_before_destroy", ""),
			list("ignore_changes", `Paths such as tags or a[0].b, or "all" alone.`, text("", "")))),
		optional(list("provisioners", "The provisioner blocks. Unknown in a plan without its source.", object("", "",
			text("type", "Such as local-exec."), Field{Name: "when", Types: []string{"string"}, Enum: []string{"create", "destroy"}}))),
		optional(list("secrets", "The credentials in after that are written in the code. Absent if there are none.", object("", "",
			text("attribute", "A path such as a[0].b."), text("kind", "What was recognised, such as password.")))),
		contextField)

	moduleField = object("module", "A module call, component or embedded stack.",
		text("address", "Such as component.net or module.vpc."),
		text("source", "As it is written."),
		optional(text("version", "The version constraint.")),
		text("caller", "The address of the module that calls it. Empty at the root."),
		flag("caller_remote", "Whether the call is inside a module that was downloaded."),
		contextField)

	deploymentField = object("deployment", "One deployment of a stack, or a plain root.",
		list("resources", "Every managed resource instance.", resourceField),
		list("providers", "Every provider instance.", providerField),
		object("changes", "A replace counts as an add and a remove.",
			number("add", ""), number("change", ""), number("import", ""), number("remove", ""), number("defer", ""),
			number("move", ""), number("forget", ""), number("action_invocation", ""), number("total", "The sum of the others.")),
		optional(object("backend", "The backend or cloud block. Absent if there is none.",
			text("type", "Such as s3."), object("config", "Its arguments, with those of backend_config."),
			optional(paths("unknown", "The paths into config that are not known.")))),
		list("data_sources", "Every instance of a data block.", object("", "",
			text("address", ""), text("type", ""), object("config", "The evaluated arguments."),
			paths("unknown", "The paths into config that are set but not known yet."))),
		contextField)
)

// Kinds has the input of each kind of policy as a field.
var Kinds = object("", "", resourceField, providerField, moduleField, deploymentField)

// Schema is a JSON Schema, in the draft that OPA reads.
type Schema struct {
	Draft       string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        any                `json:"type"`
	Enum        []string           `json:"enum,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Additional  *bool              `json:"additionalProperties,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
}

// Schema describes the field.
func (f *Field) Schema() *Schema {
	s := &Schema{Description: f.Doc, Type: f.Types, Enum: f.Enum}
	if len(f.Types) == 1 {
		s.Type = f.Types[0]
	}
	if f.Items != nil {
		s.Items = f.Items.Schema()
	}
	if f.Fields != nil {
		s.Properties, s.Additional = map[string]*Schema{}, new(false)
	}
	for _, c := range f.Fields {
		s.Properties[c.Name] = c.Schema()
		if !c.Optional {
			s.Required = append(s.Required, c.Name)
		}
	}
	return s
}
