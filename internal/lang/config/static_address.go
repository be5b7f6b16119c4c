package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// StaticAddress reads an address whose keys are constants. It is empty if the expression is none.
func StaticAddress(expr hcl.Expression) address.Address {
	traversal, _ := hcl.AbsTraversalForExpr(expr)
	var text string
	for i, name := range ref.Names(traversal) {
		if key, indexed := traversal[i].(hcl.TraverseIndex); !indexed {
			text = address.Join(text, name)
		} else if key.Key.Type() == cty.Number {
			text += "[" + name + "]"
		} else {
			text += address.StringKey(name).String()
		}
	}
	path, _ := address.Parse(text)
	return path
}
