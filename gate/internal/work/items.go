package work

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/internal/suggest"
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
		item.checkFiles(r, now.Deployment(name))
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
		if item.Head.Problems == nil {
			item.checkFiles(r, own.Deployments[0])
		}
		items = append(items, item)
	}
	return items
}

// inCheckout reports whether a path, with its links followed, is one that a commit could hold.
func (r Request) inCheckout(path string) bool {
	top := cmp.Or(r.Top(), r.Dir)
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

// checkFiles reports a misspelt file at the block that names it. A preview needs no backend.
func (item *Item) checkFiles(r Request, d settings.Deployment) {
	check := func(what, file string) []result.Diagnostic {
		path := fspath.Abs(r.Abs(item.Dir), file)
		if fspath.Exists(path) {
			return nil
		}
		var beside []string
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == filepath.Ext(path) {
				beside = append(beside, fspath.Name(r.Abs(item.Dir), filepath.Join(filepath.Dir(path), entry.Name())))
			}
		}
		return []result.Diagnostic{result.Errorf(d.At, "No such "+what, "The deployment %q names %s, and there is no %s. Its paths start at the target. %s",
			d.Name, file, r.Name(path), suggest.Hint(file, beside))}
	}
	for _, file := range d.VarFiles {
		item.MissingVarFiles = append(item.MissingVarFiles, check("var file", file)...)
	}
	item.Head.Problems = append(item.Head.Problems, item.MissingVarFiles...)
	for _, entry := range d.BackendConfig {
		if isFile(entry) && !item.Head.Target.Preview {
			item.Head.Problems = append(item.Head.Problems, check("backend file", entry)...)
		}
	}
}
