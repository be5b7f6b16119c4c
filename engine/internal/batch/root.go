package batch

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/shadow"
	"github.com/stackgate/stackgate/engine/internal/stack"
	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// rootModule is the generated module that calls the units.
type rootModule struct {
	*Planner
	standIn bool
	// pending is set once a call depends on terraform_data.pending.
	pending bool
	body    bytes.Buffer
	// spans say whom each stretch of body is about, in order.
	spans []span
	// names gives the local name of each provider source.
	names          map[string]string
	configurations map[string]*configuration
	// variables declares the secrets, which env and overflow give.
	variables, overflow bytes.Buffer
	secrets             map[string]string
	env                 []string
	envSize             int
}

// span ends at an offset of the root's file, and starts where the last one ended.
type span struct {
	end int
	job *Job
	at  result.Position
	// imported is set for an import block.
	imported *config.Block
	// configuration and argument are set, in place of job, for a provider block.
	configuration *configuration
	argument      string
}

// configuration is one provider block, which may serve equal instances of many units.
type configuration struct {
	stack.Assignment
	alias string
	users map[*Job]*stack.ProviderInstance
}

func newRootModule(p *Planner, standIn bool) *rootModule {
	return &rootModule{Planner: p, standIn: standIn, names: map[string]string{}, configurations: map[string]*configuration{}, secrets: map[string]string{}}
}

func (r *rootModule) printf(about span, format string, args ...any) {
	fmt.Fprintf(&r.body, format+"\n", args...)
	about.end = r.body.Len()
	r.spans = append(r.spans, about)
}

func (r *rootModule) call(i int, job *Job, copied *shadow.Copy) {
	name, about := callName(i), span{job: job, at: job.At.Locate("")}
	for _, source := range copied.Sources {
		r.name(source)
	}
	var passed []string
	for _, assigned := range slices.Concat(job.Providers, r.forFunctions(job)) {
		if c := r.configure(job, assigned); !r.standIn {
			passed = append(passed, fmt.Sprintf("%s = %s.%s", assigned.Slot, r.names[c.Source], c.alias))
		}
	}
	r.printf(about, "module %q {\nsource = %q", name, copied.Modules[0].Source)
	if (r.standIn || job.Waits != "") && readsAnything(job.Module) {
		r.pending = true
		// Terraform puts off a data source that depends on a pending change, and so leaves it unknown.
		r.printf(about, "depends_on = [terraform_data.pending]")
	}
	if len(passed) > 0 {
		r.printf(about, "providers = { %s }", strings.Join(passed, ", "))
	}
	for _, input := range slices.Sorted(maps.Keys(job.Inputs)) {
		at := job.At.Locate("inputs." + input)
		if job.OwnProviders {
			at = job.Module.Variables[input].Locate("")
		}
		r.printf(span{job: job, at: at}, "%s = %s", input, values.Expression(job.Inputs[input], r.hide))
	}
	r.printf(about, "}")
	r.outputs(name, job)
	for _, lifted := range copied.Imports {
		r.printf(span{job: job, at: job.Module.Locator(lifted.Block, job.At).Locate(""), imported: lifted.Block}, "%s", lifted.Text("module."+name))
	}
}

// readsAnything reports whether a tree has a block that is read or opened while planning.
// Terraform's graph costs less if the others depend on nothing.
func readsAnything(tree *config.Tree) bool {
	for module := range tree.All() {
		for _, resource := range module.Resources {
			if resource.Mode != config.Managed {
				return true
			}
		}
	}
	return false
}

// forFunctions picks the surplus providers whose functions a module calls.
// OpenTofu configures those, and would otherwise do it with an empty block.
func (r *rootModule) forFunctions(job *Job) []stack.Assignment {
	if r.standIn || !r.Runner.Binary.OpenTofu {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(job.Surplus), func(a stack.Assignment) bool {
		return a.Alias != "" || !a.CanStart() || job.Module.ProviderSource(a.Name) != a.Source || job.Module.Required[a.Name] == nil ||
			!slices.ContainsFunc(config.ProviderFunctions(job.Module.Files), func(f string) bool { return strings.HasPrefix(f, "provider::"+a.Name+"::") })
	})
}

// outputs repeats a unit's outputs in the root, where Terraform insists that
// sensitive ones are declared so, and hands them to the sink, which keeps their types.
func (r *rootModule) outputs(name string, job *Job) {
	var entries []string
	for _, output := range slices.Sorted(maps.Keys(job.Module.Outputs)) {
		block := job.Module.Outputs[output]
		r.printf(span{job: job, at: job.Module.Locator(block, job.At).Locate("")},
			"output \"%[1]s__%[2]s\" {\nvalue = module.%[1]s.%[2]s\nsensitive = %[3]t\n}", name, output, block.Bool("sensitive", false))
		entries = append(entries, fmt.Sprintf("%q = module.%s.%s", output, name, output))
	}
	if len(entries) > 0 && !job.OwnProviders {
		r.printf(span{job: job, at: job.At.Locate("")}, "resource %q %q {\nprovider = stackgate\nkey = %[2]q\nvalue = { %s }\n}",
			standin.SinkType, name, strings.Join(entries, ", "))
	}
}

// removal needs no call: Terraform deletes what only the state has, unless told to forget it.
func (r *rootModule) removal(i int, job *Job) {
	if job.Fate == stack.Forget {
		r.printf(span{job: job, at: job.At.Locate("")}, "removed {\nfrom = module.%s\nlifecycle {\ndestroy = false\n}\n}", callName(i))
	}
}

// configure returns the provider block for an instance, writing it if it is new.
func (r *rootModule) configure(job *Job, assigned stack.Assignment) *configuration {
	key := assigned.Source
	if !r.standIn {
		key = configurationKey(assigned)
	}
	c := r.configurations[key]
	if c == nil {
		c = &configuration{Assignment: assigned, users: map[*Job]*stack.ProviderInstance{}}
		r.configurations[key] = c
		r.printf(span{configuration: c}, "provider %q {", r.name(assigned.Source))
		if r.standIn {
			r.printf(span{configuration: c}, "%s}", requiredParts(r.configSchema(assigned.Source)))
		} else {
			c.alias = fmt.Sprintf("stackgate%d", len(r.configurations))
			r.printf(span{configuration: c}, "alias = %q", c.alias)
			r.providerBody(c, assigned.Config, "")
		}
	}
	c.users[job] = assigned.ProviderInstance
	return c
}

func (r *rootModule) name(source string) string {
	if r.names[source] == "" {
		name := config.ProviderType(source)
		if name == "stackgate" || slices.Contains(slices.Collect(maps.Values(r.names)), name) {
			name = fmt.Sprintf("%s-%d", name, len(r.names))
		}
		r.names[source] = name
	}
	return r.names[source]
}

func (r *rootModule) providerBody(c *configuration, body *values.Body, path string) {
	// A provider's secrets need not be stored in the plan.
	hide := func(secret cty.Value) string { return r.hide(secret.Mark(funcs.Ephemeral)) }
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if v := body.Attributes[name]; !v.IsNull() {
			r.printf(span{configuration: c, argument: path + name}, "%s = %s", name, values.Expression(v, hide))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(body.Blocks)) {
		for i, block := range body.Blocks[name] {
			inner := fmt.Sprintf("%s%s[%d].", path, name, i)
			r.printf(span{configuration: c, argument: inner}, "%s {", name)
			r.providerBody(c, block, inner)
		}
	}
	r.printf(span{configuration: c, argument: path}, "}")
}

// requiredParts is the least that Terraform accepts as a provider's
// configuration. The stand-in has no use for the real one.
func requiredParts(schema *tfjson.SchemaBlock) string {
	if schema == nil {
		return ""
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
		if schema.Attributes[name].Required {
			fmt.Fprintf(&out, "%s = %s\n", name, values.UnknownExpression)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.NestedBlocks)) {
		for range schema.NestedBlocks[name].MinItems {
			fmt.Fprintf(&out, "%s {\n%s}\n", name, requiredParts(schema.NestedBlocks[name].Block))
		}
	}
	return out.String()
}

// Windows limits one entry of the environment, and the others limit the whole.
const (
	maxEntry       = 32_000
	maxEnvironment = 512 << 10
)

// hide passes a secret through the environment if it fits, and returns the variable that holds it.
func (r *rootModule) hide(secret cty.Value) string {
	declaration := fmt.Sprintf("type = any\nsensitive = %t\n", secret.HasMarkDeep(funcs.Sensitive))
	if binary := r.Runner.Binary; secret.HasMarkDeep(funcs.Ephemeral) && (!binary.OpenTofu || binary.AtLeast("1.11")) {
		declaration += "ephemeral = true\n"
	}
	text := values.Literal(secret)
	name := r.secrets[declaration+text]
	if name == "" {
		name = fmt.Sprintf("stackgate_secret_%d", len(r.secrets))
		r.secrets[declaration+text] = name
		if entry := "TF_VAR_" + name + "=" + text; len(entry) <= maxEntry && r.envSize+len(entry) <= maxEnvironment {
			r.env, r.envSize = append(r.env, entry), r.envSize+len(entry)
		} else {
			fmt.Fprintf(&r.overflow, "%s = %s\n", name, text)
		}
		fmt.Fprintf(&r.variables, "variable %q {\n%s}\n", name, declaration)
	}
	return "var." + name
}

func (r *rootModule) realInstances() int {
	count := 0
	for _, c := range r.configurations {
		if !r.standIn && c.Source != config.BuiltinProvider {
			count++
		}
	}
	return count
}

func (r *rootModule) bytes() []byte {
	out := bytes.NewBuffer(slices.Concat(r.body.Bytes(), r.variables.Bytes()))
	fmt.Fprintf(out, "terraform {\nrequired_providers {\nstackgate = { source = %q }\n", standin.SinkSource)
	for _, source := range slices.Sorted(maps.Keys(r.names)) {
		fmt.Fprintf(out, "%s = { source = %s }\n", r.names[source], values.Quote(r.writeSource(source)))
	}
	out.WriteString("}\n}\n")
	if r.pending {
		out.WriteString("resource \"terraform_data\" \"pending\" {}\n")
	}
	return out.Bytes()
}
