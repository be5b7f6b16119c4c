package work

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
)

// items divides a target by the deployment blocks of both commits' settings.
func (r Request) items(p presence) []*Item {
	now := r.Settings.For(p.Dir)
	var before settings.Target
	if p.base != nil {
		before = p.base.settings.For(p.Dir)
	}
	var items []*Item
	var labels []string
	if p.Kind == engine.Root {
		items, labels = r.rootItems(p, now, before), now.Names()
	} else {
		if p.Kind == engine.Stack {
			labels = slices.Compact(slices.Sorted(slices.Values(append(now.Names(), before.Names()...))))
		}
		// The item with no label has the stack's other deployments, which share their runs of Terraform.
		for _, name := range append([]string{""}, labels...) {
			item := r.item(p.Target, now, name, p.shared)
			if !p.inHead {
				item.Head = nil
			}
			if p.base != nil {
				item.setBase(r, p.base, before)
			}
			items = append(items, item)
		}
	}
	for _, item := range items {
		item.isNew, item.siblings = p.isNew, labels
	}
	return items
}

// rootItems gives one item for each deployment of a plain root, or one if it has none.
func (r Request) rootItems(p presence, now, before settings.Target) (items []*Item) {
	var current, former []string
	if p.inHead {
		items = r.addedItems(p, now)
		// A root that comes with its deployments is never planned without them.
		if current = now.Names(); current == nil && (len(items) == 0 || !p.isNew || p.mayBeMoved) {
			current = []string{""}
		}
	}
	if former = before.Names(); former == nil && p.base != nil {
		former = []string{""}
	}
	for _, name := range current {
		item := r.item(p.Target, now, name, p.shared)
		switch {
		case slices.Contains(former, name):
			item.setBase(r, p.base, before)
		case slices.Contains(former, ""):
			// The base had the environment, and no block for it. That shows deletes, but excuses nothing.
			if !item.setBase(r, p.base, now) {
				item.Base = nil
			}
			item.OtherInputs, item.sameSettings = true, false
		}
		items = append(items, item)
	}
	for _, name := range former {
		// Trusted settings are not the change's, so what they lack is not what it drops.
		if !p.inHead || name != "" && r.TrustDir == "" && !slices.Contains(current, name) {
			item := r.item(p.Target, now, name, p.shared)
			item.Head = nil
			item.setBase(r, p.base, before)
			items = append(items, item)
		}
	}
	slices.SortFunc(items, func(a, b *Item) int { return strings.Compare(a.Deployment, b.Deployment) })
	return items
}

// addedItems previews the deployments that only the change's own settings have, and takes nothing but var files from those.
func (r Request) addedItems(p presence, trusted settings.Target) (items []*Item) {
	if r.Proposed == nil {
		return nil
	}
	proposed, known := r.Proposed.For(p.Dir), trusted.Names()
	common := slices.DeleteFunc(proposed.VarFiles, func(file string) bool { return slices.Contains(trusted.VarFiles, file) })
	for _, d := range proposed.Deployments {
		if slices.Contains(known, d.Name) {
			continue
		}
		files, own := slices.Concat(common, d.VarFiles), trusted
		own.Deployments = []settings.Deployment{{Name: d.Name, Own: settings.Own{VarFiles: files}, At: d.At}}
		item := r.item(p.Target, own, d.Name, p.shared)
		item.Added, item.Head.Target.Preview = true, true
		for _, file := range files {
			if !r.inCheckout(fspath.Abs(r.Abs(p.Dir), file)) {
				item.Head.Problems = append(item.Head.Problems, result.Errorf(d.At, "Var file is outside the repository",
					"This change adds the deployment %q, so its var files must lie in the repository, and %s does not.", d.Name, file))
			}
		}
		items = append(items, item)
	}
	return items
}

// inCheckout reports whether a path, with its links followed, is one that a commit could hold.
func (r Request) inCheckout(path string) bool {
	top := r.Top()
	if top == "" {
		top = r.Dir
	}
	if !fspath.Within(top, path) || (&config.Loader{Repository: top}).Escapes(path) {
		return false
	}
	return !slices.ContainsFunc(strings.Split(fspath.Name(top, realPath(path)), "/"), func(step string) bool { return strings.EqualFold(step, ".git") })
}

// realPath follows the links of a path that exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Files names the var files, backend files and facts that the item is planned with.
func (item *Item) Files() []string { return ownFiles(item.Head.Target) }

// Declared is the place of the deployment's block, if there is one.
func (item *Item) Declared() result.Position { return item.declared }
