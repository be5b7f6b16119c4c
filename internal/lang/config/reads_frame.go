package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// frame is a module or a stack as one call sees it, with all its instances taken together.
type frame struct {
	*scan
	parent *frame
	// dir is its directory, and root that of the root module or component which it is part of.
	dir, root string
	language  ref.Language
	declared  map[ref.Declaration]func() possible
	outputs   map[string]func() possible
	// deployed holds the deployment blocks.
	deployed possible
}

// binding is a name that an expression brings into scope. With no name, it is all the members of the value.
type binding struct {
	name  string
	value possible
	outer *binding
}

func iterator(name string, collection possible, outer *binding) *binding {
	return &binding{name, objectOf(map[string]func() possible{"key": collection.keys, "value": collection.elements}), outer}
}

func (f *frame) declareModule(given func(*Variable) possible) {
	module, _ := f.loader.module(f.dir, f.openTofu)
	f.language, f.hasTofu = ref.InModule, f.hasTofu || len(module.TofuFiles) > 0
	f.declare(module.blocks, given)
}

func (f *frame) declare(blocks []*Block, given func(*Variable) possible) {
	f.declared, f.outputs = map[ref.Declaration]func() possible{}, map[string]func() possible{}
	for _, block := range blocks {
		if !f.spend(10, block.Range) {
			return
		}
		arguments, instances := f.arguments(block)
		switch name := declarationOf(block); {
		case block.Type == "variable":
			f.declared[name] = lazily(func() possible { return variableOf(block, given) })
		case block.Type == "locals":
			for local, value := range arguments {
				f.declared[ref.Declaration{Kind: ref.Local, Name: local}] = value
			}
		case block.Type == "output":
			f.outputs[name.Name] = func() possible { return objectOf(arguments).member("value") }
		case block.Type == "deployment":
			f.deployed = append(f.deployed, objectOf(arguments)...)
		case isCall(block):
			f.declared[name] = instances(f.call(block, arguments)).get
		case name.Kind == ref.Resource || name.Kind == ref.Data || name.Kind == ref.Ephemeral:
			f.declared[name] = instances(possible{{members: arguments, open: true}}).get
		}
	}
}

func declarationOf(block *Block) ref.Declaration {
	d := ref.Declaration{Kind: ref.Kind(strings.Replace(block.Type, "variable", string(ref.Variable), 1))}
	for _, label := range block.Labels {
		d.Type, d.Name = d.Name, label
	}
	return d
}

func variableOf(block *Block, given func(*Variable) possible) possible {
	variable, _ := DecodeVariable(block)
	all := given(variable)
	if variable.HasDefault() {
		all = slices.Concat(all, constantOf(variable.Default))
	} else if len(all) == 0 {
		// Nothing is planned from it. It is taken for a name, or for any path where it starts one.
		all = texts(someName, "/"+someName)
	}
	return slices.Concat(all, defaultsOf(variable.defaults))
}

// arguments returns a top-level block's arguments, and how to repeat a value as the block
// is repeated. It also sees to it that everything in the block is evaluated in the end.
func (f *frame) arguments(block *Block) (arguments map[string]func() possible, instances func(possible) possible) {
	attrs, arguments := block.Attributes(), map[string]func() possible{}
	forEach := func() possible { return nil }
	if attr := attrs["for_each"]; attr != nil && block.Type != "locals" {
		forEach = lazily(func() possible { return f.eval(attr.Expr, nil) })
	}
	each := &binding{name: "each", value: objectOf(map[string]func() possible{
		"key": lazily(func() possible { return forEach().keys() }), "value": lazily(func() possible { return forEach().elements() }),
	})}
	for name, attr := range attrs {
		arguments[name] = lazily(func() possible { return f.eval(attr.Expr, each) })
	}
	f.pending = append(f.pending, func() {
		use, remote := useOf(block), isCall(block)
		for _, name := range slices.Sorted(maps.Keys(attrs)) {
			value := arguments[name]()
			if use == Called || remote && name == "source" || slices.Contains([]string{"for_each", "count", "depends_on", "providers"}, name) {
				continue
			}
			isPath := pathArgument.MatchString(name) || (use == Written || remote) && dataPathArgument.MatchString(name)
			if isPath && strings.HasPrefix(name, "output_") && !remote {
				f.pass(value, true, Written, attrs[name].Range)
			} else {
				f.pass(value, isPath, use, attrs[name].Range)
			}
		}
		if block.Address() == "data.template_file."+declarationOf(block).Name && attrs["template"] != nil {
			f.renderTexts(arguments["template"](), objectOf(arguments).member("vars"), attrs["template"].Range)
		}
		f.nested(block, use, each)
	})
	return arguments, func(instance possible) possible {
		switch {
		case attrs["for_each"] != nil:
			return mapOf(func() possible { return each.value.member("key") }, instance)
		case attrs["count"] != nil:
			return listOf(instance)
		}
		return instance
	}
}

// useOf is Called for a block whose arguments reach no other program.
func useOf(block *Block) Use {
	switch block.Type {
	case "data", "ephemeral":
		return Written
	case "resource", "action", "provider", "terraform", "store":
		return Argument
	}
	if isCall(block) && !IsLocal(block.String("source")) {
		return Argument
	}
	return Called
}

func (f *frame) nested(block *Block, use Use, names *binding) {
	for _, blockType := range block.BlockTypes() {
		for _, inner := range block.Blocks(blockType) {
			within := names
			if inner.Dynamic != nil {
				within = iterator(inner.Dynamic.Iterator, f.eval(inner.Dynamic.ForEach, names), names)
			}
			attrs := inner.Attributes()
			for _, name := range slices.Sorted(maps.Keys(attrs)) {
				// A provisioner does nothing until the apply.
				if value := f.eval(attrs[name].Expr, within); use != Called && blockType != "provisioner" && blockType != "lifecycle" {
					f.pass(value, false, use, attrs[name].Range)
				}
			}
			f.nested(inner, use, within)
		}
	}
}

// call enters what a block calls, and returns its outputs.
func (f *frame) call(block *Block, arguments map[string]func() possible) possible {
	source := block.String("source")
	if source == "" {
		f.add("", Written, block.Range)
	}
	if !IsLocal(source) {
		return unknown
	}
	dir, diags := f.loader.LocalDir(f.dir, source, block.Range)
	for above := f; above.parent != nil; above = above.parent {
		if above.dir == dir && block.Type != "component" && block.Type != "removed" {
			return unknown
		}
	}
	if diags.HasErrors() || !f.spend(100, block.Range) {
		return unknown
	}
	f.add(dir, Called, block.Range)
	child := &frame{scan: f.scan, parent: f, dir: dir, root: dir, language: ref.InStack}
	given := func(variable *Variable) possible { return objectOf(arguments).member("inputs").member(variable.Name) }
	if block.Type == "module" {
		child.root, given = f.root, func(variable *Variable) possible { return objectOf(arguments).member(variable.Name) }
	}
	f.depth += 10
	if components, _ := f.loader.Components(dir); block.Type == "stack" || block.Type == "removed" && len(components.Files) > 0 && dir != f.dir {
		child.declare(components.Blocks, given)
	} else {
		child.declareModule(given)
	}
	f.depth -= 10
	return objectOf(child.outputs)
}

// path gives path.module, path.root or path.cwd.
func (f *frame) path(name string) possible {
	if name == "cwd" {
		return texts(fromPath + filepath.ToSlash(f.scan.dir))
	}
	dirs := []string{f.scan.dir, f.root}
	if name == "module" {
		resolved, _ := filepath.EvalSymlinks(f.dir)
		dirs = []string{f.dir, cmp.Or(resolved, f.dir)}
	}
	return texts(fromPath+fspath.Name(f.scan.dir, dirs[0]), fromPath+fspath.Name(f.scan.dir, dirs[1]))
}
