package subjects

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// block is what all instances of a resource block share, in every instance of its module.
type block struct {
	// address has no keys.
	address string
	// declared is the block in the user's files, and summary the block in the
	// plan's configuration, with its expressions. Either may be nil.
	declared    *config.Resource
	summary     *planjson.Resource
	expressions rawjson.Object
	// writeOnly lists the write-only arguments that are written.
	writeOnly []string
	at        result.Locator
	// instances counts those inside each placeholder, by the placeholder's address.
	instances map[string]int
	// waits is set when it depends on a widened block.
	waits bool
	// stale is set when what is declared is not what was planned.
	stale bool
	// handling is by instance of its module, since OpenTofu lets a lifecycle use variables.
	handling map[*eval.Scope]handling
}

func (b *builder) block(path address.Address) *block {
	static := path.Static()
	text := static.String()
	if found := b.blocks[text]; found != nil {
		return found
	}
	found := &block{address: text, at: b.At, instances: map[string]int{}, handling: map[*eval.Scope]handling{}}
	b.blocks[text] = found
	name := eval.BlockName(path.Last())
	if found.summary = b.summaryOf(path.Parent()).Resource(name); found.summary != nil {
		found.expressions = rawjson.Split(found.summary.Expressions)
	}
	written := slices.Collect(maps.Keys(found.expressions))
	if tree, exact := b.nearestModule(path.Parent()); exact && tree.Resources[name] != nil {
		found.declared = tree.Resources[name]
		found.at = tree.Locator(found.declared.Block, b.At)
		found.waits = b.deferral.dependents.Has(tree, found.declared)
		found.stale = b.Saved && found.summary != nil && (b.stale || staleResource(tree, found.declared, found.summary))
		if !found.stale {
			written = slices.Collect(maps.Keys(found.declared.Attributes()))
		}
	} else if tree != nil {
		found.at = b.nearestLine(tree, static)
	}
	found.writeOnly = slices.DeleteFunc(written, func(name string) bool { return !strings.HasSuffix(name, "_wo") })
	slices.Sort(found.writeOnly)
	return found
}

// ignoresChanges reports whether the block may have ignore_changes, which a plan does not show.
func (b *block) ignoresChanges() bool {
	return b.declared == nil || b.stale || slices.ContainsFunc(b.declared.Blocks("lifecycle"), func(lifecycle *config.Block) bool {
		return lifecycle.Attribute("ignore_changes") != nil
	})
}

// summaryOf returns a module in the plan's configuration, or nil.
func (b *builder) summaryOf(module address.Address) *planjson.Module {
	summary := b.summary
	for _, step := range module {
		if summary == nil || summary.Calls[step.Name] == nil {
			return nil
		}
		summary = &summary.Calls[step.Name].Module
	}
	return summary
}

// nearestModule follows an address as far as the modules' files are at hand.
func (b *builder) nearestModule(module address.Address) (tree *config.Tree, exact bool) {
	tree = b.Tree
	for _, step := range module {
		if tree == nil || tree.Children[step.Name] == nil {
			return tree, false
		}
		tree = tree.Children[step.Name]
	}
	return tree, tree != nil
}

// nearestLine places a resource that has no block, given the innermost of its
// modules that has files: at a block that names it, or else at the nearest call.
func (b *builder) nearestLine(innermost *config.Tree, static address.Address) result.Locator {
	for tree := innermost; tree != nil; tree = tree.Parent {
		inner := static[len(tree.Path()):]
		for _, naming := range slices.Concat(tree.Removed, tree.Moved) {
			for _, argument := range []string{"from", "to"} {
				if named := endpoint(naming, argument); len(named) > 0 && named.Static().Contains(inner) {
					return fixedLine(tree.Locator(naming, b.At))
				}
			}
		}
	}
	if next := static[len(innermost.Path())]; next.Kind == address.Module && innermost.Calls[next.Name] != nil {
		return fixedLine(innermost.Locator(innermost.Calls[next.Name].Block, b.At))
	}
	if innermost.Parent != nil {
		return fixedLine(innermost.Parent.Locator(innermost.Call.Block, b.At))
	}
	return fixedLine(b.At)
}

// fixedLine keeps a resource's attribute from being looked for in another kind of block.
func fixedLine(at result.Locator) result.Position { return at.Locate("") }

// endpoint reads the from or to of a moved or removed block. It is empty if that is no address.
func endpoint(naming *config.Block, argument string) address.Address {
	attr := naming.Attribute(argument)
	if attr == nil {
		return nil
	}
	return config.StaticAddress(attr.Expr)
}

func (b *builder) moves() []result.Move {
	var moves []result.Move
	for tree := range b.trees {
		for _, moved := range tree.Moved {
			if from, to := endpoint(moved, "from"), endpoint(moved, "to"); len(from) > 0 && len(to) > 0 {
				moves = append(moves, result.Move{From: tree.Prefix() + from.String(), To: tree.Prefix() + to.String()})
			}
		}
	}
	return moves
}

func (b *builder) removals() []result.Removal {
	var removals []result.Removal
	for tree := range b.trees {
		for _, removed := range tree.Removed {
			if from := endpoint(removed, "from"); len(from) > 0 {
				keeps := func(lifecycle *config.Block) bool { return !lifecycle.Bool("destroy", true) }
				removals = append(removals, result.Removal{
					From:   tree.Prefix() + from.String(),
					Forget: slices.ContainsFunc(removed.Blocks("lifecycle"), keeps),
					At:     fixedLine(tree.Locator(removed, b.At)),
				})
			}
		}
	}
	return removals
}

// trees yields the unit's modules, and none when its files are not at hand.
func (b *builder) trees(yield func(*config.Tree) bool) {
	if b.Tree != nil {
		b.Tree.All()(yield)
	}
}

func inJSON(written *config.Block) bool { return hclfile.IsJSON(written.Range.Filename) }

// index is an instance's key as JSON, or missing.
func index(key address.Key) []byte {
	if number, ok := key.Index(); ok {
		return strconv.AppendInt(nil, int64(number), 10)
	}
	if name, ok := key.Name(); ok {
		return rawjson.Quote(name)
	}
	return nil
}
