package funcs

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// templates renders templates, which can call the functions in table.
type templates struct {
	files files
	table map[string]function.Function
}

// nesting is shared by an outermost template and all that it renders in turn.
type nesting struct {
	depth, calls int
	// err ends every level at once. hcl evaluates the rest of a template after
	// an error, so one that calls itself twice would otherwise never finish.
	err error
}

// functions returns the template functions for use inside outer, which is nil
// outside any template.
func (t templates) functions(outer *nesting) map[string]function.Function {
	return map[string]function.Function{
		"templatefile": templateFunc("path", cty.DynamicPseudoType, func(name string, vars cty.Value) (cty.Value, error) {
			source, err := t.files.text(name)
			if err != nil {
				return cty.NilVal, err
			}
			return t.render(name, source, vars, outer)
		}),
		"templatestring": templateFunc("template", cty.String, func(source string, vars cty.Value) (cty.Value, error) {
			return t.render("template", source, vars, outer)
		}),
	}
}

func templateFunc(param string, result cty.Type, render func(string, cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: param, Type: cty.String}, {Name: "vars", Type: cty.DynamicPseudoType}},
		Type:   function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			out, err := render(args[0].AsString(), args[1])
			if err != nil {
				return cty.NilVal, err
			}
			if out.IsNull() {
				return cty.NilVal, errors.New("the template's result is null")
			}
			return convert.Convert(out, result)
		},
	})
}

func (t templates) render(name, source string, vars cty.Value, n *nesting) (cty.Value, error) {
	if n == nil {
		n = &nesting{}
	}
	n.calls++
	n.depth++
	defer func() { n.depth-- }()
	if n.depth > maxTemplateDepth || n.calls > maxTemplateCalls {
		n.err = limitError(fmt.Sprintf("templates call each other past the limit of %d levels or %d calls", maxTemplateDepth, maxTemplateCalls))
	}
	if n.err != nil {
		return cty.NilVal, n.err
	}
	expr, diags := hclfile.ParseTemplate([]byte(source), name)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	scope := (&hcl.EvalContext{Functions: t.table}).NewChild()
	scope.Functions = map[string]function.Function{}
	register(scope.Functions, t.functions(n))
	var err error
	if scope.Variables, err = templateVariables(expr, vars); err != nil {
		return cty.NilVal, function.NewArgError(1, err)
	}
	out, diags := expr.Value(scope)
	if n.err == nil && diags.HasErrors() {
		return cty.NilVal, diags
	}
	return out, n.err
}

func templateVariables(expr hcl.Expression, vars cty.Value) (map[string]cty.Value, error) {
	if !isMapping(vars.Type()) {
		return nil, fmt.Errorf("a map or object is required, not a %s", vars.Type().FriendlyName())
	}
	variables := vars.AsValueMap()
	for name := range variables {
		if !hclsyntax.ValidIdentifier(name) {
			return nil, fmt.Errorf("%q cannot name a template variable; use letters, digits and underscores, starting with a letter", name)
		}
	}
	for _, used := range expr.Variables() {
		if _, given := variables[used.RootName()]; !given {
			return nil, fmt.Errorf("it has no key %q, which the template uses at %s", used.RootName(), used.SourceRange())
		}
	}
	return variables, nil
}
