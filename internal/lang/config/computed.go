package config

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// ForRoot returns a loader that shares this one's files, and evaluates the sources
// and versions of the root in dir with the inputs, weakest first. The root's automatic
// var files need not be among them. Without it, a root's variables are unknown.
func (l *Loader) ForRoot(dir string, inputs func() []Input) *Loader {
	return &Loader{
		WorkDir: l.WorkDir, Repository: l.Repository, OpenTofu: l.OpenTofu, Overlay: l.Overlay,
		shared: l.cache(), root: dir, inputs: inputs,
	}
}

// early evaluates what Terraform does before it installs modules: variables and
// locals, with no resource. Whatever else an expression needs is unknown.
type early struct {
	loader    *Loader
	functions func() map[string]function.Function
	values    map[earlyName]cty.Value
}

type earlyName struct {
	module *Tree
	ref.Declaration
}

func (l *Loader) early(dir string) *early {
	var table map[string]function.Function
	return &early{loader: l, values: map[earlyName]cty.Value{}, functions: func() map[string]function.Function {
		if table == nil {
			table = funcs.Table(funcs.Options{BaseDir: dir, Root: l.Repository})
		}
		return table
	}}
}

// Computed reports whether the call's source or version is an expression that could not be evaluated.
func (c *Call) Computed() bool {
	version := c.Attribute("version")
	if version == nil || c.Version != "" || c.noVersion {
		return c.Source == ""
	}
	v, diags := version.Expr.Value(nil)
	return c.Source == "" || diags.HasErrors() || !v.IsKnown()
}

// resolveCalls gives the tree a copy of its module, in which sources and versions have their values.
func (e *early) resolveCalls(t *Tree) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(t.Calls)), (*Call).Computed) {
		return
	}
	module := *t.Module
	module.Calls = maps.Clone(module.Calls)
	for name, written := range t.Calls {
		call := *written
		call.Source, _ = e.text(t, call.Attribute("source"))
		call.Version, call.noVersion = e.text(t, call.Attribute("version"))
		module.Calls[name] = &call
	}
	t.Module = &module
}

// text is empty unless the argument is known. none is set if it is known to be empty.
func (e *early) text(t *Tree, attr *hcl.Attribute) (text string, none bool) {
	if attr == nil {
		return "", true
	}
	v, err := convert.Convert(e.evaluate(t, attr.Expr), cty.String)
	switch {
	case err != nil || !v.IsKnown() || v.IsMarked():
		return "", false
	case v.IsNull():
		return "", true
	}
	return v.AsString(), v.AsString() == ""
}

func (e *early) evaluate(t *Tree, expr hcl.Expression) cty.Value {
	names := map[string]map[string]cty.Value{}
	ctx := &hcl.EvalContext{Functions: e.functions(), Variables: map[string]cty.Value{}}
	for _, traversal := range expr.Variables() {
		root := traversal.RootName()
		ctx.Variables[root] = cty.DynamicVal
		if r, diags := ref.Parse(traversal); !diags.HasErrors() && (r.Kind == ref.Variable || r.Kind == ref.Local) {
			if names[root] == nil {
				names[root] = map[string]cty.Value{}
			}
			names[root][r.Name] = e.value(t, r.Declaration)
		}
	}
	for root, values := range names {
		ctx.Variables[root] = cty.ObjectVal(values)
	}
	if v, diags := expr.Value(ctx); !diags.HasErrors() {
		return v
	}
	return cty.DynamicVal
}

func (e *early) value(t *Tree, d ref.Declaration) cty.Value {
	key := earlyName{t, d}
	if _, begun := e.values[key]; !begun {
		e.values[key] = cty.DynamicVal
		if local := t.Locals[d.Name]; d.Kind == ref.Local && local != nil {
			e.values[key] = e.evaluate(t, local.Expr)
		} else if variable := t.Variables[d.Name]; d.Kind == ref.Variable && variable != nil {
			e.values[key] = e.variable(t, variable)
		}
	}
	return e.values[key]
}

func (e *early) variable(t *Tree, variable *Variable) cty.Value {
	v, given := cty.DynamicVal, true
	switch {
	case variable.Sensitive || variable.Ephemeral:
		return v
	case t.Parent != nil:
		attr := t.Call.Attribute(variable.Name)
		if given = attr != nil; given {
			v = e.evaluate(t.Parent, attr.Expr)
		}
	case t.Dir == e.loader.root && (t.Backend != nil || !e.loader.holdsStack(t.Dir)):
		var input Input
		if input, given = LastInput(e.rootInputs(t.Module), variable.Name); given {
			v, _ = input.For(variable, &result.Secrets{})
		}
	}
	if variable.HasDefault() && (!given || v.IsNull() && !variable.Nullable) {
		return variable.Default
	}
	v, _ = variable.Convert(v)
	return v
}

// holdsStack reports whether the module in a directory may be its own stack's component, and so no root.
func (l *Loader) holdsStack(dir string) bool {
	entries, _ := l.list(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return IsStackFile(e.Name()) })
}

// rootInputs puts the automatic var files after the environment, and before the rest.
func (e *early) rootInputs(root *Module) []Input {
	var weak, strong []Input
	for _, input := range e.loader.inputs() {
		if input.From == "TF_VAR_"+input.Name {
			weak = append(weak, input)
		} else {
			strong = append(strong, input)
		}
	}
	for _, path := range root.VarFiles {
		automatic, _ := e.loader.ReadInputs(path, true) // planning reports what is wrong with it
		weak = append(weak, automatic...)
	}
	return append(weak, strong...)
}

// ComputedCalls lists the directories that a root's computed sources lead to, at any depth, with the inputs.
func (l *Loader) ComputedCalls(dir string, inputs []Input) (dirs []string) {
	tree, _ := l.ForRoot(dir, func() []Input { return inputs }).Tree(dir, nil)
	for module := range tree.All() {
		if module.Call != nil && module.Call.String("source") == "" {
			dirs = append(dirs, module.Dir)
		}
	}
	return dirs
}
