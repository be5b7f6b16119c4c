package work

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
)

func unknownDeployments(wanted []string, items []*Item) []result.Diagnostic {
	var known []string
	for _, item := range items {
		names := item.allDeployments()
		if names == nil && item.Kind == engine.Stack {
			return nil // It may be in this stack, whose own errors come first.
		}
		known = append(known, names...)
	}
	slices.Sort(known)
	choices := "There is no stack here, and no root with deployment blocks in the settings."
	if len(known) > 0 {
		choices = "Choose from: " + strings.Join(slices.Compact(known), ", ") + "."
	}
	var diags []result.Diagnostic
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			diags = append(diags, result.Errorf(nowhere, "Unknown deployment", "There is no deployment %q. %s", name, choices))
		}
	}
	return diags
}

// idleDeployments refuses a deployment block that its target cannot have. A block with
// a pattern may be meant for other targets, and a trusted one for the target as it was.
func (s *Selection) idleDeployments(r Request) (diags []result.Diagnostic) {
	if r.TrustDir != "" {
		return nil
	}
	byDir := map[string][]*Item{}
	for _, item := range s.Items {
		byDir[item.Dir] = append(byDir[item.Dir], item)
	}
	for _, block := range r.Settings.Targets {
		items := byDir[block.Pattern]
		if len(items) == 0 || slices.ContainsFunc(items, func(item *Item) bool { return item.Kind == engine.Root || item.Head == nil }) {
			continue
		}
		for _, d := range block.Deployments {
			if items[0].Kind != engine.Stack {
				diags = append(diags, result.Errorf(d.At, "Target has no deployments",
					"%s is one Terragrunt unit. Only a plain root or a stack takes deployment blocks.", block.Pattern))
			} else if names := items[0].allDeployments(); names != nil && !slices.Contains(names, d.Name) {
				diags = append(diags, result.Errorf(d.At, "Unknown deployment", "The stack %s has no deployment %q. %s", block.Pattern, d.Name, suggest.Hint(d.Name, names)))
			}
		}
	}
	return diags
}

// allDeployments lists a stack's deployments on both sides, or else the item's own.
func (item *Item) allDeployments() []string {
	switch {
	case item.Kind == engine.Stack:
	case item.Deployment != "":
		return []string{item.Deployment}
	default:
		return nil
	}
	var all []string
	for _, s := range []*Side{item.Head, item.Base} {
		if s == nil {
			continue
		}
		if s.Deployments == nil {
			if names, diags := engine.Deployments(s.Target); !result.HasErrors(diags) {
				s.Deployments = names
			}
		}
		all = append(all, s.Deployments...)
	}
	if cmp.Or(item.Head, item.Base).Deployments == nil {
		return nil
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// chooseDeployments reports whether anything is left to check.
func (item *Item) chooseDeployments(ctx context.Context, wanted []string) bool {
	if item.Deployments = item.allDeployments(); item.Deployments == nil {
		return item.Deployment == ""
	}
	item.Deployments = slices.DeleteFunc(item.Deployments, func(name string) bool {
		if name != item.Deployment && (item.Deployment != "" || slices.Contains(item.siblings, name)) {
			return true // Another item has it.
		}
		other := len(wanted) > 0 && !slices.Contains(wanted, name)
		if other {
			logSkipped(ctx, item.Dir, name, "--deployment names others")
		}
		return other
	})
	return len(item.Deployments) > 0
}

// Narrowed returns a side's target with the item's deployments, unless it has none of them.
func (item *Item) Narrowed(s *Side) (target engine.Target, ok bool) {
	if s == nil {
		return target, false
	}
	target = s.Target
	if item.Deployments == nil || s.Deployments == nil {
		return target, true
	}
	target.Deployments = slices.DeleteFunc(slices.Clone(item.Deployments), func(name string) bool { return !slices.Contains(s.Deployments, name) })
	return target, len(target.Deployments) > 0
}
