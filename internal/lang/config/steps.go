package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// Step is one name of a written address, with the expression in its brackets.
type Step struct {
	Name string
	// Key is nil without brackets.
	Key hcl.Expression
	// KeyText is the key as native syntax, when the address was a JSON string.
	KeyText string
}

// ParseSteps reads an address whose keys may be any expressions, such as
// module.a[each.key].aws_vpc.main.
func ParseSteps(expr hcl.Expression) ([]Step, bool) {
	if native, ok := expr.(hclsyntax.Expression); ok {
		return nativeSteps(native)
	}
	text := constantText(expr)
	if inner, ok := strings.CutPrefix(text, "${"); ok {
		text = strings.TrimSuffix(inner, "}")
	}
	if _, diags := hclfile.ParseExpression([]byte(text), ""); diags.HasErrors() {
		return nil, false
	}
	start := hcl.Pos{Line: expr.Range().Start.Line, Column: 1}
	parsed, _ := hclsyntax.ParseExpression([]byte(text), expr.Range().Filename, start)
	steps, ok := nativeSteps(parsed)
	for i, step := range steps {
		if step.Key != nil {
			steps[i].KeyText = string(step.Key.Range().SliceBytes([]byte(text)))
		}
	}
	return steps, ok
}

func nativeSteps(expr hclsyntax.Expression) ([]Step, bool) {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return appendSteps(nil, expr.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		if steps, ok := nativeSteps(expr.Source); ok {
			return appendSteps(steps, expr.Traversal)
		}
	case *hclsyntax.IndexExpr:
		if steps, ok := nativeSteps(expr.Collection); ok {
			return withKey(steps, expr.Key)
		}
	}
	return nil, false
}

func appendSteps(steps []Step, traversal hcl.Traversal) ([]Step, bool) {
	ok := true
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, Step{Name: step.Name})
		case hcl.TraverseAttr:
			steps = append(steps, Step{Name: step.Name})
		case hcl.TraverseIndex:
			inside := step.SrcRange
			inside.Start.Byte++
			inside.End.Byte--
			steps, ok = withKey(steps, hcl.StaticExpr(step.Key, inside))
		}
		if !ok {
			return nil, false
		}
	}
	return steps, true
}

func withKey(steps []Step, key hcl.Expression) ([]Step, bool) {
	last := &steps[len(steps)-1]
	first := last.Key == nil
	last.Key = key
	return steps, first
}
