package config

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// Variable is a variable block of a module or a stack.
type Variable struct {
	*Block
	Constraint
	Name string
	// Default is cty.NilVal when there is none.
	Default                        cty.Value
	Sensitive, Ephemeral, Nullable bool
}

// Constraint is a declared type, with the defaults of its optional attributes.
type Constraint struct {
	// ValueType is cty.DynamicPseudoType when no type is declared.
	ValueType cty.Type
	declared  bool
	defaults  *typeexpr.Defaults
}

// DecodeConstraint reads a block's type argument.
func DecodeConstraint(block *Block) (Constraint, hcl.Diagnostics) {
	attr := block.Attribute("type")
	if attr == nil {
		return Constraint{ValueType: cty.DynamicPseudoType}, nil
	}
	switch hcl.ExprAsKeyword(attr.Expr) {
	case "list":
		return Constraint{ValueType: cty.List(cty.DynamicPseudoType), declared: true}, nil
	case "map":
		return Constraint{ValueType: cty.Map(cty.DynamicPseudoType), declared: true}, nil
	}
	ty, defaults, diags := typeexpr.TypeConstraintWithDefaults(attr.Expr)
	if diags.HasErrors() {
		return Constraint{ValueType: cty.DynamicPseudoType}, diags
	}
	return Constraint{ValueType: ty, declared: true, defaults: defaults}, diags
}

// Convert fills in optional attributes and converts a value to the type.
func (c Constraint) Convert(v cty.Value) (cty.Value, error) {
	if c.defaults != nil && !v.IsNull() {
		v = c.defaults.Apply(v)
	}
	converted, err := convert.Convert(v, c.ValueType)
	if err != nil {
		return c.Unknown(), fmt.Errorf("%w (the type is %s)", err, typeexpr.TypeString(c.ValueType))
	}
	return converted, nil
}

// Unknown is an unknown value of the type.
func (c Constraint) Unknown() cty.Value {
	return cty.UnknownVal(c.ValueType.WithoutOptionalAttributesDeep())
}

// ParseText reads the text of --var or TF_VAR_, which is literal for a primitive
// or undeclared type and HCL for the others. The value is not converted yet.
func (c Constraint) ParseText(text string) (cty.Value, hcl.Diagnostics) {
	if !c.declared || c.ValueType.IsPrimitiveType() {
		return cty.StringVal(text), nil
	}
	expr, diags := hclfile.ParseExpression([]byte(text), "")
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	return expr.Value(nil)
}

// DecodeVariable reads a variable block.
func DecodeVariable(block *Block) (*Variable, hcl.Diagnostics) {
	constraint, diags := DecodeConstraint(block)
	v := &Variable{
		Block: block, Constraint: constraint, Name: block.Labels[0],
		Sensitive: block.Bool("sensitive", false), Ephemeral: block.Bool("ephemeral", false), Nullable: block.Bool("nullable", true),
	}
	if attr := block.Attribute("default"); attr != nil {
		value, more := attr.Expr.Value(nil)
		diags = diags.Extend(more)
		var err error
		if v.Default, err = v.Convert(value); err != nil {
			diags = diags.Extend(hclfile.Errorf(attr.Expr.Range(), "Invalid default value", "The default of %q does not fit: %v.", v.Name, err))
		}
	}
	return v, diags
}

// HasDefault reports whether the variable may be left unset.
func (v *Variable) HasDefault() bool { return v.Default != cty.NilVal }
