package work

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine"
	"github.com/stackgate/stackgate/gate/internal/work/discover"
	"github.com/stackgate/stackgate/gate/internal/work/layout"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// VarFile is a var file that nothing loads, although it seems to be meant for a root.
type VarFile struct {
	Name, Root string
	// Changed is set when --changed-since or --base shows that.
	Changed bool
	// Block would load it, from the settings or else from the Terragrunt file that BlockFile names.
	Block, BlockFile string
}

// UncheckedVarFiles lists the var files of the selected roots that nothing loads, and
// the changed ones of any root at or below the paths. A run with --var-file has chosen, and has none.
func (s *Selection) UncheckedVarFiles(ctx context.Context, r Request) (unchecked []VarFile) {
	if len(varFiles(r.Flags)) > 0 {
		return nil
	}
	defer debuglog.Stage(ctx, "var-files")()
	affected, skipped := map[string]bool{}, map[*Item]bool{}
	for _, item := range s.unaffected {
		skipped[item] = true
	}
	for _, item := range s.found {
		affected[item.Dir] = affected[item.Dir] || !skipped[item]
	}
	changes, seen := s.tree.Changes(s.changed), map[string]bool{}
	for _, root := range s.layouts(ctx, r) {
		proposal := layout.Propose(root)
		for _, file := range slices.Concat(root.VarFiles, root.BackendFiles) {
			name := r.Name(fspath.Abs(r.Abs(root.Dir), file))
			if changed := changes.Touches(name); isVarFile(name) && !seen[name] && (changed || affected[root.Dir]) {
				seen[name] = true
				found := VarFile{Name: name, Root: root.Dir, Changed: changed, Block: layout.Format(layout.For(proposal, file))}
				if root.UnitFile != "" {
					found.Block, found.BlockFile = layout.ExtraArguments(file), root.UnitFile
				}
				unchecked = append(unchecked, found)
			}
		}
	}
	return unchecked
}

// Proposal returns the blocks that would load every var file, and whether Terragrunt is used.
func Proposal(ctx context.Context, r Request) (blocks []string, hasUnits bool) {
	s := &Selection{tree: newTree(ctx, r)}
	s.find(quietly(ctx), r, []string{"."})
	for _, root := range s.layouts(ctx, r) {
		if root.UnitFile == "" {
			blocks = append(blocks, layout.Format(layout.Propose(root)))
		}
	}
	return blocks, slices.ContainsFunc(s.found, func(item *Item) bool { return item.Kind == engine.Terragrunt })
}

// layouts gives each root at or below the paths the files that seem meant for it and that nothing loads, if a var file is among them.
func (s *Selection) layouts(ctx context.Context, r Request) (roots []layout.Root) {
	inScope := map[string]bool{}
	for _, item := range s.found {
		if (item.Kind == engine.Root || item.Kind == engine.Terragrunt) && item.Head != nil {
			inScope[r.Abs(item.Dir)] = true
		}
	}
	if len(inScope) == 0 {
		return nil
	}
	files := looseFiles(ctx, r, slices.Sorted(maps.Keys(inScope)))
	// Most repositories end here, and need not be searched for their other targets.
	if !slices.ContainsFunc(files, func(path string) bool {
		return isVarFile(path) && (!config.IsVarFile(filepath.Base(path)) || !inScope[filepath.Dir(path)])
	}) {
		return nil
	}
	u, byRoot := s.newUsers(ctx, r), map[string][]string{}
	for _, path := range files {
		if isVarFile(path) || layout.IsBackendFile(filepath.ToSlash(path)) {
			for _, dir := range u.meantFor(path, inScope) {
				byRoot[dir] = append(byRoot[dir], path)
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byRoot)) {
		if paths := u.notRead(dir, byRoot[dir]); slices.ContainsFunc(paths, isVarFile) {
			roots = append(roots, u.describe(dir, paths))
		}
	}
	return roots
}

// looseFiles lists the var files, and the files that may configure a backend. It looks where targets are looked for.
func looseFiles(ctx context.Context, r Request, roots []string) []string {
	found, visited, isIgnored := map[string]bool{}, map[string]bool{}, ignored(ctx, r.Repo)
	walk := func(start string, leftOut func(path string) bool) {
		_ = filepath.WalkDir(start, func(path string, entry fs.DirEntry, _ error) error {
			switch name := filepath.Base(path); {
			case entry == nil || ctx.Err() != nil:
				return fs.SkipAll
			case entry.IsDir():
				if path != start && (name == ".git" || name == ".terraform" || strings.HasPrefix(name, ".terragrunt-") || leftOut(path)) {
					return fs.SkipDir
				}
				visited[path] = true
			case (isVarFile(name) || layout.IsBackendFile(filepath.ToSlash(path))) && !leftOut(path):
				found[path] = true
			}
			return nil
		})
	}
	excluded := r.excluded(&r.Settings)
	walk(r.Dir, func(path string) bool { return excluded(r.Name(path)) || isIgnored != nil && isIgnored(path) })
	for _, root := range roots {
		// Naming a root overrules what leaves it out.
		if !visited[root] {
			walk(root, func(path string) bool { return isIgnored != nil && isIgnored(path) })
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// users knows which targets load a file, or would.
type users struct {
	r      Request
	tree   *discover.Tree
	loader *config.Loader
	// kinds holds the directories of the plain roots and Terragrunt units.
	kinds map[string]engine.Kind
	// unsure holds the units whose var files are not all known without planning them.
	unsure map[string]bool
	// modules holds the names of what the roots call.
	modules map[string]bool
	// loaded gives, by real path, the roots that load a file. It has "" where trusted settings or links say so.
	loaded map[string][]string
}

func (s *Selection) newUsers(ctx context.Context, r Request) *users {
	u := &users{r: r, tree: s.tree, loader: &config.Loader{WorkDir: r.Dir, Repository: r.Top()}, kinds: map[string]engine.Kind{}, unsure: map[string]bool{}, loaded: map[string][]string{}}
	load := func(path, by string) { u.loaded[realPath(path)] = append(u.loaded[realPath(path)], by) }
	targets, _ := s.tree.Find(quietly(ctx), []string{"."})
	for _, item := range s.found {
		if item.Added {
			for _, name := range varFiles(item.Head.Target) {
				load(r.Abs(name), r.Abs(item.Dir))
			}
		}
		if item.Head != nil {
			targets = append(targets, item.Target)
		}
	}
	slices.SortFunc(targets, discover.Compare)
	var roots []discover.Target
	for _, target := range slices.Compact(targets) {
		dir, own := r.Abs(target.Dir), r.Settings.For(target.Dir)
		for _, name := range append(own.Names(), "") {
			for _, file := range slices.Concat(own.In(name).VarFiles, own.In(name).BackendConfig) {
				load(fspath.Abs(dir, file), "")
			}
		}
		if target.Kind == engine.Terragrunt {
			files, named, sure := s.tree.UnitFiles(target)
			for _, path := range slices.Concat(named, automaticVarFiles(files), automaticVarFiles(s.tree.ModuleOf(target))) {
				load(path, "")
			}
			u.kinds[dir], u.unsure[dir] = target.Kind, !sure
		}
		if target.Kind == engine.Root {
			roots, u.kinds[dir] = append(roots, target), target.Kind
			// A pull request could link to another root's file only to have it count as loaded.
			by := dir
			if r.TrustDir == "" {
				by = ""
			}
			for _, path := range automaticVarFiles(dir) {
				load(path, by)
			}
		}
	}
	u.modules = s.tree.Modules(roots)
	return u
}

// meantFor returns the nearest root above a file that nothing loads, or else the nearest
// of those that declare all that it sets. Only roots in scope are returned.
func (u *users) meantFor(path string, inScope map[string]bool) []string {
	dir := filepath.Dir(path)
	for u.kinds[dir] == "" && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	by := u.loaded[realPath(path)]
	switch {
	case u.unsure[dir], slices.Contains(by, ""), slices.Contains(by, dir), u.loadedByName(path):
		return nil
	case u.kinds[dir] != "" && !inScope[dir]:
		return nil
	case u.kinds[dir] != "":
		return []string{dir}
	case by != nil || !isVarFile(path):
		return nil
	}
	return u.declaring(path, inScope)
}

// loadedByName is true of an automatic var file beside Terraform's tests, or in a module that no plain root calls.
func (u *users) loadedByName(path string) bool {
	dir := filepath.Dir(path)
	if !config.IsVarFile(filepath.Base(path)) {
		return false
	}
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return config.IsFile(entry.Name()) && !u.modules[u.r.Name(dir)] || strings.Contains(entry.Name(), ".tftest.") && filepath.Base(dir) == "tests"
	})
}

func (u *users) declaring(path string, roots map[string]bool) (nearest []string) {
	inputs, _ := u.loader.ReadInputs(path, true) // What cannot be read sets nothing.
	if len(inputs) == 0 {
		return nil
	}
	distance := func(root string) int { return strings.Count(fspath.Name(root, path), "../") }
	for root := range roots {
		if u.unsure[root] || !u.declares(root, inputs) {
			continue
		}
		if len(nearest) > 0 && distance(root) < distance(nearest[0]) {
			nearest = nil
		}
		if len(nearest) == 0 || distance(root) == distance(nearest[0]) {
			nearest = append(nearest, root)
		}
	}
	return nearest
}

func (u *users) declares(root string, inputs []config.Input) bool {
	target := discover.Target{Kind: u.kinds[root], Dir: root}
	module := u.tree.ModuleOf(target)
	if module == "" || slices.ContainsFunc(inputs, func(in config.Input) bool { return !u.tree.MayDeclare(target, in.Name) }) {
		return false
	}
	declared := u.loader.Outline(module).Variables
	return !slices.ContainsFunc(inputs, func(in config.Input) bool { return !slices.Contains(declared, in.Name) })
}

// notRead drops the files that the root is sure to decode itself.
func (u *users) notRead(root string, paths []string) []string {
	if !u.mentions(root, "decode_tfvars") && !u.mentions(root, ".tfvars.json") {
		return paths
	}
	reads := u.loader.Reads(root, nil)
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(reads, func(read config.Read) bool { return read.Use == config.Function && read.Path == path })
	})
}

func (u *users) mentions(root, word string) bool {
	module, _ := u.loader.Module(root) // Planning reports any errors.
	return slices.ContainsFunc(module.Files, func(file *config.File) bool { return bytes.Contains(file.Bytes, []byte(word)) })
}

func (u *users) describe(dir string, paths []string) layout.Root {
	root := layout.Root{Dir: u.r.Name(dir), Workspaces: fspath.Exists(filepath.Join(dir, "terraform.tfstate.d")) || u.mentions(dir, "terraform.workspace")}
	if u.kinds[dir] == engine.Terragrunt {
		files, _, _ := u.tree.UnitFiles(discover.Target{Kind: engine.Terragrunt, Dir: dir})
		root.UnitFile = u.r.Name(filepath.Join(files, terragrunt.UnitFile))
	}
	for _, path := range paths {
		name := fspath.Name(dir, path)
		isBackend := layout.IsBackendFile(name)
		// An application may well be called backend.
		if isBackend && isVarFile(path) {
			inputs, _ := u.loader.ReadInputs(path, true) // What cannot be read sets nothing.
			isBackend = !u.declares(dir, inputs)
		}
		if isBackend {
			root.BackendFiles = append(root.BackendFiles, name)
		} else if isVarFile(path) {
			root.VarFiles = append(root.VarFiles, name)
		}
	}
	return root
}
