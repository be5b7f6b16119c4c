package work

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/internal/suggest"
)

const standardInput = "-"

// savedPlans makes an item of each plan. There may be errors beside the items.
func (r Request) savedPlans(paths []string) ([]*Item, []result.Diagnostic) {
	if i := slices.IndexFunc(paths, func(name string) bool { return !fspath.Exists(r.Abs(name)) }); i >= 0 {
		return nil, problem("No such directory", "%s does not exist.", paths[i])
	}
	if r.Base != "" || r.Flags.StateDir != "" || r.Flags.Destroy || r.Flags.Preview {
		return nil, problem("Flags do not go together", "A saved plan is already made, so --plan takes none of --base, --state, --destroy and --preview.")
	}
	files, globbed, diags := r.expandPlans()
	hasPath := len(r.Paths) > 0
	// A glob means the same on the day that it matches only one plan, unless that lies apart from any configuration.
	switch alone := len(files) == 1 && (!globbed && diags == nil || hasPath && !holdsConfig(filepath.Dir(r.Abs(files[0])))); {
	case alone && len(paths) > 1:
		return nil, append(diags, problem("Too many paths", "A saved plan comes from one directory. Give it at most one PATH.")...)
	case alone:
		return r.onePlan(files[0], paths[0], diags)
	case len(files) > 1 && len(r.Deployments) > 0:
		return nil, append(diags, problem("Flags do not go together", "--deployment says what one saved plan is of, and there are %d. Judge each in a run of its own.", len(files))...)
	case hasPath && slices.Contains(files, standardInput):
		return nil, append(diags, problem("A plan has no folder", "With several plans and a PATH, each takes the configuration of its own folder. Save standard input to a file there.")...)
	}
	inFolder := map[string]int{}
	for _, file := range files {
		inFolder[r.folderOf(file)]++
	}
	var items []*Item
	for _, file := range files {
		dir, name := ".", r.planName(file)
		if hasPath {
			dir = r.folderOf(file)
		}
		item, problems := r.planItem(file, dir, r.Settings.For(dir, name))
		if diags = append(diags, problems...); item == nil {
			continue
		}
		if !hasPath || inFolder[dir] > 1 {
			item.Dir, item.Head.Target.Label = name, name
		}
		items = append(items, item)
	}
	return items, diags
}

func (r Request) onePlan(file, dir string, diags []result.Diagnostic) ([]*Item, []result.Diagnostic) {
	names := []string{dir}
	if name := r.planName(file); slices.ContainsFunc(r.Settings.Targets, func(t settings.Target) bool { return t.Pattern == name }) {
		names = append(names, name)
	}
	item, problems := r.planItem(file, dir, r.Settings.For(names...))
	if item == nil {
		return nil, append(diags, problems...)
	}
	return []*Item{item}, diags
}

// planItem is nil if the plan cannot be of the deployment that --deployment names.
func (r Request) planItem(file, dir string, own settings.Target) (*Item, []result.Diagnostic) {
	deployment, labels := "", own.Names()
	// A stack's plan is matched with the stack's own deployments.
	isStack := len(r.Paths) > 0 && len(r.Deployments) > 0 && (&config.Loader{WorkDir: r.Dir, Repository: r.Top()}).Outline(r.Abs(dir)).Stack
	switch {
	case len(r.Deployments) == 0 || len(r.Paths) == 0 || labels == nil:
	case len(r.Deployments) > 1:
		return nil, problem("Too many deployments", "A saved plan is of one deployment. Give --deployment once.")
	case slices.Contains(labels, r.Deployments[0]):
		deployment = r.Deployments[0]
	case !isStack:
		return nil, problem("Unknown deployment", "%s has no deployment %q. %s", dir, r.Deployments[0], suggest.Hint(r.Deployments[0], labels))
	}
	item := r.item(discover.Target{Kind: engine.SavedPlan, Dir: dir}, own, deployment, false)
	t := &item.Head.Target
	if t.PlanFile = file; deployment == "" || isStack {
		t.Deployments = r.Deployments
	}
	if len(r.Paths) == 0 {
		t.Dir = ""
	}
	return item, nil
}

func (r Request) planName(file string) string {
	if file == standardInput {
		return file
	}
	return r.Name(file)
}

func (r Request) folderOf(file string) string { return r.Name(realPath(filepath.Dir(r.Abs(file)))) }

func holdsConfig(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return discover.IsConfig(entry.Name()) })
}

// expandPlans lists each file that --plan names once, sorted, so that all shards agree. A file that exists is no glob.
func (r Request) expandPlans() (files []string, globbed bool, diags []result.Diagnostic) {
	for _, given := range r.Plans {
		pattern := filepath.ToSlash(given)
		if !strings.ContainsAny(pattern, "*?[{") || fspath.Exists(r.Abs(given)) {
			files = append(files, given)
			continue
		}
		globbed = true
		start, rest := doublestar.SplitPattern(path.Clean(pattern))
		matches, err := doublestar.Glob(os.DirFS(r.Abs(start)), rest, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
		if err != nil {
			diags = append(diags, problem("Cannot look for plans", "--plan %s: %v.", given, err)...)
		} else if len(matches) == 0 {
			diags = append(diags, problem("No plan matches", "--plan %s matches no file, so what it stands for was not checked. "+
				"See that the plans were saved there. * stays within a folder, and ** crosses folders.", given)...)
		}
		for _, match := range matches {
			files = append(files, path.Join(start, match))
		}
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Compare(r.planName(a), r.planName(b)) })
	return slices.CompactFunc(files, func(a, b string) bool { return r.planName(a) == r.planName(b) }), globbed, diags
}
