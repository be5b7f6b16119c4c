package eval

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// Variable returns the value of an input variable.
func (s *Scope) Variable(name string) cty.Value { return s.value("var." + name) }

// value evaluates what a reference names, apart from a module.
func (s *Scope) value(thing string) cty.Value {
	return memo(s.values, thing, cty.DynamicVal, func() cty.Value {
		switch kind, name, _ := strings.Cut(thing, "."); {
		case kind == "var" && s.Tree.Variables[name] != nil:
			return s.variable(s.Tree.Variables[name])
		case kind == "local" && s.Tree.Locals[name] != nil:
			return s.Frame().Value(s.Tree.Locals[name].Expr)
		case kind == "ephemeral":
			return cty.DynamicVal.Mark(funcs.Ephemeral)
		case s.Tree.Resources[thing] != nil:
			return s.resource(thing, s.Tree.Resources[thing].Block)
		default:
			return s.surroundings(thing)
		}
	})
}

func (s *Scope) surroundings(thing string) cty.Value {
	switch {
	case thing == "path.module":
		return s.path(s.Tree.Dir)
	case thing == "path.root":
		return s.path(s.unit.Tree.Dir)
	case thing == "path.cwd":
		return cty.StringVal(filepath.ToSlash(s.unit.Functions.BaseDir))
	case thing == "terraform.applying":
		return cty.False
	case (thing == "terraform.workspace" || thing == "tofu.workspace") && s.unit.Workspace != "":
		return cty.StringVal(s.unit.Workspace)
	default:
		return cty.DynamicVal
	}
}

func (s *Scope) path(dir string) cty.Value {
	return cty.StringVal(fspath.Name(s.unit.Functions.BaseDir, dir))
}

func (s *Scope) variable(declared *config.Variable) cty.Value {
	v := s.given(declared)
	if v.IsNull() && !declared.Nullable && declared.HasDefault() {
		v = declared.Default
	}
	v, _ = declared.Convert(v) // unknown if it does not fit
	return values.Marked(v, declared.Sensitive, declared.Ephemeral)
}

func (s *Scope) given(declared *config.Variable) cty.Value {
	if s.Parent == nil {
		if v, ok := s.unit.Variables[declared.Name]; ok {
			return v
		}
		return cty.DynamicVal
	}
	if attr := s.Tree.Call.Attribute(declared.Name); attr != nil {
		return s.Call().Value(attr.Expr)
	}
	if declared.HasDefault() {
		return declared.Default
	}
	return cty.DynamicVal
}

func (s *Scope) resource(name string, block *config.Block) cty.Value {
	if s.widened(name) || s.unit.Partial && repeated(block) {
		return cty.DynamicVal
	}
	instances := map[address.Key]cty.Value{}
	for _, c := range s.instances[name] {
		// A data source that is to be read again may be in the prior state too.
		key := c.Path.Last().Key
		if _, listed := instances[key]; !listed || c.Raw != nil && c.Raw.Entry != nil {
			instances[key] = c.Value()
		}
	}
	if len(instances) == 0 {
		if keys, known := s.Keys(name, block); !known || len(keys) > 0 {
			return cty.DynamicVal
		}
	}
	return gather(block, instances)
}

// module evaluates some outputs of a call, or all if one of the names is empty.
// Two modules may feed each other through different outputs, so evaluating
// more than is asked for could go round in a circle.
func (s *Scope) module(name string, outputs []string) cty.Value {
	return memo(s.values, "module."+name+" "+strings.Join(outputs, ","), cty.DynamicVal, func() cty.Value {
		tree := s.Tree.Children[name]
		if tree == nil {
			return cty.DynamicVal
		}
		keys, known := s.Keys("module."+name, tree.Call.Block)
		if !known {
			return cty.DynamicVal
		}
		instances := map[address.Key]cty.Value{}
		for _, key := range keys {
			instances[key] = s.child(name, key).outputs(outputs)
		}
		return gather(tree.Call.Block, instances)
	})
}

func (s *Scope) outputs(wanted []string) cty.Value {
	outputs := map[string]cty.Value{}
	for name, block := range s.Tree.Outputs {
		if slices.Contains(wanted, name) || slices.Contains(wanted, "") {
			outputs[name] = memo(s.values, "output "+name, cty.DynamicVal, func() cty.Value { return s.output(block) })
		}
	}
	return cty.ObjectVal(outputs)
}

func (s *Scope) output(block *config.Block) cty.Value {
	attr := block.Attribute("value")
	if attr == nil {
		return cty.DynamicVal
	}
	constraint, _ := config.DecodeConstraint(block)
	v, _ := constraint.Convert(s.Frame().Value(attr.Expr))
	if block.Bool("sensitive", false) {
		return v.Mark(funcs.Sensitive)
	}
	return v
}
