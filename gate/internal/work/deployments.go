package work

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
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
	choices := "Only stacks have deployments, and there is none here."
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

// allDeployments lists the deployments of both sides.
func (item *Item) allDeployments() []string {
	if item.Kind != engine.Stack {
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
	if item.Deployments = item.allDeployments(); item.Deployments == nil || len(wanted) == 0 {
		return true
	}
	item.Deployments = slices.DeleteFunc(item.Deployments, func(name string) bool {
		other := !slices.Contains(wanted, name)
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
