package eval

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// Language implements Resolver.
func (*Scope) Language() ref.Language { return ref.InModule }

// Define implements Resolver.
func (s *Scope) Define(refs []ref.Ref, into *Namespace) hcl.Diagnostics {
	outputs := map[string][]string{}
	for _, r := range refs {
		if r.Kind == ref.Module {
			outputs[r.Name] = append(outputs[r.Name], outputName(s.Tree.Calls[r.Name], r))
		} else {
			into.Declare(r, s.value(r.Declaration))
		}
	}
	for call, wanted := range outputs {
		slices.Sort(wanted)
		into.Set(s.module(call, slices.Compact(wanted)), string(ref.Module), call)
	}
	return nil
}

// outputName is empty for a reference to all of a call's outputs.
func outputName(call *config.Call, r ref.Ref) string {
	rest := r.Rest
	if call != nil && len(rest) > 0 && repeated(call.Block) {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return ""
	}
	return ref.Names(rest)[0]
}

// Functions implements Resolver.
func (s *Scope) Functions(expr hcl.Expression) map[string]function.Function {
	u := s.unit
	if u.functions == nil {
		u.functions = funcs.Table(u.Functions)
		u.doubtFiles()
		for module := range u.Tree.All() {
			for _, name := range config.ProviderFunctions(slices.DeleteFunc(slices.Clone(module.Files), isNative)) {
				u.functions[name] = Unknowable
			}
		}
	}
	if node, native := expr.(hclsyntax.Node); native {
		eachCall(node, func(call *hclsyntax.FunctionCallExpr) {
			if _, have := u.functions[call.Name]; !have {
				u.functions[call.Name] = Unknowable
			}
		})
	}
	return u.functions
}

func isNative(file *config.File) bool { return !hclfile.IsJSON(file.Name) }

// Variable returns the value of an input variable.
func (s *Scope) Variable(name string) cty.Value {
	return s.value(ref.Declaration{Kind: ref.Variable, Name: name})
}

// value evaluates a declaration, apart from a module.
func (s *Scope) value(d ref.Declaration) cty.Value {
	name := d.String()
	return memo(s.values, name, cty.DynamicVal, func() cty.Value {
		switch {
		case d.Kind == ref.Variable && s.Tree.Variables[d.Name] != nil:
			return s.variable(s.Tree.Variables[d.Name])
		case d.Kind == ref.Local && s.Tree.Locals[d.Name] != nil:
			return s.Frame().Value(s.Tree.Locals[d.Name].Expr)
		case d.Kind == ref.Ephemeral:
			return cty.DynamicVal.Mark(funcs.Ephemeral)
		case s.Tree.Resources[name] != nil:
			return s.resource(name, s.Tree.Resources[name].Block, (*planjson.Change).Value)
		default:
			return s.surroundings(name)
		}
	})
}

func (s *Scope) surroundings(name string) cty.Value {
	switch {
	case name == "path.module":
		return s.path(s.Tree.Dir)
	case name == "path.root":
		return s.path(s.unit.Tree.Dir)
	case name == "path.cwd":
		return cty.StringVal(filepath.ToSlash(s.unit.Functions.BaseDir))
	case name == "terraform.applying":
		return cty.False
	case name == "terraform.workspace" && s.unit.Workspace != "":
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

func (s *Scope) resource(name string, block *config.Block, value func(*planjson.Change) cty.Value) cty.Value {
	if s.widened(name) || s.unit.Partial && repeated(block) {
		return cty.DynamicVal
	}
	instances := map[address.Key]cty.Value{}
	for _, c := range s.instances[name] {
		// A data source that is to be read again may be in the prior state too.
		key := c.Path.Last().Key
		if _, listed := instances[key]; !listed || c.Raw != nil && c.Raw.Entry != nil {
			instances[key] = value(c)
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
		return s.eachInstance(name, func(child *Scope) cty.Value { return child.outputs(outputs) })
	})
}

// eachInstance puts together a value of each instance of a call.
func (s *Scope) eachInstance(call string, value func(*Scope) cty.Value) cty.Value {
	tree := s.Tree.Children[call]
	if tree == nil {
		return cty.DynamicVal
	}
	keys, known := s.Keys("module."+call, tree.Call.Block)
	if !known {
		return cty.DynamicVal
	}
	instances := map[address.Key]cty.Value{}
	for _, key := range keys {
		instances[key] = value(s.child(call, key))
	}
	return gather(tree.Call.Block, instances)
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
