package eval

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// Downloaded implements Resolver.
func (s *Scope) Downloaded() bool { return s.Tree.Downloaded }

// Source implements Resolver.
func (s *Scope) Source(d ref.Declaration, path []string) *result.Source {
	name := d.String()
	return memo(s.sources, pathKey(into(name, path)), nil, func() *result.Source {
		switch resource := s.Tree.Resources[name]; {
		case d.Kind == ref.Variable && s.Tree.Variables[d.Name] != nil:
			return s.variableSource(s.Tree.Variables[d.Name], path)
		case d.Kind == ref.Local && s.Tree.Locals[d.Name] != nil:
			return s.Frame().Source(s.Tree.Locals[d.Name].Expr, path)
		case d.Kind == ref.Module && s.Tree.Calls[d.Name] != nil:
			call := s.Tree.Calls[d.Name]
			return s.instanceSources(name, call.Block, path, func(key address.Key, path []string) *result.Source {
				if child := s.child(d.Name, key); child != nil {
					return child.outputSource(path)
				}
				return Made(s.Instance(name, call.Block, key).blockSource(call.Block, nil, nil))
			})
		case resource != nil:
			// What is written there is the other resource's value, and only then this one.
			return Made(s.instanceSources(name, resource.Block, path, func(key address.Key, path []string) *result.Source {
				if resource.Mode != config.Managed {
					path = nil // a data source makes its attributes from all of its arguments
				} else if resource.Type == "terraform_data" && len(path) > 0 && path[0] == "output" {
					path = into("input", path[1:])
				}
				return s.Instance(name, resource.Block, key).blockSource(resource.Block, path, metaArguments)
			}))
		default:
			return nil
		}
	})
}

// instanceSources follows a path that starts at a block into the instances that it may mean.
func (s *Scope) instanceSources(name string, block *config.Block, path []string, follow func(address.Key, []string) *result.Source) *result.Source {
	if !repeated(block) {
		return follow(address.Key{}, path)
	}
	if len(path) > 0 && path[0] != AnyStep {
		if index, err := strconv.Atoi(path[0]); err == nil && counted(block) {
			return follow(address.IntKey(index), path[1:])
		}
		return follow(address.StringKey(path[0]), path[1:])
	}
	keys, known := s.Keys(name, block)
	if !known {
		keys = []address.Key{address.UnknownKey()}
	}
	parts := []*result.Source{s.Frame().repetitionSource(block)}
	for _, key := range keys {
		parts = append(parts, follow(key, tail(path)))
	}
	return Made(parts...)
}

// repetitionSource is what decides which instances a block has.
func (f *Frame) repetitionSource(block *config.Block) *result.Source {
	if attr := block.Attribute("count"); attr != nil {
		return Made(f.Source(attr.Expr, nil))
	}
	if attr := block.Attribute("for_each"); attr != nil {
		return f.KeysSource(attr.Expr)
	}
	return nil
}

// KeysSource is what decides the keys of a for_each. The values of a map do not.
func (f *Frame) KeysSource(forEach hcl.Expression) *result.Source {
	if forEach == nil {
		return nil
	}
	if Keyed(f.Value(forEach)) {
		return Made(f.Source(forEach, []string{AnyStep, noAttribute}))
	}
	return Made(f.Source(forEach, nil))
}

func (s *Scope) outputSource(path []string) *result.Source {
	outputs := map[string]hcl.Expression{}
	for name, block := range s.Tree.Outputs {
		if attr := block.Attribute("value"); attr != nil {
			outputs[name] = attr.Expr
		}
	}
	return memo(s.sources, pathKey(into("outputs", path)), nil, func() *result.Source { return s.Frame().OutputSource(outputs, path) })
}

// OutputSource follows a path into the outputs of a module or stack.
func (f *Frame) OutputSource(outputs map[string]hcl.Expression, path []string) *result.Source {
	if len(path) > 0 && outputs[path[0]] != nil {
		return f.Source(outputs[path[0]], path[1:])
	}
	var parts []*result.Source
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if len(path) == 0 || path[0] == AnyStep {
			parts = append(parts, f.Source(outputs[name], tail(path)))
		}
	}
	return Made(parts...)
}

// Source follows a path into the unit's outputs.
func (l *Link) Source(path []string) *result.Source {
	if l.root == nil {
		return nil
	}
	return l.root.outputSource(path)
}

func (s *Scope) variableSource(declared *config.Variable, path []string) *result.Source {
	f := s.Frame()
	switch {
	case s.Parent != nil:
		var given *Placed
		if attr := s.Tree.Call.Attribute(declared.Name); attr != nil {
			given = f.placeOnce(s.Call(), attr.Expr)
		}
		return f.variableSource(declared, given, nil, path, declared.Nullable)
	case s.unit.Link.Component != "":
		return f.InputSource(declared, s.unit.Link.Inputs, path)
	case s.unit.Saved: // the plan does not say where its variables came from
		return Made(f.variableSource(declared, nil, nil, path, true))
	}
	if input, given := config.LastInput(s.unit.Inputs, declared.Name); given {
		return f.OutsideSource(declared, input, path)
	}
	return f.variableSource(declared, nil, nil, path, true)
}

// InputSource follows a variable that an inputs argument may set.
func (f *Frame) InputSource(declared *config.Variable, inputs *Placed, path []string) *result.Source {
	return f.variableSource(declared, inputs, []string{declared.Name}, path, false)
}

// OutsideSource follows a variable that a var file, a flag or the environment sets.
func (f *Frame) OutsideSource(declared *config.Variable, input config.Input, path []string) *result.Source {
	if input.Attribute == nil {
		return nil
	}
	return f.variableSource(declared, f.placeOnce(NewFrame(varFile{f.resolver}), input.Attribute.Expr), nil, path, declared.Nullable)
}

// varFile is the user's, also beside a module that was downloaded, and need not be committed.
type varFile struct{ Resolver }

// Downloaded implements Resolver.
func (varFile) Downloaded() bool { return false }

// variableSource follows what a variable is given, which lies within a placed expression, or else its defaults.
func (f *Frame) variableSource(declared *config.Variable, given *Placed, within, path []string, nullable bool) *result.Source {
	var passed *result.Source
	if given != nil {
		passed = given.Source(slices.Concat(within, path))
	}
	if depth, null := given.missingAt(slices.Concat(within, path)); depth <= len(within) && (!null || !nullable) {
		attr := declared.Attribute("default")
		if attr == nil {
			return passed
		}
		given, within = f.placeOnce(f, attr.Expr), nil
		passed = chosen(given.Source(path), passed)
	}
	var optional []*result.Source
	depth, _ := given.missingAt(slices.Concat(within, path))
	for _, o := range optionalAttributes(declared) {
		n := min(len(o.path), len(path))
		if !slices.EqualFunc(o.path[:n], path[:n], func(a, b string) bool { return a == b || a == AnyStep || b == AnyStep }) {
			continue
		}
		if fills := depth-len(within) == len(o.path) && !slices.Contains(path[:n], AnyStep); fills {
			return chosen(f.Source(o.otherwise, path[n:]), passed)
		}
		if n < len(o.path) || slices.Contains(path[:n], AnyStep) {
			optional = append(optional, f.Source(o.otherwise, path[n:]))
		}
	}
	return chosen(passed, optional...)
}

// missingAt counts the steps of a path that lead to the first value that is null or left out.
// There are more than the path has if none certainly is.
func (p *Placed) missingAt(path []string) (depth int, null bool) {
	if p == nil {
		return 0, false
	}
	v := p.value()
	for depth = 0; v.IsKnown() && !v.IsNull() && depth < len(path) && path[depth] != AnyStep; depth++ {
		var diags hcl.Diagnostics
		if v, diags = hcl.Index(v, cty.StringVal(path[depth]), nil); diags.HasErrors() {
			return depth + 1, false
		}
	}
	if v.IsNull() {
		return depth, true
	}
	return len(path) + 1 + maxSteps, false
}

// optionalAttribute is an attribute of a type that has a default, and the path to it.
type optionalAttribute struct {
	path      []string
	otherwise hcl.Expression
}

func optionalAttributes(declared *config.Variable) (all []optionalAttribute) {
	var walk func(expr hcl.Expression, path []string)
	walk = func(expr hcl.Expression, path []string) {
		if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
			for _, pair := range pairs {
				walk(pair.Value, append(slices.Clip(path), hcl.ExprAsKeyword(pair.Key)))
			}
		}
		items, _ := hcl.ExprList(expr)
		for i, item := range items {
			walk(item, append(slices.Clip(path), strconv.Itoa(i)))
		}
		switch call, _ := expr.(*hclsyntax.FunctionCallExpr); {
		case call == nil || len(call.Args) == 0:
		case call.Name == "list" || call.Name == "set" || call.Name == "map":
			walk(call.Args[0], append(slices.Clip(path), AnyStep))
		default:
			if call.Name == "optional" && len(call.Args) == 2 {
				all = append(all, optionalAttribute{path, call.Args[1]})
			}
			walk(call.Args[0], path)
		}
	}
	if attr := declared.Attribute("type"); attr != nil {
		walk(attr.Expr, nil)
	}
	return all
}

// blockSource follows a path into a block, as far as the argument that it leaves out. The empty path is all of it.
func (f *Frame) blockSource(block *config.Block, path, skip []string) *result.Source {
	if len(block.Bodies) == 0 { // a stack's provider with no config block
		return nil
	}
	braces := block.Bodies[0].MissingItemRange()
	if body, native := block.Bodies[0].(*hclsyntax.Body); native {
		braces = body.SrcRange
	} else {
		braces = hcl.RangeBetween(block.Range, braces)
	}
	if len(path) == 0 || path[0] == AnyStep {
		parts := []*result.Source{f.lacking(result.InBlock, braces, nil)}
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(block.Attributes())), block.BlockTypes()) {
			if !slices.Contains(skip, name) {
				parts = append(parts, f.blockSource(block, []string{name}, nil))
			}
		}
		return Made(parts...)
	}
	name, rest := path[0], path[1:]
	attr := block.Attribute(name)
	if attr != nil && (!hclfile.IsJSON(block.Range.Filename) || len(rest) == 0 || len(block.Blocks(name)) == 0) {
		return f.Source(attr.Expr, rest)
	}
	if len(block.Blocks(name)) == 0 {
		return f.lacking(result.InBlock, braces, path)
	}
	return f.nestedSource(block, name, rest)
}

func (f *Frame) nestedSource(block *config.Block, blockType string, path []string) *result.Source {
	blocks, known := f.Blocks(block, blockType)
	var choosers []*result.Source
	for _, nested := range block.Blocks(blockType) {
		if nested.Dynamic != nil {
			choosers = append(choosers, f.KeysSource(nested.Dynamic.ForEach))
		}
	}
	index := -1
	if len(path) > 0 {
		var err error
		if index, err = strconv.Atoi(path[0]); err == nil || path[0] == AnyStep {
			path = path[1:]
		}
		if err != nil && len(blocks) != 1 {
			index = -1
		}
	}
	if known && index >= 0 && index < len(blocks) && len(path) > 0 {
		return chosen(blocks[index].Frame.blockSource(blocks[index].Block, path, nil), choosers...)
	}
	for _, nested := range blocks {
		choosers = append(choosers, nested.Frame.blockSource(nested.Block, path, nil))
	}
	return Made(choosers...)
}
