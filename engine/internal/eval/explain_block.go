package eval

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// eachArgument visits the arguments of a block and of the blocks in it, apart from
// those to skip. The for_each of a dynamic block is visited where it is not known.
func (f *Frame) eachArgument(block *config.Block, skip []string, visit func(name string, in *Frame, expr hcl.Expression)) {
	attrs := block.Attributes()
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		if !slices.Contains(skip, name) && (name != "dynamic" || !hclfile.IsJSON(block.Range.Filename)) {
			visit(name, f, attrs[name].Expr)
		}
	}
	for _, name := range block.BlockTypes() {
		if !slices.Contains(skip, name) {
			f.eachNested(block, name, func(name string, nested Nested) {
				nested.Frame.eachArgument(nested.Block, nil, func(inner string, in *Frame, expr hcl.Expression) { visit(name+"."+inner, in, expr) })
			}, visit)
		}
	}
}

func (f *Frame) eachNested(block *config.Block, blockType string, enter func(string, Nested), visit func(string, *Frame, hcl.Expression)) {
	blocks, known := f.Blocks(block, blockType)
	for i, nested := range blocks {
		name := blockType + "." + strconv.Itoa(i)
		visit(name, f, hcl.StaticExpr(cty.True, nested.Block.Range)) // An empty block counts too.
		if dynamic := nested.Block.Dynamic; !known && dynamic != nil {
			visit(name, f, dynamic.ForEach)
		}
		enter(name, nested)
	}
}

func (e *explanation) argument(name string, f *Frame, expr hcl.Expression) {
	e.write(name)
	e.expression(f, expr)
}

// path follows a path into a block as far as it is written, and explains all that lies there.
func (e *explanation) path(f *Frame, block *config.Block, path result.Path, skip []string) {
	name, rest := cut(path)
	attr, blocks := block.Attribute(name), block.Blocks(name)
	switch {
	case attr != nil && !slices.ContainsFunc(blocks, func(b *config.Block) bool { return b.Dynamic != nil }):
		e.part(f, attr.Expr, rest)
	case len(blocks) > 0:
		if index, inner := cut(rest); index == "" {
			rest = inner // A plan may order the blocks otherwise, so every one of the type counts.
		}
		f.eachNested(block, name, func(_ string, nested Nested) { e.path(nested.Frame, nested.Block, rest, nil) }, e.argument)
	default:
		// The provider makes it, from any of the arguments.
		f.eachArgument(block, skip, e.argument)
	}
}

// part follows keys only, since a list may be a set in the plan.
func (e *explanation) part(f *Frame, expr hcl.Expression, path result.Path) {
	v, diags := f.Evaluate(expr)
	if diags.HasErrors() || v.IsWhollyKnown() {
		e.expression(f, expr)
		return
	}
	from := f.Trace(expr)
	for name, rest := cut(path); name != ""; name, rest = cut(rest) {
		inner, diags := hcl.Index(v, cty.StringVal(name), nil)
		if !v.IsKnown() || diags.HasErrors() {
			break
		}
		v, from = inner, from.Pick(name)
	}
	e.value(v, from)
}

// cut takes the first step off a path. It is "" unless that is a name.
func cut(path result.Path) (string, result.Path) {
	if len(path) == 0 {
		return "", nil
	}
	name, _ := path[0].(string)
	return name, path[1:]
}

func (e *explanation) repetition(f *Frame, block *config.Block) {
	for _, b := range append(block.Blocks("lifecycle"), block) {
		for _, name := range []string{"count", "for_each", "enabled"} {
			if attr := b.Attribute(name); attr != nil && (name == "enabled") == (b != block) {
				e.argument(name, f, attr.Expr)
			}
		}
	}
}

// lifecycle lists the items of a lifecycle argument. A keyword is its one item.
func lifecycle(block *config.Block, argument string) (items []hcl.Expression) {
	for _, settings := range block.Blocks("lifecycle") {
		if attr := settings.Attribute(argument); attr != nil {
			var diags hcl.Diagnostics
			if items, diags = hcl.ExprList(attr.Expr); diags.HasErrors() {
				items = []hcl.Expression{attr.Expr}
			}
		}
	}
	return items
}

func (e *explanation) ignored(block *config.Block) {
	var names []string
	for _, item := range lifecycle(block, "ignore_changes") {
		quoted, _ := item.Value(nil)
		name, _ := Text(quoted)
		if traversal, diags := hcl.RelTraversalForExpr(item); !diags.HasErrors() {
			name = ""
			for _, step := range ref.Names(traversal) {
				name += strconv.Quote(step)
			}
		}
		names = append(names, name)
	}
	e.write(slices.Sorted(slices.Values(names))...)
}

// triggers go by the resources that they name, whether or not their values are known.
func (e *explanation) triggers(f *Frame, block *config.Block) {
	for _, item := range lifecycle(block, "replace_triggered_by") {
		if _, native := item.(hclsyntax.Expression); !native {
			quoted, _ := item.Value(nil)
			text, _ := Text(quoted)
			if parsed, diags := hclfile.ParseExpression([]byte(text), ""); !diags.HasErrors() {
				item = parsed
			}
		}
		e.flow(f.Trace(item))
	}
}

// read explains a data source. Its provider may read any file that an argument names.
func (e *explanation) read(f *Frame, resource *config.Resource, files funcs.Options) {
	e.external = true
	e.write(resource.Type, resource.Provider.Slot())
	f.eachArgument(resource.Block, metaArguments, func(name string, in *Frame, expr hcl.Expression) {
		e.argument(name, in, expr)
		for _, part := range cty.DeepValues(in.Value(expr)) {
			if text, _ := Text(part); text != "" {
				e.content(f, text, files)
			}
		}
	})
}

// content adds the file or folder at a path, if there is one that a commit can change.
func (e *explanation) content(f *Frame, name string, files funcs.Options) {
	path := fspath.Abs(files.BaseDir, name)
	info, err := os.Stat(path)
	if err != nil || !fspath.Within(cmp.Or(files.Root, files.BaseDir), path) {
		return
	}
	reading := fileDigest
	if info.IsDir() {
		reading = folderDigests
	}
	v := f.With("name", cty.StringVal(name)).Value(reading)
	e.known(v)
	e.incomplete = e.incomplete || !v.IsWhollyKnown()
}

var (
	fileDigest, _    = hclsyntax.ParseExpression([]byte(`filesha256(name)`), "", hcl.InitialPos)
	folderDigests, _ = hclsyntax.ParseExpression([]byte(`{for f in fileset(name, "**") : f => filesha256("${name}/${f}")}`), "", hcl.InitialPos)
)
