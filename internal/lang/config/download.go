package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// Package gives the absolute directories of a module, at the key "", and of
// any modules below it that came with it, keyed as for Remote.
type Package map[string]string

// Download fetches a source that is not local. Errors are reported at the given range.
type Download func(source, version string, at hcl.Range) (Package, hcl.Diagnostics)

// Download loads a tree, and fetches its remote calls as it meets them.
// With a nil download they are left out.
func (l *Loader) Download(root Package, downloaded bool, download Download) (*Tree, hcl.Diagnostics) {
	dirs := Package{}
	add := func(prefix string, fetched Package) {
		for key, dir := range fetched {
			dirs[strings.Trim(prefix+"."+key, ".")] = dir
		}
	}
	add("", root)
	var diags hcl.Diagnostics
	tree, more := l.Tree(root[""], func(key string, call *Call) string {
		switch {
		case dirs[key] != "" || download == nil:
		case call.Computed():
			diags = diags.Extend(hclfile.Errorf(call.Range, "Source is not a constant",
				"The source or version of module %q rests on a value that is secret or not known before planning. "+
					"Give its variables values, or write it as a plain string.", call.Name))
		default:
			fetched, problems := download(call.Source, call.Version, call.Attribute("source").Range)
			diags = diags.Extend(problems)
			add(key, fetched)
		}
		return dirs[key]
	})
	for module := range tree.All() {
		module.Downloaded = module.Downloaded || downloaded
	}
	return tree, diags.Extend(more)
}
