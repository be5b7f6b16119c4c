package stack

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

func (d *decoder) call(block *config.Block) *call {
	c := &call{
		Block: block, source: block.String("source"), version: block.String("version"),
		forEach: expression(block, "for_each"), inputs: expression(block, "inputs"), providers: map[string]hcl.Expression{},
	}
	d.checkSource(c)
	if expr := expression(block, "providers"); expr != nil {
		pairs, diags := hcl.ExprMap(expr)
		d.diags = d.diags.Extend(diags)
		for _, pair := range pairs {
			slot, ok := config.ParseProviderRef(pair.Key)
			if !ok || slot.Key != nil || c.providers[slot.Slot()] != nil {
				d.errorf(pair.Key.Range(), "Invalid provider slot", "Each key of providers is a name in the module, such as aws or aws.standby, given once.")
			}
			c.providers[slot.Slot()] = pair.Value
		}
	}
	if expr := expression(block, "depends_on"); expr != nil {
		items, diags := hcl.ExprList(expr)
		d.diags = d.diags.Extend(diags)
		for _, item := range items {
			d.dependency(c, item)
		}
	}
	return c
}

func (d *decoder) dependency(c *call, item hcl.Expression) {
	steps, ok := config.ParseSteps(item)
	if !ok || len(steps) < 2 || steps[0].Name != "component" && steps[0].Name != "stack" {
		d.errorf(item.Range(), "Invalid depends_on target", "depends_on takes components and embedded stacks, such as component.network.")
		return
	}
	if len(steps) > 2 || steps[1].Key != nil {
		d.diags = d.diags.Extend(hclfile.Warningf(item.Range(), "depends_on reaches into a block",
			"It waits for all of %s.%s. Name just that.", steps[0].Name, steps[1].Name))
	}
	c.dependsOn = append(c.dependsOn, hcl.Traversal{
		hcl.TraverseRoot{Name: steps[0].Name, SrcRange: item.Range()}, hcl.TraverseAttr{Name: steps[1].Name, SrcRange: item.Range()},
	})
}

func (d *decoder) checkSource(c *call) {
	at := c.Attribute("source").Range
	_, notRegistry := tfaddr.ParseModuleSource(c.source)
	registry := notRegistry == nil && !config.IsLocal(c.source)
	switch version := c.Attribute("version"); {
	case c.source == "":
		d.errorf(at, "Invalid source", "The source must be a constant string.")
	case registry && c.version == "":
		d.errorf(at, "Missing version", "A registry source needs a version argument with a constant constraint, such as \"~> 1.0\".")
	case !registry && version != nil:
		d.errorf(version.Range, "Version on a source that has none", "Only registry sources take a version. For git, add ?ref= to the source.")
	case registry || config.IsLocal(c.source):
	case !strings.ContainsAny(c.source, ":.") || strings.HasPrefix(c.source, "/"):
		d.errorf(at, "Invalid source",
			"A local source starts with ./ or ../, and a registry source has three parts. Stacks in HCP Terraform's private registry cannot be downloaded: use their git source.")
	case hasPassword(c.source):
		d.errorf(c.Range, "Credentials in a source", "Stacks refuse credentials in a source's URL. Remove them, and let git supply them.")
	}
}

func hasPassword(source string) bool {
	parsed, err := url.Parse(strings.TrimPrefix(source, "git::"))
	if err != nil {
		return false
	}
	_, set := parsed.User.Password()
	return set
}

func (d *decoder) removed(block *config.Block) *removed {
	r := &removed{call: d.call(block), destroy: true}
	for _, lifecycle := range block.Blocks("lifecycle") {
		r.destroy = d.flag(lifecycle, "destroy", true)
	}
	from := expression(block, "from")
	var ok bool
	if r.from, ok = config.ParseSteps(from); !ok || !namesInstance(r.from) {
		d.errorf(from.Range(), "Invalid from address", "It is a component or embedded stack, such as component.a, component.a[\"k\"] or stack.s.component.a.")
		return nil
	}
	switch {
	case r.ofStack() && len(r.providers) > 0:
		d.errorf(block.Attribute("providers").Range, "Providers for a removed stack", "An embedded stack declares its own providers. Remove this argument.")
	case !r.ofStack() && r.inputs != nil:
		d.errorf(r.inputs.Range(), "Inputs for a removed component", "A component is removed with the inputs that it last had. Remove this argument.")
	case r.forEach != nil && !slices.ContainsFunc(r.keys(), mentionsEach):
		d.errorf(from.Range(), "from does not use each", "With for_each, from must pick an instance, as in component.a[each.key].")
	}
	return r
}

// namesInstance reports whether steps are any number of stack.x, which may end in component.x.
func namesInstance(steps []config.Step) bool {
	for i := 0; i < len(steps); i += 2 {
		last := i == len(steps)-2
		if steps[i].Key != nil || steps[i].Name != "stack" && (!last || steps[i].Name != "component") {
			return false
		}
	}
	return len(steps)%2 == 0
}

func (r *removed) keys() []hcl.Expression {
	var keys []hcl.Expression
	for _, step := range r.from {
		keys = append(keys, step.Key)
	}
	return present(keys...)
}

func mentionsEach(expr hcl.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "each" })
}

// body lists the expressions that are evaluated for each instance.
func (c *call) body() []hcl.Expression {
	return present(append(sorted(c.providers), c.inputs)...)
}

func present(exprs ...hcl.Expression) []hcl.Expression {
	return slices.DeleteFunc(exprs, func(e hcl.Expression) bool { return e == nil })
}

func names[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// sorted lists a map's values by key, so that diagnostics and batches keep their order.
func sorted[V any](m map[string]V) []V {
	list := make([]V, 0, len(m))
	for _, name := range names(m) {
		list = append(list, m[name])
	}
	return list
}
