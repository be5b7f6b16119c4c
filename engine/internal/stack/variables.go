package stack

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/lang/ref"
	"github.com/stackgate/stackgate/internal/suggest"
)

// deploy reads the deployment's block and sets the root stack's variables.
func (r *Run) deploy(root *scope, files *deploymentFiles) {
	given := inputs{at: root.first}
	if block := files.blocks["deployment."+r.options.Context.Deployment]; block != nil {
		r.At = block
		s := newDeploymentScope(r, files)
		s.readDestroy(block)
		if given.at, given.expr = block.Range, expression(block, "inputs"); given.expr != nil {
			given, root.inputs = r.asInputs(s.evaluate(given.expr), given.expr), s.frame.Place(given.expr)
		}
		given.failed = r.diags.HasErrors()
	}
	for _, name := range given.names() {
		if root.variables[name] == nil {
			r.diags = r.diags.Extend(hclfile.Warningf(given.rangeOf(name), "Input for an undeclared variable",
				"The stack has no variable %q, so this input is ignored. %s", name, suggest.Hint(name, names(root.variables))))
		}
	}
	r.diags = r.diags.Extend(config.CheckDeclared(r.options.Overrides, root.variables, root.first))
	for _, variable := range sorted(root.variables) {
		root.setRootVariable(variable, given)
	}
}

func (s *deploymentScope) readDestroy(block *config.Block) {
	expr := expression(block, "destroy")
	if expr == nil {
		return
	}
	v, _ := s.evaluate(expr).UnmarkDeep()
	if v, err := convert.Convert(v, cty.Bool); err != nil || !v.IsKnown() {
		s.errorf(expr.Range(), "Invalid destroy argument", "It must be true or false, and known before planning.")
	} else if !v.IsNull() && v.True() {
		s.options.Context.Destroy = true
	}
}

func (s *scope) setRootVariable(variable *config.Variable, given inputs) {
	v, at := given.get(variable.Name), given.rangeOf(variable.Name)
	from := origin{failed: given.failed}
	override, overridden := config.LastInput(s.options.Overrides, variable.Name)
	if !overridden && v.IsNull() {
		override, overridden = config.LastInput(s.options.Environment, variable.Name)
	}
	if overridden {
		s.overridden = append(s.overridden, override)
		var diags hcl.Diagnostics
		v, diags = override.For(variable, s.options.Secrets)
		at, s.diags, from.failed = override.Range(variable), s.diags.Extend(diags), diags.HasErrors()
	}
	v, from.missing = s.takeMissing(v)
	if v.IsNull() && !variable.HasDefault() && !from.failed && (s.options.AllowUnset || s.options.Preview) {
		v, from.missing = cty.DynamicVal, []string{"var." + variable.Name}
		if s.options.Preview {
			s.diags = s.diags.Extend(hclfile.Warningf(at, "No value for a required variable",
				"var.%[1]s was taken as unknown. Add it to the deployment's inputs, or give it with --var or TF_VAR_%[1]s.", variable.Name))
		}
	}
	if !variable.Ephemeral {
		// Only HCP Terraform can say what it accepts here. The value stays hidden all the same.
		v = unmark(v, funcs.Ephemeral)
	}
	s.setVariable(variable, v, at, from)
}

// takeMissing strips the marks of values from outside, and remembers them for the report.
func (r *Run) takeMissing(v cty.Value) (cty.Value, []string) {
	v, paths := v.UnmarkDeepWithPaths()
	var found []missing
	for _, path := range paths {
		for mark := range path.Marks {
			if m, ok := mark.(missing); ok {
				delete(path.Marks, mark)
				found = append(found, m)
			}
		}
	}
	var list []string
	for _, m := range found {
		list = union(list, []string{m.name})
	}
	r.missing = union(r.missing, found)
	return v.MarkWithPaths(paths), list
}

func unmark(v cty.Value, mark funcs.Mark) cty.Value {
	v, paths := v.UnmarkDeepWithPaths()
	for _, path := range paths {
		delete(path.Marks, mark)
	}
	return v.MarkWithPaths(paths)
}

// setVariable gives a stack's variable its value. at is where the value was given.
func (s *scope) setVariable(variable *config.Variable, v cty.Value, at hcl.Range, from origin) {
	if !from.failed {
		var ok bool
		if v.IsNull() && !variable.HasDefault() && len(s.address) == 0 {
			s.errorf(at, "No value for a required variable",
				"Variable %[1]q has no default. Add it to the deployment's inputs, or give it with --var or TF_VAR_%[1]s.", variable.Name)
		} else {
			v, ok = s.fit(variable, v, at)
		}
		v = values.Marked(v, variable.Sensitive, variable.Ephemeral)
		values.CollectSecrets(s.options.Secrets, variable.Name, v)
		from.failed = !ok || !s.validate(variable, v, at)
	}
	if from.failed {
		v = cty.DynamicVal
	}
	s.resolved[ref.Declaration{Kind: ref.Variable, Name: variable.Name}] = resolved{origin: from, value: v}
}

// fit converts an input for a variable of a stack or module. Null selects the default.
func (r *Run) fit(variable *config.Variable, v cty.Value, at hcl.Range) (cty.Value, bool) {
	if v.IsNull() && variable.HasDefault() {
		return variable.Default, true
	}
	values.CollectSecrets(r.options.Secrets, variable.Name, values.Marked(v, variable.Sensitive, variable.Ephemeral))
	v, err := variable.Convert(v)
	switch {
	case err != nil:
		r.errorf(at, "Invalid value for a variable", "The value for %q does not fit: %v.", variable.Name, err)
	case !variable.Ephemeral && v.HasMarkDeep(funcs.Ephemeral):
		r.errorf(at, "Ephemeral value for a variable that is not", "Declare %q with ephemeral = true, or give it a value that may be stored.", variable.Name)
	default:
		return v, true
	}
	return v, false
}

// alone resolves a validation rule, which can name only its own variable.
type alone struct{ *scope }

// Define implements eval.Resolver.
func (alone) Define([]ref.Ref, *eval.Namespace) hcl.Diagnostics { return nil }

func (s *scope) validate(variable *config.Variable, v cty.Value, at hcl.Range) bool {
	frame := eval.NewFrame(alone{s}).With(string(ref.Variable), cty.ObjectVal(map[string]cty.Value{variable.Name: v}))
	before := len(s.diags)
	for _, rule := range variable.Blocks("validation") {
		expr := expression(rule, "condition")
		condition, _ := s.compute(expr, frame)
		condition, _ = condition.UnmarkDeep()
		if condition, err := convert.Convert(condition, cty.Bool); err != nil || condition.IsNull() {
			s.errorf(expr.Range(), "Invalid validation condition", "The condition must be true or false.")
		} else if condition.IsKnown() && condition.False() {
			s.errorf(at, "Invalid value for variable "+variable.Name, "%s This was checked at %s:%d.",
				s.message(expression(rule, "error_message"), frame), rule.Range.Filename, rule.Range.Start.Line)
		}
	}
	return !s.diags[before:].HasErrors()
}

func (s *scope) message(expr hcl.Expression, frame *eval.Frame) string {
	v, _ := s.compute(expr, frame)
	if v, err := convert.Convert(v, cty.String); err == nil && v.IsKnown() && !v.IsNull() && !v.IsMarked() {
		return v.AsString()
	}
	return "The error message is sensitive or not known, so it is not shown."
}
