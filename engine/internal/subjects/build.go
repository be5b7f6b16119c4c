// Package subjects turns a plan into what policies judge.
package subjects

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// Unit says what the caller knows about one unit of a plan. Only Context and
// Secrets are required.
type Unit struct {
	Context *result.Context
	// Prefix is the module call that holds the unit in a batch, such as "module.u0".
	// The unit's outputs are then the root's outputs named u0__<name>.
	Prefix string
	// Tree is the user's own configuration. It needs a plan from planjson.Parse.
	Tree *config.Tree
	// Saved is set when somebody else made the plan, perhaps from other files than Tree.
	Saved bool
	// Variables are the unit's inputs. A plain root's add to those in the plan.
	// A component's are all unknown when it is nil.
	Variables map[string]cty.Value
	// Inputs are the var files, flags and environment that gave a plain root its variables.
	Inputs []config.Input
	// Link joins a component to its stack.
	Link *eval.Link
	// Providers fills a component's slots, "aws" or "aws.alias". It is nil for a
	// plain root, whose own provider blocks are evaluated.
	Providers map[string]*result.Provider
	// Widened lists the blocks whose count or for_each is unknown, and which were
	// planned with one placeholder instance, such as module.m["a"].aws_vpc.b.
	// An address without keys means the block in every instance of its module.
	Widened []string
	// Added starts the name of all that a shadow copy added to the modules, and no other. It may be empty.
	Added string
	// Deferred defers every resource. Preview says that the stand-in planned them.
	Deferred, Preview bool
	// Audit says that the plan is one from planjson.Existing.
	Audit bool
	// Unset tells whether the configuration that a provider received for an
	// instance, named as in the plan, leaves a path null.
	Unset func(address string, path []any) (unset, seen bool)
	// Assumed leads to the values of an unchanged instance that a real plan might change. It may be nil.
	Assumed func(address string) [][]any
	// At is where to point when nothing nearer is written.
	At result.Locator
	// Versions and Schema give a provider's selected version and the schema of its block, by source.
	Versions map[string]string
	Schema   func(source string) *tfjson.SchemaBlock
	// ResourceType gives the type of a resource's values, or cty.NilType. It is nil where there are no schemas.
	ResourceType func(source, name string) cty.Type
	// BaseDir is where the relative paths of file functions start, and Repository what they cannot leave.
	BaseDir, Repository string
	// Workspace is empty when it is not known.
	Workspace string
	Needs     result.Needs
	Secrets   *result.Secrets
}

// instance is a resource subject with what it was made from.
type instance struct {
	*result.Resource
	change *planjson.Change
	// path is the address within the unit, with the keys that were planned.
	path  address.Address
	block *block
	// placeholder is the first step of path that is one, or -1.
	placeholder int
	// module is nil when the module's files are not at hand, or its block is stale.
	module *eval.Scope
}

// frame is where the instance's arguments are evaluated.
func (i *instance) frame() *eval.Frame {
	return i.module.Instance(i.block.declared.Address(), i.block.declared.Block, i.path.Last().Key)
}

type builder struct {
	Unit
	plan *planjson.Plan
	// call is the name of the batch's module call, and depth the steps that it takes up.
	call    string
	depth   int
	changes []*planjson.Change
	// root and summary are the unit's module in its files and in the plan. Either may be nil.
	root      *eval.Scope
	summary   *planjson.Module
	blocks    map[string]*block
	instances []*instance
	providers *providerSet
	deferral  *deferral
	summaries *summaryTracer
	// stale is set when the files pass values on differently than the plan says.
	stale bool
	// hiddenTags says of a provider whether it adds tags that its configuration does not show.
	hiddenTags map[*result.Provider]bool
}

// Build makes the subjects of one unit. For a plain root or a saved plan it
// returns the provider instances too.
func Build(plan *planjson.Plan, unit Unit) (*result.PlannedUnit, []*result.Provider) {
	b := newBuilder(plan, unit)
	planned := &result.PlannedUnit{At: b.At, Resources: make([]*result.Resource, 0, len(b.changes)), Unit: result.Unit{
		Target: b.Context.Target, Deployment: b.Context.Deployment, Component: b.Context.Component, Preview: b.Preview,
	}}
	for _, c := range b.changes {
		if i := b.locate(c); i.Resource != nil {
			b.instances, planned.Resources = append(b.instances, i), append(planned.Resources, i.Resource)
		}
	}
	for _, i := range b.instances {
		b.describe(i)
	}
	if b.Needs.Referrers {
		b.linkReferrers()
	}
	if b.Audit {
		planned.Drift = b.drift()
	} else {
		b.setPriors()
		planned.Outputs, planned.OutputValues = plan.Outputs(b.call)
	}
	if !b.Context.Destroy {
		planned.Modules = b.modules()
	}
	planned.Moves, planned.Removals = b.moves(), b.removals()
	planned.DataSources = b.dataSources()
	planned.Status, planned.Reason = b.status()
	planned.Changes.ActionInvocation = b.invocations()
	planned.Count()
	providers := b.providers.subjects()
	if b.Needs.Document {
		planned.Document = b.document()
	}
	return planned, providers
}

func newBuilder(plan *planjson.Plan, unit Unit) *builder {
	b := &builder{Unit: unit, plan: plan, blocks: map[string]*block{}, hiddenTags: map[*result.Provider]bool{}}
	if b.At == nil {
		b.At = result.Position{}
	}
	if prefix, _ := address.Parse(b.Prefix); len(prefix) > 0 {
		b.call, b.depth = prefix[0].Name, 1
	}
	if b.changes = plan.InModule(b.call); len(b.Widened) > 0 && b.Added != "" {
		b.changes = slices.DeleteFunc(slices.Clone(b.changes), func(c *planjson.Change) bool { return strings.HasPrefix(c.Path.Last().Name, b.Added) })
	}
	if plan.Config != nil {
		b.summary = &plan.Config.Root
	}
	if b.call != "" {
		b.summary = b.summaryOf(address.Address{{Name: b.call}})
	}
	b.deferral, b.summaries = newDeferral(b.Widened), newSummaryTracer(b)
	if b.Tree != nil {
		b.root = b.newScope()
		b.stale = b.Saved && b.summary != nil && staleWiring(b.Tree, b.summary)
	}
	b.providers = b.newProviderSet()
	return b
}

// locate finds what a change comes from. Only a managed resource becomes a
// subject, but any that is planned puts its provider to use.
func (b *builder) locate(c *planjson.Change) *instance {
	i := &instance{change: c, path: c.Path[b.depth:]}
	i.block = b.block(i.path)
	if i.block.declared != nil && !i.block.stale {
		i.module = b.root.Find(i.path.Parent())
	}
	provider := b.providers.of(i)
	if !c.Managed() {
		return i
	}
	if i.placeholder = b.deferral.covers(i.path); i.placeholder >= 0 {
		i.block.instances[i.path[:i.placeholder+1].String()]++
	}
	i.Resource = &result.Resource{
		Type: i.path.Last().Type, Name: i.path.Last().Name, Action: c.Action, Before: c.Before, After: c.After,
		Provider: provider, Referrers: []result.Referrer{}, Context: b.Context,
		BeforeSensitive: c.BeforeSensitive.Paths(), AfterSensitive: c.AfterSensitive.Paths(),
		Deposed: c.Deposed, Importing: c.Importing, ForgetsPrior: c.ForgetsPrior, MovedFrom: b.relative(c.Previous), At: i.block.at,
	}
	c.Subject, i.Tracer = i.Resource, b.tracer(i)
	i.Proposal = result.Proposal{
		Action: c.Action, After: c.After, Unknown: c.Unknown.Paths(), ReplacePaths: c.ReplacePaths, Reason: c.ActionReason, Code: code{b, i},
	}
	return i
}

func (b *builder) describe(i *instance) {
	if i.Provider == nil {
		i.Provider = b.providers.ofOrphan(i)
	}
	i.Unknown = b.unknownPaths(i)
	b.doubtSizes(i)
	b.rebuildTags(i)
	b.doubtAssumed(i)
	b.describeHandling(i)
	i.Deferred = b.Deferred || i.change.Deferred || i.block.waits || i.placeholder >= 0
	shown := b.widen(i)
	if i.Address = b.relative(i.change.Address); i.placeholder >= 0 {
		i.Address = shown.String()
	}
	i.Module, i.Index, i.IndexUnknown = shown.Parent().String(), index(shown.Last().Key), shown.Last().Key.IsUnknown()
}

// relative takes the batch's module call off an address.
func (b *builder) relative(text string) string {
	if n := len(b.Prefix); n > 0 && len(text) > n && text[:n] == b.Prefix && text[n] == '.' {
		return text[n+1:]
	}
	return text
}

func (b *builder) invocations() (count int) {
	for _, action := range b.plan.Invocations {
		if b.call == "" || len(action) > 0 && action[0] == (address.Step{Kind: address.Module, Name: b.call}) {
			count++
		}
	}
	return count
}
