package terragrunt

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// Hole stands for an unknown part in the text of a generate block's "partial".
const Hole = "stackgate_unknown_part"

// generated adds, to a block whose contents are not known, the text that is.
func (s *scope) generated(body *hclsyntax.Body) cty.Value {
	object := s.object(body)
	if attribute(object, "contents").IsKnown() || s.diags.HasErrors() {
		return object
	}
	members := object.AsValueMap()
	members["partial"] = cty.StringVal(s.partial(body.Attributes["contents"].Expr, nil))
	return cty.ObjectVal(members)
}

// partial is an expression's text, with holes. One in a template file has that file's context.
func (s *scope) partial(expr hclsyntax.Expression, inFile *hcl.EvalContext) string {
	value := s.value
	if inFile != nil {
		value = func(expr hclsyntax.Expression) cty.Value {
			v, diags := expr.Value(inFile)
			s.diags = s.diags.Extend(diags)
			return v
		}
	}
	v, _ := convert.Convert(value(expr), cty.String)
	if text, known := Text(v); known {
		return text
	}
	switch e := expr.(type) {
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			text.WriteString(s.partial(part, inFile))
		}
		return text.String()
	case *hclsyntax.ConditionalExpr:
		if condition, _ := value(e.Condition).Unmark(); condition.RawEquals(cty.True) {
			return s.partial(e.TrueResult, inFile)
		} else if condition.RawEquals(cty.False) {
			return s.partial(e.FalseResult, inFile)
		}
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "templatefile" && len(e.Args) == 2 && inFile == nil {
			return s.partialFile(value(e.Args[0]), value(e.Args[1]))
		}
	}
	if to := s.follow(expr, false); to.Expr != nil && inFile == nil {
		return to.in.partial(to.Expr, nil)
	}
	return Hole
}

func (s *scope) partialFile(path, variables cty.Value) string {
	content, _ := s.functions["file"].Call([]cty.Value{path}) // templatefile has reported any error
	text, known := Text(content)
	name, _ := Text(path)
	template, diags := hclfile.ParseTemplate([]byte(text), filepath.Base(name))
	if !known || diags.HasErrors() || !variables.IsKnown() {
		return Hole
	}
	return s.partial(template, &hcl.EvalContext{Functions: s.functions, Variables: Members(variables)})
}
