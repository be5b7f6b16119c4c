package subjects

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// deferral finds what depends on a widened block. As in Terraform, a dependency
// is between whole blocks.
type deferral struct {
	// placeholders holds Unit.Widened, and widened the same without keys.
	placeholders, widened map[string]bool
	// waiting holds the answers so far, by static address.
	waiting map[string]bool
}

func newDeferral(widened []string) *deferral {
	d := &deferral{placeholders: map[string]bool{}, widened: map[string]bool{}, waiting: map[string]bool{}}
	for _, text := range widened {
		d.placeholders[text], d.widened[address.StripKeys(text)] = true, true
	}
	return d
}

// isPlaceholder reports whether the last step of a planned address stands for unknown instances.
func (d *deferral) isPlaceholder(path address.Address) bool {
	block := path.Last()
	block.Key = address.Key{}
	return d.placeholders[append(path.Parent(), block).String()] || d.placeholders[path.Static().String()]
}

// covers returns the first step of a planned address that is a placeholder, or -1.
func (d *deferral) covers(path address.Address) int {
	for i := 0; i < len(path) && len(d.widened) > 0; i++ {
		if d.isPlaceholder(path[:i+1]) {
			return i
		}
	}
	return -1
}

// inWidened reports whether a module is, or is inside, a widened call.
func (d *deferral) inWidened(tree *config.Tree) bool {
	return tree.Parent != nil && (d.widened[strings.TrimSuffix(tree.Prefix(), ".")] || d.inWidened(tree.Parent))
}

// waits reports whether something in a module, named as a reference names it,
// is widened or depends on what is. "output.x" is an output, and "" the module's own call.
func (d *deferral) waits(tree *config.Tree, thing string) bool {
	if len(d.widened) == 0 {
		return false
	}
	name := tree.Prefix() + thing
	if _, asked := d.waiting[name]; !asked {
		d.waiting[name] = false // which ends a cycle
		d.waiting[name] = d.widened[name] || d.workOut(tree, thing) ||
			d.inWidened(tree) && (tree.Resources[thing] != nil || strings.HasPrefix(thing, "output."))
	}
	return d.waiting[name]
}

// workOut reports whether something depends on what waits.
func (d *deferral) workOut(tree *config.Tree, thing string) bool {
	switch kind, name, _ := strings.Cut(thing, "."); {
	case thing == "":
		return tree.Parent != nil && (d.waits(tree.Parent, "") ||
			d.arguments(tree.Parent, tree.Call.Block, "count", "for_each", "depends_on"))
	case kind == "var":
		return tree.Parent != nil && d.arguments(tree.Parent, tree.Call.Block, name)
	case kind == "local" && tree.Locals[name] != nil:
		return d.refers(tree, tree.Locals[name].Expr)
	case kind == "output" && tree.Outputs[name] != nil:
		return d.waits(tree, "") || d.refers(tree, tree.Outputs[name].Expressions()...)
	case kind == "module" && tree.Children[name] != nil:
		return d.anythingIn(tree.Children[name])
	case tree.Resources[thing] != nil:
		return d.waits(tree, "") || d.refers(tree, tree.Resources[thing].Expressions()...)
	default:
		return false
	}
}

func (d *deferral) anythingIn(tree *config.Tree) bool {
	waits := d.inWidened(tree) || d.waits(tree, "")
	for name := range tree.Resources {
		waits = waits || d.waits(tree, name)
	}
	for name := range tree.Outputs {
		waits = waits || d.waits(tree, "output."+name)
	}
	for name := range tree.Calls {
		waits = waits || d.waits(tree, "module."+name)
	}
	return waits
}

func (d *deferral) arguments(tree *config.Tree, written *config.Block, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		attr := written.Attribute(name)
		return attr != nil && d.refers(tree, attr.Expr)
	})
}

func (d *deferral) refers(tree *config.Tree, exprs ...hcl.Expression) bool {
	for _, expr := range exprs {
		for _, traversal := range references(expr) {
			names := eval.Names(traversal)
			thing, rest := eval.Reference(names)
			within := tree
			if thing != "" && names[0] == "module" && tree.Children[names[1]] != nil {
				if output := eval.OutputName(tree.Calls[names[1]], rest); output != "" {
					within, thing = tree.Children[names[1]], "output."+output
				}
			}
			if thing != "" && d.waits(within, thing) {
				return true
			}
		}
	}
	return false
}

// references also reads depends_on in JSON syntax, whose strings are bare references.
func references(expr hcl.Expression) []hcl.Traversal {
	found := expr.Variables()
	items, _ := hcl.ExprList(expr)
	for _, item := range items {
		if traversal, diags := hcl.AbsTraversalForExpr(item); !diags.HasErrors() {
			found = append(found, traversal)
		}
	}
	return found
}

// widen returns the address to show, which has [*] for a placeholder's key and
// for those inside it. Known keys stay where they tell several instances apart.
func (b *builder) widen(i *instance) address.Address {
	if i.placeholder < 0 {
		return i.path
	}
	if i.change.Leaves() {
		// The placeholder displaced an object in the state, which may well stay.
		if !b.Context.Destroy && i.block.declared != nil && i.Deposed == "" {
			i.Action, i.MayReplace, i.After, i.AfterSensitive = result.Update, true, i.Before, i.BeforeSensitive
		}
		return i.path
	}
	shown := slices.Clone(i.path)
	for step := i.placeholder; step < len(shown); step++ {
		if shown[step].Key.IsNone() || i.block.instances[i.path[:i.placeholder+1].String()] == 1 || b.deferral.isPlaceholder(i.path[:step+1]) {
			shown[step].Key = address.UnknownKey()
		}
	}
	return shown
}

func (b *builder) status() (status result.Status, reason string) {
	first := slices.IndexFunc(b.instances, func(i *instance) bool { return i.change.Deferred })
	switch {
	case b.plan.Errored && b.call == "":
		return result.Errored, ""
	case b.Deferred:
		return result.Deferred, ""
	case len(b.Widened) > 0:
		return result.Deferred, "the count or for_each of " + strings.Join(slices.Sorted(maps.Keys(b.deferral.widened)), ", ") + " is not known until apply"
	case first >= 0:
		i := b.instances[first]
		return result.Deferred, fmt.Sprintf("Terraform deferred %s (%s)", i.Address, cmp.Or(i.change.Reason, "no reason given"))
	default:
		return result.Planned, ""
	}
}
